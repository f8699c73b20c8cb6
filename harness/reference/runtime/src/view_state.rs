//! Saving state as production does: the `view_state` request, the client that paces it, and the store that takes it.
//!
//! Nothing here does I/O or reads a clock. Times are durations since any fixed moment.
//!
//! ```
//! use std::time::Duration;
//! use dil_runtime::ViewState;
//! use dil_runtime::view_state::{Outcome, Store, Writer};
//!
//! let mut writer = Writer::new(uuid::Uuid::from_u128(1), ViewState::default());
//! let state: ViewState = serde_json::from_str(r#"{"root": {"seats": 9}}"#)?;
//! writer.record(&state, Duration::ZERO);
//! let request = writer.poll(Duration::from_millis(250)).unwrap();
//!
//! let mut store = Store::default();
//! assert_eq!(store.apply(&request), 1);
//! assert_eq!(store.apply(&request), 0, "a retry changes nothing");
//! writer.finish(Outcome::Saved, Duration::from_millis(300));
//! assert_eq!(store.state(), &state);
//! # Ok::<(), serde_json::Error>(())
//! ```

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::{Scope, Snapshot, ViewState};

const DEBOUNCE: Duration = Duration::from_millis(250);
const ATTEMPTS: u32 = 5;
/// How many update ids a store remembers. A retry comes within seconds of its original.
const REMEMBERED_UPDATES: usize = 4096;

/// The body of a `view_state` request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The same for all of one page's requests.
    pub client_session_id: Uuid,
    /// One for each scope that changed.
    pub updates: Vec<ScopeUpdate>,
}

/// The whole of one scope's state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScopeUpdate {
    /// Whose it is.
    #[serde(flatten)]
    pub scope: Scope,
    /// The values.
    pub state: Snapshot,
    /// The same in every attempt at this update, and in no other.
    pub client_update_id: Uuid,
}

/// How a request ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The server has it.
    Saved,
    /// It may work later. This includes getting no response.
    Retry,
    /// It never will, so nothing more is sent.
    Refused,
}

impl Outcome {
    /// What a response means, by its HTTP status and its JSON body.
    pub fn of_response(status: u16, body: &Value) -> Self {
        let detail = &body["detail"];
        let is_early =
            [detail, &detail["code"]].iter().any(|code| *code == "dil_view_state_message_not_found")
                && (body["retryable"] == true || detail["retryable"] == true);
        match status {
            200..300 => Self::Saved,
            404 if is_early => Self::Retry,
            408 | 425 | 429 => Self::Retry,
            400..500 => Self::Refused,
            _ => Self::Retry,
        }
    }
}

/// Decides what a client sends, and when: after a pause, one request at a time, and only the newest state.
#[derive(Debug)]
pub struct Writer {
    session: Uuid,
    newest: ViewState,
    unsaved: BTreeMap<Scope, ScopeUpdate>,
    updates_made: u64,
    due: Option<Duration>,
    /// The ids in the request that is out.
    in_flight: Option<Vec<Uuid>>,
    failures: u32,
    is_stopped: bool,
}

impl Writer {
    /// `session` must be new for each page. `saved` is what the server has.
    pub fn new(session: Uuid, saved: ViewState) -> Self {
        let unsaved = BTreeMap::new();
        Self {
            session,
            newest: saved,
            unsaved,
            updates_made: 0,
            due: None,
            in_flight: None,
            failures: 0,
            is_stopped: false,
        }
    }

    /// Takes the session's state after an input.
    pub fn record(&mut self, state: &ViewState, now: Duration) {
        let mut scopes: BTreeMap<_, _> =
            self.newest.scopes().map(|(scope, _)| (scope, Snapshot::new())).collect();
        scopes.extend(state.scopes().map(|(scope, snapshot)| (scope, snapshot.clone())));
        for (scope, state) in scopes {
            if self.newest.set(&scope, state.clone()) {
                self.updates_made += 1;
                let client_update_id = Uuid::new_v5(&self.session, &self.updates_made.to_le_bytes());
                self.unsaved.insert(scope.clone(), ScopeUpdate { scope, state, client_update_id });
                self.due = self.due.max(Some(now + DEBOUNCE));
            }
        }
    }

    /// When [`Writer::poll`] will next have a request.
    pub fn due(&self) -> Option<Duration> {
        self.due.filter(|_| self.in_flight.is_none() && !self.is_stopped)
    }

    /// The request to send now, if any. Call [`Writer::finish`] when it has ended.
    pub fn poll(&mut self, now: Duration) -> Option<Request> {
        self.due().filter(|&due| due <= now)?;
        self.due = None;
        let updates: Vec<_> = self.unsaved.values().cloned().collect();
        self.in_flight = Some(updates.iter().map(|update| update.client_update_id).collect());
        Some(Request { client_session_id: self.session, updates })
    }

    /// Takes the end of the request. After the last attempt, what is unsaved goes with the next change.
    pub fn finish(&mut self, outcome: Outcome, now: Duration) {
        let Some(sent) = self.in_flight.take() else { return };
        self.failures = if outcome == Outcome::Retry { (self.failures + 1) % ATTEMPTS } else { 0 };
        match outcome {
            Outcome::Saved => self.unsaved.retain(|_, update| !sent.contains(&update.client_update_id)),
            Outcome::Retry if self.failures > 0 => {
                self.due = self.due.max(Some(now + Duration::from_secs(1 << (self.failures - 1))));
            }
            Outcome::Retry => {}
            Outcome::Refused => self.is_stopped = true,
        }
    }

    /// Whether state that the server sends, with this session id, is an echo that the page must ignore.
    pub fn is_echo(&self, client_session_id: Uuid) -> bool {
        client_session_id == self.session
    }
}

/// A server's copy of one message's state.
#[derive(Debug, Default)]
pub struct Store {
    state: ViewState,
    applied: VecDeque<(Uuid, Uuid)>,
}

impl Store {
    /// Starts from saved state.
    pub fn new(state: ViewState) -> Self {
        Self { state, applied: VecDeque::new() }
    }

    /// What is saved.
    pub fn state(&self) -> &ViewState {
        &self.state
    }

    /// Takes state that came by another way than a request. It still knows which updates it has seen.
    pub fn replace(&mut self, state: ViewState) {
        self.state = state;
    }

    /// Applies the updates that it has not seen, and gives the response's `updated_scopes`.
    pub fn apply(&mut self, request: &Request) -> usize {
        let mut updated = 0;
        for update in &request.updates {
            let id = (request.client_session_id, update.client_update_id);
            if !self.applied.contains(&id) {
                self.applied.truncate(REMEMBERED_UPDATES - 1);
                self.applied.push_front(id);
                updated += usize::from(self.state.set(&update.scope, update.state.clone()));
            }
        }
        updated
    }
}
