//! The server's end of the page's script.
//!
//! The script has one request waiting for changes, and at most one other that carries events. Both are plain POSTs,
//! so any HTTP server will do.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use dil_reconciler::Node;
use dil_runtime::{Action, Message};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::Event;
use crate::mirror::{Cursor, Mirror};

/// How long a request waits for a change. Proxies commonly give up after 30 seconds.
const PATIENCE: Duration = Duration::from_secs(20);

/// What a [`Page`] shows. A [`View`](crate::View) is one; implement it to draw other things with the same script.
pub trait Content {
    /// Its HTML elements, in the form that [`dil_host`] documents.
    fn draw(&mut self) -> Drawing;

    /// Takes an event, and gives the actions that are for the browser that sent it.
    fn handle(&mut self, event: Event) -> Vec<Action>;

    /// A browser has loaded the page.
    fn open(&mut self) {}

    /// How often to call [`Content::tick`] while a browser is watching.
    fn interval(&self) -> Option<Duration> {
        None
    }

    /// Lets time pass, and says whether to draw again.
    fn tick(&mut self) -> bool {
        false
    }
}

/// The state of some [`Content`].
#[derive(Debug, Default)]
pub struct Drawing {
    /// The children of the live element.
    pub elements: Vec<Node>,
    /// What frames are to be told.
    pub messages: Vec<Message>,
    /// Whether new components are to fade and slide in.
    pub has_new_content: bool,
    /// Whether to discard every element that was shown, and any event that is on its way from one.
    pub is_restart: bool,
}

/// Keeps browsers showing some [`Content`]. Share it between the threads that change it and those that serve it.
///
/// It draws only when a browser asks, so many changes between two requests cost one drawing. Every browser that has
/// the page shows the same thing: give each user their own.
pub struct Page<C> {
    inner: Mutex<Inner<C>>,
    changed: Condvar,
}

struct Inner<C> {
    content: C,
    mirror: Mirror,
    is_drawn: bool,
}

#[derive(Deserialize)]
struct Request<'a> {
    /// None until the script has had its first answer.
    cursor: Option<Cursor>,
    /// Each is read alone, so that a frame's nonsense cannot lose the user's events.
    #[serde(borrow)]
    events: Option<Vec<&'a RawValue>>,
}

impl<C: Content> Page<C> {
    /// A page that no browser has asked for yet.
    pub fn new(content: C) -> Self {
        let inner = Inner { content, mirror: Mirror::new(), is_drawn: false };
        Self { inner: Mutex::new(inner), changed: Condvar::new() }
    }

    /// Changes the content.
    pub fn update<T>(&self, change: impl FnOnce(&mut C) -> T) -> T {
        let mut inner = self.lock();
        inner.is_drawn = false;
        self.changed.notify_all();
        change(&mut inner.content)
    }

    /// Looks at the content.
    pub fn read<T>(&self, look: impl FnOnce(&C) -> T) -> T {
        look(&self.lock().content)
    }

    /// Gives the JSON that answers a request of [`SCRIPT`](crate::SCRIPT). It may block for 20 seconds, waiting for a
    /// change. It fails for a body that the script did not write.
    ///
    /// The request is a user's event: first check whose it is, and that no other site sent it.
    pub fn answer(&self, body: &[u8]) -> serde_json::Result<String> {
        Ok(match serde_json::from_slice(body)? {
            Request { cursor, events: Some(events) } => self.take_events(cursor, &events),
            Request { cursor: Some(cursor), .. } => self.wait_for_change(cursor),
            Request { .. } => {
                self.update(C::open);
                self.lock().drawn().since(None)
            }
        })
    }

    /// The answer's cursor tells the script when it has seen the events' effects.
    fn take_events(&self, cursor: Option<Cursor>, events: &[&RawValue]) -> String {
        let mut inner = self.lock();
        let mut actions = Vec::new();
        if cursor.map(|cursor| cursor.epoch) == Some(inner.drawn().cursor.epoch) {
            let events = events.iter().filter_map(|event| serde_json::from_str(event.get()).ok());
            actions.extend(events.flat_map(|event| inner.content.handle(event)));
            inner.is_drawn = false;
            self.changed.notify_all();
        }
        json!({"cursor": inner.drawn().cursor, "actions": actions}).to_string()
    }

    fn wait_for_change(&self, cursor: Cursor) -> String {
        let end = Instant::now() + PATIENCE;
        let mut inner = self.lock();
        let epoch = inner.drawn().cursor.epoch;
        while inner.drawn().cursor == cursor && Instant::now() < end {
            let pause = inner.content.interval().unwrap_or(PATIENCE).min(end - Instant::now());
            inner = self.changed.wait_timeout(inner, pause).unwrap_or_else(PoisonError::into_inner).0;
            if inner.content.interval().is_some() && inner.content.tick() {
                inner.is_drawn = false;
                self.changed.notify_all();
            }
        }
        if inner.mirror.cursor.epoch != epoch {
            // Most often this very browser has reloaded, and nobody is left to read a whole tree.
            return json!({"cursor": cursor, "reset": false, "batches": []}).to_string();
        }
        inner.mirror.since(Some(cursor))
    }

    /// A renderer that panics spoils one drawing, and not the page.
    fn lock(&self) -> MutexGuard<'_, Inner<C>> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<C: Content> Inner<C> {
    fn drawn(&mut self) -> &Mirror {
        if !std::mem::replace(&mut self.is_drawn, true) {
            self.mirror.show(self.content.draw());
        }
        &self.mirror
    }
}
