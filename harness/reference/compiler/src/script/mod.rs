//! JavaScript in braces: where it ends, whether it is valid, and what it compiles to. oxc decides the first two.

mod audit;
mod each;
mod engine;
mod extent;
mod jsx;
mod literal;
mod rewrite;
mod rows;
mod statement;

use std::ops::Range;

pub(crate) use each::loop_header;
pub(crate) use engine::{Engine, Goal, IsDeclared, Refusal, Shape};
use extent::End;
pub(crate) use literal::{is_number, is_plain_name};
pub(crate) use rewrite::Rewritten;
pub(crate) use statement::{Declared, Statements};

use crate::limits::{LimitError, SCRIPT_BYTES};

/// What follows an opening brace. Offsets are from the start of the JavaScript.
#[derive(Debug)]
pub(crate) enum Braced<T> {
    /// `end` is past the `}`.
    Valid { value: T, end: usize },
    /// The braces balance round something else.
    Invalid { reason: String, end: usize },
    /// There is no `}`. `resume` starts the first line or tag that is not part of it.
    Unclosed { reason: String, resume: usize },
    /// The source ends inside it.
    Cut,
}

impl<T> Braced<T> {
    /// `convert` is also given the end.
    pub fn map<U>(self, convert: impl FnOnce(T, usize) -> U) -> Braced<U> {
        match self {
            Self::Valid { value, end } => Braced::Valid { value: convert(value, end), end },
            Self::Invalid { reason, end } => Braced::Invalid { reason, end },
            Self::Unclosed { reason, resume } => Braced::Unclosed { reason, resume },
            Self::Cut => Braced::Cut,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Reading<T> {
    pub braced: Braced<T>,
    /// Whether more text could change the reading.
    pub is_provisional: bool,
}

/// Reads up to the closing brace. `compile` takes the text that may stand before it.
pub(crate) fn read<'s, T>(
    engine: &mut Engine,
    text: &'s str,
    goal: Goal,
    finished: bool,
    mut compile: impl FnMut(&mut Engine, &'s str) -> Result<T, Refusal>,
) -> Result<Reading<T>, LimitError> {
    let mut attempt = |engine: &mut Engine, brace: usize| match compile(engine, &text[..brace]) {
        Ok(value) => Ok(Braced::Valid { value, end: brace + 1 }),
        Err(Refusal::Syntax(reason)) => Ok(Braced::Invalid { reason, end: brace + 1 }),
        Err(Refusal::Limit(limit)) => Err(limit),
    };
    let proposal = extent::propose(text.as_bytes())?;
    let proposed = match proposal.end {
        End::Brace(brace) => match attempt(engine, brace)? {
            invalid @ Braced::Invalid { .. } if proposal.has_jsx || proposal.has_slash => Some(invalid),
            braced => return Ok(Reading { braced, is_provisional: false }),
        },
        // A misread slash only holds the text back until the next line of markup, which is not worth a parse.
        End::Unknown if !finished && !proposal.has_jsx => {
            return Ok(Reading { braced: Braced::Cut, is_provisional: true });
        }
        _ => None,
    };

    let stop = locate(engine, text, goal)?;
    let is_provisional = stop.saw_end || proposal.end == End::Unknown;
    if text[stop.span.start..].starts_with('}')
        && proposal.end != End::Brace(stop.span.start)
        && let braced @ Braced::Valid { .. } = attempt(engine, stop.span.start)?
    {
        return Ok(Reading { braced, is_provisional });
    }
    // oxc may blame a token just before the end, as in `()` that has no `=>` yet.
    let could_go_on = stop.saw_end && !text[stop.span.end..].trim_ascii_end().contains([' ', '\n', '<', '}']);
    let braced = match (proposed, proposal.end) {
        (Some(invalid), _) => invalid,
        (None, End::Unknown) if could_go_on || !finished => Braced::Cut,
        (None, _) if could_go_on && !finished => Braced::Cut,
        (None, end) => {
            let first_line = text.find('\n').map_or(text.len(), |newline| newline + 1);
            let faulty_line = text[..stop.span.start].rfind('\n').map_or(first_line, |newline| newline + 1);
            let resume = if let End::Markup(markup) = end { markup.min(faulty_line) } else { faulty_line };
            Braced::Unclosed { reason: stop.reason, resume: text.ceil_char_boundary(resume) }
        }
    };
    Ok(Reading { braced, is_provisional })
}

/// The token at which text stops being JavaScript.
struct Stop {
    span: Range<usize>,
    reason: String,
    saw_end: bool,
}

/// Parses ever longer windows until the error lies well inside one. A window depends only on the text that it
/// holds, so the answer is the same however much follows.
fn locate(engine: &mut Engine, text: &str, goal: Goal) -> Result<Stop, LimitError> {
    const MARGIN: usize = 32;
    let mut size = 256;
    loop {
        let window = &text[..text.floor_char_boundary(size + MARGIN)];
        let saw_end = text.len() <= size + MARGIN;
        let (span, reason) =
            engine.first_error(window, goal).unwrap_or((window.len()..window.len(), String::new()));
        if saw_end || span.end + MARGIN / 2 < window.len() {
            return Ok(Stop { span, reason, saw_end });
        }
        if size >= SCRIPT_BYTES {
            return Err(LimitError::ScriptBytes);
        }
        size *= 4;
    }
}
