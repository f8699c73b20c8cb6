//! Keeps a worker from outliving its parent.
//!
//! An idle worker sees its input close. A busy one does not, so its main thread watches: on Unix for a change of
//! parent, and everywhere for a request that has run for longer than any living parent would allow.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::process::lock;

const LOOK_EVERY: Duration = Duration::from_millis(200);
const PAST_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Lifeline {
    give_up_at: Arc<Mutex<Option<Instant>>>,
    parent: Option<u32>,
}

/// Lasts for one request.
pub(super) struct Busy<'a>(&'a Lifeline);

impl Default for Lifeline {
    fn default() -> Self {
        Self { give_up_at: Arc::default(), parent: parent() }
    }
}

impl Lifeline {
    pub fn busy(&self, deadline: Duration) -> Busy<'_> {
        *lock(&self.give_up_at) = Instant::now().checked_add(deadline.saturating_add(PAST_DEADLINE));
        Busy(self)
    }

    /// Watches until the channel's sender is dropped.
    pub fn watch(&self, serving: &Receiver<()>) {
        while serving.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
            if parent() != self.parent || lock(&self.give_up_at).is_some_and(|time| time < Instant::now()) {
                std::process::exit(1);
            }
        }
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        *lock(&self.0.give_up_at) = None;
    }
}

#[cfg(unix)]
fn parent() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(not(unix))]
fn parent() -> Option<u32> {
    None
}
