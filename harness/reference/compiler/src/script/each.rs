//! The header of an `{#each}`: `list as item, index (key)`.

use super::{Engine, IsDeclared, Refusal, Rewritten, Shape};

/// How many of its ` as ` are tried, from the last. The others are in strings.
const ATTEMPTS: usize = 4;

#[derive(Debug)]
pub(crate) struct LoopHeader {
    pub list: Rewritten,
    pub parameters: Vec<String>,
    /// The key, and the offset of the text that it was read from.
    pub key: Option<(Rewritten, usize)>,
}

/// oxc reads past `as`, which is TypeScript's, so the header is split here and each part given to it.
pub(crate) fn loop_header(
    engine: &mut Engine,
    text: &str,
    is_declared: IsDeclared<'_>,
    is_reserved: IsDeclared<'_>,
) -> Result<LoopHeader, Refusal> {
    let is_word = |at: &usize| {
        text[..*at].ends_with([' ', '\t', '\n', ')', ']'])
            && text[at + 2..].starts_with([' ', '\t', '\n', '[', '{'])
    };
    let mut refusal = None;
    for at in text.rmatch_indices("as").map(|(at, _)| at).filter(is_word).take(ATTEMPTS) {
        match split_at(engine, text, at, is_declared, is_reserved) {
            Err(syntax @ Refusal::Syntax(_)) => drop(refusal.get_or_insert(syntax)),
            settled => return settled,
        }
    }
    Err(refusal.unwrap_or_else(|| Refusal::Syntax("Expected `list as item`".to_owned())))
}

fn split_at(
    engine: &mut Engine,
    text: &str,
    at: usize,
    is_declared: IsDeclared<'_>,
    is_reserved: IsDeclared<'_>,
) -> Result<LoopHeader, Refusal> {
    let operand = |engine: &mut Engine, text| match engine.expression(text, is_declared)? {
        expression if matches!(expression.shape, Shape::Empty) => {
            Err(Refusal::Syntax("Expected an expression".to_owned()))
        }
        expression => Ok(expression.code),
    };
    let list = operand(engine, &text[..at])?;
    let names = text[at + 2..].trim_end();
    let (names, key) = match names.strip_suffix(')').and_then(|keyed| keyed.split_once('(')) {
        Some((names, key)) => (names, Some((operand(engine, key)?, at + 2 + names.len() + 1))),
        None => (names, None),
    };
    Ok(LoopHeader { list, parameters: engine.parameters(names, is_reserved)?, key })
}
