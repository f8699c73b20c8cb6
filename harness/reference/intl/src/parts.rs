//! Formatted text, whole or in the parts of `formatToParts`.

/// One item of `formatToParts`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Its `type`, such as `integer`, `month` or `literal`.
    pub kind: &'static str,
    /// Its text.
    pub value: String,
}

pub(crate) const LITERAL: &str = "literal";

/// Where a formatter writes, so that `format` and `formatToParts` are one piece of code.
pub(crate) trait Sink {
    fn put(&mut self, kind: &'static str, text: &str);

    fn put_char(&mut self, kind: &'static str, character: char) {
        self.put(kind, character.encode_utf8(&mut [0; 4]));
    }

    /// Writes a word of a pattern. The spaces and direction marks round it are literals.
    fn put_word(&mut self, kind: &'static str, text: &str) {
        let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}');
        let rest = text.trim_start_matches(is_padding);
        let word = rest.trim_end_matches(is_padding);
        self.put(LITERAL, &text[..text.len() - rest.len()]);
        self.put(kind, word);
        self.put(LITERAL, &rest[word.len()..]);
    }
}

impl Sink for String {
    fn put(&mut self, _: &'static str, text: &str) {
        self.push_str(text);
    }

    fn put_char(&mut self, _: &'static str, character: char) {
        self.push(character);
    }

    fn put_word(&mut self, _: &'static str, text: &str) {
        self.push_str(text);
    }
}

impl Sink for Vec<Part> {
    fn put(&mut self, kind: &'static str, text: &str) {
        match self.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.kind == kind => last.value.push_str(text),
            _ => self.push(Part { kind, value: text.to_owned() }),
        }
    }
}
