//! The `compile` and `push` methods.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::is_default;

/// Asks for one source to be compiled.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CompileRequest {
    /// What the model wrote.
    pub source: String,
    /// Whether more text may follow.
    #[serde(default)]
    pub partial: bool,
    /// The user's language, for the sentences in the fallback. English if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

/// One step of a streamed source. The first use of a session's id starts it, and any earlier session is over.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PushRequest {
    /// The same for every step of one source.
    pub session: u64,
    /// All the text so far, `chunk` included.
    pub prefix: String,
    /// The new text. It may be empty.
    pub chunk: String,
    /// Whether the source ends here.
    #[serde(rename = "final")]
    pub is_final: bool,
}

/// A compiler's output: the fields of `model_dil_v2` under production's names, and two that stand beside it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Compiled {
    /// The program.
    pub code: String,
    /// What `DIL.useConstants()` returns.
    #[serde(default)]
    pub constants: Map<String, Value>,
    /// Markdown for clients that cannot run the program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback_markdown: Option<String>,
    /// The version of the fallback's format.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback_markdown_version: Option<u32>,
    /// The names of the components that the server must resolve.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required_components: Vec<String>,
    /// What `DIL.useAppData()` returns, before the server has resolved anything.
    #[serde(default, skip_serializing_if = "is_default")]
    pub app_data: Option<Value>,
    /// The widget slots, by their `invocationId`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub client_defined_widgets: Map<String, Value>,
    /// Whether the source ends in a run of `{@body}` directives.
    #[serde(default, skip_serializing_if = "is_default")]
    pub app_directive_sequence_active: bool,
    /// What was dropped or repaired.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recovery_diagnostics: Vec<Value>,
    /// The capitalised tags.
    #[serde(default, skip_serializing_if = "is_default", rename = "genui_components")]
    pub genui_components: Vec<Value>,
    /// What each widget slot holds: `{type, id, props, content}`, where `id` is the slot's `invocationId`.
    #[serde(default, skip_serializing_if = "is_default", rename = "content_references")]
    pub content_references: Vec<Value>,
}

impl CompileRequest {
    /// A request in the default language.
    pub fn new(source: impl Into<String>, partial: bool) -> Self {
        Self { source: source.into(), partial, language: None }
    }
}

impl From<&dil_compiler::Output> for Compiled {
    fn from(output: &dil_compiler::Output) -> Self {
        serde_json::to_value(output).and_then(serde_json::from_value).expect("an output has these fields")
    }
}
