//! The short forms in which a scenario says what it expects to be drawn.

use serde_json::Value;

use crate::checks::compile::tree::children;

/// The text in each top-level node that has any, with ` | ` between them.
pub(super) fn text(nodes: &[Value]) -> String {
    fn inside(node: &Value) -> String {
        node.as_str().map_or_else(|| children(node).iter().map(inside).collect(), str::to_owned)
    }
    nodes.iter().map(inside).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" | ")
}

/// A normalised tree as tags, with props in alphabetical order: `<slider onChange=fn value=9/>`.
pub(super) fn tags(nodes: &[Value]) -> String {
    let node = |node: &Value| {
        let Some(name) = node["type"].as_str() else { return node.as_str().unwrap_or_default().to_owned() };
        let prop = |(name, value): (&String, &Value)| match value.get("$fn") {
            Some(_) => format!(" {name}=fn"),
            None => format!(" {name}={value}"),
        };
        let mut props: Vec<_> = node["props"].as_object().into_iter().flatten().map(prop).collect();
        props.sort();
        match children(node) {
            [] => format!("<{name}{}/>", props.concat()),
            children => format!("<{name}{}>{}</{name}>", props.concat(), tags(children)),
        }
    };
    nodes.iter().map(node).collect()
}

/// Each operation's name and node, with repeats left out: `create 1, set 1, place 1`.
pub(super) fn order(ops: &[Value]) -> String {
    let mut names: Vec<_> =
        ops.iter().map(|op| format!("{} {}", op["op"].as_str().unwrap_or_default(), op["node"])).collect();
    names.dedup();
    names.join(", ")
}
