//! Popovers and tooltips, which work without a script.

use dil_reconciler::{Element, Node, NodeRef};

use super::build::{Build, classes, tag};
use super::{Inside, Painter, marked};
use crate::css::Style;
use crate::props::{Component, Props};
use crate::tokens::dimension;

impl<'a> Painter<'a> {
    pub(super) fn popover(&mut self, node: NodeRef<'a>) -> Element {
        let id = self.id(node);
        let part = |child: NodeRef<'a>| match child.name() {
            "popover-trigger" => Some(marked(self.trigger(child, &id), child).into()),
            "popover-content" => Some(marked(self.panel(child, &id, node.is("open")), child).into()),
            _ => self.node(child),
        };
        let parts: Vec<Node> = node.content().filter_map(part).collect();
        tag("div", &classes("d-popover", &[(node.is("showOnHover"), "d-on-hover")])).children(parts)
    }

    fn trigger(&mut self, node: NodeRef<'a>, panel: &str) -> Element {
        let class = classes("d-trigger", &[(node.is("block"), "d-block")]);
        let element = match self.inside.button {
            true => tag("span", &class),
            false => tag("button", &class).prop("type", "button").prop("popovertarget", panel),
        };
        element
            .maybe("data-d-on-click", self.call(node, "onClick", &[]))
            .children(self.children_inside(node, Inside { button: true, link: true, ..self.inside }))
    }

    /// One that the program holds open stands in the flow, where it covers nothing.
    fn panel(&mut self, node: NodeRef<'a>, id: &str, is_open: bool) -> Element {
        let style = Style::default()
            .maybe("width", node.value("width").and_then(dimension))
            .maybe("--d-side", node.one_of("side", &["top", "left", "right"]));
        tag("div", "d-panel")
            .prop("id", id)
            .flag("popover", !is_open)
            .style(style)
            .children(self.children_inside(node, Inside { text: false, ..self.inside }))
    }

    pub(super) fn tooltip(&mut self, node: NodeRef<'a>) -> Element {
        let id = self.id(node);
        let tip = node
            .label("content")
            .map(|text| tag("span", "d-tip").prop("id", &*id).prop("role", "tooltip").child(&*text));
        tag("span", "d-tooltip")
            .maybe("tabindex", (!self.inside.button).then_some("0"))
            .maybe("aria-describedby", tip.is_some().then_some(id))
            .children(self.children(node))
            .children(tip)
    }
}
