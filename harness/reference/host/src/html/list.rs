//! Lists.

use dil_reconciler::{Element, Node, NodeRef};

use super::build::{Build, classes, tag};
use super::{Painter, key, marked};
use crate::css::Style;
use crate::props::{Component, Props};
use crate::tokens::spacing;

impl<'a> Painter<'a> {
    pub(super) fn list(&mut self, node: NodeRef<'a>) -> Element {
        let is_numbered = node.string("marker") == Some("number");
        let start = node.number("start").filter(|_| is_numbered).map(|start| start as i64);
        let items: Vec<_> = node
            .parts()
            .enumerate()
            .map(|(index, item)| self.item(node, item, start.unwrap_or(1).saturating_add(index as i64)))
            .collect();
        let class = classes("d-list", &[(node.string("connector") == Some("solid"), "d-connected")]);
        // Safari drops the role of a list that has no markers of its own.
        tag(if is_numbered { "ol" } else { "ul" }, &class)
            .prop("role", "list")
            .maybe("start", start.map(|start| start.to_string()))
            .style(Style::default().maybe("--d-gap", node.value("gap").and_then(spacing)))
            .children(items)
    }

    fn item(&mut self, list: NodeRef<'a>, item: NodeRef<'a>, number: i64) -> Element {
        let is_item = item.name() == "list-item";
        let content = if is_item { self.children(item) } else { Vec::from_iter(self.node(item)) };
        let own = |name| item.label(name).filter(|_| is_item);
        let label = own("label").map(|label| tag("div", "d-item-label").child(&*label));
        let description = own("description").map(|text| tag("div", "d-caption").child(&*text));
        let body = tag("div", "d-item-body").children(label).children(description).children(content);
        let element = Element::new("li").key(key(item)).child(self.marker(list, item, number)).child(body);
        if is_item {
            marked(element.maybe("aria-disabled", item.is("disabled").then_some("true")), item)
        } else {
            element
        }
    }

    fn marker(&mut self, list: NodeRef<'a>, item: NodeRef<'a>, number: i64) -> Element {
        let name = item.string("marker");
        if let Some(custom) =
            item.element_prop("marker").or(list.element_prop("marker").filter(|_| name.is_none()))
        {
            return tag("div", "d-marker d-marker-custom").children(self.children(custom));
        }
        let (class, text) = match name.or(list.string("marker")) {
            Some("number") if list.string("connector") == Some("solid") => {
                ("d-marker d-step", Some(number.to_string()))
            }
            Some("number") => ("d-marker", Some(format!("{number}."))),
            Some("none") => ("d-marker d-marker-none", None),
            _ if is_task(item) => ("d-marker d-marker-none", None),
            _ => ("d-marker d-bullet", None),
        };
        tag("div", class).prop("aria-hidden", "true").children(text.map(Node::from))
    }
}

fn is_task(item: NodeRef) -> bool {
    std::iter::successors(Some(item), |node| node.content().next())
        .take(3)
        .any(|node| node.name() == "checkbox")
}
