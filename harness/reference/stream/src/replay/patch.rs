//! Applying edits to a document: all of them, or none.

use std::borrow::Cow;
use std::mem;

use serde_json::{Map, Value};

use super::delta::Edit;
use super::offsets::Offsets;
use super::{Fault, quoted};
use crate::json_kind;
use crate::protocol::Operation;

/// What takes one edit back. It holds what the edit displaced, so nothing is copied ahead of a batch.
enum Undo {
    Nothing,
    Restore(Value),
    /// Cut a string or array back to this length.
    Shrink(usize),
    /// Put this end back on a string or array.
    Regrow(Value),
    SetKey(String, Option<Value>),
    SetKeys(Vec<(String, Option<Value>)>),
    InsertKey(usize, String, Value),
    RemoveItem(usize),
    InsertItem(usize, Value),
}

/// An [`Undo`], and how many bytes of the edit's path lead to the value that it acts on.
type Applied = (usize, Undo);

/// Applies the edits in order, taking their values. After a fault the document is as it was.
pub(super) fn apply_all(root: &mut Value, edits: &mut [Edit], offsets: &mut Offsets) -> Result<(), Fault> {
    let mut log = Vec::with_capacity(edits.len());
    for edit in &mut *edits {
        match apply(root, 0, edit, offsets) {
            Ok(applied) => {
                match &applied {
                    (_, Undo::Nothing | Undo::Shrink(_) | Undo::Regrow(Value::String(_))) => {}
                    (depth, Undo::RemoveItem(_) | Undo::InsertItem(..)) => {
                        offsets.forget(&edit.path[..*depth])
                    }
                    _ => offsets.forget(&edit.path),
                }
                log.push(applied);
            }
            Err(cause) => {
                let cause = format!("cannot {} at {}: {cause}", edit.operation.name(), quoted(&edit.path));
                for (edit, (depth, undo)) in edits.iter().zip(log).rev() {
                    let target = root.pointer_mut(&edit.path[..depth]).expect("later edits were taken back");
                    take_back(target, undo);
                }
                offsets.forget("");
                return Err(Fault::Inapplicable(cause));
            }
        }
    }
    Ok(())
}

/// Applies an edit below `node`, which the first `depth` bytes of its path lead to. A fault changes nothing.
fn apply(node: &mut Value, depth: usize, edit: &mut Edit, offsets: &mut Offsets) -> Result<Applied, String> {
    let Some(rest) = edit.path.get(depth + 1..) else {
        return Ok((depth, apply_here(node, edit, offsets)?));
    };
    let segment = &rest[..rest.bytes().position(|byte| byte == b'/').unwrap_or(rest.len())];
    let next_depth = depth + 1 + segment.len();
    let is_last = next_depth == edit.path.len();
    let undo = match node {
        Value::Object(map) => {
            let key = unescape(segment);
            if is_last && edit.operation == Operation::Remove {
                remove_key(map, &key).unwrap_or(Undo::Nothing)
            } else if let Some(child) = map.get_mut(&*key) {
                return apply(child, next_depth, edit, offsets);
            } else {
                let key = key.into_owned();
                create(edit, next_depth)?.map_or(Undo::Nothing, |value| {
                    map.insert(key.clone(), value);
                    Undo::SetKey(key, None)
                })
            }
        }
        Value::Array(items) => {
            let index = array_index(segment, items.len())?;
            match edit.operation {
                Operation::Remove if is_last && index < items.len() => {
                    Undo::InsertItem(index, items.remove(index))
                }
                Operation::Add if is_last => {
                    items.insert(index, edit.value.take());
                    Undo::RemoveItem(index)
                }
                _ if index < items.len() => return apply(&mut items[index], next_depth, edit, offsets),
                _ => create(edit, next_depth)?.map_or(Undo::Nothing, |value| {
                    items.push(value);
                    Undo::RemoveItem(index)
                }),
            }
        }
        Value::Null => {
            create(edit, depth)?.map_or(Undo::Nothing, |value| Undo::Restore(mem::replace(node, value)))
        }
        _ => return Err(format!("{} is {}", quoted(&edit.path[..depth]), json_kind(node))),
    };
    Ok((depth, undo))
}

/// Looking for the key from the end costs no more than closing its gap does.
fn remove_key(map: &mut Map<String, Value>, key: &str) -> Option<Undo> {
    let index = map.contains_key(key).then(|| map.keys().rposition(|other| other == key))??;
    let (key, value) = map.shift_remove_entry(key)?;
    Some(Undo::InsertKey(index, key, value))
}

