//! What a server chooses about a stream.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

/// Which edits describe a change. Both are delta encoding v1, and replay to the same messages.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// What ChatGPT sends: whole programs and constants, in ASCII, padded.
    #[default]
    Production,
    /// `truncate` and `append` in place of whole values, in UTF-8, unpadded.
    Compact,
}

/// How changes are gathered into updates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cadence {
    /// The least time between two updates.
    pub update: Duration,
    /// The least time between two updates that change the program. Such an update waits whole, so that a
    /// message's compiled fields always match its source.
    pub program: Duration,
}

impl Cadence {
    /// ChatGPT's: updates 230 ms apart, and a new program every 290 ms.
    pub const PRODUCTION: Self =
        Self { update: Duration::from_millis(230), program: Duration::from_millis(290) };
    /// An update whenever the encoder is polled and something has changed.
    pub const IMMEDIATE: Self = Self { update: Duration::ZERO, program: Duration::ZERO };
}

/// The settings of an [`Encoder`](super::Encoder). Start from the default, and set fields.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// [`Encoding::Production`] by default.
    pub encoding: Encoding,
    /// [`Cadence::PRODUCTION`] by default.
    pub cadence: Cadence,
    /// The time between heartbeats, if any are sent: 15 seconds by default.
    pub heartbeat: Option<Duration>,
    /// How many bytes of the latest events are kept for resuming: 4 MiB by default.
    pub history_bytes: usize,
    /// The date at time zero of the caller's clock, for `create_time` and heartbeats. The Unix epoch by default.
    pub started_at: SystemTime,
    /// The message's id. The nil UUID by default.
    pub message_id: String,
    /// The conversation's id. The nil UUID by default.
    pub conversation_id: String,
    /// The edits' `c`: 0 by default.
    pub channel: u64,
    /// The finished message's `end_turn`: true by default, false for a preamble.
    pub ends_turn: bool,
    /// More keys for the message's `metadata`, such as `model_slug`. They cannot replace the compiler's.
    pub metadata: Map<String, Value>,
}

impl Options {
    /// The default options with this encoding and cadence.
    pub fn new(encoding: Encoding, cadence: Cadence) -> Self {
        Self { encoding, cadence, ..Self::default() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            encoding: Encoding::Production,
            cadence: Cadence::PRODUCTION,
            heartbeat: Some(Duration::from_secs(15)),
            history_bytes: 4 << 20,
            started_at: SystemTime::UNIX_EPOCH,
            message_id: Uuid::nil().to_string(),
            conversation_id: Uuid::nil().to_string(),
            channel: 0,
            ends_turn: true,
            metadata: Map::new(),
        }
    }
}
