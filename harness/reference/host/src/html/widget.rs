//! The components that the server resolves, and widget slots.

use dil_reconciler::{Element, NodeRef};

use super::Painter;
use super::build::{Build, tag};
use super::icon::icon;
use crate::data::{SlotKind, references};
use crate::link;
use crate::props::{Component, Props, spelled_out};

impl<'a> Painter<'a> {
    pub(super) fn cite(&self, node: NodeRef) -> Element {
        let sources = self.data.sources(node);
        let pill = |source: &crate::data::Source| {
            self.anchor("d-pill", Some(&source.url))
                .unkeyed()
                .maybe("title", source.title.as_deref())
                .child(&*source.site)
        };
        let unresolved = sources.is_empty().then(|| {
            let names: Vec<_> = references(node).collect();
            let label =
                if names.len() > 1 { format!("{} sources", names.len()) } else { "Source".to_owned() };
            tag("span", "d-pill").prop("title", names.join(", ")).child(label)
        });
        tag("span", "d-inline").children(sources.iter().map(pill)).children(unresolved)
    }

    pub(super) fn citation_pill(&self, node: NodeRef) -> Element {
        let url = self.data.destination(node);
        let label = node.string("label").map(str::to_owned).or(url.as_deref().map(link::site));
        let more = node.count("count").map(|count| format!(" +{count}"));
        self.observed(
            self.anchor("d-pill", url.as_deref()).child(label.unwrap_or("Source".into())).children(more),
            node,
        )
    }

    pub(super) fn entity(&self, node: NodeRef) -> Element {
        self.anchor("d-entity", self.data.destination(node).as_deref())
            .maybe("title", node.string("disambig").or(node.string("category")))
            .child(self.data.entity_name(node))
    }

    /// An unfinished or invalid chart has nothing to show.
    pub(super) fn slot(&self, node: NodeRef) -> Option<Element> {
        let Some(slot) = self.data.slot(node) else {
            return Some(
                card("Embedded content")
                    .child(tag("div", "d-caption").child("The message does not hold it.")),
            );
        };
        match slot.kind {
            SlotKind::Code => Some(self.code_block(slot.prop("language"), &slot.content)),
            SlotKind::App => Some(self.app_block(node, slot)),
            SlotKind::Chart => {
                slot.is_streaming.then(|| tag("div", "d-box d-loading-block").prop("aria-busy", "true"))
            }
        }
    }

    pub(super) fn widget_card(&mut self, node: NodeRef<'a>) -> Element {
        let (name, props) = (spelled_out(node.name()), node.shown_props());
        if node.name().ends_with("Cite") {
            let details: Vec<_> = props.iter().map(|(_, value)| &**value).collect();
            let label = node.name().trim_end_matches("Cite");
            return tag("span", "d-pill").prop("title", details.join(", ")).child(spelled_out(label));
        }
        let entries = props
            .into_iter()
            .flat_map(|(name, value)| [Element::new("dt").child(name), Element::new("dd").child(value)]);
        let entries: Vec<_> = entries.collect();
        card(&name)
            .children((!entries.is_empty()).then(|| tag("dl", "d-props").children(entries)))
            .children(self.children(node))
    }
}

fn card(name: &str) -> Element {
    tag("div", "d-box d-widget").child(tag("div", "d-widget-name").children(icon("blocks")).child(name))
}
