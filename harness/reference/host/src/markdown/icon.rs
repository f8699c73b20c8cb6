//! Icons that say something. The others are decoration, and are left out.

use dil_reconciler::NodeRef;

use super::block::Blocks;
use super::inline::Inline;
use crate::props::{Component, Props};

/// Icons that mean the same wherever they stand, by their present and former names.
const SIGNS: [(&str, &str); 10] = [
    (
        "✓",
        "check check-check circle-check circle-check-big check-circle check-circle-2 square-check check-square",
    ),
    ("✗", "x circle-x x-circle square-x x-square"),
    ("→", "arrow-right move-right arrow-big-right circle-arrow-right arrow-right-circle"),
    ("←", "arrow-left move-left arrow-big-left circle-arrow-left arrow-left-circle"),
    ("↑", "arrow-up move-up arrow-big-up circle-arrow-up arrow-up-circle"),
    ("↓", "arrow-down move-down arrow-big-down circle-arrow-down arrow-down-circle"),
    ("↔", "arrow-left-right arrow-right-left move-horizontal"),
    ("↕", "arrow-up-down arrow-down-up move-vertical"),
    ("↗", "trending-up"),
    ("↘", "trending-down"),
];

/// Icons that mean something only as all that a cell or a button holds.
const LONE_SIGNS: [(&str, &str); 7] = [
    ("−", "minus circle-minus minus-circle"),
    ("+", "plus circle-plus plus-circle"),
    ("○", "circle"),
    ("★", "star"),
    ("⚠", "triangle-alert alert-triangle circle-alert alert-circle"),
    ("‹", "chevron-left"),
    ("›", "chevron-right"),
];

pub(super) fn print(icon: NodeRef, out: &mut Blocks) {
    let name = icon.string("name").unwrap_or_default();
    let name = name.strip_prefix("lucide:").unwrap_or(name);
    let find = |signs: &[(&'static str, &str)]| {
        signs.iter().find(|(_, names)| names.split(' ').any(|each| each == name)).map(|(sign, _)| *sign)
    };
    let is_alone = std::iter::successors(icon.parent(), |each| each.parent())
        .take_while(|each| each.parts().nth(1).is_none() && each.value("label").is_none())
        .any(|each| matches!(each.name(), "table-cell" | "grid-item" | "button" | "pressable"));
    let sign = match is_alone {
        true => find(&SIGNS).or_else(|| find(&LONE_SIGNS)),
        // A button's words say what its icon does.
        false => find(&SIGNS).filter(|_| icon.parent().is_none_or(|parent| parent.name() != "button")),
    };
    if let Some(sign) = sign.filter(|_| !icon.is("ariaHidden")) {
        out.extend(vec![Inline::Gap, Inline::Sign(sign), Inline::Gap]);
    }
}

/// The `ariaLabel` of something that is drawn with icons and boxes alone.
pub(super) fn spoken<'a>(node: NodeRef<'a>) -> Option<&'a str> {
    let is_wordless = |each: NodeRef| match each.text() {
        Some(text) => text.trim().is_empty(),
        None => matches!(each.name(), "icon" | "box" | "row" | "col" | "spacer"),
    };
    let is_drawn = is_wordless(node) || matches!(node.name(), "button" | "pressable" | "grid-item" | "badge");
    let label = node.string("ariaLabel").filter(|_| is_drawn && node.value("label").is_none())?;
    node.descendants().all(|inner| inner.id() == node.id() || is_wordless(inner)).then_some(label)
}
