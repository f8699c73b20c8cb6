//! The text so far, with line ends normalised, and positions in it.

use std::cell::RefCell;

use crate::limits::{LimitError, SOURCE_BYTES};

/// Positions are counted from the start of a block of this many bytes.
const BLOCK: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Source {
    text: String,
    started: bool,
    after_carriage_return: bool,
    /// Whether the text differs from what was pushed.
    pub was_normalised: bool,
    /// The position of each block's start, filled as far as has been asked.
    blocks: RefCell<Vec<Position>>,
}

/// A place in the source. All three count from 0, in code points and lines.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Position {
    pub index: u32,
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text never holds CR or NUL, so the parser can use NUL for its end.
    pub fn push(&mut self, mut chunk: &str) -> Result<(), LimitError> {
        if chunk.is_empty() {
            return Ok(());
        }
        if !std::mem::replace(&mut self.started, true)
            && let Some(rest) = chunk.strip_prefix('\u{feff}')
        {
            self.was_normalised = true;
            chunk = rest;
        }
        if std::mem::take(&mut self.after_carriage_return) {
            chunk = chunk.strip_prefix('\n').unwrap_or(chunk);
        }
        while let Some(at) = memchr::memchr2(b'\r', 0, chunk.as_bytes()) {
            self.was_normalised = true;
            self.append(&chunk[..at])?;
            let (found, rest) = chunk[at..].split_at(1);
            if found == "\r" {
                self.append("\n")?;
                self.after_carriage_return = rest.is_empty();
                chunk = rest.strip_prefix('\n').unwrap_or(rest);
            } else {
                self.append("\u{fffd}")?;
                chunk = rest;
            }
        }
        self.append(chunk)
    }

    fn append(&mut self, text: &str) -> Result<(), LimitError> {
        if self.text.len() + text.len() > SOURCE_BYTES {
            return Err(LimitError::SourceBytes);
        }
        self.text.push_str(text);
        Ok(())
    }

    pub fn position(&self, offset: usize) -> Position {
        let bytes = self.text.as_bytes();
        let block = offset / BLOCK;
        let mut blocks = self.blocks.borrow_mut();
        while blocks.len() <= block {
            let start = blocks.len() * BLOCK;
            let next =
                blocks.last().map_or_else(Position::default, |last| last.after(&bytes[start - BLOCK..start]));
            blocks.push(next);
        }
        blocks[block].after(&bytes[block * BLOCK..offset])
    }
}

impl Position {
    fn after(self, bytes: &[u8]) -> Self {
        let index = self.index + bytecount::num_chars(bytes) as u32;
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => Self {
                index,
                line: self.line + bytecount::count(bytes, b'\n') as u32,
                column: bytecount::num_chars(&bytes[last + 1..]) as u32,
            },
            None => Self { index, line: self.line, column: self.column + index - self.index },
        }
    }
}
