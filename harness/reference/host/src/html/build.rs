//! Shorthand for making elements.

use dil_reconciler::{Element, Key, Node, NodeRef, Str, Value};

use super::Painter;
use crate::css::Style;
use crate::props::{Component, Props};

/// An element with a class. The class is also its key, so it keeps its place when a sibling comes or goes.
pub(super) fn tag(name: &str, class: &str) -> Element {
    Element::new(name).prop("class", class).key(Key::of(class.split(' ').next()))
}

pub(super) trait Build: Sized {
    /// Sets an attribute, if there is a value.
    fn maybe(self, name: &str, value: Option<impl Into<Str>>) -> Self;
    /// Sets a boolean attribute.
    fn flag(self, name: &str, is_set: bool) -> Self;
    fn style(self, style: Style) -> Self;
    fn children(self, children: impl IntoIterator<Item = impl Into<Node>>) -> Self;
    /// Makes an `a` open a checked URL in a new tab, and tell it nothing of this page.
    fn leading_to(self, url: &str) -> Self;
    /// Is known by its index, as one of many alike.
    fn unkeyed(self) -> Self;
}

impl Build for Element {
    fn maybe(self, name: &str, value: Option<impl Into<Str>>) -> Self {
        match value {
            Some(value) => self.prop(name, value.into()),
            None => self,
        }
    }

    fn flag(self, name: &str, is_set: bool) -> Self {
        self.maybe(name, is_set.then_some(""))
    }

    fn style(self, Style(style): Style) -> Self {
        self.maybe("style", (!style.is_empty()).then_some(style))
    }

    fn children(mut self, children: impl IntoIterator<Item = impl Into<Node>>) -> Self {
        self.children.extend(children.into_iter().map(Into::into));
        self
    }

    fn leading_to(self, url: &str) -> Self {
        self.prop("href", url).prop("target", "_blank").prop("rel", "noopener noreferrer")
    }

    fn unkeyed(self) -> Self {
        Self { key: None, ..self }
    }
}

/// A class, followed by each of the others whose condition holds.
pub(super) fn classes(base: &str, others: &[(bool, &str)]) -> String {
    others.iter().filter(|(holds, _)| *holds).fold(base.to_owned(), |all, (_, class)| all + " " + class)
}

impl Painter<'_> {
    /// The value of a `data-d-on-…` attribute that calls a handler prop with these arguments.
    pub(super) fn call(&self, node: NodeRef, prop: &str, arguments: &[&Value]) -> Option<String> {
        let id = node.prop(prop)?.as_function().filter(|_| self.host.options.live)?;
        let arguments = arguments.iter().map(|argument| format!(",{}", argument.to_json()));
        Some(format!("[{id}{}]", arguments.collect::<String>()))
    }

    /// Adds the handlers that any component may have.
    pub(super) fn observed(&self, element: Element, node: NodeRef) -> Element {
        if !self.host.options.live {
            return element;
        }
        let visible = self.call(node, "onVisible", &[]).filter(|_| node.is_or("onVisibleWhen", true));
        element
            .maybe("data-d-on-enter", self.call(node, "onHover", &[&true.into()]))
            .maybe("data-d-on-leave", self.call(node, "onHover", &[&false.into()]))
            .maybe("data-d-visible-key", node.label("onVisibleKey").filter(|_| visible.is_some()))
            .maybe("data-d-on-visible", visible)
    }

    /// Adds a control's `onChange`, with the kind of argument that the page supplies.
    pub(super) fn changing(&self, element: Element, node: NodeRef, argument: &str) -> Element {
        let call = self.call(node, "onChange", &[]);
        let element = element.maybe("data-d-arg", call.is_some().then_some(argument));
        self.controlled(element.maybe("data-d-on-change", call), node)
    }

    pub(super) fn controlled(&self, element: Element, node: NodeRef) -> Element {
        let prop = if node.name() == "checkbox" { "checked" } else { "value" };
        element.flag("data-d-controlled", self.host.options.live && node.value(prop).is_some())
    }

    /// A link to a checked URL, or a `span` without one or inside another link.
    pub(super) fn anchor(&self, class: &str, url: Option<&str>) -> Element {
        match url.filter(|_| !self.inside.link) {
            Some(url) => tag("a", class).leading_to(url),
            None => tag("span", class),
        }
    }
}
