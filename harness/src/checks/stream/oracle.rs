//! A plain reader of well-formed patch streams, to judge encoders by. It shares no logic with the replayer.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::verdict::Difference;

/// An event as it was written.
#[derive(Debug, Clone)]
pub struct Event {
    /// Its `event:` field, or nothing.
    pub name: String,
    /// Its data, with any padding.
    pub data: String,
}

/// An operation at a whole path.
#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    /// `p`.
    pub path: String,
    /// `o`.
    pub operation: String,
    /// `v`, or null.
    pub value: Value,
}

/// A `delta` event, with what it inherits filled in.
#[derive(Debug, Clone)]
pub struct Delta {
    /// Its number among all the events, from 1.
    pub number: usize,
    /// Its keys, as they were written.
    pub keys: Vec<String>,
    /// `c`.
    pub channel: u64,
    /// The edit itself.
    pub edit: Edit,
}

/// The events of a stream.
pub fn events(stream: &str) -> Vec<Event> {
    let stream = stream.replace("\r\n", "\n");
    let event = |block: &str| {
        let field = |name| block.lines().filter_map(move |line| line.strip_prefix(name));
        let data: Vec<_> = field("data:").map(|data| data.strip_prefix(' ').unwrap_or(data)).collect();
        let name = field("event:").next_back().unwrap_or_default().trim().to_owned();
        (!data.is_empty()).then(|| Event { name, data: data.join("\n") })
    };
    stream.split("\n\n").filter_map(event).collect()
}

/// The edits among the events. The first inherits channel 0, the empty path and this operation.
pub fn deltas(events: &[Event], operation: &str) -> Result<Vec<Delta>, Difference> {
    let (mut channel, mut path, mut operation) = (0, String::new(), operation.to_owned());
    let mut deltas = Vec::new();
    for (number, event) in (1..).zip(events).filter(|(_, event)| event.name == "delta") {
        let Ok(Value::Object(mut object)) = dil_stream::parse_json(&event.data) else {
            return Err(malformed("an edit is not a JSON object", number).between("", &event.data));
        };
        let keys = object.keys().cloned().collect();
        channel = object.get("c").and_then(Value::as_u64).unwrap_or(channel);
        path = object.get("p").and_then(Value::as_str).map_or(path, str::to_owned);
        operation = object.get("o").and_then(Value::as_str).map_or(operation, str::to_owned);
        let value = object.remove("v").unwrap_or_default();
        deltas.push(Delta {
            number,
            keys,
            channel,
            edit: Edit { path: path.clone(), operation: operation.clone(), value },
        });
    }
    Ok(deltas)
}

impl Edit {
    /// The items of a batch, or the edit itself.
    pub fn items(&self) -> Vec<Self> {
        let Some(items) = self.value.as_array().filter(|_| self.operation == "patch") else {
            return vec![self.clone()];
        };
        let item = |item: &Value| Self {
            path: format!("{}{}", self.path, item["p"].as_str().unwrap_or("?")),
            operation: item["o"].as_str().unwrap_or("?").to_owned(),
            value: item["v"].clone(),
        };
        items.iter().flat_map(|each| item(each).items()).collect()
    }
}

/// Each channel's document.
#[derive(Debug, Default)]
pub struct Documents(pub BTreeMap<u64, Value>);

impl Documents {
    /// Applies an event, and gives the document that it edited.
    pub fn apply(&mut self, delta: &Delta) -> Result<&Value, Difference> {
        let document = self.0.entry(delta.channel).or_default();
        for edit in delta.edit.items() {
            let place = format!("{} {}", edit.operation, edit.path);
            apply(document, edit).ok_or_else(|| {
                malformed("an edit does not fit its document", delta.number).between("", place)
            })?;
        }
        Ok(document)
    }
}

fn apply(document: &mut Value, Edit { path, operation, value }: Edit) -> Option<()> {
    if let Some((parent, key)) = path.rsplit_once('/').filter(|_| matches!(&*operation, "add" | "remove")) {
        match (document.pointer_mut(parent)?, operation == "add") {
            (Value::Object(map), true) => _ = map.insert(key.replace("~1", "/").replace("~0", "~"), value),
            (Value::Object(map), false) => {
                _ = map.shift_remove(&key.replace("~1", "/").replace("~0", "~"))?
            }
            (Value::Array(items), true) if key == "-" => items.push(value),
            (Value::Array(items), true) => {
                items.insert(key.parse().ok().filter(|&index| index <= items.len())?, value)
            }
            (Value::Array(items), false) => {
                _ = items.remove(key.parse().ok().filter(|&index| index < items.len())?)
            }
            _ => return None,
        }
        return Some(());
    }
    match (&*operation, document.pointer_mut(&path)?, value) {
        ("add" | "replace", target, value) => *target = value,
        ("append", Value::String(text), Value::String(more)) => text.push_str(&more),
        ("append", Value::Array(items), Value::Array(more)) => items.extend(more),
        ("append", Value::Array(items), item) => items.push(item),
        ("append", Value::Object(map), Value::Object(more)) => map.extend(more),
        ("truncate", Value::Array(items), length) => items.truncate(length.as_u64()? as usize),
        ("truncate", Value::String(text), length) => {
            let units: Vec<_> = text.encode_utf16().take(length.as_u64()? as usize).collect();
            *text = String::from_utf16(&units).ok()?;
        }
        _ => return None,
    }
    Some(())
}

fn malformed(cause: &str, number: usize) -> Difference {
    Difference::new("patches", cause).at(format_args!("event {number}"))
}
