//! Server-sent events from bytes, as the HTML standard parses them.

use std::mem;

use super::Fault;
use crate::limits::{EVENT_BYTES, STRAY_LINES};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// An event, before its data is looked at.
pub(super) struct Event<'a> {
    /// The `event:` field, or nothing.
    pub name: &'a [u8],
    pub data: &'a [u8],
}

/// How the input ended.
pub(super) enum Ending {
    /// Between events.
    Clean,
    /// Inside an event that has no data yet.
    Cut,
    /// After some data, with no blank line to say that it is all there.
    Unterminated,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Decoder {
    /// The start of a line whose end has not come.
    open_line: Vec<u8>,
    name: Vec<u8>,
    data: Vec<u8>,
    has_data: bool,
    /// Whether `name` and `data` belong to an event that was handed out.
    is_dispatched: bool,
    /// Whether the last line ended in CR, so that a LF is the rest of that line end.
    after_cr: bool,
    is_past_first_line: bool,
    stray_lines: usize,
}

impl Decoder {
    /// Reads to the end of the next event, and says whether `input` held it.
    pub fn advance(&mut self, input: &mut &[u8]) -> Result<bool, Fault> {
        self.forget_dispatched();
        while let Some((&first, rest)) = input.split_first() {
            if mem::take(&mut self.after_cr) && first == b'\n' {
                *input = rest;
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', input);
            let (line, rest) = input.split_at(end.unwrap_or(input.len()));
            if self.data.len() + self.open_line.len() + line.len() > EVENT_BYTES {
                return Err(self.give_up(input, Fault::TooLarge));
            }
            let Some((&line_end, rest)) = rest.split_first() else {
                self.open_line.extend_from_slice(line);
                *input = rest;
                break;
            };
            self.after_cr = line_end == b'\r';
            *input = rest;
            if self.end_line(line) {
                self.is_dispatched = true;
                return Ok(true);
            }
            if self.stray_lines > STRAY_LINES {
                return Err(self.give_up(input, Fault::NotAStream));
            }
        }
        Ok(false)
    }

    /// Ends the input. After [`Ending::Unterminated`], [`Self::event`] has what came.
    pub fn finish(&mut self) -> Ending {
        self.forget_dispatched();
        let is_inside_line = !self.open_line.trim_ascii().is_empty() && !self.open_line.starts_with(b":");
        if !self.open_line.is_empty() {
            self.end_line(b"");
        }
        self.is_dispatched = true;
        if self.has_data {
            Ending::Unterminated
        } else if is_inside_line || !self.name.is_empty() {
            Ending::Cut
        } else {
            Ending::Clean
        }
    }

    /// The event that was last completed.
    pub fn event(&self) -> Event<'_> {
        Event { name: self.name.trim_ascii(), data: self.data.trim_ascii() }
    }

    fn give_up(&mut self, input: &mut &[u8], fault: Fault) -> Fault {
        *self = Self::default();
        *input = &[];
        fault
    }

    fn forget_dispatched(&mut self) {
        if mem::take(&mut self.is_dispatched) {
            self.name.clear();
            self.data.clear();
            self.has_data = false;
        }
    }

    /// Takes the last piece of a line, and says whether the line completed an event.
    fn end_line(&mut self, piece: &[u8]) -> bool {
        if self.open_line.is_empty() {
            return self.take_line(piece);
        }
        let mut line = mem::take(&mut self.open_line);
        line.extend_from_slice(piece);
        let is_complete = self.take_line(&line);
        line.clear();
        self.open_line = line;
        is_complete
    }

    fn take_line(&mut self, mut line: &[u8]) -> bool {
        if !mem::replace(&mut self.is_past_first_line, true) {
            line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        }
        if line.is_empty() {
            if self.has_data {
                return true;
            }
            self.name.clear();
            self.stray_lines += 1;
            return false;
        }
        let (field, value) = match line.iter().position(|&byte| byte == b':') {
            Some(colon) => (&line[..colon], &line[colon + 1..]),
            None => (line, &[][..]),
        };
        match field {
            b"data" => {
                if mem::replace(&mut self.has_data, true) {
                    self.data.push(b'\n');
                }
                self.data.extend_from_slice(value.strip_prefix(b" ").unwrap_or(value));
                self.stray_lines = 0;
            }
            b"" => self.stray_lines = 0,
            _ => {
                if field == b"event" {
                    value.clone_into(&mut self.name);
                }
                self.stray_lines += 1;
            }
        }
        false
    }
}
