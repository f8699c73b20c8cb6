//! Cases of kind `encode`: a source in chunks, and the edits and frames that it is sent as.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::framing::Property;
use super::oracle::{self, Delta, Edit};
use super::prefixes;
use crate::case::{CaseFile, Check};
use crate::protocol::{EncodeRequest, Encoding, Feature, Stage};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

pub(super) const SOURCE: &str = "/message/content/parts/0";
const MODEL_DIL: &str = "/message/metadata/model_dil_v2";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    #[serde(default)]
    encoding: Encoding,
    chunks: Vec<String>,
    #[serde(default)]
    holds: Vec<Property>,
    #[serde(default)]
    updates: Vec<String>,
}

struct Encode {
    request: EncodeRequest,
    holds: Vec<Property>,
    /// For each chunk after the first, its edits. One that gives no value matches any.
    updates: Vec<Vec<(String, Option<Value>)>>,
}

/// Reads a case of kind `encode`.
pub fn load(file: &CaseFile) -> Result<Box<dyn Check>> {
    let Keys { encoding, chunks, holds, updates } = file.keys()?;
    ensure!(
        updates.is_empty() || updates.len() + 1 == chunks.len(),
        "`updates` needs an item for each chunk after the first"
    );
    let updates =
        updates.iter().map(|update| update.lines().map(parse_edit).collect()).collect::<Result<_>>()?;
    Ok(Box::new(Encode { request: EncodeRequest { chunks, encoding }, holds, updates }))
}

/// Reads `OPERATION FIELD [VALUE]`.
fn parse_edit(line: &str) -> Result<(String, Option<Value>)> {
    let (head, value) =
        line.match_indices(' ').nth(1).map_or((line, None), |(end, _)| (&line[..end], Some(&line[end..])));
    let value = value
        .map(serde_json::from_str)
        .transpose()
        .with_context(|| format!("the value of `{head}` is not JSON"))?;
    Ok((head.to_owned(), value))
}

impl Check for Encode {
    fn stage(&self) -> Stage {
        Stage::Encode
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        if self.request.encoding == Encoding::Compact {
            trial.require(Feature::Compact)?;
        }
        if !self.updates.is_empty() {
            [Feature::Fallback, Feature::Diagnostics, Feature::Metadata]
                .into_iter()
                .try_for_each(|feature| trial.require(feature))?;
        }
        let events = oracle::events(&trial.encode(&self.request)?.sse);
        let deltas = oracle::deltas(&events, "add")?;
        self.holds.iter().try_for_each(|property| property.check(&self.request.chunks, &events, &deltas))?;
        self.check_updates(&deltas)?;
        prefixes::check_states(trial, &self.request, &deltas)
    }
}

impl Encode {
    fn check_updates(&self, deltas: &[Delta]) -> Result<(), Difference> {
        let updates: Vec<_> = deltas.iter().map(|delta| (delta.number, delta.edit.items())).collect();
        let updates: Vec<_> =
            updates.iter().filter(|(_, edits)| edits.iter().any(|edit| edit.path == SOURCE)).collect();
        let Some(first) = updates.len().checked_sub(self.updates.len()) else {
            return Err(
                Difference::new("edits", "a chunk has no update").between(self.updates.len(), updates.len())
            );
        };
        for (expected, (number, edits)) in self.updates.iter().zip(&updates[first..]) {
            let actual: Vec<_> = edits
                .iter()
                .filter_map(|edit| Some((format!("{} {}", edit.operation, field(edit)?), &edit.value)))
                .collect();
            let is_same = expected.len() == actual.len()
                && expected.iter().zip(&actual).all(|((due, due_value), (head, value))| {
                    due == head && due_value.as_ref().is_none_or(|due| due == *value)
                });
            if !is_same {
                let due = expected.iter().map(|(head, value)| {
                    value.as_ref().map_or(head.clone(), |value| format!("{head} {value}"))
                });
                let given = actual.iter().map(|(head, value)| format!("{head} {value}"));
                let [due, given] = [due.collect::<Vec<_>>(), given.collect()].map(|lines| lines.join("\n"));
                return Err(Difference::new("edits", "an update has other edits")
                    .at(format_args!("event {number}"))
                    .between(due, given));
            }
        }
        Ok(())
    }
}

/// The short name of what an edit changes, if that is the source or something that the compiler makes of it.
/// `appData` is not: when it changes is up to the server.
fn field(edit: &Edit) -> Option<&str> {
    match edit.path.strip_prefix(MODEL_DIL) {
        _ if edit.path == SOURCE => Some("source"),
        Some("") => Some("."),
        Some(inner) => inner.strip_prefix('/').filter(|inner| !inner.starts_with("appData")),
        None => (edit.path.strip_prefix("/message/metadata/")).filter(|beside| {
            beside.starts_with("genui_components") || beside.starts_with("content_references")
        }),
    }
}
