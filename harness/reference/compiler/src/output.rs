//! What the compiler gives, and its JSON form.

use std::ops::{Not, Range};

use serde::ser::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use crate::Diagnostic;

/// The compiled form of a source, or of as much of one as has arrived.
///
/// It serialises to the fields of `model_dil_v2` under production's names, then `genui_components` and
/// `content_references` where there are any.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The program.
    pub code: String,
    /// The program's static text and data. The key of each is its index.
    pub constants: Vec<Value>,
    /// Markdown for clients that cannot run the program.
    pub fallback: String,
    /// The names of the components that the server must resolve, sorted.
    pub required_components: Vec<String>,
    /// What was dropped or repaired, in the order found. An entry for a cut comes last.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the source ends in a run of `{@body}` directives.
    pub directive_sequence_active: bool,
    /// The capitalised tags: `genui_components`.
    pub components: Vec<GenuiComponent>,
    /// The content of each widget slot. The slot's key is `cdw:` and the index.
    pub widgets: Vec<Widget>,
    /// What the server is asked to resolve, in source order.
    pub resolutions: Vec<Resolution>,
    /// The ids of the tool results that the program reads, in order of first use.
    pub bindings: Vec<String>,
}

/// An entry of `genui_components`.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct GenuiComponent {
    /// The tag name in snake case, or `charts_widget_v2`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its place among the message's elements, in pre-order.
    pub tree_range: [u32; 2],
    /// Where its tag starts, in code points.
    pub start_index: u32,
    /// Where it ends, or the source's length while it is unfinished.
    pub end_index: u32,
    /// The id of its [`Resolution`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component_resolution_id: Option<Uuid>,
    /// The props that let a client reserve an image's space.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub genui_attributes: Map<String, Value>,
    /// The search results that it cites.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entities: Vec<Value>,
}

/// A use of a component that the server resolves.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Resolution {
    /// Its key in `componentResults`. It depends only on the name and the ordinal among that name.
    pub id: Uuid,
    /// The component's name.
    pub name: String,
    /// Its literal props.
    pub props: Map<String, Value>,
}

/// Content that the client draws outside the program. It serialises to an item of `content_references`.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Widget {
    /// What it is.
    #[serde(rename = "type")]
    pub kind: WidgetKind,
    /// Its key in `clientDefinedWidgets`, and its slot's `invocationId`.
    pub id: Uuid,
    /// The tag's literal props, or a fence's `language`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub props: Map<String, Value>,
    /// The code or HTML, without the line breaks beside its tags or fences. A chart has none: see its `content` prop.
    pub content: String,
    /// Whether more of it may come.
    #[serde(skip)]
    pub is_streaming: bool,
}

/// The kinds of [`Widget`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WidgetKind {
    /// A fence, indented code or a `CodeBlock`.
    CodeBlock,
    /// An `AppBlock`.
    AppBlock,
    /// A `Chart` that is wholly literal, or whose tag is unfinished.
    Chart,
}

/// How one push changed the [`Output`]. New text and values are read from the session's output.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// The change to the program.
    pub code: Option<Splice>,
    /// The change to the constants. Items inside the splice may be as they were.
    pub constants: Option<Splice>,
    /// The change to the fallback.
    pub fallback: Option<Splice>,
    /// The change to the diagnostics.
    pub diagnostics: Option<Splice>,
    /// The change to `genui_components`.
    pub components: Option<Splice>,
    /// The change to the resolutions. Required components change only with it.
    pub resolutions: Option<Splice>,
    /// The change to the bindings.
    pub bindings: Option<Splice>,
    /// The change to the widgets.
    pub widgets: Option<Splice>,
    /// How many bytes at the start of the first changed widget's content are as they were.
    pub widget_content_kept: usize,
}

/// A replaced range: bytes of a string, at character boundaries, or items of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Splice {
    /// Where the old and new values part.
    pub start: usize,
    /// How much of the old value is gone.
    pub removed: usize,
    /// How much of the new value stands in its place.
    pub inserted: usize,
}

impl Splice {
    /// The range that is gone from the old value.
    pub fn old_range(self) -> Range<usize> {
        self.start..self.start + self.removed
    }

    /// The range that is new in the new value.
    pub fn new_range(self) -> Range<usize> {
        self.start..self.start + self.inserted
    }
}

impl Widget {
    /// Its entry in `clientDefinedWidgets`, given its place in `content_references`.
    pub fn slot(&self, ref_index: usize) -> Value {
        json!({"status": "resolved", "refIndex": ref_index, "isStreaming": self.is_streaming})
    }
}

impl Resolution {
    /// Its entry in `componentResults` until the server has its data.
    pub fn loading(&self) -> Value {
        json!({"status": "resolved", "componentName": self.name, "state": {"is_loading": true}})
    }
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct ModelDil<'a> {
    code: &'a str,
    #[serde(serialize_with = "keyed_by_index")]
    constants: &'a [Value],
    fallback_markdown: &'a str,
    fallback_markdown_version: u8,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    required_components: &'a [String],
    app_data: Value,
    #[serde(skip_serializing_if = "Map::is_empty")]
    client_defined_widgets: Map<String, Value>,
    #[serde(skip_serializing_if = "Not::not")]
    app_directive_sequence_active: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    recovery_diagnostics: &'a [Diagnostic],
}

fn keyed_by_index<S: Serializer>(values: &&[Value], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().enumerate().map(|(index, value)| (index.to_string(), value)))
}

impl Output {
    /// The message's `appData`, before the server has resolved anything.
    pub fn app_data(&self) -> Value {
        let results: Map<_, _> =
            self.resolutions.iter().map(|each| (each.id.to_string(), each.loading())).collect();
        json!({"opGenui": {"componentResults": results, "modelDataBindings": {}}})
    }

    /// The message's `model_dil_v2`, before the server has resolved anything.
    pub fn model_dil_v2(&self) -> impl Serialize + '_ {
        let slots = self
            .widgets
            .iter()
            .enumerate()
            .map(|(index, widget)| (widget.id.to_string(), widget.slot(index)));
        ModelDil {
            code: &self.code,
            constants: &self.constants,
            fallback_markdown: &self.fallback,
            fallback_markdown_version: 1,
            required_components: &self.required_components,
            app_data: self.app_data(),
            client_defined_widgets: slots.collect(),
            app_directive_sequence_active: self.directive_sequence_active,
            recovery_diagnostics: &self.diagnostics,
        }
    }
}

impl Serialize for Output {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Whole<'a, M> {
            #[serde(flatten)]
            model_dil_v2: M,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            genui_components: &'a [GenuiComponent],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            content_references: &'a [Widget],
        }
        Whole {
            model_dil_v2: self.model_dil_v2(),
            genui_components: &self.components,
            content_references: &self.widgets,
        }
        .serialize(serializer)
    }
}