/// What an edit makes where its path leaves the document: its value, inside the parents that are missing.
fn create(edit: &mut Edit, depth: usize) -> Result<Option<Value>, String> {
    match edit.operation {
        Operation::Remove => return Ok(None),
        Operation::Truncate => return Err("nothing is there".into()),
        _ => {}
    }
    let mut value = edit.value.take();
    for segment in edit.path.get(depth + 1..).into_iter().flat_map(|missing| missing.rsplit('/')) {
        value = if is_index(segment) {
            array_index(segment, 0)?;
            Value::Array(vec![value])
        } else {
            Value::Object(Map::from_iter([(unescape(segment).into_owned(), value)]))
        };
    }
    Ok(Some(value))
}

fn apply_here(node: &mut Value, edit: &mut Edit, offsets: &mut Offsets) -> Result<Undo, String> {
    let value = edit.value.take();
    match edit.operation {
        Operation::Append => append(node, value),
        Operation::Truncate => {
            let length = value.as_u64().ok_or("`v` is not a length")?;
            let length = usize::try_from(length).unwrap_or(usize::MAX);
            Ok(Undo::Regrow(match node {
                Value::String(text) => text.split_off(offsets.byte_offset(&edit.path, text, length)?).into(),
                Value::Array(items) => items.split_off(length.min(items.len())).into(),
                _ => return Err(format!("it is {}", json_kind(node))),
            }))
        }
        _ => Ok(Undo::Restore(mem::replace(node, value))),
    }
}

fn append(node: &mut Value, value: Value) -> Result<Undo, String> {
    Ok(match (node, value) {
        (Value::String(text), Value::String(more)) => {
            text.push_str(&more);
            Undo::Shrink(text.len() - more.len())
        }
        (Value::Array(items), more) => {
            let length = items.len();
            match more {
                Value::Array(more) => items.extend(more),
                item => items.push(item),
            }
            Undo::Shrink(length)
        }
        (Value::Object(map), Value::Object(more)) => Undo::SetKeys(
            more.into_iter().map(|(key, value)| (key.clone(), map.insert(key, value))).collect(),
        ),
        (node @ Value::Null, value) => Undo::Restore(mem::replace(node, value)),
        (node, value) => return Err(format!("it is {}, and `v` is {}", json_kind(node), json_kind(&value))),
    })
}

fn take_back(node: &mut Value, undo: Undo) {
    match (node, undo) {
        (_, Undo::Nothing) => {}
        (node, Undo::Restore(value)) => *node = value,
        (Value::String(text), Undo::Shrink(length)) => text.truncate(length),
        (Value::Array(items), Undo::Shrink(length)) => items.truncate(length),
        (node, Undo::Regrow(end)) => _ = append(node, end),
        (Value::Object(map), Undo::SetKey(key, Some(value))) => _ = map.insert(key, value),
        (Value::Object(map), Undo::SetKey(key, None)) => _ = map.shift_remove(&key),
        (Value::Object(map), Undo::InsertKey(index, key, value)) => _ = map.shift_insert(index, key, value),
        (node, Undo::SetKeys(keys)) => {
            keys.into_iter().rev().for_each(|(key, value)| take_back(node, Undo::SetKey(key, value)));
        }
        (Value::Array(items), Undo::RemoveItem(index)) => _ = items.remove(index),
        (Value::Array(items), Undo::InsertItem(index, item)) => items.insert(index, item),
        _ => unreachable!("an undo meets the value that its edit left"),
    }
}

/// Whether a segment has the form of an array index: `-`, or a number with no leading zero.
pub(super) fn is_index(segment: &str) -> bool {
    match segment.as_bytes() {
        b"-" | b"0" => true,
        [b'1'..=b'9', rest @ ..] => rest.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}

/// An index of an item, or of the place after the last. Arrays have no holes, so one edit adds one item at most.
fn array_index(segment: &str, length: usize) -> Result<usize, String> {
    match segment.parse() {
        _ if !is_index(segment) => Err(format!("{} is not an array index", quoted(segment))),
        _ if segment == "-" => Ok(length),
        Ok(index) if index <= length => Ok(index),
        _ => Err(format!("the index is past the end of an array of length {length}")),
    }
}

fn unescape(segment: &str) -> Cow<'_, str> {
    if segment.contains('~') { segment.replace("~1", "/").replace("~0", "~").into() } else { segment.into() }
}
