//! A bounded set of workers, shared by any number of sessions.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use dil_catalog::Catalog;
use dil_reconciler::Str;

use crate::process::{Process, lock};
use crate::protocol::{Command, Request, Setting};
use crate::{Error, Limits, Options, Session, vocabulary};

/// How long a worker may take to start, or to make a realm.
pub(crate) const START_BUDGET: Duration = Duration::from_secs(4);

/// How a [`Pool`] starts its workers.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PoolOptions {
    /// A program that is linked with this same version of this crate.
    pub program: PathBuf,
    /// The arguments that make it call [`crate::worker::serve`].
    pub arguments: Vec<OsString>,
    /// The most processes at once. Each starts when first needed.
    pub workers: NonZero<usize>,
    /// The components that programs may use.
    pub catalog: Arc<Catalog>,
}

impl PoolOptions {
    /// Four workers and the default catalog.
    pub fn new(
        program: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self {
            program: program.into(),
            arguments,
            workers: NonZero::new(4).expect("4"),
            catalog: Catalog::builtin(),
        }
    }

    /// Sets the most processes at once. Zero counts as one.
    pub fn with_workers(self, workers: usize) -> Self {
        Self { workers: NonZero::new(workers).unwrap_or(NonZero::<usize>::MIN), ..self }
    }

    /// Sets the catalog.
    pub fn with_catalog(self, catalog: Arc<Catalog>) -> Self {
        Self { catalog, ..self }
    }
}

/// A bounded set of worker processes. They end when it and all its sessions are dropped.
///
/// Sessions that share a worker take turns. If one has the worker killed, each of the others is rebuilt from its
/// program and state at its next input.
pub struct Pool {
    workers: Vec<Arc<Worker>>,
    last_session: AtomicU64,
}

/// A place for one process at a time.
pub(crate) struct Worker {
    options: PoolOptions,
    pub types: Arc<HashSet<Str>>,
    seat: Mutex<Seat>,
    /// Sessions that were dropped while another had the worker.
    closed: Mutex<Vec<u64>>,
}

#[derive(Default)]
pub(crate) struct Seat {
    pub process: Option<Process>,
    /// Counts the processes, so that a session can tell whether its realm is in this one.
    pub generation: u64,
    /// What this process last opened a session with.
    pub granted: Option<(Limits, Setting)>,
}

impl Pool {
    /// Makes a pool. It starts no process yet.
    pub fn new(options: PoolOptions) -> Self {
        let types = Arc::new(vocabulary::types_of(&options.catalog));
        let worker = |_| {
            let (options, types) = (options.clone(), Arc::clone(&types));
            Arc::new(Worker { options, types, seat: Mutex::default(), closed: Mutex::default() })
        };
        Self { workers: (0..options.workers.get()).map(worker).collect(), last_session: AtomicU64::new(0) }
    }

    /// Makes a session for one message, on the worker that has the fewest.
    pub fn session(&self, options: Options) -> Session {
        let id = self.last_session.fetch_add(1, Ordering::Relaxed) + 1;
        let worker = Arc::clone(self.least_used());
        worker.prepare(&options);
        Session::new(worker, id, options)
    }

    /// Starts the worker that the next session will use, and does not wait for it.
    pub fn warm_up(&self) -> Result<(), Error> {
        let worker = self.least_used();
        worker.ready(&mut worker.take_turn()).map(drop)
    }

    fn least_used(&self) -> &Arc<Worker> {
        self.workers.iter().min_by_key(|worker| Arc::strong_count(worker)).expect("there is at least one")
    }
}

impl Worker {
    pub fn take_turn(&self) -> MutexGuard<'_, Seat> {
        let mut seat = lock(&self.seat);
        self.free_closed(&mut seat);
        seat
    }

    /// The living process, started if need be.
    pub fn ready<'a>(&self, seat: &'a mut Seat) -> Result<&'a mut Process, Error> {
        if let Some(process) = seat.process.take().filter(Process::is_alive) {
            return Ok(seat.process.insert(process));
        }
        seat.generation += 1;
        seat.granted = None;
        let mut process = Process::start(&self.options).map_err(|error| self.start_error(error))?;
        let command = Command::Types(self.types.iter().cloned().collect());
        let told = process.tell(&Request { session: 0, deadline: START_BUDGET, command }, [&[]; 3]);
        told.map_err(|_| self.start_error(io::Error::other("it does not read its input")))?;
        Ok(seat.process.insert(process))
    }

    pub fn start_error(&self, source: io::Error) -> Error {
        Error::Start { program: self.options.program.clone(), source }
    }

    /// Lets an idle worker make the realm while the session waits for its first program.
    fn prepare(&self, options: &Options) {
        if let Ok(mut seat) = self.seat.try_lock() {
            let request =
                Request { session: 0, deadline: START_BUDGET, command: Command::Prepare(options.into()) };
            seat.process.take_if(|process| process.tell(&request, [&[]; 3]).is_err());
        }
    }

    /// Frees a session's realm, without waiting for another session's turn to end.
    pub fn close(&self, session: u64) {
        lock(&self.closed).push(session);
        if let Ok(mut seat) = self.seat.try_lock() {
            self.free_closed(&mut seat);
        }
    }

    fn free_closed(&self, seat: &mut Seat) {
        let closed = std::mem::take(&mut *lock(&self.closed));
        for session in closed {
            let request = Request { session, deadline: START_BUDGET, command: Command::Close };
            seat.process.take_if(|process| process.tell(&request, [&[]; 3]).is_err());
        }
    }
}
