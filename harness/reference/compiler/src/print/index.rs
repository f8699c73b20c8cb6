//! What a message lists beside its program: components, resolutions and widgets.

use std::collections::BTreeMap;

use serde_json::{Map, json};
use uuid::{Uuid, uuid};

use super::Pass;
use crate::tree::{Flags, Node, NodeKind};
use crate::vocabulary::{Role, Tag};
use crate::{GenuiComponent, Resolution, Widget};

/// Production's hash input is unknown, so the ids are ours.
const NAMESPACE: Uuid = uuid!("6d1f0b52-3c0e-4b6b-9a51-0d1c5e7a9f24");

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct State {
    /// The elements so far, as `tree_range` counts them.
    elements: u32,
    /// The entry of the innermost open component, plus one.
    open_component: u32,
    widget_has_line: bool,
}

#[derive(Debug, Default)]
pub(super) struct Ordinals {
    /// How many resolutions each name has.
    counts: BTreeMap<String, usize>,
    /// For each entry of `genui_components`, the `open_component` outside it.
    outer_components: Vec<u32>,
}

impl Ordinals {
    pub fn forget(&mut self, resolutions: &[Resolution]) {
        for resolution in resolutions {
            *self.counts.get_mut(&resolution.name).expect("it was counted") -= 1;
        }
    }

    fn next(&mut self, name: &str) -> usize {
        let count = match self.counts.get_mut(name) {
            Some(count) => count,
            None => self.counts.entry(name.to_owned()).or_default(),
        };
        std::mem::replace(count, *count + 1)
    }

    pub fn names(&self) -> Vec<String> {
        self.counts.iter().filter(|(_, count)| **count > 0).map(|(name, _)| name.clone()).collect()
    }
}

fn id(name: &str, ordinal: usize) -> Uuid {
    Uuid::new_v5(&NAMESPACE, [name, ":", itoa::Buffer::new().format(ordinal)].concat().as_bytes())
}

/// `AsyncImage` is `async_image`, and `CoTToolGroup` is `co_t_tool_group`.
fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 4);
    for (index, c) in name.char_indices() {
        let starts_word = name[..index]
            .ends_with(|before: char| !before.is_ascii_uppercase() && before != '_')
            || name[index + 1..].starts_with(|after: char| after.is_ascii_lowercase());
        if index > 0 && c.is_ascii_uppercase() && starts_word {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}

impl Pass<'_> {
    /// The tag of a node that `genui_components` lists.
    fn listed_tag(&self, node: &Node) -> Option<Tag> {
        let (NodeKind::Element(tag) | NodeKind::Widget(_, Some(tag))) = node.kind else { return None };
        (node.has(Flags::WRITTEN) && self.view.entry(tag).kind.is_capitalised()).then_some(tag)
    }

    /// Gives the id of the resolution or widget that the node is.
    pub(super) fn index_open(&mut self, node: &Node) -> Option<Uuid> {
        let (mut resolution_id, mut widget_id) = (None, None);
        match node.kind {
            NodeKind::Element(tag) if self.view.entry(tag).kind.is_resolved() => {
                let name = &self.view.entry(tag).name;
                let id = *resolution_id.insert(id(name, self.ordinals.next(name)));
                self.out.resolutions.push(Resolution {
                    id,
                    name: name.clone(),
                    props: self.view.literal_props(node),
                });
            }
            NodeKind::Widget(kind, _) => {
                let id = *widget_id.insert(id("cdw", self.out.widgets.len()));
                let props = self.view.literal_props(node);
                self.out.widgets.push(Widget {
                    kind,
                    id,
                    props,
                    content: String::new(),
                    is_streaming: false,
                });
                self.state.index.widget_has_line = false;
            }
            NodeKind::Element(_) | NodeKind::Own => {}
            _ => return None,
        }
        if let Some(tag) = self.listed_tag(node) {
            self.list_component(node, tag, resolution_id);
        }
        self.state.index.elements += self.weight(node);
        resolution_id.or(widget_id)
    }

    /// How many elements a node is to `tree_range`.
    fn weight(&self, node: &Node) -> u32 {
        let tree = self.view.tree;
        let is_skipped = node.has(Flags::PLAIN) && !tree.node(0).has(Flags::BARE_COMPONENT) && {
            let parent = tree.node(node.parent);
            matches!(parent.kind, NodeKind::Run { .. }) && !parent.has(Flags::FENCED)
        };
        u32::from(!is_skipped) + u32::from(node.has(Flags::FORMATTED))
    }

    fn list_component(&mut self, node: &Node, tag: Tag, component_resolution_id: Option<Uuid>) {
        let view = self.view;
        let attribute_names: &[&str] = match node.role {
            Role::AsyncImage => &["aspectRatio"],
            Role::ImageGroup => &["aspectRatio", "layout"],
            _ => &[],
        };
        let attribute = |name: &&str| Some(((*name).to_owned(), view.literal(view.prop(node, name)?)?));
        let refs = if node.role == Role::Cite { view.refs(node) } else { Vec::new() };
        let is_search =
            |id: &&str| id.trim_start_matches("turn").trim_matches(|c: char| c.is_ascii_digit()) == "search";
        let place = self.state.index.elements;

        self.ordinals.outer_components.truncate(self.out.components.len());
        self.ordinals.outer_components.push(self.state.index.open_component);
        self.out.components.push(GenuiComponent {
            kind: if node.role == Role::Chart {
                "charts_widget_v2".to_owned()
            } else {
                snake_case(&view.entry(tag).name)
            },
            tree_range: [place, place + 1],
            start_index: view.source.position(node.at as usize).index,
            end_index: 0,
            component_resolution_id,
            genui_attributes: attribute_names.iter().filter_map(attribute).collect::<Map<_, _>>(),
            entities: refs
                .into_iter()
                .filter(is_search)
                .map(|id| json!({"entity_type": "search", "ref": id}))
                .collect(),
        });
        self.state.index.open_component = self.out.components.len() as u32;
    }

    pub(super) fn index_close(&mut self, node: &Node, end: u32, is_cut: bool) {
        if let (NodeKind::Widget(..), Some(widget)) = (node.kind, self.out.widgets.last_mut()) {
            widget.is_streaming = is_cut && !self.view.finished;
        }
        if self.listed_tag(node).is_some() {
            let entry = self.state.index.open_component as usize - 1;
            let end = self.view.source.position(end as usize).index;
            if std::mem::replace(&mut self.out.components[entry].end_index, end) != end {
                self.removed.first_extended =
                    Some(self.removed.first_extended.map_or(entry, |first| first.min(entry)));
            }
            self.state.index.open_component = self.ordinals.outer_components[entry];
        }
    }

    pub(super) fn index_line(&mut self, line: &str) {
        let content = &mut self.out.widgets.last_mut().expect("a line is in a widget").content;
        if std::mem::replace(&mut self.state.index.widget_has_line, true) {
            content.push('\n');
        }
        content.push_str(line);
    }
}
