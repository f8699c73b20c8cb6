//! The `encode` and `replay` methods.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_default;

/// Asks for the patch stream of a source.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EncodeRequest {
    /// The source, cut where an update is due.
    pub chunks: Vec<String>,
    /// Which edits to send. Absent unless the `compact` feature is declared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoding: Encoding,
}

/// Which edits describe a change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// What ChatGPT sends.
    #[default]
    Production,
    /// `truncate` and `append` in place of whole values.
    Compact,
}

/// The answer to an [`EncodeRequest`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Encoded {
    /// The server-sent events.
    pub sse: String,
}

/// Asks for a patch stream to be applied.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReplayRequest {
    /// The server-sent events, cut as the network delivered them.
    pub chunks: Vec<String>,
    /// The connections that follow, each after the one before has broken, perhaps inside an event. Absent unless
    /// the `resume` feature is declared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resumed: Vec<Resumed>,
}

/// A connection that takes up a broken stream.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resumed {
    /// The number of events that come before its first.
    pub after: u64,
    /// Its server-sent events, cut as the network delivered them.
    pub chunks: Vec<String>,
}

/// The answer to a [`ReplayRequest`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replayed {
    /// Each channel's final document, in order of creation.
    pub documents: Vec<Value>,
}
