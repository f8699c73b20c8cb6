//! One message's program, tree and state. All three outlive the worker that runs them.

mod recovery;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use dil_reconciler::{FunctionId, NodeId, Tree};
use serde_json::{Value, json};

use self::recovery::Input;
use crate::pool::Worker;
use crate::{Clock, Environment, ErrorKind, GuestError, Message, Options, Program, Update, ViewState};

/// How many messages wait for views that have not attached.
const MOST_QUEUED_MESSAGES: usize = 1000;

/// Why a session could not take an input. What a program does wrong is a [`GuestError`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The worker could not be started.
    #[error("cannot start the worker {}", .program.display())]
    Start {
        /// What was run.
        program: PathBuf,
        /// Why it failed.
        source: std::io::Error,
    },
    /// No realm can be made with the session's [`Options`].
    #[error("cannot make a sandbox: {0}")]
    Options(String),
    /// The node is not in the tree, or that prop of it is not a function.
    #[error("node {node} has no handler {prop}")]
    NoHandler {
        /// The node.
        node: NodeId,
        /// The prop.
        prop: String,
    },
}

/// Runs one message's programs. Each method returns once the program has settled, or has been stopped.
pub struct Session {
    worker: Arc<Worker>,
    id: u64,
    /// The state, clock and environment in it are kept current.
    options: Options,
    /// The last that rendered.
    program: Option<Program>,
    /// The deadline that it rendered within, which it has again when it is restarted.
    program_deadline: Duration,
    tree: Tree,
    last_function_id: FunctionId,
    /// The generation of the process that holds the realm.
    realm: Option<u64>,
    /// The code that hung or crashed.
    quarantined: Option<Arc<str>>,
    interval: Option<Duration>,
    /// By channel. `None` once the view has attached.
    queued: HashMap<String, Option<Vec<Message>>>,
}

impl Session {
    pub(crate) fn new(worker: Arc<Worker>, id: u64, options: Options) -> Self {
        Self {
            tree: Tree::with_types(Arc::clone(&worker.types)),
            worker,
            id,
            options,
            program: None,
            program_deadline: Duration::ZERO,
            last_function_id: 0,
            realm: None,
            quarantined: None,
            interval: None,
            queued: HashMap::new(),
        }
    }

    /// What is drawn.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The state to save.
    pub fn state(&self) -> &ViewState {
        &self.options.state
    }

    /// The program that is drawn: the last that rendered, unless the session is quarantined.
    pub fn program(&self) -> Option<&Program> {
        self.program.as_ref().filter(|_| !self.is_quarantined())
    }

    /// Whether a program hung or crashed. The tree is then empty and the state kept, until different code is set.
    pub fn is_quarantined(&self) -> bool {
        self.quarantined.is_some()
    }

    /// How often to call [`Session::advance`], while the program uses `useNow`.
    pub fn interval(&self) -> Option<Duration> {
        self.interval
    }

    /// The clock as it stands.
    pub fn clock(&self) -> Clock {
        self.options.clock
    }

    /// Changes how long guest code may run for each later input.
    pub fn set_deadline(&mut self, deadline: Duration) {
        self.options.limits.deadline = deadline;
    }

    /// Runs a program in place of the last, with the state that there is. If it fails, the last one stays.
    ///
    /// Code that has not changed is not parsed or evaluated again.
    pub fn set_program(&mut self, program: &Program) -> Result<Update, Error> {
        if self.quarantined.as_ref() == Some(&program.code) {
            let error = GuestError::new(ErrorKind::Quarantined, "this code hung or crashed before");
            return Ok(Update { errors: vec![error], ..Update::default() });
        }
        if self.quarantined.take().is_none() && self.program.as_ref() == Some(program) {
            return Ok(Update::default());
        }
        self.perform(Input::Program(program))
    }

