//! Forms, buttons and fields.

use dil_reconciler::{Element, NodeRef, Value};

use super::build::{Build, classes, tag};
use super::icon::icon;
use super::text::tone;
use super::{Inside, Painter};
use crate::css::{Style, percent};
use crate::link;
use crate::props::{Component, Props, Slider, display, number};

const INTERACTIVE: &str = "button pressable link Link Cite input textarea select slider checkbox radio radio-group \
    segmented-control date-picker chip-input popover";
/// The longest text that is taken for a control's name.
const NAME_BYTES: usize = 160;

impl<'a> Painter<'a> {
    pub(super) fn form(&mut self, node: NodeRef<'a>) -> Element {
        // A dialog form that is in no dialog does nothing on submit, so a static page stays where it is.
        let form = match self.inside.form {
            true => self.frame("div", node),
            false => self.frame("form", node).prop("method", "dialog"),
        };
        form.maybe("data-d-on-submit", self.call(node, "onSubmit", &[]))
            .children(self.children_inside(node, Inside { form: true, ..self.inside }))
    }

    pub(super) fn button(&mut self, node: NodeRef<'a>) -> Element {
        let variant = node.one_of("variant", &["soft", "outline", "ghost"]).unwrap_or("solid");
        let modifiers = [
            (node.is("block"), "d-block"),
            (!node.is_or("pill", true), "d-square"),
            (node.is("uniform"), "d-uniform"),
        ];
        let class = classes(&format!("d-button d-{variant}"), &modifiers);
        let is_disabled = node.is("disabled") || node.is("loading");
        let url = node.string("href").and_then(link::web).filter(|_| !is_disabled);
        let element = if url.is_some() || self.inside.button {
            self.anchor(&class, url.as_deref())
        } else {
            tag("button", &class)
                .prop("type", if node.is("submit") { "submit" } else { "button" })
                .flag("disabled", is_disabled)
        };
        let inside = Inside { text: true, button: true, link: true, ..self.inside };
        element
            .style(tone(node).control(node))
            .maybe("aria-busy", node.is("loading").then_some("true"))
            .maybe("aria-label", icon_name(node))
            .maybe("data-d-on-click", self.call(node, "onClick", &[]).filter(|_| !is_disabled))
            .children(node.is("loading").then(|| tag("span", "d-spinner")))
            .children(self.labelled(node, inside))
    }

    /// A `button`, unless it holds controls, which one may not.
    pub(super) fn pressable(&mut self, node: NodeRef<'a>) -> Element {
        let is_disabled = node.is("disabled");
        let holds_controls =
            node.descendants().any(|inner| INTERACTIVE.split(' ').any(|name| name == inner.name()));
        let url = node.string("href").and_then(link::web).filter(|_| !is_disabled && !self.inside.link);
        let mut inside = self.inside;
        let element = if self.inside.button {
            self.frame("div", node)
        } else if holds_controls {
            let frame = self.frame("div", node).prop("role", "button");
            if is_disabled { frame.prop("aria-disabled", "true") } else { frame.prop("tabindex", "0") }
        } else {
            inside = Inside { button: true, link: true, ..inside };
            match url {
                Some(url) => self.frame("a", node).leading_to(&url),
                None => self.frame("button", node).prop("type", "button").flag("disabled", is_disabled),
            }
        };
        element
            .flag("data-d-dim", is_disabled && node.is("dimWhenDisabled"))
            .maybe("title", node.string("tooltip"))
            .maybe("data-d-on-click", self.call(node, "onClick", &[]).filter(|_| !is_disabled))
            .children(self.children_inside(node, inside))
    }

    pub(super) fn field(&mut self, node: NodeRef<'a>) -> Element {
        let class = field_class(node);
        let element = match node.name() {
            "textarea" => tag("textarea", &class)
                .prop("rows", node.count("rows").unwrap_or(3).to_string())
                .flag("data-d-grows", node.is("autoResize")),
            "date-picker" => tag("input", &class)
                .prop("type", "date")
                .maybe("min", node.string("min"))
                .maybe("max", node.string("max")),
            _ => match node.one_of("inputType", &["number", "email", "password", "tel", "url"]) {
                Some("number") => tag("input", &class).prop("type", "number").prop("step", "any"),
                kind => tag("input", &class).prop("type", kind.unwrap_or("text")),
            },
        };
        let element = element
            .style(Style::default().control(node).maybe("--d-max-rows", node.count("maxRows")))
            .maybe("placeholder", node.string("placeholder"))
            .maybe("aria-invalid", node.is("invalid").then_some("true"))
            .prop("value", &*node.current().and_then(display).unwrap_or_default());
        let element = self.named(element, node);
        self.changing(element, node, "string")
    }

