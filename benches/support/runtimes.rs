//! The reference's runtime and the React baseline, each timing itself on the same steps.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use dil::bench::{interactions, workload};
use dil::implementation::{Adapter, Implementation, Launch, Reference, Restarts};
use dil::protocol::{Action, Compiled, Event, Program, RunRequest, TimeRequest};

use super::work::{self, COMPILER, DEADLINE, DIL};

/// A runtime that times itself.
pub struct Runtime(Box<dyn Implementation>);

impl Runtime {
    pub fn reference() -> Self {
        let mut reference = Reference::new(COMPILER.clone());
        reference.dil = DIL.into();
        Self(Box::new(reference))
    }

    /// `None`, with a note, without Node or the adapter's packages.
    pub fn react() -> Option<Self> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/adapters/react/adapter.js");
        let launch =
            Launch { command: shell_words::join(["node", script]), timeout: DEADLINE, catalog: None };
        let Ok(identity) = launch.identify() else {
            eprintln!(
                "React is left out: it needs Node and `npm ci --prefix harness/adapters/react --ignore-scripts`"
            );
            return None;
        };
        Some(Self(Box::new(Adapter::new(launch, identity, Restarts::new(0)))))
    }

    pub fn name(&self) -> String {
        self.0.identity().name.clone()
    }

    /// The time of each step, in one new session.
    pub fn time(&mut self, actions: impl IntoIterator<Item = Action>) -> Vec<Duration> {
        let request =
            RunRequest { deadline_ms: Some(DEADLINE.as_millis() as u64), ..workload::scenario(actions) };
        let timed = self
            .0
            .time(&TimeRequest::Run(request))
            .unwrap_or_else(|fault| panic!("{}: {fault}", self.name()));
        let errors = timed.last["errors"].as_array().into_iter().flatten();
        assert!(errors.into_iter().all(|error| error["kind"] == "swallowed"), "{}", timed.last["errors"]);
        timed.micros.into_iter().map(|micros| Duration::from_secs_f64(micros / 1e6)).collect()
    }

    /// The time of each of `count` events of the cycle, on a program that is new to the engine.
    pub fn time_events(&mut self, program: &Program, cycle: &[Event], count: usize) -> Vec<Duration> {
        let events = cycle.iter().cycle().take(count).cloned().map(Action::Event);
        self.time(unseen([program.clone()]).into_iter().chain(events)).split_off(1)
    }

    /// Events that change what the program draws, and can be repeated.
    pub fn cycle(&mut self, program: &Program) -> Vec<Event> {
        interactions::cycle(&mut *self.0, program).expect("the program runs")
    }
}

pub fn program_of(source: &str) -> Program {
    Compiled::from(&work::compile(source)).into()
}

/// The program after each tick.
pub fn programs_of(chunks: &[String]) -> Vec<Program> {
    let mut session = COMPILER.session();
    let programs = chunks.chunks(1).map(|chunk| {
        work::push(&mut session, chunk);
        Compiled::from(session.output()).into()
    });
    programs.collect()
}

/// The programs, with a comment that no engine has seen. V8 keeps compiled code by its text.
pub fn unseen(programs: impl IntoIterator<Item = Program>) -> Vec<Action> {
    static USES: AtomicUsize = AtomicUsize::new(0);
    let comment = format!("/*{}*/", USES.fetch_add(1, Ordering::Relaxed));
    programs
        .into_iter()
        .map(|program| Action::Program(Program { code: program.code + &comment, ..program }))
        .collect()
}
