//! One worker process, and the watchdog that kills it.
//!
//! The caller blocks on the pipe itself, so that a reply costs no hop between threads. Killing the child is what
//! unblocks it.

use std::io::{self, BufReader};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::PoolOptions;
use crate::protocol::{self, Parts, Reply, Request};

pub(crate) struct Process {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    watchdog: Arc<Watchdog>,
}

/// Why a worker gave no reply. It is of no more use.
pub(crate) enum Loss {
    Killed,
    Broken(io::Error),
}

struct Watchdog {
    watch: Mutex<Watch>,
    changed: Condvar,
}

struct Watch {
    child: Child,
    deadline: Option<Instant>,
    /// When the thread will look again unprompted. It is only woken for a deadline before that.
    next_look: Option<Instant>,
    is_over: bool,
}

/// The data behind these locks is valid at every point, so a panic elsewhere does not spoil it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Process {
    pub fn start(options: &PoolOptions) -> io::Result<Self> {
        let mut command = std::process::Command::new(&options.program);
        // The worker has no use for the caller's secrets. These are what a dynamic loader may need.
        let loader =
            ["PATH", "SystemRoot", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
        command.env_clear().envs(loader.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.args(&options.arguments).env("TZ", "UTC");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let input = child.stdin.take().expect("it is piped");
        let output = BufReader::with_capacity(1 << 16, child.stdout.take().expect("it is piped"));

        let watch = Mutex::new(Watch { child, deadline: None, next_look: None, is_over: false });
        let watchdog = Arc::new(Watchdog { watch, changed: Condvar::new() });
        let process = Self { input, output, watchdog: Arc::clone(&watchdog) };
        thread::Builder::new().name("dil-watchdog".into()).spawn(move || watchdog.run())?;
        Ok(process)
    }

    pub fn is_alive(&self) -> bool {
        let mut watch = lock(&self.watchdog.watch);
        !watch.is_over && matches!(watch.child.try_wait(), Ok(None))
    }

    /// Sends a request that has no reply.
    pub fn tell(&mut self, request: &Request, parts: Parts<&[u8]>) -> Result<(), Loss> {
        self.watched(request.deadline, |process| protocol::write(&mut process.input, request, parts))
    }

    pub fn ask(
        &mut self,
        request: &Request,
        parts: Parts<&[u8]>,
        patience: Duration,
        most_bytes: usize,
    ) -> Result<(Reply, Parts<Vec<u8>>), Loss> {
        self.watched(patience, |process| {
            protocol::write(&mut process.input, request, parts)?;
            protocol::read(&mut process.output, most_bytes)
        })
    }

    fn watched<T>(
        &mut self,
        patience: Duration,
        work: impl FnOnce(&mut Self) -> io::Result<T>,
    ) -> Result<T, Loss> {
        if let Some(deadline) = Instant::now().checked_add(patience) {
            let mut watch = lock(&self.watchdog.watch);
            watch.deadline = Some(deadline);
            if watch.next_look.is_none_or(|next_look| next_look > deadline) {
                self.watchdog.changed.notify_one();
            }
        }
        let result = work(self);
        let mut watch = lock(&self.watchdog.watch);
        watch.deadline = None;
        result.map_err(|error| if watch.is_over { Loss::Killed } else { Loss::Broken(error) })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut watch = lock(&self.watchdog.watch);
        watch.end();
        let _ = watch.child.wait();
        self.watchdog.changed.notify_one();
    }
}

impl Watch {
    fn end(&mut self) {
        self.is_over = true;
        // It fails only if the child is dead already.
        let _ = self.child.kill();
    }
}

impl Watchdog {
    fn run(&self) {
        const IDLE: Duration = Duration::from_secs(1);
        let mut watch = lock(&self.watch);
        while !watch.is_over {
            let now = Instant::now();
            let next_look = watch.deadline.unwrap_or(now + IDLE);
            if next_look <= now {
                return watch.end();
            }
            watch.next_look = Some(next_look);
            watch =
                self.changed.wait_timeout(watch, next_look - now).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}
