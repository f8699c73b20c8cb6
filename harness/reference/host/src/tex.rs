//! Finding the TeX in a plain answer, before Markdown takes its backslashes for escapes.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

pub(crate) struct Formula {
    /// With its delimiters, which have two bytes each.
    pub range: Range<usize>,
    pub is_block: bool,
}

impl Formula {
    /// Its TeX, without the marks of a quote that it stands in.
    pub fn tex(&self, text: &str) -> String {
        let lines = text[self.range.start + 2..self.range.end - 2].lines();
        let is_quoted = lines.clone().skip(1).all(|line| line.trim_start().starts_with('>'));
        let unquoted = lines.enumerate().map(|(index, line)| match is_quoted && index > 0 {
            true => line.trim_start_matches(['>', ' ']),
            false => line.trim_start(),
        });
        unquoted.collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}

/// Each `\(…\)` and `\[…\]`, and each `$$…$$` that has its lines to itself. None holds code or a blank line.
pub(crate) fn formulas(text: &str) -> Vec<Formula> {
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code = Parser::new(text).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, at)| at);
    let (mut found, mut start) = (Vec::new(), 0);
    for code in code.chain(std::iter::once(text.len()..text.len())) {
        scan(&text.as_bytes()[..code.start], start, &mut found);
        start = code.end;
    }
    found
}

fn scan(text: &[u8], mut at: usize, found: &mut Vec<Formula>) {
    let is_space = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\r');
    let ends_line =
        |at: usize| text[at..].iter().find(|byte| !is_space(byte)).is_none_or(|byte| *byte == b'\n');
    let starts_line =
        |at: usize| text[..at].iter().rfind(|byte| !is_space(byte)).is_none_or(|byte| *byte == b'\n');
    // Where the formula starts, and the last byte of its opening delimiter.
    let mut open: Option<(usize, u8)> = None;
    while let Some(&[first, second]) = text.get(at..at + 2) {
        match (open, first, second) {
            (Some((start, kind @ b'(')), b'\\', b')') | (Some((start, kind @ b'[')), b'\\', b']') => {
                found.push(Formula { range: start..at + 2, is_block: kind == b'[' });
                open = None;
            }
            (Some((start, b'$')), b'$', b'$') if at > start + 2 && ends_line(at + 2) => {
                found.push(Formula { range: start..at + 2, is_block: true });
                open = None;
            }
            (None | Some((_, b'(')), b'\\', b'(' | b'[') => open = Some((at, second)),
            (None, b'$', b'$') if starts_line(at) => open = Some((at, second)),
            (_, b'\n', _) if ends_line(at + 1) => open = None,
            _ => {}
        }
        at += if first == b'\\' && second != b'\n' || [first, second] == *b"$$" { 2 } else { 1 };
    }
}