    pub(super) fn chip_input(&mut self, node: NodeRef<'a>) -> Element {
        let chips = node.current().and_then(Value::as_array).unwrap_or_default();
        // Each button carries the list that is left, so there are none on a list too long for that.
        let is_editable = self.host.options.live && !node.is("disabled") && chips.len() <= 200;
        let chip = |(index, chip): (usize, &Value)| {
            let text = display(chip).unwrap_or_default();
            let remove = is_editable.then(|| {
                let rest = Value::Array([&chips[..index], &chips[index + 1..]].concat());
                tag("button", "d-chip-remove")
                    .prop("type", "button")
                    .prop("aria-label", format!("Remove {text}"))
                    .maybe("data-d-on-click", self.call(node, "onChange", &[&rest]))
                    .children(icon("x"))
            });
            tag("span", "d-chip").unkeyed().child(&*text).children(remove)
        };
        let drawn: Vec<_> = chips.iter().enumerate().map(chip).collect();
        let call = self.call(node, "onChange", &[&Value::Array(chips.to_vec())]);
        let input = tag("input", "d-chip-entry")
            .prop("type", "text")
            .maybe("placeholder", node.string("placeholder"))
            .maybe("data-d-arg", call.is_some().then_some("append"))
            .maybe("data-d-on-commit", call);
        tag("div", "d-field d-chips")
            .style(Style::default().control(node))
            .children(drawn)
            .child(self.named(input, node))
    }

    pub(super) fn slider(&mut self, node: NodeRef<'a>) -> Element {
        let Slider { min, max, step, value } = node.slider();
        let input = [("min", min), ("max", max), ("step", step), ("value", value)]
            .into_iter()
            .fold(tag("input", "d-range").prop("type", "range"), |input, (name, number)| {
                input.prop(name, number.to_string())
            });
        let mark = |mark: &Value| {
            let at = number(mark).or(mark.number("value")).filter(|at| (min..=max).contains(at))?;
            let label = mark.label("label").map_or(at.to_string(), Into::into);
            Some(
                Element::new("span")
                    .style(Style::default().set("--d-at", percent((at - min) / (max - min) * 100.0)))
                    .child(label),
            )
        };
        let marks: Vec<_> = node.array("marks").iter().filter_map(mark).collect();
        let marks =
            (!marks.is_empty()).then(|| tag("div", "d-marks").prop("aria-hidden", "true").children(marks));
        let input = self.named(input, node);
        tag("div", "d-slider").child(self.changing(input, node, "number")).children(marks)
    }

    /// Adds what every field has: its names, and whether it is disabled or required.
    pub(super) fn named(&mut self, element: Element, node: NodeRef<'a>) -> Element {
        let name = node.string("name");
        element
            .maybe("id", name.map(|name| self.named_id(name)))
            .maybe("aria-label", self.accessible_name(node))
            .flag("disabled", node.is("disabled"))
            .flag("required", node.is("required"))
    }

    pub(super) fn accessible_name(&mut self, node: NodeRef<'a>) -> Option<String> {
        let caption = self.caption.take().filter(|_| !self.inside.label);
        let text = |caption: NodeRef| {
            Some(caption.text_content()).filter(|text| (1..=NAME_BYTES).contains(&text.len()))
        };
        let own = |name| node.string(name).map(str::to_owned);
        own("ariaLabel")
            .or(own("label"))
            .or_else(|| caption.filter(|caption| caption.name() == "label").and_then(text))
            .or(own("placeholder"))
            .or_else(|| caption.and_then(text))
            .or(own("name"))
    }
}

pub(super) fn field_class(node: NodeRef) -> String {
    let variant = node.one_of("variant", &["soft", "plain", "ghost"]).unwrap_or("outline");
    let is_square = node.name() == "textarea" || !node.is_or("pill", true);
    let is_block = node.is_or("block", node.name() != "select");
    classes(&format!("d-field d-field-{variant}"), &[(is_square, "d-square"), (is_block, "d-block")])
}

/// The name of a button that shows nothing but an icon.
fn icon_name(button: NodeRef) -> Option<String> {
    let mut parts = button.parts();
    let icon = parts.next().filter(|first| first.name() == "icon" && parts.next().is_none())?;
    Some(button.string("label").map_or(icon.string("name")?.replace('-', " "), str::to_owned))
}
