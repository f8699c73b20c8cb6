//! The ways in which a component can be used.

use dil_reconciler::{NodeId, NodeRef};
use serde_json::Value;

/// The most tabs in a group, and the most options of another control that are tried.
const CHOICES: usize = 16;

/// One way to use a control.
pub(super) struct Choice {
    pub label: String,
    pub node: NodeId,
    pub prop: &'static str,
    pub arguments: Vec<Value>,
}

/// The choices of what may be tabs: a segmented control, a menu, or a row of nothing but buttons.
pub(super) fn tab_choices(node: NodeRef) -> Option<Vec<Choice>> {
    let choices: Vec<_> = match node.type_name()? {
        "segmented-control" | "select" if has_handler(node, "onChange") => options(node).collect(),
        "row" => node.children().map(|child| sole_button(child).map(press)).collect::<Option<_>>()?,
        _ => return None,
    };
    (2..=CHOICES).contains(&choices.len()).then_some(choices)
}

/// What a reader could do with this node by one click.
pub(super) fn clicks(node: NodeRef) -> Vec<Choice> {
    let is_set = |name| node.prop(name).is_some_and(dil_reconciler::Value::is_truthy);
    match node.type_name() {
        _ if is_set("disabled") => Vec::new(),
        _ if is_button(node) => vec![press(node)],
        _ if !has_handler(node, "onChange") => Vec::new(),
        Some("checkbox") => vec![change(node, label(node), (!is_set("checked")).into())],
        Some("segmented-control" | "select" | "radio-group") => {
            let radios = node.descendants().filter(|each| each.type_name() == Some("radio"));
            let radios =
                radios.filter_map(|radio| Some(change(node, label(radio), radio.prop("value")?.to_json())));
            options(node).chain(radios).take(CHOICES).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn is_button(node: NodeRef) -> bool {
    matches!(node.type_name(), Some("button" | "pressable")) && has_handler(node, "onClick")
}

fn has_handler(node: NodeRef, prop: &str) -> bool {
    node.prop(prop).is_some_and(|handler| handler.as_function().is_some())
}

/// The button that a node is, or that is all it holds.
fn sole_button(node: NodeRef) -> Option<NodeRef> {
    let only_children = std::iter::successors(Some(node), |each| {
        each.children().next().filter(|_| each.children().len() == 1)
    });
    only_children.take(3).find(|each| is_button(*each))
}

fn label(node: NodeRef) -> String {
    let prop = |name| node.prop(name).and_then(|label| label.as_str()).map(str::to_owned);
    let text = Some(node.text_content()).filter(|text| !text.trim().is_empty());
    prop("label").or(text).or_else(|| prop("ariaLabel")).unwrap_or_default()
}

fn press(button: NodeRef) -> Choice {
    Choice { label: label(button), node: button.id(), prop: "onClick", arguments: Vec::new() }
}

fn change(node: NodeRef, label: String, value: Value) -> Choice {
    Choice { label, node: node.id(), prop: "onChange", arguments: vec![value] }
}

fn options(node: NodeRef) -> impl Iterator<Item = Choice> {
    node.prop("options").and_then(|options| options.as_array()).into_iter().flatten().map(move |option| {
        let value = option.get("value").unwrap_or(option).to_json();
        let label = option.get("label").map_or_else(|| value.clone(), |label| label.to_json());
        change(node, label.as_str().map_or_else(|| label.to_string(), str::to_owned), value)
    })
}
