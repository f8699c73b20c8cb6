//! What a replay says went wrong, and what it says is missing.

use std::fmt;

use crate::limits::{EVENT_BYTES, STRAY_LINES};

/// An event that was refused. Nothing of it was applied.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("event {event}: {fault}")]
pub struct ReplayError {
    /// The event's number, from 1.
    pub event: u64,
    /// What is wrong with it.
    pub fault: Fault,
}

/// Why an event was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It is not UTF-8, not JSON, or not the JSON of an edit.
    #[error("{0}")]
    Malformed(String),
    /// It is an edit that does not fit the document.
    #[error("{0}")]
    Inapplicable(String),
    /// It announces an encoding other than `v1`.
    #[error("the delta encoding is {}, and only \"v1\" is known", super::quoted(.0))]
    UnknownEncoding(String),
    /// It is longer than [`EVENT_BYTES`].
    #[error("the event is past the limit of {} MiB", EVENT_BYTES >> 20)]
    TooLarge,
    /// More than [`STRAY_LINES`] lines came with no event.
    #[error("this is not an event stream: it is past the limit of {STRAY_LINES} lines with no event")]
    NotAStream,
    /// A connection resumed after this event, which never came.
    #[error("the event is missing: the stream resumes after event {0}")]
    Skipped(u64),
}

/// Something that the input does not hold. It prints as a sentence.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gap {
    /// There is no `delta_encoding` event: the input begins midway.
    Start,
    /// These events inherit a path or operation from before the input, and were not applied.
    Unrecoverable {
        /// The first of them.
        first: u64,
        /// The last of them.
        last: u64,
    },
    /// This event inherits from before the input, and was taken for a new document since it holds a whole message.
    AssumedAdd {
        /// The event's number.
        event: u64,
    },
    /// A document was made before the input began.
    PartialDocument {
        /// Its place among the documents, from 0.
        index: usize,
        /// How many of its edits needed what came before.
        lost_edits: usize,
    },
    /// The input ends inside this event, which was not applied.
    CutEvent {
        /// The event's number.
        event: u64,
    },
    /// There is no `[DONE]`: the input stops midway.
    End {
        /// The number of events seen, which is what a resume names.
        after: u64,
    },
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Start => write!(formatter, "the stream starts midway: it has no delta_encoding event"),
            Self::Unrecoverable { first, last } => {
                if first == last {
                    write!(formatter, "event {first} is unrecoverable: it inherits")?;
                } else {
                    write!(formatter, "events {first} to {last} are unrecoverable: they inherit")?;
                }
                write!(formatter, " a path or operation from before the start")
            }
            Self::AssumedAdd { event } => write!(
                formatter,
                "event {event} inherits from before the start; it holds a whole message, so it was taken as an add"
            ),
            Self::PartialDocument { index, lost_edits } => {
                write!(
                    formatter,
                    "document {} is partial: it was created before the start, so it has only the fields edited \
                     since, and appended text lacks its beginning",
                    index + 1
                )?;
                if lost_edits > 0 {
                    write!(formatter, " (edits left out for needing the earlier value: {lost_edits})")?;
                }
                Ok(())
            }
            Self::CutEvent { event } => write!(formatter, "event {event} is cut short, and was not applied"),
            Self::End { after } => {
                write!(formatter, "the stream stops midway: there is no [DONE] after event {after}")
            }
        }
    }
}
