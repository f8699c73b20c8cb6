//! What the author of a case or of a spec example says that its output must be.

use anyhow::bail;
use serde::Deserialize;
use serde_json::Value;

use super::fields::is_uuid;
use super::shorthand;
use crate::protocol::Compiled;
use crate::spec::Example;
use crate::verdict::Difference;

/// A case's `[expect]` table. See docs/corpus.md.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    program: Option<String>,
    fallback: Option<String>,
    diagnostics: Option<Vec<String>>,
    fields: Option<String>,
}

impl Expect {
    /// What the blocks after an example's source say.
    pub fn of_example(example: &Example) -> anyhow::Result<Self> {
        let mut expect = Self::default();
        for (language, content) in &example.blocks {
            match language.as_str() {
                "program" => expect.program = Some(content.clone()),
                "fallback" => expect.fallback = Some(content.clone()),
                "diagnostics" => expect.diagnostics = Some(content.lines().map(str::to_owned).collect()),
                "fields" => expect.fields = Some(content.clone()),
                other => bail!("`{other}` is not a block that an example may have"),
            }
        }
        Ok(expect)
    }

    /// Checks an output against it.
    pub fn verify(&self, compiled: &Compiled) -> Result<(), Difference> {
        if let Some(program) = &self.program {
            let actual = shorthand::root(compiled).unwrap_or_else(|| compiled.code.clone());
            same("program", program.trim_end_matches('\n'), &actual)?;
        }
        if let Some(fallback) = &self.fallback {
            let actual = compiled.fallback_markdown.as_deref().unwrap_or_default();
            let actual = actual.replace('\u{e200}', "⟦").replace('\u{e202}', "¦").replace('\u{e201}', "⟧");
            same("fallback", fallback, &actual)?;
        }
        if let Some(diagnostics) = &self.diagnostics {
            let actual = compiled.recovery_diagnostics.iter().map(|each| {
                format!("{} {}:{}", each["code"].as_str().unwrap_or_default(), each["line"], each["column"])
            });
            same("diagnostics", &diagnostics.join(", "), &actual.collect::<Vec<_>>().join(", "))?;
        }
        if let Some(fields) = &self.fields {
            let fields = serde_json::from_str(fields)
                .map_err(|error| Difference::new("expect", "`fields` is not JSON").at(error))?;
            let actual = project(&serde_json::json!(compiled), &fields);
            if actual != fields {
                return Err(differs("fields").between_json(&fields, &actual));
            }
        }
        Ok(())
    }
}

fn differs(key: &str) -> Difference {
    Difference::new("expect", format_args!("the output is not what `{key}` expects"))
}

fn same(key: &str, expected: &str, actual: &str) -> Result<(), Difference> {
    if expected == actual { Ok(()) } else { Err(differs(key).between(expected, actual)) }
}

/// As much of a value as a pattern speaks of, written as the pattern writes it.
fn project(value: &Value, pattern: &Value) -> Value {
    match (value, pattern) {
        (Value::Object(entries), Value::Object(pattern)) => {
            let entry = |key: &str| match key {
                "ID" => entries.iter().find(|(key, _)| is_uuid(key)).map(|(_, value)| value),
                _ => entries.get(key),
            };
            let projected = pattern.iter().map(|(key, pattern)| {
                (key.clone(), entry(key).map_or(Value::Null, |value| project(value, pattern)))
            });
            Value::Object(projected.collect())
        }
        (Value::Array(items), Value::Array(pattern)) => {
            let items = items.iter().enumerate();
            items.map(|(index, item)| project(item, pattern.get(index).unwrap_or(&Value::Null))).collect()
        }
        (Value::String(text), _) if pattern == "ID" && is_uuid(text) => "ID".into(),
        _ => value.clone(),
    }
}