    /// Calls the handler in a node's prop. It counts as the user's doing unless the prop is `onVisible`.
    pub fn fire(&mut self, node: NodeId, prop: &str, arguments: &[Value]) -> Result<Update, Error> {
        let id = self.tree.node(node).and_then(|node| node.prop(prop)?.as_function());
        let id = id.ok_or_else(|| Error::NoHandler { node, prop: prop.to_owned() })?;
        self.perform(Input::Trigger { id, arguments, by_user: prop != "onVisible" })
    }

    /// Calls a function of the tree for a user's event, so that it may cause actions.
    pub fn trigger(&mut self, id: FunctionId, arguments: &[Value]) -> Result<Update, Error> {
        self.perform(Input::Trigger { id, arguments, by_user: true })
    }

    /// Calls a function of the tree for any other reason, such as an app's binding. It can cause no action.
    pub fn call(&mut self, id: FunctionId, arguments: &[Value]) -> Result<Update, Error> {
        self.perform(Input::Trigger { id, arguments, by_user: false })
    }

    /// Moves a pinned clock on, with a render at each of `useNow`'s ticks on the way.
    ///
    /// The system's clock moves by itself: `elapsed` is ignored, and there is one render if a tick is due.
    pub fn advance(&mut self, elapsed: Duration) -> Result<Update, Error> {
        let milliseconds = |span: Duration| i64::try_from(span.as_millis()).unwrap_or(i64::MAX);
        let Clock::Pinned(now) = self.options.clock else {
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            return self.perform(Input::Advance(milliseconds(now)));
        };
        let then = now.saturating_add(milliseconds(elapsed));
        let update = self.perform(Input::Advance(then));
        self.options.clock = Clock::Pinned(then);
        update
    }

    /// Replaces the state. A hook whose slot is missing goes back to its default.
    pub fn set_state(&mut self, state: ViewState) -> Result<Update, Error> {
        let old = std::mem::replace(&mut self.options.state, state);
        let mut update = match old.root == self.options.state.root {
            true => Update::default(),
            false => self.perform(Input::Surroundings(json!({"state": self.options.state.root})))?,
        };
        update.state_changed = old != self.options.state;
        Ok(update)
    }

    /// Changes the theme or the width.
    pub fn set_environment(&mut self, environment: Environment) -> Result<Update, Error> {
        self.options.environment =
            Environment { is_mobile: self.options.environment.is_mobile, ..environment };
        self.perform(Input::Surroundings(json!({"environment": self.options.environment.to_json()})))
    }

    /// Settles the promise of a `GenUI.runPluginTool`, with the tool's data or a message that says why it failed.
    pub fn answer_tool(&mut self, call: u64, result: Result<Value, String>) -> Result<Update, Error> {
        let value = match result {
            Ok(data) => json!({"status": "success", "data": data}),
            Err(message) => json!({"status": "error", "message": message}),
        };
        self.perform(Input::Delivery(json!({"answer": {"call": call, "value": value}})))
    }

    /// Says that a messenger's view is listening, and gives the messages that waited for it.
    pub fn attach_view(&mut self, channel: &str) -> Vec<Message> {
        self.queued.insert(channel.to_owned(), None).flatten().unwrap_or_default()
    }

    /// Gives the program a message from a view.
    pub fn deliver(&mut self, message: &Message) -> Result<Update, Error> {
        self.perform(Input::Delivery(json!({"message": message})))
    }

    fn route(&mut self, messages: Vec<Message>, update: &mut Update) {
        let mut waiting: usize = self.queued.values().flatten().map(Vec::len).sum();
        for message in messages {
            if matches!(self.queued.get(&message.channel), Some(None)) {
                update.messages.push(message);
            } else if waiting < MOST_QUEUED_MESSAGES {
                waiting += 1;
                self.queued.entry(message.channel.clone()).or_default().get_or_insert_default().push(message);
            } else {
                let reason =
                    format!("more than {MOST_QUEUED_MESSAGES} messages wait for a view, so one was dropped");
                return update.errors.push(GuestError::new(ErrorKind::Limit, reason));
            }
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.worker.close(self.id);
    }
}
