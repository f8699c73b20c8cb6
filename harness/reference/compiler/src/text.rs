//! Characters: JSON strings, HTML entities and Markdown's backslash escapes.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Appends a string literal that is both JSON and JavaScript.
pub(crate) fn push_quoted(out: &mut String, text: &str) {
    const ESCAPED: [bool; 256] = {
        let (mut set, mut control) = (byte_set(b"\"\\"), 0);
        while control < b' ' as usize {
            set[control] = true;
            control += 1;
        }
        set
    };
    if text.bytes().any(|byte| ESCAPED[byte as usize]) {
        out.push_str(&serde_json::Value::from(text).to_string());
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}

/// The longest entity, `&CounterClockwiseContourIntegral;`, has this many bytes.
pub(crate) const LONGEST_ENTITY: usize = 33;

/// The value and length of the entity that `text` starts with.
pub(crate) fn entity(text: &str) -> Option<(Cow<'static, str>, usize)> {
    static NAMED: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| entities::ENTITIES.iter().map(|each| (each.entity, each.characters)).collect());

    let name_length =
        text.bytes().skip(1).take(LONGEST_ENTITY).position(|b| !b.is_ascii_alphanumeric() && b != b'#')?;
    let whole = text.get(..name_length + 2).filter(|whole| whole.ends_with(';'))?;
    let Some(number) = whole[1..=name_length].strip_prefix('#') else {
        return Some((Cow::Borrowed(NAMED.get(whole)?), whole.len()));
    };
    let value = match number.strip_prefix(['x', 'X']) {
        Some(hex) if hex.len() <= 6 => u32::from_str_radix(hex, 16).ok()?,
        None if number.len() <= 7 => number.parse().ok()?,
        _ => return None,
    };
    let character = char::from_u32(value).filter(|&c| c != '\0').unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((Cow::Owned(character.into()), whole.len()))
}

pub(crate) fn decode_entities(text: &str) -> Cow<'_, str> {
    decode(text, &['&'])
}

/// Decodes entities and backslash escapes, as in a link's destination.
pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    decode(text, &['&', '\\'])
}

fn decode<'a>(mut text: &'a str, leads: &[char]) -> Cow<'a, str> {
    let mut out = String::new();
    while let Some(at) = text.find(leads) {
        out.push_str(&text[..at]);
        text = &text[at..];
        let (value, length) = match text.as_bytes() {
            [b'\\', next, ..] if next.is_ascii_punctuation() => Some((Cow::Borrowed(&text[1..2]), 2)),
            [b'&', ..] => entity(text),
            _ => None,
        }
        .unwrap_or((Cow::Borrowed(&text[..1]), 1));
        out.push_str(&value);
        text = &text[length..];
    }
    if out.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(out + text) }
}

pub(crate) fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(crate) fn is_whitespace(byte: u8) -> bool {
    is_space(byte) || byte == b'\n'
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.bytes().all(is_whitespace)
}

/// A table that says of each byte whether it is one of these.
pub(crate) const fn byte_set(members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut index = 0;
    while index < members.len() {
        set[members[index] as usize] = true;
        index += 1;
    }
    set
}
