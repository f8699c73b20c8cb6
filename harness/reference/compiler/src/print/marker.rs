//! What the fallback prints from a node's props: markers for resolved components, math, images and controls.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::Pass;
use super::fallback::Gap;
use crate::tree::{Node, PropValue};
use crate::vocabulary::Role;

/// ChatGPT's clients find resolved components in Markdown by these private-use characters.
pub(super) const START_MARKER: &str = "\u{e200}";
pub(super) const END_MARKER: &str = "\u{e201}";
pub(super) const FIELD: &str = "\u{e202}";

/// An address as a Markdown link's destination.
pub(super) fn destination(url: &str) -> Cow<'_, str> {
    match url.contains([' ', '\n', '(', ')', '<', '>']) {
        true => format!("<{}>", url.replace('<', "%3C").replace('>', "%3E").replace('\n', "%0A")).into(),
        false => url.into(),
    }
}

impl Pass<'_> {
    /// Prints what a node shows before its children.
    pub(super) fn own_content(&mut self, node: &Node) {
        let view = self.view;
        let string = |name| view.string_prop(node, name);
        let is_block = self.is_block(self.state.open);
        match node.role {
            Role::Divider if is_block => self.put(&["---"]),
            Role::Math => {
                self.math(string("value").unwrap_or_default(), is_block && view.prop(node, "block").is_some())
            }
            Role::Image => {
                if let Some(url) = string("src") {
                    let alt = string("alt").unwrap_or_default().replace(['[', ']', '\\', '\n'], " ");
                    self.put(&["![", &alt, "](", &destination(url), ")"]);
                }
            }
            Role::Cite => self.marker("cite", &view.refs(node)),
            Role::Link => {
                if let Some(title) = string("title") {
                    self.fallback_text(title);
                    self.hide_children(node);
                }
            }
            Role::Entity if string("value").is_some() => {
                let fields: Vec<_> = [string("category").or(Some("")), string("value"), string("disambig")]
                    .into_iter()
                    .flatten()
                    .collect();
                self.marker("entity", &[&json!(fields).to_string()]);
            }
            Role::AsyncImage | Role::ImageGroup => self.image_group(node),
            Role::Options => self.options(node),
            Role::Textarea => self.phrase(&view.compiler.phrases.text_unavailable),
            Role::Lazy => self.phrase(&view.compiler.phrases.widget),
            _ => {}
        }
    }

    /// Prints what stands for children that showed nothing.
    pub(super) fn stand_in_content(&mut self, node: &Node) {
        let name = match node.role {
            Role::Link => "url",
            Role::Badge | Role::Button | Role::Checkbox | Role::Item => "label",
            _ => return,
        };
        self.fallback_text(self.view.string_prop(node, name).unwrap_or_default());
    }

    fn phrase(&mut self, phrase: &str) {
        if !phrase.is_empty() {
            self.put(&[phrase]);
        }
    }

    fn marker(&mut self, kind: &str, fields: &[&str]) {
        if !fields.is_empty() {
            self.put(&[START_MARKER, kind, FIELD, &fields.join(FIELD), END_MARKER]);
        }
    }

    fn math(&mut self, tex: &str, is_display: bool) {
        if tex.is_empty() {
            return;
        }
        if !is_display {
            let pipe = if self.line_role() == Role::Cell { "\\|" } else { "|" };
            return self.put(&["\\(", &tex.replace('\n', " ").replace('|', pipe), "\\)"]);
        }
        self.put(&["\\["]);
        tex.split('\n').chain(["\\]"]).for_each(|line| self.fallback_line(line));
    }

    fn image_group(&mut self, node: &Node) {
        let query = self.view.strings_prop(node, "query");
        if query.is_empty() {
            return;
        }
        let string = |name, default| self.view.string_prop(node, name).unwrap_or(default);
        let mut group = json!({"query": query, "aspect_ratio": string("aspectRatio", "5:4"), "layout": string("layout", "carousel")});
        match node.role {
            Role::AsyncImage => group["num_per_query"] = 1.into(),
            _ => self.cling_to_heading(),
        }
        self.marker("image_group", &[&group.to_string()]);
    }

    fn options(&mut self, node: &Node) {
        let view = self.view;
        let gap = if self.is_block(self.state.open) { Gap::Line } else { Gap::Space };
        if let Some(PropValue::Json(index)) = view.prop(node, "options") {
            for option in view.tree.values[index as usize].as_array().into_iter().flatten() {
                let label = option.get("label").or(option.get("value")).unwrap_or(option);
                self.put(&["- "]);
                match label {
                    Value::String(label) => self.fallback_text(label),
                    other => self.write(&other.to_string()),
                }
                self.ask_for(gap);
            }
        }
        self.phrase(&view.compiler.phrases.selection_unavailable);
    }
}
