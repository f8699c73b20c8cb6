//! V8 against QuickJS: the same kernel must give the same trees.

#[path = "../../../tests/suite/intl/probes.rs"]
#[expect(dead_code, reason = "the known differences are QuickJS's")]
mod probes;

use std::path::Path;

use dil::case;
use dil::implementation::{Implementation, Reference};
use dil::protocol::{Action, Frame, Identity, Program, Ran, RunRequest, Stage};
use dil::report::terminal::plain;
use dil::run::with_deep_stack;
use dil::trial::{Settings, Trial};
use dil::verdict::{Difference, Fault};
use dil_browser::{Chromium, Defences};
use dil_catalog::Catalog;
use dil_compiler::Compiler;
use serde_json::{Value, json};

use crate::support::DIL;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpus");

fn chromium() -> Chromium {
    Chromium::new(&Catalog::builtin(), Defences::ALL).unwrap()
}

fn reference() -> Reference {
    let mut reference = Reference::new(Compiler::default());
    reference.dil = DIL.into();
    reference
}

/// Answers as Chromium does, unless QuickJS would answer otherwise.
struct Compared {
    chromium: Chromium,
    reference: Reference,
    frames: usize,
    has_timed_out: bool,
}

/// What must agree. Engines word errors differently, and each embedding numbers functions its own way.
fn essence(frame: &Frame) -> Value {
    fn unnumber(value: &mut Value) {
        match value {
            Value::Object(entries) if entries.contains_key("$fn") => entries["$fn"] = Value::Null,
            Value::Object(entries) => entries.values_mut().for_each(unnumber),
            Value::Array(items) => items.iter_mut().for_each(unnumber),
            _ => {}
        }
    }
    let mut essence = json!({"tree": frame.tree, "state": frame.state, "actions": frame.actions});
    unnumber(&mut essence);
    essence
}

fn has_timeout(frame: &Frame) -> bool {
    frame.errors.iter().any(|error| error["kind"] == "timeout")
}

/// A huge loop can meet the deadline in one engine, which empties the tree, and a limit of size in the other.
fn was_stopped_in_two_ways(left: &Frame, right: &Frame) -> bool {
    has_timeout(left) != has_timeout(right) && !left.errors.is_empty() && !right.errors.is_empty()
}

impl Implementation for Compared {
    fn identity(&self) -> &Identity {
        self.chromium.identity()
    }

    fn run(&mut self, request: &RunRequest) -> Result<Ran, Fault> {
        let (v8, quickjs) = (self.chromium.run(request)?, self.reference.run(request)?);
        for (index, frames) in quickjs.frames.iter().zip(&v8.frames).enumerate() {
            let (due, given) = (essence(frames.0), essence(frames.1));
            if due != given && !was_stopped_in_two_ways(frames.0, frames.1) {
                let difference =
                    Difference::new("engines", "V8 differs from QuickJS").between_json(&due, &given);
                return Err(difference.at(format_args!("frame {index}")).into());
            }
        }
        self.has_timed_out = v8.frames.iter().any(has_timeout);
        self.frames += v8.frames.len();
        Ok(v8)
    }
}

/// A case that hangs is timed from outside, and costs a new frame. That one's start is not counted against the next,
/// and a busy machine gets more tries.
fn judge_patiently(case: &case::Case, subject: &mut Compared, stand_in: &mut Reference) -> Result<(), Fault> {
    let is_late =
        |outcome: &_| matches!(outcome, Err(Fault::Wrong(it)) if it.cause.contains("past its deadline"));
    let mut outcome = Ok(());
    for _ in 0..4 {
        if std::mem::take(&mut subject.has_timed_out) {
            subject.chromium.run(&RunRequest::default())?;
        }
        outcome = case.check.judge(&mut Trial::new(subject, stand_in, Settings::default()));
        if !is_late(&outcome) {
            break;
        }
    }
    outcome
}

/// Judges the chosen cases, and gives how many of them Chromium has the features for.
fn judge(is_chosen: impl Fn(&case::CaseInfo) -> bool + Send) -> usize {
    with_deep_stack(move || {
        let cases = case::load_folder(Path::new(CORPUS), &Compiler::default()).unwrap();
        let mut subject =
            Compared { chromium: chromium(), reference: reference(), frames: 0, has_timed_out: false };
        let mut stand_in = reference();
        let (mut passed, mut failures) = (0, String::new());
        for case in cases.iter().filter(|case| is_chosen(&case.info)) {
            match judge_patiently(case, &mut subject, &mut stand_in) {
                Ok(()) => passed += 1,
                Err(Fault::Unsupported(_)) => {}
                Err(fault) => failures += &format!("{}: {}\n", case.info.id, plain(&fault.into_difference())),
            }
        }
        println!("{passed} cases passed, with {} frames the same in both engines", subject.frames);
        assert!(failures.is_empty(), "{failures}");
        passed
    })
}

#[test]
#[ignore = "needs Chromium"]
fn scenarios_pass_with_the_same_trees() {
    assert!(judge(|case| ["runtime", "state"].contains(&case.area())) > 50);
}

#[test]
#[ignore = "needs Chromium"]
fn realistic_responses_give_the_same_trees_as_their_controls_are_used() {
    assert!(judge(|case| case.id.starts_with("survival/realistic/")) > 10);
}

/// A browser cannot limit one Worker's memory.
#[test]
#[ignore = "needs Chromium"]
fn sandbox_cases_pass_with_the_same_trees() {
    let is_about_memory = |case: &case::CaseInfo| case.rules.iter().any(|rule| rule == "sandbox.memory");
    assert!(
        judge(|case| case.stage == Stage::Sandbox && case.area() == "sandbox" && !is_about_memory(case))
            > 150
    );
}

/// The reference is tested against the same recording, so this makes it a test against today's V8.
#[test]
#[ignore = "needs Chromium"]
fn the_recorded_intl_answers_are_what_the_worker_gives() {
    let (probes, mut chromium) = (probes::all(), chromium());
    let answers = probes.chunk_by(|a, b| a.zone == b.zone).flat_map(|probes| {
        let scripts: Vec<_> = probes.iter().map(probes::Probe::script).collect();
        let code = format!("DIL.render(() => [{}])", scripts.join(",\n"));
        let request = RunRequest {
            steps: vec![Action::Program(Program { code, ..Program::default() }).into()],
            time_zone: Some(probes[0].zone.to_owned()),
            deadline_ms: Some(120_000),
            ..RunRequest::default()
        };
        chromium.run(&request).unwrap().frames.remove(0).tree
    });
    let answers: Vec<_> = answers.collect();
    let recorded: Vec<_> = include_str!("../../../tests/suite/intl/v8.txt").lines().collect();
    assert_eq!((answers.len(), recorded.len()), (probes.len(), probes.len()));
    for ((probe, answer), recorded) in probes.iter().zip(answers).zip(recorded) {
        assert_eq!(answer, recorded, "{} in {}: see docs/intl.md", probe.expression, probe.locale);
    }
}
