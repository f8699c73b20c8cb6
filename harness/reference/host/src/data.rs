//! What a message holds beside its program: tool and search results, and the content of widget slots.

use dil_reconciler::{NodeRef, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::link;
use crate::props::Props;

/// The type of a widget slot's element.
pub(crate) const SLOT: &str = "__chatgptClientDefinedWidget";

/// The data that a message's components are drawn from.
#[derive(Debug, Clone, Default)]
pub struct Data {
    pub(crate) scope: u32,
    bindings: Json,
    slots: FxHashMap<String, Slot>,
    search_results: FxHashMap<String, Source>,
}

#[derive(Debug, Clone)]
pub(crate) struct Slot {
    pub kind: SlotKind,
    pub props: Json,
    pub content: String,
    pub is_streaming: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SlotKind {
    Code,
    App,
    Chart,
}

/// A page that is cited.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Source {
    pub url: String,
    pub site: String,
    pub title: Option<String>,
}

/// An image that was asked for. Neither URL is checked yet.
#[derive(Debug, Clone)]
pub(crate) struct Picture {
    pub label: String,
    pub src: Option<String>,
    pub page: Option<String>,
}

impl Data {
    /// Reads a message's `metadata`, or the JSON of the compiler's output, which has the fields of
    /// `model_dil_v2` at its top level. Whatever is missing or misshapen is left out.
    pub fn from_metadata(metadata: &Json) -> Self {
        let dil = metadata.get("model_dil_v2").unwrap_or(metadata);
        let mut data = Self::default();
        data.set_app_data(&dil["appData"]);
        for (id, slot) in dil["clientDefinedWidgets"].as_object().into_iter().flatten() {
            if let Some(index) = slot["refIndex"].as_u64() {
                data.set_slot(
                    id,
                    &metadata["content_references"][index as usize],
                    slot["isStreaming"] == true,
                );
            }
        }
        let groups = metadata["search_result_groups"].as_array().into_iter().flatten();
        for entry in groups.filter_map(|group| group["entries"].as_array()).flatten() {
            let id = &entry["ref_id"];
            let kind = id["ref_type"].as_str().unwrap_or_default();
            let name = format!("turn{}{kind}{}", id["turn_index"], id["ref_index"]);
            data.search_results.extend(Source::read(entry).map(|source| (name, source)));
        }
        data
    }

    /// Replaces the tool results with those of a message's `appData`.
    pub fn set_app_data(&mut self, app_data: &Json) {
        self.bindings = app_data["opGenui"]["modelDataBindings"].clone();
    }

    /// Fills the widget slot with this `invocationId` from a `{type, props, content}`, which is how the compiler
    /// writes an item of `content_references`. Anything else leaves the slot as it is.
    pub fn set_slot(&mut self, id: &str, reference: &Json, is_streaming: bool) {
        let kind = match reference["type"].as_str() {
            Some("code_block") => SlotKind::Code,
            Some("app_block") => SlotKind::App,
            Some("chart") => SlotKind::Chart,
            _ => return,
        };
        if let Some(content) = reference["content"].as_str() {
            let props = reference["props"].clone();
            self.slots.insert(id.to_owned(), Slot { kind, props, content: content.to_owned(), is_streaming });
        }
    }

    /// Numbers the message, so that its elements' ids differ from those of others on the page.
    pub fn with_scope(self, scope: u32) -> Self {
        Self { scope, ..self }
    }

    pub(crate) fn slot(&self, node: NodeRef) -> Option<&Slot> {
        self.slots.get(node.string("invocationId")?)
    }

    /// The pages that a citation names, without repeats.
    pub(crate) fn sources(&self, node: NodeRef) -> Vec<Source> {
        let mut sources = Vec::new();
        collect(&state(node), &Source::read, &mut sources);
        if sources.is_empty() {
            sources.extend(references(node).filter_map(|name| self.search_results.get(name).cloned()));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        sources.retain(|source| seen.insert(source.url.clone()));
        sources
    }

    /// Where a link leads, if to the web.
    pub(crate) fn destination(&self, node: NodeRef) -> Option<String> {
        let written = node.string("url").or(node.string("href")).and_then(link::web);
        written.or_else(|| self.sources(node).into_iter().next().map(|source| source.url))
    }

    /// What an `Entity` is called.
    pub(crate) fn entity_name(&self, node: NodeRef) -> String {
        let state = state(node);
        let known = [Some(&state), node.string("ref").and_then(|name| self.bindings.get(name))];
        let resolved =
            || known.into_iter().flatten().find_map(|each| each["name"].as_str().or(each["title"].as_str()));
        let name = node.string("value").or_else(resolved).or(node.string("category"));
        name.unwrap_or("Entity").to_owned()
    }

    /// The images of an `AsyncImage` or `AsyncImageGroup`: those resolved, or else one without a URL for each query.
    pub(crate) fn pictures(&self, node: NodeRef) -> Vec<Picture> {
        let mut labels: Vec<&str> = match node.prop("query") {
            Some(Value::Array(queries)) => queries.iter().filter_map(Value::as_str).collect(),
            _ => Vec::from_iter(node.string("alt").or(node.string("query"))),
        };
        if labels.is_empty() {
            labels.push("Image");
        }
        let read = |json: &Json| {
            let text = |name: &str| json[name].as_str().map(str::to_owned);
            let src = text("content_url").or_else(|| text("thumbnail_url"))?;
            Some(Picture { label: text("title").unwrap_or_default(), src: Some(src), page: text("url") })
        };
        let mut pictures = Vec::new();
        collect(&state(node), &read, &mut pictures);
        for (index, picture) in pictures.iter_mut().enumerate().filter(|(_, each)| each.label.is_empty()) {
            picture.label = labels[index.min(labels.len() - 1)].to_owned();
        }
        if pictures.is_empty() {
            // A model may only name an image that a tool gave it.
            let src = node.string("src").filter(|src| holds(&self.bindings, src)).map(str::to_owned);
            let unresolved =
                |label: &&str| Picture { label: label.to_string(), src: src.clone(), page: None };
            pictures.extend(labels.iter().map(unresolved));
        }
        pictures
    }
}

impl Slot {
    pub fn prop(&self, name: &str) -> Option<&str> {
        self.props[name].as_str().filter(|text| !text.is_empty())
    }
}

impl Picture {
    /// That of an `image` or `search-image`.
    pub fn of_image(node: NodeRef) -> Self {
        let found = |names: &[&str]| names.iter().find_map(|name| node.value("searchImage")?.string(name));
        Self {
            label: node.string("alt").or(found(&["title"])).unwrap_or_default().to_owned(),
            src: node.string("src").or(found(&["content_url", "thumbnail_url"])).map(str::to_owned),
            page: found(&["url"]).map(str::to_owned),
        }
    }

    /// That of a `youtube`.
    pub fn of_video(node: NodeRef) -> Self {
        let id = node.string("videoId").and_then(link::video_id);
        Self {
            label: node.string("title").unwrap_or("YouTube video").to_owned(),
            src: None,
            page: id.map(|id| format!("https://www.youtube.com/watch?v={id}")),
        }
    }
}

impl Source {
    fn read(json: &Json) -> Option<Self> {
        let url = link::web(json["url"].as_str()?)?;
        Some(Self { site: link::site(&url), title: json["title"].as_str().map(str::to_owned), url })
    }
}

/// What the server resolved for a component, which the runtime passes as a prop.
fn state(node: NodeRef) -> Json {
    node.prop("__state").map(Value::to_json).unwrap_or_default()
}

/// The ids of the search results that a citation names.
pub(crate) fn references<'a>(node: NodeRef<'a>) -> impl Iterator<Item = &'a str> {
    node.string("ref").into_iter().chain(node.array("refs").iter().filter_map(Value::as_str))
}

/// Finds the outermost values that `read` takes. The layout of resolved state is not public, so none is assumed.
fn collect<T>(json: &Json, read: &impl Fn(&Json) -> Option<T>, found: &mut Vec<T>) {
    match (read(json), json) {
        (Some(item), _) => found.push(item),
        (None, Json::Array(items)) => items.iter().for_each(|item| collect(item, read, found)),
        (None, Json::Object(entries)) => entries.values().for_each(|item| collect(item, read, found)),
        _ => {}
    }
}

fn holds(json: &Json, text: &str) -> bool {
    match json {
        Json::Array(items) => items.iter().any(|item| holds(item, text)),
        Json::Object(entries) => entries.values().any(|item| holds(item, text)),
        _ => json == text,
    }
}
