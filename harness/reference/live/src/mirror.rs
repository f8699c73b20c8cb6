//! The server's copy of a page's elements, and the changes that bring a browser's copy up to it.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use dil_reconciler::{Op, Reconciler, Tree};
use dil_runtime::Message;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Drawing;

/// A browser that is further behind than this is sent the whole tree.
const KEPT_BATCHES: usize = 64;

/// How much a browser has seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// Node and handler ids hold within one epoch. It is random, so that a restarted server has another.
    pub epoch: u32,
    /// The number of batches in the epoch.
    pub version: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Batch<'a> {
    ops: &'a [Op],
    messages: &'a [Message],
    has_new_content: bool,
}

#[derive(Serialize)]
struct Changes<'a> {
    cursor: Cursor,
    /// Whether the browser must first forget all that it has.
    reset: bool,
    batches: Vec<&'a RawValue>,
}

pub(crate) struct Mirror {
    pub cursor: Cursor,
    reconciler: Reconciler,
    tree: Tree,
    batches: VecDeque<Box<RawValue>>,
}

impl Mirror {
    pub fn new() -> Self {
        let cursor = Cursor { epoch: RandomState::new().hash_one(()) as u32, version: 0 };
        Self { cursor, reconciler: Reconciler::default(), tree: Tree::default(), batches: VecDeque::new() }
    }

    pub fn show(&mut self, drawing: Drawing) {
        if drawing.is_restart {
            *self = Self::new();
        }
        let ops = self.reconciler.diff(drawing.elements);
        if self.tree.apply(&ops).is_err() {
            // The elements nest deeper than a tree may, and the tree is now empty.
            *self = Self::new();
        } else if !ops.is_empty() || !drawing.messages.is_empty() {
            if self.batches.len() == KEPT_BATCHES {
                self.batches.pop_front();
            }
            let has_new_content = drawing.has_new_content;
            self.batches
                .push_back(Batch { ops: &ops, messages: &drawing.messages, has_new_content }.to_json());
            self.cursor.version += 1;
        }
    }

    /// What follows a cursor, as JSON.
    pub fn since(&self, cursor: Option<Cursor>) -> String {
        let first = cursor.filter(|cursor| cursor.epoch == self.cursor.epoch).and_then(|cursor| {
            self.batches.len().checked_sub(self.cursor.version.checked_sub(cursor.version)?)
        });
        let whole;
        let batches = match first {
            Some(first) => self.batches.range(first..).map(Box::as_ref).collect(),
            None => {
                whole = Batch { ops: &self.tree.to_ops(), messages: &[], has_new_content: false }.to_json();
                vec![&*whole]
            }
        };
        let changes = Changes { cursor: self.cursor, reset: first.is_none(), batches };
        serde_json::to_string(&changes).expect("every key is a string")
    }
}

impl Batch<'_> {
    fn to_json(&self) -> Box<RawValue> {
        serde_json::value::to_raw_value(self).expect("every key is a string")
    }
}
