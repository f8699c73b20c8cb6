//! Components that are given as data, rewritten as the ones that both outputs draw.

use dil_reconciler::{Element, Node, NodeRef, Tree, Value};
use serde_json::{Value as Json, json};

use crate::data::{SLOT, SlotKind};
use crate::props::{Component, Props, display};
use crate::{Data, from_markdown};

/// A tree of one element that stands for this node, if it is given as data. It has no handlers.
pub(crate) fn lowered(node: NodeRef, data: &Data) -> Option<Tree> {
    let is_empty = || node.content().next().is_none();
    let element = match node.name() {
        "markdown" | "text-only-markdown" if node.children().all(|child| child.text().is_some()) => {
            parent("col", from_markdown(&node.text_content())).prop("gap", 3)
        }
        "list" if is_empty() && !node.array("items").is_empty() => list(node),
        "table" if is_empty() && node.value("rows").is_some() => table(node),
        SLOT => chart(&data.slot(node).filter(|slot| slot.kind == SlotKind::Chart)?.props["content"])?,
        _ => return None,
    };
    Tree::from_nodes(vec![element.into()]).ok()
}

fn parent(name: &str, children: impl IntoIterator<Item = impl Into<Node>>) -> Element {
    Element { children: children.into_iter().map(Into::into).collect(), ..Element::new(name) }
}

fn with_props(mut element: Element, props: &[(dil_reconciler::Str, Value)], except: &[&str]) -> Element {
    let is_kept = |(name, value): &&(dil_reconciler::Str, Value)| {
        !except.contains(&&**name) && value.as_function().is_none()
    };
    element.props.extend(props.iter().filter(is_kept).cloned());
    element
}

/// The nodes of text or elements that lie inside a prop.
fn nodes(value: &Value) -> Vec<Node> {
    match value {
        Value::Array(items) => items.iter().flat_map(nodes).collect(),
        Value::Fragment(children) => nodes(children),
        Value::Element(element) => {
            let props = element.props.as_object().unwrap_or_default();
            vec![with_props(parent(&element.type_name, nodes(&element.children)), props, &[]).into()]
        }
        Value::Bool(_) => Vec::new(),
        _ => Vec::from_iter(display(value).map(|text| Node::from(&*text))),
    }
}

fn list(node: NodeRef) -> Element {
    let item = |item: &Value| {
        let content = ["content", "text", "title"].iter().find_map(|name| item.value(name)).unwrap_or(item);
        with_props(parent("list-item", nodes(content)), item.as_object().unwrap_or_default(), &[])
    };
    with_props(parent("list", node.array("items").iter().map(item)), node.props(), &["items"])
}

fn table(node: NodeRef) -> Element {
    let columns = node.array("columns");
    let cell = |value: Option<&Value>, column: Option<&Value>| {
        let align = column.and_then(|column| column.string("align")).unwrap_or("start");
        parent("table-cell", value.map(nodes).unwrap_or_default()).prop("align", align)
    };
    fn field<'a>(column: &'a Value, names: &[&str]) -> &'a Value {
        names.iter().find_map(|name| column.value(name)).unwrap_or(column)
    }
    let heads =
        columns.iter().map(|each| cell(Some(field(each, &["label", "header", "title", "key"])), Some(each)));
    let head = (!columns.is_empty()).then(|| parent("table-row", heads).prop("header", true));
    let row = |row: &Value| -> Vec<Element> {
        match field(row, &["cells"]) {
            Value::Array(cells) => {
                cells.iter().enumerate().map(|(at, each)| cell(Some(each), columns.get(at))).collect()
            }
            Value::Object(entries) if columns.is_empty() => {
                entries.iter().map(|(_, each)| cell(Some(each), None)).collect()
            }
            Value::Object(_) => {
                let value = |column| row.value(field(column, &["key", "dataKey", "id"]).as_str()?);
                columns.iter().map(|column| cell(value(column), Some(column))).collect()
            }
            other => vec![cell(Some(other), None)],
        }
    };
    let rows = node.array("rows").iter().map(|each| parent("table-row", row(each)));
    with_props(parent("table", head.into_iter().chain(rows)), node.props(), &["columns", "rows"])
}

/// What the catalog's `Chart` renders, for the literal ones that the compiler leaves to the host.
fn chart(content: &Json) -> Option<Element> {
    let kind =
        content["chartType"].as_str().filter(|kind| ["bar", "line", "pie", "scatter"].contains(kind))?;
    let rows = content["data"].as_array().filter(|rows| rows.iter().all(Json::is_object))?;
    let mut series: Vec<Json> =
        content["series"].as_array().into_iter().flatten().filter(|each| each.is_object()).cloned().collect();
    let either = |first: &Json, second: &Json, default: &str| {
        [first, second].into_iter().find(|each| !each.is_null()).cloned().unwrap_or(default.into())
    };
    let (name, props) = if kind == "pie" {
        let mut slices = series.first().cloned().unwrap_or(json!({}));
        slices["dataKey"] = either(&content["valueKey"], &slices["dataKey"], "value");
        let names = either(&content["nameKey"], &content["xKey"], "name");
        ("pie-chart", json!({"data": rows, "xAxis": names, "series": [slices]}))
    } else {
        series.iter_mut().for_each(|each| each["type"] = kind.into());
        let x = json!({"dataKey": content["xKey"], "label": content["xAxisLabel"], "scale": content["xAxisScale"]});
        let label = &content["series"][0]["axisLabel"];
        let y = json!({"min": content["yAxisMin"], "max": content["yAxisMax"], "label": label});
        (
            "chart",
            json!({"data": rows, "series": series, "layout": content["layout"], "xAxis": x, "yAxis": y}),
        )
    };
    let drawing = with_props(Element::new(name), Value::from(&props).as_object()?, &[]);
    let note = |name: &str, key: &str| {
        content["meta"][key]
            .as_str()
            .filter(|text| !text.is_empty())
            .map(|text| Element::new(name).child(text))
    };
    let parts = [
        note("title", "title").map(|title| title.prop("size", "sm")),
        note("text", "description").map(|text| text.prop("size", "sm").prop("color", "secondary")),
        Some(drawing),
        note("caption", "footer"),
    ];
    Some(parent("card", parts.into_iter().flatten()).prop("gap", 3))
}
