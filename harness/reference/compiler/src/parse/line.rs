//! Looks at the start of a line: which containers go on, and what block it opens. Nothing here moves the parser.

use super::frame::FrameKind;
use super::{END, Parser};
use crate::text::is_space;

/// A line, past the marks of the containers that it continues.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line {
    /// The offset and column past the last mark.
    after_mark: (usize, usize),
    /// The column at which the innermost of those containers has its content.
    margin: usize,
    /// The offset and column of the first byte that is not a space.
    pub first: usize,
    first_column: usize,
    /// How many frames go on.
    pub continued: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Blank,
    Quote,
    /// `end` is past the bullet, or the number and its mark.
    Item {
        mark: u8,
        number: Option<u32>,
        end: usize,
    },
    Heading {
        level: usize,
    },
    Divider,
    Fence {
        mark: u8,
        length: usize,
    },
    Math,
    Indented,
    /// A paragraph, a table, a tag or a directive.
    Text,
}

pub(super) enum Continuation {
    /// The paragraph goes on at this offset.
    Text(usize),
    Underline {
        level: usize,
        end: usize,
    },
    None,
}

impl Line {
    pub fn indent(&self) -> usize {
        self.first_column.saturating_sub(self.margin)
    }
}

fn column_after(byte: u8, column: usize) -> usize {
    if byte == b'\t' { (column + 1).next_multiple_of(4) } else { column + 1 }
}

