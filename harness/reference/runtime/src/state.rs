//! Saved state, and what production would refuse of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The values of one scope, by slot.
pub type Snapshot = Map<String, Value>;

/// A message's saved state, shaped as production's `message.metadata.view_state`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// The program's own hooks.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub root: Snapshot,
    /// Host components' own state, by resolution id. It is the host's, and a session only keeps it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub widgets: BTreeMap<String, Snapshot>,
}

/// Whose state a snapshot is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "scope", rename_all = "lowercase")]
pub enum Scope {
    /// The program's.
    Root,
    /// A host component's.
    Widget {
        /// Its `__resolutionId`.
        ref_id: String,
    },
}

/// Why production would silently not save a snapshot that this runtime does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ProductionLimit {
    #[error("it takes {0} bytes as JSON, and production saves at most 8192")]
    Bytes(usize),
    #[error("it nests {0} deep, and production saves at most 8 levels")]
    Depth(usize),
    #[error("it has {found} keys and items in all, and production saves at most {most}")]
    Entries { found: usize, most: usize },
}

impl ViewState {
    /// Each scope that has any state, the root first.
    pub fn scopes(&self) -> impl Iterator<Item = (Scope, &Snapshot)> {
        let widgets =
            self.widgets.iter().map(|(id, snapshot)| (Scope::Widget { ref_id: id.clone() }, snapshot));
        std::iter::once((Scope::Root, &self.root)).chain(widgets).filter(|(_, snapshot)| !snapshot.is_empty())
    }

    /// Replaces one scope's snapshot, and says whether that changed it.
    pub fn set(&mut self, scope: &Scope, snapshot: Snapshot) -> bool {
        let is_empty = snapshot.is_empty();
        match scope {
            Scope::Root => std::mem::replace(&mut self.root, snapshot) != self.root,
            Scope::Widget { ref_id } if is_empty => self.widgets.remove(ref_id).is_some(),
            Scope::Widget { ref_id } => {
                self.widgets.insert(ref_id.clone(), snapshot).as_ref() != self.widgets.get(ref_id)
            }
        }
    }
}

impl Scope {
    /// The first of production's limits that a snapshot of this scope passes.
    ///
    /// ```
    /// use dil_runtime::{ProductionLimit, Scope};
    ///
    /// let state = serde_json::json!({"cells": vec![0; 128]});
    /// let limit = Scope::Root.production_limit(state.as_object().unwrap());
    /// assert_eq!(limit, Some(ProductionLimit::Entries { found: 129, most: 128 }));
    /// ```
    pub fn production_limit(&self, snapshot: &Snapshot) -> Option<ProductionLimit> {
        let (mut found, mut depth) = (0, 0);
        let mut pending: Vec<_> = snapshot.values().map(|value| (value, 1)).collect();
        while let Some((value, level)) = pending.pop() {
            found += 1;
            depth = depth.max(level);
            let inner = value
                .as_array()
                .into_iter()
                .flatten()
                .chain(value.as_object().into_iter().flat_map(Map::values));
            pending.extend(inner.map(|value| (value, level + 1)));
        }
        let bytes = serde_json::to_vec(snapshot).expect("JSON can be written").len();
        let most = if *self == Self::Root { 128 } else { 512 };
        (bytes > 8192)
            .then_some(ProductionLimit::Bytes(bytes))
            .or((depth > 8).then_some(ProductionLimit::Depth(depth)))
            .or((found > most).then_some(ProductionLimit::Entries { found, most }))
    }
}
