//! The `time` method: an implementation times itself, since a round trip can cost more than the work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{EncodeRequest, ReplayRequest, RunRequest};

/// Asks for work to be done and timed, piece by piece. Sent with the `timing` feature, for declared stages.
///
/// The clock runs from having a piece in memory to having its result in memory, in whatever form the
/// implementation's own users get it. Reading the request and writing the answer are outside it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum TimeRequest {
    /// Finished sources. Each is a piece.
    Compile(Vec<String>),
    /// The chunks of one source. Each is a piece, which ends when the output for the text so far is ready. The last
    /// is final. A compiler with no sessions compiles each prefix.
    Stream(Vec<String>),
    /// One piece.
    Encode(EncodeRequest),
    /// One piece.
    Replay(ReplayRequest),
    /// Each step is a piece, which ends when the session has settled and its operations are applied to a tree.
    /// Starting the session is part of the first.
    Run(RunRequest),
}

/// The answer to a [`TimeRequest`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timed {
    /// The wall time of each piece, in microseconds.
    pub micros: Vec<f64>,
    /// The last piece's result, as `compile`, `encode` or `replay` would answer, or the last frame of a run.
    pub last: Value,
}
