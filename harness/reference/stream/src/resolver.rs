//! Data that reaches a message from the server, not from the model's text.

use std::time::Duration;

use dil_compiler::Resolution;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What a message needs from the server.
#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    /// The state of a component, such as an `AsyncImage`'s pictures.
    Component(Resolution),
    /// The tool result that the source names by this id, such as `turn1product0`.
    ToolResult(String),
}

/// A component's `state` or a tool's result, or why there is none.
pub type Answer = Result<Value, Failure>;

/// Why a component has no state.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    /// The kind of failure.
    pub code: FailureCode,
    /// Whether asking again could help.
    #[serde(default)]
    pub retryable: bool,
}

/// The kinds of [`Failure`] that ChatGPT's client knows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    /// Nothing serves this component.
    #[default]
    ComponentUnavailable,
    /// The tool behind it failed.
    ToolFailed,
    /// The tool's result could not be used.
    InvalidToolResult,
}

/// An [`Answer`], and how long it takes to come.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    /// The time from request to answer, on the simulation's clock.
    pub delay: Duration,
    /// The answer.
    pub answer: Answer,
}

/// Stands in for a server's searches and tools in a [`Simulation`](crate::Simulation). A real server takes
/// [`Encoder::take_requests`](crate::Encoder::take_requests) and answers each when it can.
pub trait Resolver {
    /// Answers one request.
    fn resolve(&mut self, subject: &Subject) -> Reply;
}

impl<F: FnMut(&Subject) -> Reply> Resolver for F {
    fn resolve(&mut self, subject: &Subject) -> Reply {
        self(subject)
    }
}

/// A resolver that answers from a table. The default one has placeholders for `AsyncImage`, `AsyncImageGroup`,
/// `Cite`, `Entity`, `Link` and `MemoryCite`. What matches no fixture fails.
///
/// ```
/// use dil_stream::{Fixtures, Resolver, Subject};
///
/// let mut fixtures = Fixtures::from_json(r#"{"tool_results": {"turn1product0": {"price": 4}}}"#)?;
/// let reply = fixtures.resolve(&Subject::ToolResult("turn1product0".into()));
/// assert_eq!(reply.answer.unwrap()["price"], 4);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Fixtures(Table);

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    #[serde(default)]
    version: Option<u32>,
    #[serde(default)]
    components: Vec<Fixture>,
    #[serde(default)]
    tool_results: Map<String, Value>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fixture {
    name: String,
    /// The props that a use must have. It may have others.
    #[serde(default)]
    props: Map<String, Value>,
    #[serde(default)]
    state: Map<String, Value>,
    failure: Option<Failure>,
    #[serde(default)]
    delay_ms: u32,
}

impl Fixtures {
    /// Reads a table, whose fixtures are tried in order and ahead of the default ones.
    pub fn from_json(text: &str) -> serde_json::Result<Self> {
        let mut table: Table = serde_json::from_str(text)?;
        if let Some(version) = table.version.filter(|&version| version != 1) {
            return Err(serde::de::Error::custom(format_args!(
                "the version is {version}, and only 1 is known"
            )));
        }
        table.components.extend(Self::default().0.components);
        Ok(Self(table))
    }
}

impl Default for Fixtures {
    fn default() -> Self {
        Self(
            serde_json::from_str(include_str!("../data/fixtures.json"))
                .expect("the default fixtures are valid"),
        )
    }
}

impl Resolver for Fixtures {
    fn resolve(&mut self, subject: &Subject) -> Reply {
        let at_once = |answer| Reply { delay: Duration::ZERO, answer };
        match subject {
            Subject::ToolResult(id) => {
                at_once(self.0.tool_results.get(id).cloned().ok_or_else(Failure::default))
            }
            Subject::Component(component) => {
                let fixture = self.0.components.iter().find(|fixture| fixture.matches(component));
                fixture.map_or_else(|| at_once(Err(Failure::default())), Fixture::reply)
            }
        }
    }
}

impl Fixture {
    fn matches(&self, component: &Resolution) -> bool {
        self.name == component.name
            && self.props.iter().all(|(key, value)| component.props.get(key) == Some(value))
    }

    fn reply(&self) -> Reply {
        let answer = self.failure.map_or_else(|| Ok(self.state.clone().into()), Err);
        Reply { delay: Duration::from_millis(self.delay_ms.into()), answer }
    }
}
