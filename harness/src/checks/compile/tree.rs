//! Compares what two implementations draw, leaving out what each may do its own way.

use serde_json::{Map, Value, json};

use super::fields::Renamer;
use crate::verdict::Difference;

const SLOT: &str = "__chatgptClientDefinedWidget";
/// Props that only identify a node.
const IDENTIFYING: &[&str] = &["key", "__resolutionId", "invocationId"];
/// Props whose strings the user reads.
const READ: &[&str] = &["label", "title", "placeholder", "alt", "content"];

/// A tree with adjacent texts joined, handlers and ids made alike, and each widget's content in its slot.
pub fn normalise(nodes: &[Value], widgets: &[Value]) -> Vec<Value> {
    let mut normal: Vec<Value> = Vec::new();
    for node in nodes {
        let text = match node {
            Value::Object(_) => {
                normal.push(element(node, widgets));
                continue;
            }
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        match normal.last_mut() {
            Some(Value::String(last)) => last.push_str(&text),
            _ if text.is_empty() => {}
            _ => normal.push(text.into()),
        }
    }
    normal
}

fn element(node: &Value, widgets: &[Value]) -> Value {
    let entries = node["props"].as_object().into_iter().flatten();
    let mut props: Map<_, _> = entries
        .filter(|(name, value)| !IDENTIFYING.contains(&name.as_str()) && !value.is_null())
        .map(|(name, value)| (name.clone(), without_handler_ids(&Renamer::all_alike("").value(value))))
        .collect();
    let widget =
        widgets.iter().find(|widget| node["type"] == SLOT && widget["id"] == node["props"]["invocationId"]);
    if let Some(widget) = widget {
        // A chart's content is one of its props.
        let content = widget["props"].get("content").unwrap_or(&widget["content"]);
        props.insert("content".to_owned(), Renamer::all_alike("").value(content));
    }
    json!({"type": node["type"], "props": props, "children": normalise(children(node), widgets)})
}

/// A value with every handler's id made 0.
pub fn without_handler_ids(value: &Value) -> Value {
    match value {
        Value::Object(entries) if entries.contains_key("$fn") => json!({"$fn": 0}),
        Value::Object(entries) => Value::Object(
            entries.iter().map(|(key, value)| (key.clone(), without_handler_ids(value))).collect(),
        ),
        Value::Array(items) => items.iter().map(without_handler_ids).collect(),
        _ => value.clone(),
    }
}

/// A node's children.
pub fn children(node: &Value) -> &[Value] {
    node["children"].as_array().map_or(&[], Vec::as_slice)
}

/// Calls `visit` on each element in document order, with its child indexes from the root.
pub fn walk<'a>(nodes: &'a [Value], path: &mut Vec<usize>, visit: &mut impl FnMut(&'a Value, &[usize])) {
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.is_object()) {
        path.push(index);
        visit(node, path);
        walk(children(node), path, visit);
        path.pop();
    }
}

/// Finds the first node at which two normalised trees differ.
pub fn compare(expected: &[Value], actual: &[Value]) -> Result<(), Difference> {
    let mut path = Vec::new();
    compare_children(expected, actual, "the root", &mut path).map_err(|difference| match path.is_empty() {
        true => difference,
        false => difference.at(format_args!("node {}", path.join(" > "))),
    })
}

/// On failure, `path` is left leading to the node.
fn compare_children(
    expected: &[Value],
    actual: &[Value],
    parent: &str,
    path: &mut Vec<String>,
) -> Result<(), Difference> {
    let Some(index) =
        (0..expected.len().max(actual.len())).find(|&index| expected.get(index) != actual.get(index))
    else {
        return Ok(());
    };
    let (due, given) = (expected.get(index), actual.get(index));
    let (due_name, given_name) = (name(due), name(given));
    path.push(format!("{}[{index}]", name(due.or(given)).trim_matches('`').trim_start_matches("a ")));
    let cause = match (due, given) {
        (Some(Value::String(due)), Some(Value::String(given))) => {
            // These are two faults, and a shrunk input must not slip from one to the other.
            let [due_marks, given_marks] = [due, given].map(|text| text.replace(char::is_whitespace, ""));
            let how = if due_marks == given_marks { " in its whitespace" } else { "" };
            return Err(Difference::new("tree", format_args!("a string in {parent} differs{how}"))
                .between(due, given));
        }
        (Some(due), Some(given)) if due_name == given_name => {
            compare_props(&due["props"], &given["props"], &due_name)?;
            return compare_children(children(due), children(given), &due_name, path);
        }
        (Some(_), None) => format!("{due_name} is missing"),
        (None, _) => format!("{given_name} is drawn where nothing is due"),
        _ => format!("{given_name} is drawn where {due_name} is due"),
    };
    let show = |node: Option<&Value>| node.map_or("(nothing)".to_owned(), markup);
    Err(Difference::new("tree", cause).between(show(due), show(given)))
}

fn compare_props(expected: &Value, actual: &Value, node: &str) -> Result<(), Difference> {
    let mut names = [expected, actual].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    let Some(name) = names.find(|name| expected[name] != actual[name]) else { return Ok(()) };
    let fault = match (&expected[name], &actual[name]) {
        (Value::Null, _) => "has an extra",
        (_, Value::Null) => "lacks its",
        _ => "has the wrong",
    };
    Err(Difference::new("tree", format_args!("{node} {fault} `{name}`"))
        .between_json(&expected[name], &actual[name]))
}

fn name(node: Option<&Value>) -> String {
    match node.map(|node| node["type"].as_str()) {
        Some(Some(SLOT)) => "a widget".to_owned(),
        Some(Some(name)) => format!("`{name}`"),
        _ => "a string".to_owned(),
    }
}

/// A node as tags, which is shorter than its JSON.
fn markup(node: &Value) -> String {
    let Some(name) = node["type"].as_str() else { return node.to_string() };
    let props = node["props"].as_object().into_iter().flatten();
    let props: String = props.map(|(name, value)| format!(" {name}={value}")).collect();
    match children(node) {
        [] => format!("<{name}{props}/>"),
        children => format!("<{name}{props}>{}</{name}>", children.iter().map(markup).collect::<String>()),
    }
}

/// Compares the visible text of two normalised trees. Where its spaces and line breaks fall is layout.
pub fn compare_text(expected: &[Value], actual: &[Value]) -> Result<(), Difference> {
    let [due, given] = [expected, actual].map(|nodes| {
        let mut text = String::new();
        add_text(nodes, &mut text);
        text.retain(|character| !character.is_whitespace());
        text
    });
    if due == given {
        Ok(())
    } else {
        Err(Difference::new("text", "the visible text differs").between(due, given))
    }
}

fn add_text(nodes: &[Value], text: &mut String) {
    for node in nodes {
        let props = &node["props"];
        let shows_value = node["type"] == "math" || node["type"] == "Entity";
        let labels = props["options"].as_array().into_iter().flatten().map(|option| &option["label"]);
        let shown =
            READ.iter().map(|name| &props[name]).chain(shows_value.then(|| &props["value"])).chain(labels);
        text.extend([node].into_iter().chain(shown).filter_map(Value::as_str));
        add_text(children(node), text);
    }
}
