//! Text in the fallback: production's escapes, and the fewest others that keep Markdown from reading it as syntax.

use crate::text::byte_set;

/// Where a line of text stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub starts_line: bool,
    pub starts_run: bool,
    pub ends_run: bool,
    pub in_cell: bool,
}

const CANDIDATES: [bool; 256] = byte_set(b"&$_*`\\<~|]");

/// `text` is not empty, and has no newline and no space at either end.
pub(super) fn push_escaped(out: &mut String, text: &str, place: Place) {
    let bytes = text.as_bytes();
    let mut copied = 0;
    let mut escape = |out: &mut String, at: usize, replacement: &str| {
        out.push_str(&text[copied..at]);
        out.push_str(replacement);
        copied = at + usize::from(replacement != "\\");
    };

    let first = leading_mark(bytes, place, out.ends_with(']'));
    if let Some(at) = first {
        escape(out, at, "\\");
    }
    for (at, &byte) in bytes.iter().enumerate().filter(|(_, byte)| CANDIDATES[**byte as usize]) {
        let (before, after) = (bytes[..at].last().copied(), bytes.get(at + 1).copied());
        let is_syntax = match byte {
            b'&' => {
                escape(out, at, "&amp;");
                continue;
            }
            b'*' => (before, after) != (Some(b' '), Some(b' ')),
            b'\\' => after.is_none_or(|next| next.is_ascii_punctuation()),
            b'<' => after.is_none_or(|next| next.is_ascii_alphabetic() || b"/!?".contains(&next)),
            b'~' => before == Some(b'~') || after == Some(b'~'),
            b'|' => place.in_cell || place.starts_line && at == 0,
            b']' => after == Some(b'(') || after == Some(b':') && place.starts_line && bytes[0] == b'[',
            _ => true,
        };
        if is_syntax {
            escape(out, at, "\\");
        }
    }
    if place.ends_run && text.ends_with(['!', ':']) {
        escape(out, text.len() - 1, "\\");
    }
    out.push_str(&text[copied..]);
}

/// The offset of a mark near the start that needs a backslash.
fn leading_mark(bytes: &[u8], place: Place, follows_bracket: bool) -> Option<usize> {
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let marks = bytes.iter().take_while(|&&byte| byte == bytes[0]).count();
    let ends_word = |at: usize| bytes.get(at).is_none_or(|&byte| byte == b' ' || byte == b'\t');
    let is_mark = match (digits, *bytes.get(digits)?) {
        (0, b'.') => place.starts_run,
        (0, b'(') => follows_bracket,
        (_, b'.') => {
            (place.starts_run || place.starts_line) && !bytes.get(digits + 1).is_some_and(u8::is_ascii_digit)
        }
        _ if !place.starts_line => false,
        (0, b'>') => true,
        (0, b'#' | b'-' | b'+' | b'=') => ends_word(marks),
        (1.., b')') => ends_word(digits + 1),
        _ => false,
    };
    is_mark.then_some(digits)
}
