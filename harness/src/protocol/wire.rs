//! The lines that carry requests and replies, and their JSON Schema.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    CompileRequest, Compiled, EncodeRequest, Encoded, HelloRequest, Identity, PushRequest, Ran,
    ReplayRequest, Replayed, RunRequest, TimeRequest, Timed,
};

/// The deepest JSON in a line. Each of a tree's levels takes two, and its props take more.
pub const LINE_DEPTH: usize = 4096;

/// A line that the harness writes.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The reply repeats it.
    pub id: u64,
    /// What is asked.
    #[serde(flatten)]
    pub call: Call,
}

/// A method and its parameters.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "method", content = "params", rename_all = "kebab-case")]
pub enum Call {
    /// The handshake. Its result is an `Identity`.
    Hello(HelloRequest),
    /// Its result is a `Compiled`.
    Compile(CompileRequest),
    /// Its result is a `Compiled`, for the whole prefix.
    Push(PushRequest),
    /// Its result is an `Encoded`.
    Encode(EncodeRequest),
    /// Its result is a `Replayed`.
    Replay(ReplayRequest),
    /// Its result is a `Ran`.
    Run(RunRequest),
    /// Its result is a `Timed`.
    Time(TimeRequest),
}

/// A line that an adapter writes: one for each request, with one of `result`, `error` and `unsupported`.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    /// The request's.
    pub id: u64,
    /// The answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Answer>")]
    pub result: Option<Value>,
    /// Why the implementation refused the input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Why the implementation does not claim to handle it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
}

/// The result of a method.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes `Reply::result`")]
enum Answer {
    Hello(Identity),
    Compiled(Box<Compiled>),
    Encoded(Encoded),
    Replayed(Replayed),
    Ran(Ran),
    Timed(Timed),
}

/// One line of the DIL adapter protocol, version 1.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(title = "DIL adapter protocol")]
#[expect(dead_code, reason = "it only describes a line")]
enum Line {
    Request(Box<Request>),
    Reply(Reply),
}

/// The JSON Schema of a line.
pub fn schema() -> Value {
    schemars::schema_for!(Line).to_value()
}

/// Reads a line that may nest deeper than serde_json's own limit, which a tree of 64 levels does.
/// The caller's stack must have room for [`LINE_DEPTH`] levels.
pub fn parse_line<T: DeserializeOwned>(line: &[u8]) -> serde_json::Result<T> {
    if depth(line) > LINE_DEPTH {
        return Err(serde::de::Error::custom(format_args!("it nests deeper than {LINE_DEPTH} levels")));
    }
    let mut deserializer = serde_json::Deserializer::from_slice(line);
    deserializer.disable_recursion_limit();
    let value = T::deserialize(&mut deserializer)?;
    deserializer.end().map(|()| value)
}

fn depth(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0_usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
