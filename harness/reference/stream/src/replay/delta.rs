//! Reading a `delta` event's JSON into a flat list of edits.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::Fault;
use crate::json;
use crate::limits::PATH_SEGMENTS;
use crate::protocol::Operation;

/// An edit as it is written, before inheritance.
#[derive(Default)]
pub(super) struct Delta<'a> {
    pub channel: Option<u64>,
    pub path: Option<Cow<'a, str>>,
    pub operation: Option<Operation>,
    pub payload: Option<Payload<'a>>,
}

/// An edit's `v`. A batch is read straight into its items when its `o` is known in time.
pub(super) enum Payload<'a> {
    Value(Value),
    Batch(Vec<Delta<'a>>),
}

/// One operation other than `patch`, at a whole, valid path.
pub(super) struct Edit<'a> {
    pub path: Cow<'a, str>,
    pub operation: Operation,
    pub value: Value,
}

impl<'a> Delta<'a> {
    pub fn parse(text: &'a str, inherited: Option<Operation>) -> serde_json::Result<Self> {
        // The first try takes `v` for what the operation so far implies, and an `o` after it can prove that wrong.
        match json::parse_quickly(text, Assuming(inherited)) {
            Some(delta) if !delta.is_mistaken_for_batch() => Ok(delta),
            _ => json::parse_deep(text, Assuming(None)),
        }
    }

    fn is_mistaken_for_batch(&self) -> bool {
        matches!(self.payload, Some(Payload::Batch(_)))
            && self.operation.is_some_and(|operation| operation != Operation::Patch)
    }
}

/// Lists the edits of one operation, with every batch opened.
pub(super) fn flatten<'a>(
    path: Cow<'a, str>,
    operation: Operation,
    payload: Option<Payload<'a>>,
    edits: &mut Vec<Edit<'a>>,
) -> Result<(), Fault> {
    check_path(&path)?;
    let items = match (operation, payload) {
        (Operation::Remove, _) => {
            edits.push(Edit { path, operation, value: Value::Null });
            return Ok(());
        }
        (_, None) => return Err(Fault::Malformed(format!("`{}` has no `v`", operation.name()))),
        (_, Some(Payload::Batch(items))) => items,
        (Operation::Patch, Some(Payload::Value(value))) => Vec::deserialize(value)
            .map_err(|error| Fault::Malformed(format!("`patch` takes a list of edits: {error}")))?,
        (_, Some(Payload::Value(value))) => {
            edits.push(Edit { path, operation, value });
            return Ok(());
        }
    };
    edits.reserve(items.len());
    for (index, item) in items.into_iter().enumerate() {
        let lacks = |key| Fault::Malformed(format!("item {} of the batch has no `{key}`", index + 1));
        let operation = item.operation.ok_or_else(|| lacks("o"))?;
        let mut item_path = item.path.ok_or_else(|| lacks("p"))?;
        if !path.is_empty() {
            check_path(&item_path)?;
            item_path = format!("{path}{item_path}").into();
        }
        flatten(item_path, operation, item.payload, edits)?;
    }
    Ok(())
}

/// A valid pointer has one spelling, so paths can be compared as text.
fn check_path(path: &str) -> Result<(), Fault> {
    let has_bad_escape = || path.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1']));
    if !path.is_empty() && !path.starts_with('/') || has_bad_escape() {
        return Err(Fault::Malformed(format!("the path {} is not a JSON Pointer", super::quoted(path))));
    }
    if path.len() > PATH_SEGMENTS && path.matches('/').count() > PATH_SEGMENTS {
        return Err(Fault::Malformed(format!("the path is past the limit of {PATH_SEGMENTS} segments")));
    }
    Ok(())
}

/// Reads an edit, given the operation that it would inherit.
struct Assuming(Option<Operation>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    C,
    P,
    O,
    V,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Path<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Delta<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Assuming(None).deserialize(deserializer)
    }
}

impl<'de> DeserializeSeed<'de> for Assuming {
    type Value = Delta<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Assuming {
    type Value = Delta<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an edit object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut delta = Delta::default();
        while let Some(key) = map.next_key()? {
            match key {
                Key::C => delta.channel = Some(map.next_value()?),
                Key::P => delta.path = Some(map.next_value::<Path>()?.0),
                Key::O if delta.operation.is_some() => return Err(serde::de::Error::duplicate_field("o")),
                Key::O => {
                    let Path(name) = map.next_value()?;
                    let unknown = || format!("unknown operation {}", super::quoted(&name));
                    let operation = Operation::named(&name).ok_or_else(unknown);
                    delta.operation = Some(operation.map_err(serde::de::Error::custom)?);
                }
                Key::V if delta.operation.or(self.0) == Some(Operation::Patch) => {
                    delta.payload = Some(Payload::Batch(map.next_value()?));
                }
                Key::V => delta.payload = Some(Payload::Value(map.next_value()?)),
                Key::Other => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(delta)
    }
}
