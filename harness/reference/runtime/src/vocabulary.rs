//! The element types that a tree may hold.

use std::collections::HashSet;

use dil_catalog::{Catalog, Kind};
use dil_reconciler::Str;

/// The type of the child that stands for a prop which holds an element.
pub const RENDERED_PROP: &str = "__dil-rendered-prop";
/// The prop of a [`RENDERED_PROP`] that holds the name.
pub const RENDERED_PROP_NAME: &str = "__dilRenderedPropName";
/// The type of the element that stands for a code block, an app or a literal chart.
pub const WIDGET_SLOT: &str = "__chatgptClientDefinedWidget";

/// A composite is a function of the program, and so is never in a tree.
pub(crate) fn types_of(catalog: &Catalog) -> HashSet<Str> {
    let drawn = catalog.components().filter(|component| component.kind != Kind::Composite);
    drawn
        .map(|component| component.name.as_str())
        .chain([RENDERED_PROP, WIDGET_SLOT])
        .map(Str::from)
        .collect()
}

/// Whether a known type is a host component, whose data the server resolves.
pub(crate) fn is_host_component(type_name: &str) -> bool {
    type_name.starts_with(|first: char| first.is_ascii_uppercase())
}
