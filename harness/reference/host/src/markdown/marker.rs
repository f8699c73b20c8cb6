//! The private-use markers that stand for components in ChatGPT's plain text.

use serde_json::Value as Json;

use super::inline::{self, Inline};
use crate::link;

const OPEN: char = '\u{e200}';
const CLOSE: char = '\u{e201}';
const FIELD: char = '\u{e202}';

/// Markdown from ChatGPT, such as a stored fallback, with each marker replaced by what it says or else dropped.
///
/// ```
/// let stored = "See \u{e200}url\u{e202}the guide\u{e202}https://example.com\u{e201}.\u{e200}cite\u{e202}turn0search1\u{e201}";
/// assert_eq!(dil_host::without_markers(stored), "See [the guide](https://example.com/).");
/// ```
pub fn without_markers(markdown: &str) -> String {
    let mut pieces = markdown.split(OPEN);
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // A marker that is never closed costs only its own line.
        let (marker, rest) =
            piece.split_once(CLOSE).unwrap_or(piece.split_at(piece.find('\n').unwrap_or(piece.len())));
        let fields: Vec<_> = marker.split(FIELD).collect();
        let json = |text: &str| serde_json::from_str::<Json>(text).unwrap_or_default();
        let said = match fields[..] {
            ["url" | "video" | "link", title, url, ..] => {
                Some(Inline::link(vec![Inline::text(title)], link::web(url)))
            }
            ["entity" | "product_entity", entity] => json(entity)[1].as_str().map(Inline::text),
            _ => None,
        };
        out.extend([&*inline::write_within(said.as_slice(), " "), rest]);
    }
    printable(&out)
}

/// Drops what a terminal would obey, and what is left of markers.
///
/// Code and TeX pass through it before they are delimited, since what it removes may stand between two marks.
pub(super) fn printable(text: &str) -> String {
    text.replace(
        |each: char| each.is_control() && !matches!(each, '\n' | '\t') || (OPEN..='\u{e206}').contains(&each),
        "",
    )
}
