//! Elements that cost much to make, kept from one drawing to the next.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use dil_reconciler::Element;

#[derive(Default)]
pub(crate) struct Cache(Mutex<HashMap<(String, String), Entry>>);

struct Entry {
    element: Element,
    is_used: bool,
}

impl Cache {
    pub(super) fn get(&self, kind: &str, source: &str, make: impl FnOnce() -> Element) -> Element {
        let mut entries = self.entries();
        let entry = entries
            .entry((kind.into(), source.into()))
            .or_insert_with(|| Entry { element: make(), is_used: true });
        entry.is_used = true;
        entry.element.clone()
    }

    /// Drops what has not been asked for since the last call.
    pub(super) fn forget_unused(&self) {
        self.entries().retain(|_, entry| std::mem::take(&mut entry.is_used));
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<(String, String), Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
