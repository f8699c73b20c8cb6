//! What one input to a session gives.

use std::fmt;

use dil_reconciler::Op;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What one input caused, once every render, effect and promise that followed from it had run.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Update {
    /// The changes to the tree, as one batch. [`crate::Session::tree`] has them already.
    pub ops: Vec<Op>,
    /// What the program asks of the host.
    pub actions: Vec<Action>,
    /// What the program's messengers say to views that are attached.
    pub messages: Vec<Message>,
    /// What went wrong in the program.
    pub errors: Vec<GuestError>,
    /// Whether [`crate::Session::state`] changed.
    pub state_changed: bool,
}

/// A call of a `GenUI` method, made while a user's event was handled. Its text is the model's: check a URL before
/// opening it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// `copy`, `issue_new_turn`, `open_url`, `open_entity_detail` or `genui.run_plugin_tool`.
    #[serde(rename = "type")]
    pub kind: String,
    /// An object, as production shapes it.
    pub payload: Value,
    /// For a tool, what to give [`crate::Session::answer_tool`].
    #[serde(default, skip_serializing)]
    pub call: Option<u64>,
}

/// What a messenger and an `html-view` say to each other.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The id in the view's `messenger` prop.
    pub channel: String,
    /// What it is.
    pub kind: MessageKind,
    /// The name of the event or command.
    #[serde(rename = "type")]
    pub name: String,
    /// Its data. For a failure, the reason.
    #[serde(default)]
    pub data: Value,
    /// Pairs a command with its reply or failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<u64>,
}

/// The kinds of [`Message`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MessageKind {
    /// For listeners. It has no answer.
    Event,
    /// To be answered with one of the next two.
    Command,
    /// A command's result.
    Reply,
    /// Why a command has no result.
    Failure,
}

/// Something that went wrong in a program. It is a result, and the session goes on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GuestError {
    /// Where it arose, which says what it cost.
    pub kind: ErrorKind,
    /// The name of the error's class.
    pub name: String,
    /// Its message. Engines word these differently.
    pub message: String,
    /// For a swallowed error, the start of the compiled expression that threw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
}

/// The kinds of [`GuestError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// `__dilSafe` caught it, and the rest was drawn.
    Swallowed,
    /// The program could not be parsed or evaluated, so the last good one stays.
    Program,
    /// A component threw, so the tree stays as it was.
    Render,
    /// An element of a type that the catalog lacks was left out.
    Omitted,
    /// An effect or its cleanup threw.
    Effect,
    /// A handler threw, or its id is not in the tree.
    Handler,
    /// A promise was rejected, and nothing handled that.
    Rejection,
    /// An action was dropped, because no user's event caused it.
    Refused,
    /// The input was abandoned at a limit of memory, output or nesting.
    Limit,
    /// The input was abandoned at the deadline.
    Timeout,
    /// The worker died, or did not keep to its protocol.
    Crash,
    /// The same code hung or crashed before, and was not run.
    Quarantined,
}

impl GuestError {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, name: "Error".to_owned(), message: message.into(), expression: None }
    }

    pub(crate) fn timeout(deadline: std::time::Duration) -> Self {
        Self::new(ErrorKind::Timeout, format!("the program ran for more than {} ms", deadline.as_millis()))
    }
}

impl fmt::Display for GuestError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.name, self.message)?;
        self.expression.as_ref().map_or(Ok(()), |expression| write!(out, ", in `{expression}`"))
    }
}

impl std::error::Error for GuestError {}
