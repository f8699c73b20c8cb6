//! What is due of a compiler, and the comparison of the outputs that stand beside the program.

use std::collections::HashMap;

use anyhow::Context;
use serde_json::{Map, Value, json};

use crate::protocol::{Compiled, Feature};
use crate::trial::Trial;
use crate::verdict::Difference;

const TREE_RANGE_NOTE: &str = "Known difference: `tree_range` differs. Its rule is only partly known.";

/// The outputs that are compared as data, and the feature that declares each.
const FIELDS: &[(&str, Feature)] = &[
    ("recoveryDiagnostics", Feature::Diagnostics),
    ("fallbackMarkdownVersion", Feature::Fallback),
    ("requiredComponents", Feature::Metadata),
    ("appDirectiveSequenceActive", Feature::Metadata),
    ("appData", Feature::Metadata),
    ("clientDefinedWidgets", Feature::Metadata),
    ("genui_components", Feature::Metadata),
];

/// The output that is due.
#[derive(Debug)]
pub struct Expected {
    pub(super) compiled: Compiled,
    /// The fields that a capture records. For a golden, all are known.
    pub(super) known: Option<Vec<String>>,
    /// Whether the program's bytes are lost, so that only its syntax tree is known.
    pub(super) is_formatted: bool,
    /// Whether the fallback leans on a weaker rule than the case's level, so that only a strict run compares it.
    pub(super) is_fallback_weaker: bool,
}

impl Expected {
    /// An output that is known in full.
    pub fn whole(compiled: Compiled) -> Self {
        Self { compiled, known: None, is_formatted: false, is_fallback_weaker: false }
    }

    /// What a capture records: a missing key is unknown, and `null` is a field that production left out.
    pub fn captured(mut fields: Map<String, Value>, is_formatted: bool) -> anyhow::Result<Self> {
        // Production's references hold resolved data, in shapes of their own.
        fields.remove("content_references");
        let known = Some(fields.keys().cloned().collect());
        fields.retain(|_, value| !value.is_null());
        let compiled = serde_json::from_value(fields.into()).context("a field has the wrong shape")?;
        Ok(Self { compiled, known, is_formatted, is_fallback_weaker: false })
    }

    pub(super) fn knows(&self, field: &str) -> bool {
        self.known.as_ref().is_none_or(|known| known.iter().any(|each| each == field))
    }
}

pub(super) fn is_uuid(text: &str) -> bool {
    text.len() == 36
        && text.bytes().enumerate().all(|(index, byte)| match index {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}

/// Renames UUIDs one to one, in order of first use. One that the source holds is text, and stays.
pub(super) struct Renamer<'a> {
    source: &'a str,
    /// Absent where the order of use is not comparable, so that all get one name.
    numbers: Option<HashMap<String, usize>>,
}

impl<'a> Renamer<'a> {
    pub(super) fn one_to_one(source: &'a str) -> Self {
        Self { source, numbers: Some(HashMap::new()) }
    }

    pub(super) fn all_alike(source: &'a str) -> Self {
        Self { source, numbers: None }
    }

    /// Whatever their order in the JSON, constants are used in order of their number.
    pub(super) fn constants(&mut self, constants: &Map<String, Value>) -> Value {
        let mut entries: Vec<_> = constants.iter().collect();
        entries.sort_by_key(|(key, _)| (key.len(), *key));
        Value::Object(entries.into_iter().map(|(key, value)| (key.clone(), self.value(value))).collect())
    }

    pub(super) fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) if is_uuid(text) && !self.source.contains(text) => {
                let number = self.numbers.as_mut().map_or(0, |numbers| {
                    let next = numbers.len() + 1;
                    *numbers.entry(text.clone()).or_insert(next)
                });
                format!("00000000-0000-0000-0000-{number:012}").into()
            }
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(entries) => {
                Value::Object(entries.iter().map(|(key, value)| (key.clone(), self.value(value))).collect())
            }
            // JavaScript has one kind of number: 1 and 1.0 are the same.
            Value::Number(number) => match number.as_f64() {
                Some(float) if float.fract() == 0.0 && float.abs() < 1e15 => (float as i64).into(),
                float => float.into(),
            },
            _ => value.clone(),
        }
    }
}

/// An output as JSON that is equal for two outputs if they are the same up to a renaming of their UUIDs.
pub fn with_ids_in_order(compiled: &Compiled, source: &str) -> Value {
    let mut renamer = Renamer::one_to_one(source);
    renamer.constants(&compiled.constants);
    let mut output = json!(compiled);
    for (field, value) in output.as_object_mut().into_iter().flatten() {
        *value = from_source(field, value, &mut renamer);
    }
    output
}

/// Compares each output that the subject declares and that is known.
pub(super) fn compare(
    trial: &mut Trial,
    expected: &Expected,
    actual: &Compiled,
    renamers: &mut [Renamer; 2],
) -> Result<(), Difference> {
    let outputs = [json!(expected.compiled), json!(actual)];
    for &(field, feature) in FIELDS {
        if !trial.has(feature) || !expected.knows(field) {
            continue;
        }
        let [mut due, mut given] =
            [0, 1].map(|side| from_source(field, &outputs[side][field], &mut renamers[side]));
        let differs = due != given;
        if field == "genui_components" {
            let entries = [&mut due, &mut given].into_iter().filter_map(Value::as_array_mut).flatten();
            entries.filter_map(Value::as_object_mut).for_each(|entry| drop(entry.shift_remove("tree_range")));
        }
        if due != given {
            return Err(
                Difference::new("fields", format_args!("`{field}` differs")).between_json(&due, &given)
            );
        }
        if differs {
            trial.note(TREE_RANGE_NOTE);
        }
    }
    Ok(())
}

/// The part of a field that follows from the source, and not from what the server resolved.
fn from_source(field: &str, value: &Value, renamer: &mut Renamer) -> Value {
    let (entries, kept) = match field {
        "appData" => (&value["opGenui"]["componentResults"], "componentName"),
        "clientDefinedWidgets" => (value, "isStreaming"),
        _ => return renamer.value(value),
    };
    let entries = entries.as_object().into_iter().flatten();
    let mut entries: Vec<_> =
        entries.map(|(id, entry)| renamer.value(&json!({"id": id, kept: entry[kept]}))).collect();
    entries.sort_by_key(Value::to_string);
    entries.into()
}
