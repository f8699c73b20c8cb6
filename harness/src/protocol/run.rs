//! The `run` method: a whole scenario in one request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::is_default;

/// Asks for steps to be taken in order, from a fresh start. The answer has a frame for each step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RunRequest {
    /// What to do. A session's first step is a `program` or a `source`.
    pub steps: Vec<Step>,
    /// App data to merge over each program's own.
    #[serde(skip_serializing_if = "is_default")]
    pub app_data: Option<Value>,
    /// Saved state to start from: an object of values by key, as a frame's `state`.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<Value>,
    /// The fixed clock, in milliseconds since 1970. The real one if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub now: Option<i64>,
    /// The default locale. `en-US` if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub locale: Option<String>,
    /// The time zone. `UTC` if absent.
    #[serde(skip_serializing_if = "is_default")]
    pub time_zone: Option<String>,
    /// How long guest code may run in one step, in milliseconds. Past it, the frame has an error.
    #[serde(skip_serializing_if = "is_default")]
    pub deadline_ms: Option<u64>,
    /// The most that one session's heap may hold.
    #[serde(skip_serializing_if = "is_default")]
    pub memory_bytes: Option<usize>,
    /// The most that one session's stack may hold.
    #[serde(skip_serializing_if = "is_default")]
    pub stack_bytes: Option<usize>,
    /// The most that one step's tree, state and actions may take.
    #[serde(skip_serializing_if = "is_default")]
    pub output_bytes: Option<usize>,
}

/// One thing that happens to one session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// Which of several messages on one page it concerns. Only sandbox cases use more than session 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub session: usize,
    /// In place of the request's, for this step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadline_ms: Option<u64>,
    /// What happens.
    #[serde(flatten)]
    pub action: Action,
}

/// What a [`Step`] does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// Runs this program, in place of the last one.
    Program(Program),
    /// Compiles and runs this whole text. Only the `render` stage gets it.
    Source(String),
    /// As `source`, for text that more may follow.
    PartialSource(String),
    /// Calls a handler, as a user's event does.
    Event(Event),
    /// Calls a function by the id in a frame's `$fn`, which may be forged or stale. Only sandbox cases use it.
    Trigger(Trigger),
    /// Loads the page again: a new session gets the last good program and the saved state. With the `state` feature.
    Reload {},
    /// Replaces the saved state, as `setStateSnapshot` does. With the `state` feature.
    SetState(Map<String, Value>),
    /// Answers the oldest `runPluginTool` call that has no answer. With the `actions` feature.
    ToolResult(ToolResult),
    /// Moves the fixed clock on by this many milliseconds. With the `host` feature.
    Advance(u64),
    /// Replaces the request's `appData`, for this program and later ones. With the `host` feature.
    AppData(Value),
    /// Changes what the environment hooks return. With the `host` feature.
    Environment(Environment),
}

/// A call of a function by its id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trigger {
    /// The function's id.
    pub id: u32,
    /// Its arguments.
    #[serde(default)]
    pub args: Vec<Value>,
}

/// How a tool's call ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ToolResult {
    /// It succeeded, with this data.
    Data(Value),
    /// It failed, with this message.
    Error(String),
}

/// The surroundings of a program. They start as light, and 768 pixels wide.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Environment {
    /// Whether the theme is dark.
    pub dark: bool,
    /// In CSS pixels.
    pub width: u32,
}

/// A compiled program and its data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Program {
    /// The body of a strict function of `DIL`, `__dil`, `GenUI` and the host components.
    pub code: String,
    /// What `DIL.useConstants()` returns.
    #[serde(default)]
    pub constants: Map<String, Value>,
    /// What `DIL.useAppData()` returns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub app_data: Option<Value>,
}

/// A user's event.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// The type of the node.
    #[serde(rename = "type")]
    pub node_type: String,
    /// Which node of that type, in document order, from 0.
    #[serde(default)]
    pub nth: usize,
    /// The same node, as child indexes into the last frame's `tree`. Sent with the `paths` feature.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: Option<Vec<usize>>,
    /// The prop that holds the handler.
    pub prop: String,
    /// The handler's arguments.
    #[serde(default)]
    pub args: Vec<Value>,
}

/// The answer to a [`RunRequest`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ran {
    /// One for each step, taken once it has settled.
    pub frames: Vec<Frame>,
}

/// A session after a step.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Frame {
    /// The root's children. A node is a string or `{type, props, children}`; a handler is `{"$fn": ID}`.
    pub tree: Vec<Value>,
    /// The operations that the step caused, as in docs/spec/operations.md. With the `operations` feature.
    #[serde(default)]
    pub ops: Vec<Value>,
    /// The state that would be saved, by key. With the `state` feature.
    #[serde(default)]
    pub state: Map<String, Value>,
    /// The actions that the step caused, as `{type, payload}`. With the `actions` feature.
    #[serde(default)]
    pub actions: Vec<Value>,
    /// The guest's errors and timeouts, in any form. The reference's are `{kind, name, message}`.
    #[serde(default)]
    pub errors: Vec<Value>,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { session: 0, deadline_ms: None, action }
    }
}

impl From<super::Compiled> for Program {
    fn from(compiled: super::Compiled) -> Self {
        Self { code: compiled.code, constants: compiled.constants, app_data: compiled.app_data }
    }
}
