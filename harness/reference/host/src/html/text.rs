//! Text, headings and what stands inside a line.

use dil_reconciler::{Element, NodeRef};

use super::build::{Build, classes, tag};
use super::{Inside, Painter};
use crate::css::Style;
use crate::props::{Component, Props};
use crate::tokens::{self, Role, TONES};
use crate::{link, tokens::dimension};

/// The components whose elements may stand in a `p`.
const PHRASING: &str = "text bold italic code link Link Cite Entity icon math badge underline strikethrough caption \
    title shimmer-text citation-pill favicon tooltip image checkbox FileCite MemoryCite";

impl<'a> Painter<'a> {
    pub(super) fn text(&mut self, node: NodeRef<'a>) -> Element {
        let is_phrasing = |inner: NodeRef| {
            inner.text().is_some()
                || PHRASING.split(' ').any(|name| name == inner.name())
                    && !self.host.renderers.contains_key(inner.name())
        };
        let name = match self.inside.text || node.is("inline") {
            true => "span",
            false if node.descendants().all(is_phrasing) => "p",
            false => "div",
        };
        self.typeset(name, node)
    }

    /// A figure set in large type is no heading.
    pub(super) fn title(&mut self, node: NodeRef<'a>) -> Element {
        match (self.inside.text, node.is("tabularNums")) {
            (true, _) => self.typeset("span", node),
            (false, true) => self.typeset("div", node),
            (false, false) => self.typeset(&format!("h{}", node.heading_level()), node),
        }
    }

    pub(super) fn label(&mut self, node: NodeRef<'a>) -> Element {
        let target = node.string("htmlFor").map(|name| self.named_id(name));
        let label = self.typeset(if self.inside.label { "span" } else { "label" }, node);
        self.caption = Some(node);
        label.maybe("for", target.filter(|_| !self.inside.label))
    }

    fn typeset(&mut self, name: &str, node: NodeRef<'a>) -> Element {
        // Of a row such as "Rate … 5%", the first text is the one that names a control.
        let row = node.parent().filter(|parent| parent.name() == "row").map(NodeRef::id);
        let is_named = self.caption.is_some_and(|caption| {
            caption.name() == "label" || row.is_some() && caption.parent().map(NodeRef::id) == row
        });
        if !is_named && !self.inside.text {
            self.caption = Some(node);
        }
        let modifiers = [(node.is("truncate"), "d-truncate"), (node.count("maxLines").is_some(), "d-clamp")];
        let inside = Inside { text: true, label: self.inside.label || name == "label", ..self.inside };
        Element::new(name)
            .prop("class", classes(&format!("d-{}", node.name()), &modifiers))
            .style(Style::default().typeset(node))
            .children(self.children_inside(node, inside))
    }

    pub(super) fn styled(&mut self, node: NodeRef<'a>) -> Element {
        let name = match node.name() {
            "bold" => "strong",
            "italic" => "em",
            "underline" => "u",
            "strikethrough" => "s",
            other => other,
        };
        Element::new(name)
            .style(Style::default().maybe("font-weight", node.string("weight").and_then(tokens::weight)))
            .children(self.children(node))
    }

    pub(super) fn badge(&mut self, node: NodeRef<'a>) -> Element {
        let variant = node.one_of("variant", &["solid", "outline"]).unwrap_or("soft");
        let size = node.one_of("size", &["sm", "lg"]).unwrap_or("md");
        let class =
            classes(&format!("d-badge d-{variant} d-{size}"), &[(!node.is_or("pill", true), "d-square")]);
        let style = tone(node)
            .padded(node)
            .maybe("font-weight", node.string("weight").and_then(tokens::weight))
            .maybe("max-width", node.value("maxWidth").and_then(dimension));
        let content = self.labelled(node, Inside { text: true, ..self.inside });
        self.observed(tag("span", &class).style(style).children(content), node)
    }

    /// Its children, or else its `label`.
    pub(super) fn labelled(&mut self, node: NodeRef<'a>, inside: Inside) -> Vec<dil_reconciler::Node> {
        let mut content = self.children_inside(node, inside);
        if content.is_empty() {
            content.extend(node.label("label").map(|label| (&*label).into()));
        }
        content
    }

    pub(super) fn link(&mut self, node: NodeRef<'a>) -> Element {
        let url = self.data.destination(node);
        let click = self.call(node, "onClick", &[]);
        let mut element =
            self.anchor(if url.is_some() || click.is_some() { "d-link" } else { "d-inline" }, url.as_deref());
        if url.is_none() && click.is_some() {
            element = element.prop("role", "button").prop("tabindex", "0");
        }
        element.children = self.children_inside(node, Inside { link: true, ..self.inside });
        element = match (element.children.is_empty(), node.string("title")) {
            (true, Some(title)) => element.child(title),
            (true, None) => {
                element.children(url.as_deref().map(link::site).or(node.string("url").map(Into::into)))
            }
            (false, title) => element.maybe("title", title),
        };
        self.observed(element.maybe("data-d-on-click", click), node)
    }

    /// The id for a name that the model chose.
    pub(super) fn named_id(&self, name: &str) -> String {
        format!("{}-n-{}", self.scope, name.replace(char::is_whitespace, "_"))
    }
}

/// The variables that colour a button or badge: `--d-tone` for text, and `--d-fill` under `--d-on-fill`.
pub(super) fn tone(node: NodeRef) -> Style {
    let Some(value) = node.value("color") else { return Style::default() };
    let name = value.as_str().unwrap_or_default();
    let family = name.trim_end_matches("-solid").trim_end_matches("-soft").trim_end_matches("-subtle");
    let (text, fill, on_fill) = match family {
        "primary" | "default" => return Style::default(),
        "secondary" => {
            ("var(--d-text)".to_owned(), "var(--d-surface-tertiary)".to_owned(), "var(--d-text)".to_owned())
        }
        _ if family.starts_with("surface") || family.starts_with("border") => return Style::default(),
        _ if TONES.contains(&family) => {
            let on_fill = if family == "caution" { "#1a1a1a" } else { "#fff" };
            (format!("var(--d-{family})"), format!("var(--d-{family}-solid)"), on_fill.to_owned())
        }
        _ => {
            let fill = tokens::named_colour(family, Role::Text).or_else(|| tokens::colour(value, Role::Text));
            let Some(fill) = fill else { return Style::default() };
            // Any colour may be asked for, so its lightness is moved to where text can be read.
            let text =
                format!("light-dark(oklch(from {fill} min(l,.52) c h),oklch(from {fill} max(l,.75) c h))");
            (text, fill.clone(), format!("oklch(from {fill} clamp(0,(.7 - l)*1000,1) 0 0)"))
        }
    };
    Style::default().set("--d-tone", text).set("--d-fill", fill).set("--d-on-fill", on_fill)
}
