//! The `encode` and `replay` methods.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Asks for the patch stream of a source.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EncodeRequest {
    /// The source, cut where an update is due.
    pub chunks: Vec<String>,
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
}

/// The answer to a [`ReplayRequest`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replayed {
    /// Each channel's final document, in order of creation.
    pub documents: Vec<Value>,
}
