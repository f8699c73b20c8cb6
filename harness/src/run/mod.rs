//! A run: every chosen case on every implementation, in parallel, written to a log as results arrive.

pub mod baseline;
pub mod log;
mod minimise;
pub mod score;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Instant;

use anyhow::Result;
use log::{CaseResult, Entrant};
pub use minimise::{differ, minimise};

use crate::case::Case;
use crate::implementation::{Implementation, Reference, Restarts};
use crate::protocol::Stage;
use crate::trial::{Question, Settings, Trial};
use crate::verdict::Fault;

/// Room for the deepest JSON that an adapter may send, which is read and compared by recursion.
const STACK_BYTES: usize = 64 << 20;

/// Makes an instance of an implementation, given the restarts that it may have.
pub type Start = Box<dyn Fn(Restarts) -> Box<dyn Implementation> + Send + Sync>;

/// An implementation that is to be judged.
pub struct Candidate {
    /// What the log says of it.
    pub entrant: Entrant,
    /// Makes an instance, for one thread.
    pub start: Start,
}

/// What is to be run, and how.
pub struct Plan<'a> {
    /// Who is judged.
    pub candidates: &'a [Candidate],
    /// On what.
    pub cases: &'a [Case],
    /// Makes the reference that stands in for missing stages.
    pub reference: &'a (dyn Fn() -> Reference + Sync),
    /// Whether to take every prefix and resume point.
    pub exhaustive: bool,
    /// How many cases run at once.
    pub jobs: usize,
    /// How often each adapter may be restarted.
    pub restarts: usize,
}

impl Plan<'_> {
    /// Runs it. `record` gets each result as it arrives, and ends the run by failing.
    pub fn execute(&self, mut record: impl FnMut(CaseResult) -> Result<()>) -> Result<()> {
        for candidate in self.candidates {
            let restarts = Restarts::new(self.restarts);
            let next = AtomicUsize::new(0);
            let (sender, results) = mpsc::channel();
            thread::scope(|scope| {
                for sender in vec![sender; self.jobs.clamp(1, self.cases.len().max(1))] {
                    let (restarts, next) = (restarts.clone(), &next);
                    spawn(scope, move || {
                        let (mut subject, mut reference) = ((candidate.start)(restarts), (self.reference)());
                        while let Some(case) = self.cases.get(next.fetch_add(1, Ordering::Relaxed)) {
                            let (result, _) = self.try_case(candidate, case, &mut *subject, &mut reference);
                            if sender.send(result).is_err() {
                                break;
                            }
                        }
                    });
                }
                results.into_iter().try_for_each(&mut record)
            })?;
        }
        Ok(())
    }

    fn settings(&self, candidate: &Candidate) -> Settings {
        Settings {
            require: candidate.entrant.require,
            strict: candidate.entrant.strict,
            exhaustive: self.exhaustive,
        }
    }

    fn try_case(
        &self,
        candidate: &Candidate,
        case: &Case,
        subject: &mut dyn Implementation,
        reference: &mut dyn Implementation,
    ) -> (CaseResult, Option<Question>) {
        let started = Instant::now();
        let mut trial = Trial::new(subject, reference, self.settings(candidate));
        let verdict = if case.info.stage == Stage::Sandbox && !trial.identity().does(Stage::Sandbox) {
            Err(Fault::lacks(Stage::Sandbox))
        } else {
            without_panic(|| case.check.judge(&mut trial))
        };
        let (findings, question) = (trial.findings, trial.question);
        let mut result = CaseResult::new(&candidate.entrant.name, &case.info.id, verdict, findings);
        result.attach(question.as_ref(), subject.take_log(), self.cases.len() == 1);
        result.micros = started.elapsed().as_micros() as u64;
        (result, question)
    }
}

/// A panic in the reference costs one case, as an adapter's crash does.
fn without_panic(work: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(Fault::Crash(format!("a panic in dil itself\n{}", message.unwrap_or_default())))
    })
}

/// Starts a thread that has room for an adapter's replies.
fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).expect("a thread can start")
}

/// Does some work on a thread that has room for the deepest line of the protocol.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| spawn(scope, work).join()).unwrap_or_else(|payload| panic::resume_unwind(payload))
}