impl Parser<'_> {
    /// The frames that blocks are in: those inside a run do not count.
    fn block_level(&self) -> usize {
        self.run.floor().unwrap_or(self.frames.len())
    }

    pub(super) fn line(&self, start: usize) -> Line {
        let level = self.block_level();
        let scope = self.scope_of(level);
        let mut line = self.line_from(start, 0, scope.base.into());
        for _ in 0..scope.outer_quotes {
            if self.peek(line.first) == b'>' {
                line = self.past_quote_mark(line);
            }
        }
        for frame in &self.frames[line.continued..level] {
            let is_blank = matches!(self.peek(line.first), b'\n' | END);
            match frame.kind {
                FrameKind::Quote if self.peek(line.first) == b'>' && !self.is_code_indent(&line) => {
                    line = self.past_quote_mark(line);
                }
                FrameKind::Item { width } if is_blank || line.indent() >= width as usize => {
                    line.margin += width as usize
                }
                FrameKind::Quote | FrameKind::Item { .. } => break,
                _ => {}
            }
            line.continued += 1;
        }
        line
    }

    fn line_from(&self, at: usize, column: usize, continued: usize) -> Line {
        let mut first = at;
        while self.bytes[first..].starts_with(b"    ") {
            first += 4;
        }
        let mut first_column = column + first - at;
        while let byte @ (b' ' | b'\t') = self.peek(first) {
            (first, first_column) = (first + 1, column_after(byte, first_column));
        }
        Line { after_mark: (at, column), margin: column, first, first_column, continued }
    }

    pub(super) fn past_quote_mark(&self, line: Line) -> Line {
        let rest = self.line_from(line.first + 1, line.first_column + 1, line.continued);
        Line { margin: rest.margin + usize::from(rest.indent() > 0), ..rest }
    }

    /// The line past an item's mark, which ends at `end`, and the item's width.
    pub(super) fn past_item_mark(&self, line: Line, end: usize) -> (Line, usize) {
        let rest = self.line_from(end, line.first_column + end - line.first, line.continued);
        let is_close = rest.indent() <= 4 && !matches!(self.peek(rest.first), b'\n' | END);
        let margin = if is_close { rest.first_column } else { rest.margin + 1 };
        (Line { margin, ..rest }, margin.saturating_sub(line.margin))
    }

    /// The offset past at most `indent` columns of the line's indentation.
    pub(super) fn past_indent(&self, line: &Line, indent: usize) -> usize {
        let (mut at, mut column) = line.after_mark;
        while at < line.first && column < line.margin + indent {
            column = column_after(self.bytes[at], column);
            at += 1;
        }
        at
    }

    /// Inside a tag or block, indentation is only layout.
    pub(super) fn is_code_indent(&self, line: &Line) -> bool {
        line.indent() >= 4 && self.scope_of(self.block_level()).base == 0
    }

    pub(super) fn block_start(&self, line: &Line) -> Start {
        let first = line.first;
        let byte = self.peek(first);
        let after_marks = || self.skip(first, |next| next == byte);
        let is_followed_by_space = |at| matches!(self.peek(at), b' ' | b'\t' | b'\n' | END);
        match byte {
            b'\n' | END => Start::Blank,
            b'<' | b'{' if !self.is_code_indent(line) || self.starts_markup(first) => Start::Text,
            _ if self.is_code_indent(line) => Start::Indented,
            b'>' => Start::Quote,
            b'#' if after_marks() - first <= 6 && is_followed_by_space(after_marks()) => {
                Start::Heading { level: after_marks() - first }
            }
            b'`' | b'~' if after_marks() - first >= 3 => {
                let info = self.slice(after_marks()..self.line_end(first));
                if byte == b'`' && info.contains('`') {
                    Start::Text
                } else {
                    Start::Fence { mark: byte, length: after_marks() - first }
                }
            }
            b'-' | b'*' | b'_' if self.is_divider(first) => Start::Divider,
            b'-' | b'*' | b'+' if is_followed_by_space(first + 1) => {
                Start::Item { mark: byte, number: None, end: first + 1 }
            }
            b'0'..=b'9' => match self.skip(first, |next| next.is_ascii_digit()) {
                at if at - first <= 9
                    && matches!(self.peek(at), b'.' | b')')
                    && is_followed_by_space(at + 1) =>
                {
                    Start::Item {
                        mark: self.bytes[at],
                        number: self.slice(first..at).parse().ok(),
                        end: at + 1,
                    }
                }
                _ => Start::Text,
            },
            b'\\' | b'$' if self.display_math(first).is_some() => Start::Math,
            _ => Start::Text,
        }
    }

    fn is_divider(&self, first: usize) -> bool {
        let mark = self.bytes[first];
        let end = self.skip(first, |byte| byte == mark || is_space(byte));
        matches!(self.peek(end), b'\n' | END) && bytecount::count(&self.bytes[first..end], mark) >= 3
    }

    fn starts_markup(&self, first: usize) -> bool {
        match (self.bytes[first], self.peek(first + 1)) {
            (b'{', b'@' | b'#') => true,
            (b'<', b'/') => self.vocabulary.find(self.tag_name(first + 2)).is_some(),
            (b'<', _) => self.vocabulary.find(self.tag_name(first + 1)).is_some(),
            _ => false,
        }
    }

    /// What the line after `newline` does to an open paragraph. A tag or directive there may still end it.
    pub(super) fn continuation(&self, newline: usize) -> Continuation {
        let line = self.line(newline + 1);
        let is_lazy = line.continued < self.block_level();
        let byte = self.peek(line.first);
        if matches!(byte, b'=' | b'-') && !is_lazy && !self.is_code_indent(&line) {
            let end = self.skip_spaces(self.skip(line.first, |next| next == byte));
            // Until its line ends, it may be the start of an item.
            if self.is_open_end(end) {
                return Continuation::None;
            }
            if self.ends_line(end) {
                return Continuation::Underline {
                    level: if byte == b'=' { 1 } else { 2 },
                    end: self.after_newline(end),
                };
            }
        }
        let goes_on = match self.block_start(&line) {
            Start::Text => self.table_head(line.first).is_none(),
            Start::Indented => true,
            Start::Item { number, end, .. } => {
                !is_lazy
                    && (number.is_some_and(|number| number != 1)
                        || self.ends_line(end) && !self.is_open_end(self.skip_spaces(end)))
            }
            _ => false,
        };
        if goes_on { Continuation::Text(line.first) } else { Continuation::None }
    }
}
