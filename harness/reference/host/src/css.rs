//! Which CSS values may stand in a page, and the `style` attribute that holds them.

use std::fmt::{Display, Write};

/// The functions that compute a length, colour, gradient, track list or transform. None of them fetches.
const FUNCTIONS: &str = "calc min max clamp var rgb rgba hsl hsla hwb lab lch oklab oklch color color-mix light-dark \
    linear-gradient radial-gradient conic-gradient repeating-linear-gradient repeating-radial-gradient \
    repeating-conic-gradient repeat minmax fit-content matrix translate translatex translatey scale scalex scaley \
    rotate skewx skewy";

/// The text, if it is one value that can neither end its declaration nor fetch anything.
///
/// It has no quote, escape, comment or brace, so a browser finds the same functions in it as this does.
pub(crate) fn checked(text: &str) -> Option<&str> {
    let text = text.trim();
    let (mut depth, mut word) = (0usize, 0);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'_' => continue,
            b'(' if word == at || is_function(&text[word..at]) => depth += 1,
            b')' => depth = depth.checked_sub(1)?,
            b'0'..=b'9' if word < at && text.as_bytes()[at - 1] != b'-' => continue,
            b'0'..=b'9' | b' ' | b'\n' | b'\t' | b'#' | b'%' | b'.' | b',' | b'+' | b'*' | b'/' => {}
            _ => return None,
        }
        word = at + 1;
    }
    (depth == 0 && !text.is_empty() && !text.contains("/*")).then_some(text)
}

fn is_function(name: &str) -> bool {
    FUNCTIONS.split(' ').any(|function| function.eq_ignore_ascii_case(name))
}

/// Declarations. Their values are the host's own, or have been [`checked`].
#[derive(Debug, Default)]
pub(crate) struct Style(pub String);

impl Style {
    pub fn set(mut self, property: &str, value: impl Display) -> Self {
        let separator = if self.0.is_empty() { "" } else { ";" };
        write!(self.0, "{separator}{property}:{value}").expect("a string takes any write");
        self
    }

    pub fn maybe(self, property: &str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.set(property, value),
            None => self,
        }
    }

    pub fn when(self, condition: bool, property: &str, value: impl Display) -> Self {
        self.maybe(property, condition.then_some(value))
    }
}

/// A number with at most two decimals.
pub(crate) fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0 + 0.0
}

pub(crate) fn percent(number: f64) -> String {
    format!("{}%", rounded(number))
}
