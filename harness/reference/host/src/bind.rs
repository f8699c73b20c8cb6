//! What an AppBlock's `bind` may pass in, and its callbacks pass out.

use dil_reconciler::Value;
use serde_json::{Map, Value as Json, json};

const ENTRIES: usize = 32;
const NODES: usize = 256;
const LEVELS: usize = 8;
const STRING_LENGTH: usize = 4096;
const TOTAL_LENGTH: usize = 16_384;

/// A `bind` prop, within its limits.
#[derive(Default)]
pub(crate) struct Bindings {
    values: Map<String, Json>,
    /// The handler of each callback, by name.
    pub callbacks: Map<String, Json>,
}

impl Bindings {
    pub fn new(bind: Option<&Value>) -> Self {
        let mut bindings = Self::default();
        let entries = bind.and_then(Value::as_object).unwrap_or_default().iter().take(ENTRIES);
        for (name, value) in entries.filter(|(name, _)| is_name(name)) {
            if let Value::Function(id) = value {
                bindings.callbacks.insert(name.to_string(), (*id).into());
            } else if fits(value, 0, &mut 0) {
                bindings.values.insert(name.to_string(), value.to_json());
            }
        }
        if length(&json!(bindings.values).to_string()) > TOTAL_LENGTH { Self::default() } else { bindings }
    }

    /// The `payload` of a message to the app.
    pub fn payload(&self, bridge_id: &str) -> Json {
        json!({
            "protocol": "app-block-messenger",
            "version": 1,
            "bridgeId": bridge_id,
            "bindings": self.values,
            "callbacks": self.callbacks.keys().collect::<Vec<_>>(),
        })
    }
}

/// Whether the `args` of an AppBlock's `binding:call` are an array within the limits. Any other call is ignored.
pub fn accepts_call(args: &Json) -> bool {
    args.is_array() && length(&args.to_string()) <= TOTAL_LENGTH && fits(&args.into(), 0, &mut 0)
}

fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn fits(value: &Value, level: usize, nodes: &mut usize) -> bool {
    *nodes += 1;
    *nodes <= NODES
        && level <= LEVELS
        && match value {
            Value::Null | Value::Bool(_) => true,
            Value::Number(number) => number.is_finite(),
            Value::String(text) => length(text) <= STRING_LENGTH,
            Value::Array(items) => items.iter().all(|item| fits(item, level + 1, nodes)),
            Value::Object(entries) => entries.iter().all(|(_, item)| fits(item, level + 1, nodes)),
            _ => false,
        }
}

/// As JavaScript counts it.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}
