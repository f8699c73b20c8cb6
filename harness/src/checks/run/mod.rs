//! Checks on a runtime: scripted scenarios, state survival for every control, and operations.

mod markup;
pub mod operations;
pub mod scenario;
pub mod survival;

use serde_json::{Map, Value};

use super::compile::tree;
use crate::protocol::{Action, RunRequest};
use crate::verdict::Difference;

/// 2026-01-15T12:00:00Z.
const NOW: i64 = 1_768_478_400_000;

/// A run on the fixed clock.
fn request(steps: impl IntoIterator<Item = Action>) -> RunRequest {
    RunRequest { steps: steps.into_iter().map(Into::into).collect(), now: Some(NOW), ..RunRequest::default() }
}

/// A first render, from saved state.
fn fresh(program: Action, state: &Map<String, Value>) -> RunRequest {
    RunRequest { state: Some(state.clone().into()), ..request([program]) }
}

/// Whether what a source draws follows from its saved state alone, so that a fresh render must equal a live one.
fn follows_from_state(source: &str) -> bool {
    !["Math.random", "useRef", "useEffect", "useMemo", "useId", "new Set", "new Map"]
        .iter()
        .any(|name| source.contains(name))
}

/// Some prefixes of a source that end at a line's end, spread evenly and each longer than the last.
fn prefixes(source: &str, count: usize) -> Vec<&str> {
    let ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
    ends.chunks(ends.len().div_ceil(count).max(1)).map(|run| &source[..run[run.len() / 2]]).collect()
}

/// Compares two trees, up to what an implementation may do its own way.
fn same_tree(check: &str, cause: &str, expected: &[Value], actual: &[Value]) -> Result<(), Difference> {
    if expected == actual {
        return Ok(());
    }
    tree::compare(&tree::normalise(expected, &[]), &tree::normalise(actual, &[]))
        .map_err(|difference| Difference { check: check.to_owned(), cause: cause.to_owned(), ..difference })
}
