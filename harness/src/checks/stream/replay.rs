//! Cases of kind `replay`: a stream, and the documents that it builds or the event at which it is refused.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use crate::case::{CaseFile, Check};
use crate::protocol::{ReplayRequest, Stage};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    stream: String,
    documents: Option<String>,
    refused_at: Option<u64>,
}

struct Replay {
    stream: String,
    /// The documents, or the number of the event that is refused.
    expected: Result<Value, u64>,
}

/// Reads a case of kind `replay`.
pub fn load(file: &CaseFile) -> Result<Box<dyn Check>> {
    let Keys { stream, documents, refused_at } = file.keys()?;
    let expected = match (documents, refused_at) {
        (Some(documents), None) => Ok(serde_json::from_str(&documents).context("`documents` is not JSON")?),
        (None, Some(event)) => Err(event),
        _ => bail!("it needs either `documents` or `refused_at`"),
    };
    Ok(Box::new(Replay { stream, expected }))
}

impl Check for Replay {
    fn stage(&self) -> Stage {
        Stage::Replay
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        self.deliver(trial, vec![self.stream.clone()])?;
        let characters = self.stream.chars().map(String::from).collect();
        self.deliver(trial, characters).map_err(|fault| fault.at("a character at a time"))
    }
}

impl Replay {
    fn deliver(&self, trial: &mut Trial, chunks: Vec<String>) -> Result<(), Fault> {
        let answer = trial.replay(&ReplayRequest { chunks, ..ReplayRequest::default() });
        let difference = match (&self.expected, answer.map(|replayed| Value::from(replayed.documents))) {
            (Ok(expected), Ok(actual)) if *expected == actual => return Ok(()),
            (Ok(expected), Ok(actual)) => {
                Difference::new("replay", "the documents differ").between_json(expected, &actual)
            }
            (Err(_), Ok(actual)) => {
                Difference::new("replay", "a malformed event is accepted").between("an error", actual)
            }
            (Err(event), Err(Fault::Rejected(error))) => {
                let name = format!("event {event}");
                if error.contains(&name) {
                    return Ok(());
                }
                Difference::new("replay", "the error does not name the malformed event").between(name, error)
            }
            (_, Err(fault)) => return Err(fault),
        };
        Err(difference.into())
    }
}
