//! Reading JSON, which may nest deeper than `serde_json` allows by default.

use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Error};
use serde_json::Value;

use crate::limits::JSON_NESTING;

/// Parses JSON nested up to [`JSON_NESTING`] levels. A message's constants can be as deep as its source,
/// which is more than `serde_json::from_str` takes.
///
/// ```
/// let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
/// assert!(dil_stream::parse_json::<serde_json::Value>(&deep).is_ok());
/// ```
pub fn parse_json<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|_| parse_deep(text, PhantomData))
}

/// Most of a production stream is long strings full of escapes, which this reads a sixth faster. It takes at most 255
/// levels, and gives no reason for a refusal: [`parse_deep`] has the last word.
pub(crate) fn parse_quickly<'a, S: DeserializeSeed<'a>>(text: &'a str, seed: S) -> Option<S::Value> {
    let mut deserializer = sonic_rs::Deserializer::from_str(text);
    seed.deserialize(&mut deserializer).ok().filter(|_| deserializer.end().is_ok())
}

pub(crate) fn parse_deep<'a, S: DeserializeSeed<'a>>(text: &'a str, seed: S) -> serde_json::Result<S::Value> {
    if nests_too_deep(text) {
        return Err(Error::custom(format_args!("nesting is past the limit of {JSON_NESTING} levels")));
    }
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    let value = seed.deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

fn nests_too_deep(text: &str) -> bool {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => _ = bytes.next(),
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > JSON_NESTING {
            return true;
        }
    }
    false
}

/// A value's type as a message names it, such as "an array".
pub fn json_kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}
