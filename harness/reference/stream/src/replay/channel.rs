//! One channel's document, whole or joined midway.

use std::collections::HashSet;

use serde_json::Value;

use super::Fault;
use super::delta::Edit;
use super::offsets::Offsets;
use super::patch::{apply_all, is_index};
use crate::protocol::{Operation, SOURCE_PATH};

/// A document that the stream builds: in ChatGPT, one message.
#[derive(Debug, Clone)]
pub struct Channel {
    number: Option<u64>,
    document: Value,
    offsets: Offsets,
    /// If the document was made before the input began: the paths whose whole value has come since.
    whole_paths: Option<HashSet<String>>,
}

impl Channel {
    pub(super) fn new(number: Option<u64>, may_predate_input: bool) -> Self {
        let whole_paths = may_predate_input.then(HashSet::new);
        Self { number, document: Value::Null, offsets: Offsets::default(), whole_paths }
    }

    /// Its `c`, unless that was last given before the input began.
    pub fn number(&self) -> Option<u64> {
        self.number
    }

    /// The document as of the last event.
    pub fn document(&self) -> &Value {
        &self.document
    }

    /// Whether the document's creation came before the input began. If so it has only the fields that were
    /// edited since, and a string or list that was only appended to lacks its start.
    pub fn is_partial(&self) -> bool {
        self.whole_paths.is_some()
    }

    pub(super) fn into_document(self) -> Value {
        self.document
    }

    /// Applies one event's edits, and gives the number that depend on what the input never showed.
    pub(super) fn apply(&mut self, mut edits: Vec<Edit>) -> Result<usize, Fault> {
        let Some(whole_paths) = &mut self.whole_paths else {
            return apply_all(&mut self.document, &mut edits, &mut self.offsets).map(|()| 0);
        };
        let mut newly_whole = HashSet::new();
        let mut lost = 0;
        edits.retain_mut(|edit| {
            let path = &*edit.path;
            let mut ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
            if ends.any(|end| whole_paths.contains(&path[..end]) || newly_whole.contains(&path[..end])) {
                return true;
            }
            // An index counts items that were never seen, and so does a length.
            if path != SOURCE_PATH && path.split('/').any(is_index) {
                lost += 1;
                return false;
            }
            match edit.operation {
                Operation::Append => {}
                Operation::Truncate => {
                    lost += 1;
                    *edit = Edit {
                        path: path.to_owned().into(),
                        operation: Operation::Remove,
                        value: Value::Null,
                    };
                }
                _ => _ = newly_whole.insert(path.to_owned()),
            }
            true
        });
        apply_all(&mut self.document, &mut edits, &mut self.offsets)?;
        whole_paths.extend(newly_whole);
        if whole_paths.contains("") {
            self.whole_paths = None;
        }
        Ok(lost)
    }
}
