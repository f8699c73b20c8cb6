//! A set of tabs that are all shown, one after another.

use dil_reconciler::{Element, Node};

/// The prop that marks the column. Each of its children is a column that starts with a tab's title.
pub(crate) const TABS: &str = "__dilTabs";

/// The component that shows each tab's content under its label. In Markdown, the labels take their place in the
/// outline.
pub fn tabs<'a>(tabs: impl IntoIterator<Item = (&'a str, Vec<Node>)>) -> Element {
    let tab = |(label, mut children): (&str, Vec<Node>)| {
        children.insert(0, Element::new("title").prop("size", "lg").child(label).into());
        Element { children, ..Element::new("col") }.prop("gap", 3).into()
    };
    let column = Element { children: tabs.into_iter().map(tab).collect(), ..Element::new("col") };
    column.prop(TABS, true).prop("gap", 5).prop("border", true).prop("radius", "lg").prop("padding", 3)
}

/// Whether [`tabs`] made this element.
pub fn is_tabs(element: &Element) -> bool {
    element.props.iter().any(|(name, _)| &**name == TABS)
}
