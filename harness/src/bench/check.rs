//! Judges the result of timed work against the reference's. A time counts only if its result is right.

use dil_stream::Replayer;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::workload::{self, Workload};
use crate::checks::compile::tree;
use crate::implementation::Reference;
use crate::protocol::{Compiled, Encoded, Frame, Replayed, read_shape};
use crate::verdict::{Difference, Fault};

impl Workload {
    /// A compiler's output must draw the same text.
    pub fn check_compiled(&self, result: Value, reference: &mut Reference) -> Result<(), Fault> {
        self.check_program(read(result)?, reference)
    }

    /// A runtime's frame must hold the same text.
    pub fn check_frame(&self, result: Value, after_events: bool) -> Result<(), Fault> {
        same_text(&self.trees[usize::from(after_events)], &read::<Frame>(result)?.tree)
    }

    /// An encoder's stream must replay to a program that draws the same text. Gives its size.
    pub fn check_encoded(&self, result: Value, reference: &mut Reference) -> Result<usize, Fault> {
        let Encoded { sse } = read(result)?;
        let documents = replay(&sse)?;
        let mut compiled = documents.iter().map(|document| &document["message"]["metadata"]["model_dil_v2"]);
        let compiled = compiled.rfind(|compiled| compiled.is_object()).cloned().unwrap_or_default();
        self.check_compiled(compiled, reference).map(|()| sse.len())
    }

    /// A replayer must give the same documents.
    pub fn check_replayed(&self, result: Value) -> Result<(), Fault> {
        let due = Value::from(replay(self.sse.as_deref().unwrap_or_default())?);
        let given = Value::from(read::<Replayed>(result)?.documents);
        if due != given {
            return Err(Difference::new("replay", "the documents differ").between_json(&due, &given).into());
        }
        Ok(())
    }

    fn check_program(&self, given: Compiled, reference: &mut Reference) -> Result<(), Fault> {
        if (&given.code, &given.constants) == (&self.compiled.code, &self.compiled.constants) {
            return Ok(());
        }
        same_text(&self.trees[0], &workload::draw(reference, given.into(), &[])?)
    }
}

fn read<T: DeserializeOwned>(result: Value) -> Result<T, Fault> {
    read_shape(result).map_err(Fault::Crash)
}

fn same_text(due: &[Value], given: &[Value]) -> Result<(), Fault> {
    Ok(tree::compare_text(&tree::normalise(due, &[]), &tree::normalise(given, &[]))?)
}

fn replay(sse: &str) -> Result<Vec<Value>, Fault> {
    let mut replayer = Replayer::new();
    (replayer.push(sse.as_bytes()).and_then(|()| replayer.finish()))
        .map_err(|error| Difference::new("encode", "the stream cannot be replayed").between("", error))?;
    Ok(replayer.into_documents())
}
