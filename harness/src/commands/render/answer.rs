//! An answer that has no stored program.

use anyhow::Result;
use dil_reconciler::{NodeRef, Tree};
use serde_json::Value;

use crate::conversation::Message;

const DIRECTIVES: [&str; 3] = ["{@body ", "{#if ", "{#each "];
/// The ends of components that HTML does not have.
const TAGS: [&str; 5] = ["</box>", "</row>", "</card>", "</grid>", "</table-row>"];

/// It is read as plain Markdown. A reference says in `alt` what its marker stands for.
pub(super) fn plain(message: &Message) -> Result<Tree> {
    let references =
        message.metadata.get("content_references").and_then(Value::as_array).into_iter().flatten();
    let said = references.filter_map(|each| each["matched_text"].as_str().zip(each["alt"].as_str()));
    let markers = said.filter(|(marker, _)| marker.starts_with('\u{e200}'));
    let text = markers.fold(message.text.clone(), |text, (marker, alt)| text.replace(marker, alt));
    Ok(Tree::from_nodes(dil_host::from_answer(&text))?)
}

/// Whether a line outside code starts with a directive, as only DIL's do.
pub(super) fn has_directive(plain: &Tree) -> bool {
    prose(plain).any(|text| DIRECTIVES.iter().any(|directive| text.trim_start().starts_with(directive)))
}

/// Whether it has DIL's tags outside code, which an answer about XML could have too.
pub(super) fn has_components(plain: &Tree) -> bool {
    prose(plain).any(|text| TAGS.iter().any(|tag| text.contains(tag)))
}

fn prose(tree: &Tree) -> impl Iterator<Item = &str> {
    let is_code = |node: NodeRef| matches!(node.type_name(), Some("code" | "CodeBlock"));
    tree.root()
        .descendants()
        .filter(move |node| !node.parent().is_some_and(is_code))
        .filter_map(NodeRef::text)
}
