//! How one view of a response differs from another.

use std::collections::HashSet;

use dil_reconciler::{NodeId, NodeRef, Tree};

/// The texts of a tree as their letters alone, and what it embeds. A button's label is not among them.
pub(super) fn words(tree: &Tree) -> HashSet<String> {
    let words = |node: NodeRef| match (node.text(), node.type_name()) {
        (Some(_), _) if node.parent().is_some_and(|parent| parent.type_name() == Some("button")) => None,
        (Some(text), _) => Some(letters(text)),
        (None, Some("math")) => node.prop("value")?.as_str().map(letters),
        (None, _) => node.prop("invocationId").map(|id| id.to_json().to_string()),
    };
    tree.root().descendants().filter_map(words).filter(|words| !words.is_empty()).collect()
}

/// The types of a tree's components.
pub(super) fn kinds(tree: &Tree) -> HashSet<String> {
    tree.root().descendants().filter_map(NodeRef::type_name).map(str::to_owned).collect()
}

/// Words without the labels of some choices, since to repeat the chosen label is to say nothing new.
pub(super) fn without_labels(words: HashSet<String>, labels: &[String]) -> HashSet<String> {
    let labels: Vec<_> = labels.iter().map(|label| letters(label)).collect();
    let stripped = |words| labels.iter().fold(words, |words: String, label| words.replace(label, ""));
    words.into_iter().map(stripped).filter(|words| !words.is_empty()).collect()
}

fn letters(text: &str) -> String {
    text.chars().filter(|each| each.is_alphabetic()).collect()
}

/// Nodes of a new tree, and the place in the old one where they came in.
pub(super) struct Insertion<'a> {
    pub parent: NodeId,
    pub index: usize,
    pub nodes: Vec<NodeRef<'a>>,
}

/// The one run of nodes that came in, if all else says what it said. Buttons may change or go.
pub(super) fn insertion<'a>(old: NodeRef, new: NodeRef<'a>) -> Option<Insertion<'a>> {
    let (was, is): (Vec<_>, Vec<_>) = (old.children().collect(), new.children().collect());
    let before = was.iter().zip(&is).take_while(|(old, new)| is_alike(**old, **new)).count();
    let (was, is) = (&was[before..], &is[before..]);
    let after = was.iter().rev().zip(is.iter().rev()).take_while(|(old, new)| is_alike(**old, **new)).count();
    match (&was[..was.len() - after], &is[..is.len() - after]) {
        (gone, come) if gone.iter().all(|node| !has_prose(*node)) => {
            let nodes = come.iter().copied().filter(|node| node.type_name() != Some("button")).collect();
            let insertion = Insertion { parent: old.id(), index: before + gone.len(), nodes };
            come.iter().any(|node| has_prose(*node)).then_some(insertion)
        }
        ([old], [new]) if old.type_name().is_some() && old.type_name() == new.type_name() => {
            insertion(*old, *new)
        }
        _ => None,
    }
}

fn is_alike(old: NodeRef, new: NodeRef) -> bool {
    let said = |node: NodeRef| node.text().map(|text| text.replace(|each: char| !each.is_alphanumeric(), ""));
    old.type_name() == new.type_name()
        && (old.type_name() == Some("button")
            || (old.text() == new.text() || said(old) == said(new))
                && old.children().len() == new.children().len()
                && old.children().zip(new.children()).all(|(old, new)| is_alike(old, new)))
}

fn has_prose(node: NodeRef) -> bool {
    match (node.text(), node.type_name()) {
        (Some(text), _) => text.contains(char::is_alphanumeric),
        (None, Some("button")) => false,
        (None, Some("math")) => true,
        _ => node.prop("invocationId").is_some() || node.children().any(has_prose),
    }
}
