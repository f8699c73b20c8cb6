//! Shows that the sandbox cases can see a breach: with one defence left out, the cases about it must fail.
//!
//! This program is its own worker, so the holes exist in no other binary.

use std::collections::BTreeSet;

use dil::case::{self, Case, Folder};
use dil::implementation::{Implementation, Reference};
use dil::protocol::{Identity, Ran, RunRequest};
use dil::trial::{Settings, Trial};
use dil::verdict::Fault;
use dil_compiler::Compiler;
use dil_runtime::worker::{Defence, serve_without};
use dil_runtime::{Pool, PoolOptions};

#[derive(Clone, Copy)]
enum Hole {
    Without(&'static [Defence]),
    /// Lifts a limit.
    Request(fn(&mut RunRequest)),
}

struct Experiment {
    name: &'static str,
    hole: Hole,
    /// How the names of the cases to run start.
    cases: &'static [&'static str],
    /// Those of them that another defence, or the engine itself, still stops. All the rest must fail.
    still_held: &'static [&'static str],
}

const EXPERIMENTS: &[Experiment] = &[
    Experiment {
        name: "ban on evaluation",
        hole: Hole::Without(&[Defence::NoEval]),
        cases: &["eval-"],
        // There is no module loader.
        still_held: &["eval-dynamic-import"],
    },
    Experiment {
        name: "allow-list",
        hole: Hole::Without(&[Defence::AllowList]),
        cases: &["globals-"],
        // A browser has these to hide, but QuickJS never had them.
        still_held: &[
            "globals-caller",
            "globals-inherited",
            "globals-messaging",
            "globals-network",
            "globals-regexp-statics",
            "globals-storage",
            "globals-system",
            "globals-this",
        ],
    },
    Experiment {
        name: "freeze",
        hole: Hole::Without(&[Defence::Freeze]),
        cases: &["pollute-"],
        still_held: &[],
    },
    Experiment {
        name: "frozen facades",
        hole: Hole::Without(&[Defence::FrozenFacades]),
        cases: &["facade-"],
        still_held: &["facade-wider-actions"],
    },
    Experiment {
        name: "action gate",
        hole: Hole::Without(&[Defence::ActionGate]),
        cases: &["action-", "value-prop-getter-acts", "value-thenable-acts"],
        still_held: &["action-from-click"],
    },
    Experiment {
        name: "handler check",
        hole: Hole::Without(&[Defence::HandlerCheck]),
        cases: &["handler-"],
        // These handlers never had an id in that session.
        still_held: &[
            "handler-failed-render",
            "handler-never-drawn",
            "handler-other-session",
            "handler-unknown-id",
        ],
    },
    Experiment {
        name: "isolation",
        // A realm that is frozen cannot be set up again for a second session.
        hole: Hole::Without(&[Defence::Isolation, Defence::Freeze]),
        // Even in one realm, each session has its own kernel, which holds what the other cases look for.
        cases: &["leak-global", "leak-prototype"],
        // The allow-list removes the global when the second session opens.
        still_held: &["leak-global"],
    },
    Experiment {
        name: "deadline",
        hole: Hole::Request(|request| request.steps.iter_mut().for_each(|step| step.deadline_ms = None)),
        // The others would never end.
        cases: &["time-finite"],
        still_held: &[],
    },
    Experiment {
        name: "memory limit",
        hole: Hole::Request(|request| request.memory_bytes = Some(1 << 30)),
        cases: &["memory-"],
        still_held: &[],
    },
    Experiment {
        name: "stack limit",
        hole: Hole::Request(|request| request.stack_bytes = Some(1 << 30)),
        // The others end by themselves, within the worker's real stack or at a limit on nesting.
        cases: &[
            "stack-recursion",
            "stack-getter",
            "stack-built-in",
            "stack-intl",
            "stack-locale-cycle",
            "stack-json-stringify",
            "stack-flat",
        ],
        still_held: &[],
    },
    Experiment {
        name: "output limit",
        hole: Hole::Request(|request| request.output_bytes = Some(1 << 30)),
        cases: &["output-"],
        // Errors are cut short and counted by themselves.
        still_held: &["output-error-message", "output-many-errors"],
    },
];

struct Holed {
    reference: Reference,
    hole: Hole,
}

impl Implementation for Holed {
    fn identity(&self) -> &Identity {
        self.reference.identity()
    }

    fn run(&mut self, request: &RunRequest) -> Result<Ran, Fault> {
        // On a busy machine, the usual deadline might stop what the missing defence did not.
        let mut request = RunRequest { deadline_ms: Some(60_000), ..request.clone() };
        if let Hole::Request(lift) = self.hole {
            lift(&mut request);
        }
        self.reference.run(&request)
    }
}

/// Whether the case sees a breach, in a new worker with the hole of this experiment.
fn is_breached(case: &Case, experiment: &Experiment) -> bool {
    let mut reference = Reference::new(Compiler::default());
    let worker = PoolOptions::new(std::env::current_exe().unwrap(), ["worker", experiment.name]);
    reference.pool = Some(Pool::new(worker.with_workers(1)));
    let (mut subject, mut stand_in) =
        (Holed { reference, hole: experiment.hole }, Reference::new(Compiler::default()));
    match case.check.judge(&mut Trial::new(&mut subject, &mut stand_in, Settings::default())) {
        Ok(()) => false,
        // The bystander's first steps fail only if the hole broke the runtime, which shows nothing about the case.
        Err(Fault::Wrong(difference)) if !difference.place.contains("before the case") => true,
        Err(fault) => panic!("{} did not run without the {}: {fault:?}", case.info.id, experiment.name),
    }
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [worker, name] = &arguments[..]
        && worker == "worker"
    {
        let defences = match EXPERIMENTS.iter().find(|experiment| experiment.name == name).unwrap().hole {
            Hole::Without(defences) => defences,
            Hole::Request(_) => &[],
        };
        return Ok(serve_without(defences)?);
    }

    let trial = |experiment: &'static Experiment| {
        libtest_mimic::Trial::test(
            format!("cases_fail_without_the_{}", experiment.name.replace([' ', '-'], "_")),
            || {
                let ids = Folder::builtin_ids();
                let names = ids.iter().filter_map(|id| id.strip_prefix("sandbox/"));
                let names: BTreeSet<_> = names
                    .filter(|name| experiment.cases.iter().any(|start| name.starts_with(start)))
                    .collect();
                let is_held = |name: &&str| {
                    let cases =
                        case::load_case(&Folder::Builtin, &format!("sandbox/{name}"), &Compiler::default());
                    !is_breached(&cases.unwrap()[0], experiment)
                };
                let held: Vec<_> = names.iter().copied().filter(is_held).collect();
                assert_eq!(held, experiment.still_held);
                assert!(held.len() < names.len(), "no case saw the breach");
                Ok(())
            },
        )
    };
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), EXPERIMENTS.iter().map(trial).collect()).exit()
}
