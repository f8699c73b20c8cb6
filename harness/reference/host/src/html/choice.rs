//! Controls that choose: checkboxes, radios, segments and menus.

use dil_reconciler::{Element, Key, Node, NodeRef, Value};

use super::build::{Build, classes, tag};
use super::control::field_class;
use super::icon::icon;
use super::{Inside, Painter};
use crate::css::Style;
use crate::props::{Choice, Component, Props, is_chosen};
use crate::tokens::spacing;

impl<'a> Painter<'a> {
    pub(super) fn checkbox(&mut self, node: NodeRef<'a>) -> Element {
        let input =
            tag("input", &classes("d-check", &[(node.string("shape") == Some("square"), "d-square")]))
                .prop("type", "checkbox")
                .flag("checked", node.shows_checked())
                .flag("disabled", node.is("disabled"))
                .flag("required", node.is("required"));
        let content = self.labelled(node, Inside { label: true, text: true, ..self.inside });
        let name = if content.is_empty() { self.accessible_name(node) } else { None };
        let class = classes("d-choice", &[(node.is("lineThrough") && node.shows_checked(), "d-done")]);
        self.choice(&class, self.changing(input.maybe("aria-label", name), node, "checked"), content)
    }

    pub(super) fn radio_group(&mut self, node: NodeRef<'a>) -> Element {
        let name = self.accessible_name(node);
        let chosen = node.chosen();
        let option = |choice: Choice| {
            let description = choice.description.map(|text| tag("span", "d-caption").child(text).into());
            let content = std::iter::once(Node::from(&*choice.label)).chain(description).collect();
            let input = self.radio_input(node, choice.value, chosen, choice.is_disabled);
            self.choice("d-choice", input, content).key(Key::of(choice.value.to_json().to_string()))
        };
        let options: Vec<_> = node.choices().into_iter().map(option).collect();
        let outer = self.radio_group.replace(node);
        let children = self.children(node);
        self.radio_group = outer;
        let is_column = node.string("direction").is_some_and(|direction| direction.starts_with("col"));
        tag("div", if is_column { "d-box" } else { "d-radios" })
            .prop("role", "radiogroup")
            .maybe("aria-label", name)
            .style(Style::default().maybe("gap", node.value("spacing").and_then(spacing)))
            .children(options)
            .children(children)
    }

    pub(super) fn radio(&mut self, node: NodeRef<'a>) -> Element {
        let group = self.radio_group.unwrap_or(node);
        let chosen = self.radio_group.and_then(Component::current);
        let input = self
            .radio_input(group, node.value("value").unwrap_or(&Value::Null), chosen, node.is("disabled"))
            .maybe("id", node.string("id").map(|name| self.named_id(name)));
        let content = self.children_inside(node, Inside { label: true, ..self.inside });
        self.choice(&classes("d-choice", &[(node.is("hideIndicator"), "d-bare")]), input, content)
    }

    pub(super) fn segmented_control(&mut self, node: NodeRef<'a>) -> Element {
        let name = self.accessible_name(node);
        let chosen = node.chosen();
        let segment = |choice: Choice| {
            self.choice(
                "d-segment",
                self.radio_input(node, choice.value, chosen, choice.is_disabled),
                vec![(&*choice.label).into()],
            )
            .key(Key::of(choice.value.to_json().to_string()))
        };
        tag(
            "div",
            &classes("d-segments", &[(node.is("block"), "d-block"), (!node.is_or("pill", true), "d-square")]),
        )
        .prop("role", "radiogroup")
        .maybe("aria-label", name)
        .style(Style::default().control(node))
        .children(node.choices().into_iter().map(segment))
    }

    /// An option's `value` attribute is JSON, so that a number comes back as a number.
    pub(super) fn select(&mut self, node: NodeRef<'a>) -> Element {
        const NONE: &str = "\"\"";
        let choices = node.choices();
        let chosen = choices.iter().find(|choice| is_chosen(Some(choice.value), node.current()));
        let value = chosen.map_or(NONE.to_owned(), |choice| choice.value.to_json().to_string());
        let option = |json: String, label: &str| {
            Element::new("option")
                .key(Key::of(&json))
                .flag("selected", json == value)
                .prop("value", json)
                .child(label)
        };
        let blank = (chosen.is_none() || node.is("clearable")).then(|| {
            let label = node.string("clearLabel").filter(|_| chosen.is_some()).or(node.string("placeholder"));
            option(NONE.to_owned(), label.unwrap_or("—")).flag("disabled", !node.is("clearable"))
        });
        let options = choices.iter().map(|choice| {
            option(choice.value.to_json().to_string(), &choice.label).flag("disabled", choice.is_disabled)
        });
        let select =
            tag("select", &field_class(node)).children(blank).children(options).prop("value", &*value);
        let select = self.named(select, node);
        tag("span", &classes("d-select", &[(node.is("block"), "d-block")]))
            .style(Style::default().control(node))
            .child(self.changing(select, node, "json"))
            .children(icon("chevron-down"))
    }

    fn radio_input(
        &self,
        group: NodeRef,
        value: &Value,
        chosen: Option<&Value>,
        is_disabled: bool,
    ) -> Element {
        let input = tag("input", "d-check")
            .prop("type", "radio")
            .prop("name", self.id(group))
            .flag("checked", is_chosen(Some(value), chosen))
            .flag("disabled", is_disabled || group.is("disabled"))
            .flag("required", group.is("required"))
            .maybe("data-d-on-change", self.call(group, "onChange", &[value]));
        self.controlled(input, group)
    }

    fn choice(&self, class: &str, input: Element, content: Vec<Node>) -> Element {
        let content = (!content.is_empty()).then(|| tag("span", "d-choice-text").children(content));
        tag(if self.inside.label { "span" } else { "label" }, class).child(input).children(content)
    }
}
