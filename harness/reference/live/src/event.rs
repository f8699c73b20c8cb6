//! What the page's script reports.

use dil_reconciler::FunctionId;
use dil_runtime::{Message, Theme};
use serde::Deserialize;
use serde_json::Value;

/// Something that happened in a page. Its values come from the browser, or from a frame in it, and are not trusted.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Event {
    /// The user clicked, typed or submitted: the handler's id and arguments, from a `data-d-on-…` attribute.
    User(FunctionId, Vec<Value>),
    /// The same for a hover, a scroll or coming into view. A program can bring these about, so they cause no action.
    Ambient(FunctionId, Vec<Value>),
    /// An AppBlock called a function of its `bind`, with these arguments.
    Binding(FunctionId, Value),
    /// An `html-view` listens on this messenger's channel.
    Attach(String),
    /// An `html-view` said something to its messenger.
    Message(Message),
    /// The page's theme, and its width in CSS pixels.
    Environment(Theme, u32),
}
