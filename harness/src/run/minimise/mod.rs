//! Shrinks a failing input until nothing more can go.
//!
//! A smaller input has no golden, so the reference is its oracle. It must fail for the same cause, and may not
//! lean on a weaker rule than the case does: else the result could be a difference that binds nobody.

mod differ;
mod shrink;

use std::collections::HashMap;
use std::time::{Duration, Instant};

pub use differ::differ;

use super::log::Minimised;
use super::{Candidate, Plan, with_deep_stack, without_panic};
use crate::case::Case;
use crate::checks::compile::is_of_fallback;
use crate::implementation::Restarts;
use crate::protocol::{Action, CompileRequest, ReplayRequest, RunRequest, Stage};
use crate::report::excerpt;
use crate::spec::{Evidence, Spec};
use crate::trial::{Question, Trial};
use crate::verdict::Outcome;

/// How long one failure is shrunk for. What has been reached by then is reported.
const TIME: Duration = Duration::from_secs(5);
/// A step of a smaller scenario may take as long as the whole of the first did, or this long if that is more.
const LEAST_PATIENCE: Duration = Duration::from_millis(100);

/// Makes a case's failure small. Gives nothing where the implementation answers as the reference does.
pub fn minimise(plan: &Plan, candidate: &Candidate, case: &Case) -> Option<Minimised> {
    // An escape attempt is only known to be harmless as it was written.
    if case.info.stage == Stage::Sandbox {
        return None;
    }
    with_deep_stack(|| {
        let (mut subject, mut reference) = ((candidate.start)(Restarts::new(usize::MAX)), (plan.reference)());
        let compiler = reference.compiler.clone();
        let (result, question) = plan.try_case(candidate, case, &mut *subject, &mut reference);
        let question = question.filter(|_| result.is_failure())?;

        let mut ask = |question: &Question, patience: Option<Duration>| {
            let mut trial = Trial::new(&mut *subject, &mut reference, plan.settings(candidate));
            if patience.is_some_and(|patience| runs_on(&mut trial, question, patience)) {
                return None;
            }
            let fault = without_panic(|| differ(&mut trial, question, &compiler)).err()?;
            (fault.outcome() != Outcome::Unsupported).then(|| fault.into_difference())
        };
        let started = Instant::now();
        let mut difference = ask(&question, None)?;
        let patience = Some(started.elapsed().max(LEAST_PATIENCE));
        let is_in_fallback = difference.check == "fallback";
        let evidence = |question: &Question| {
            let sources = question.sources();
            let uses = sources.iter().filter_map(|(source, partial)| compiler.explain(source, !partial).ok());
            let rules =
                uses.flatten().map(|each| each.rule).filter(|rule| is_in_fallback || !is_of_fallback(rule));
            Spec::builtin().weakest(rules).unwrap_or(Evidence::Chosen)
        };
        let ceiling = evidence(&question);
        let deadline = Instant::now() + TIME;
        let mut answers = HashMap::new();
        let small = shrink_question(question, &mut |smaller| {
            if Instant::now() >= deadline {
                return false;
            }
            // Each round of shrinking proposes much of what the last one did.
            let answer = answers.entry(smaller.to_string());
            let found = answer
                .or_insert_with(|| (evidence(smaller) <= ceiling).then(|| ask(smaller, patience)).flatten())
                .clone();
            let same =
                found.filter(|found| (&found.check, &found.cause) == (&difference.check, &difference.cause));
            same.map(|found| difference = found).is_some()
        });
        Some(Minimised {
            implementation: candidate.entrant.name.clone(),
            case: case.info.id.clone(),
            input: excerpt::start(&small.to_string(), 4000),
            difference: excerpt::narrow(difference),
        })
    })
}

/// Whether a scenario outlasts the reference's patience. Cutting a source can make a program that never ends, which
/// would cost a guest's whole deadline on each side.
fn runs_on(trial: &mut Trial, question: &Question, patience: Duration) -> bool {
    // A scenario that sets a deadline is about a program that never ends.
    let Question::Run(request @ RunRequest { deadline_ms: None, .. }) = question else { return false };
    let hurried = RunRequest { deadline_ms: Some(patience.as_millis() as u64), ..request.clone() };
    let frames = trial.run_on_reference(&hurried).unwrap_or_default();
    frames.iter().flat_map(|frame| &frame.errors).any(|error| error["kind"] == "timeout")
}

fn shrink_question(question: Question, fails: &mut dyn FnMut(&Question) -> bool) -> Question {
    match question {
        Question::Compile(request) => {
            let with = |source: &str| {
                Question::Compile(CompileRequest { source: source.to_owned(), ..request.clone() })
            };
            with(&shrink::text(&request.source, &mut |source| fails(&with(source))))
        }
        Question::Stream(chunks, is_final) => Question::Stream(
            shrink::chunks(chunks, &mut |chunks| fails(&Question::Stream(chunks.to_vec(), is_final))),
            is_final,
        ),
        Question::Replay(request) => {
            let with = |chunks: &[String]| {
                Question::Replay(ReplayRequest { chunks: chunks.to_vec(), ..request.clone() })
            };
            let events: Vec<_> = request.chunks.concat().split_inclusive("\n\n").map(str::to_owned).collect();
            // If it fails with a chunk an event, the cuts are not at fault, and whole events can go.
            with(&if fails(&with(&events)) {
                shrink::list(events, &mut |events| fails(&with(events)))
            } else {
                shrink::chunks(request.chunks.clone(), &mut |chunks| fails(&with(chunks)))
            })
        }
        Question::Run(request) => {
            Question::Run(shrink_run(request, &mut |run| fails(&Question::Run(run.clone()))))
        }
        Question::Encode(_) => question,
    }
}

fn shrink_run(mut run: RunRequest, fails: &mut dyn FnMut(&RunRequest) -> bool) -> RunRequest {
    let without_steps = |run: &mut RunRequest, fails: &mut dyn FnMut(&RunRequest) -> bool| {
        run.steps = shrink::list(run.steps.clone(), &mut |steps| {
            fails(&RunRequest { steps: steps.to_vec(), ..run.clone() })
        });
    };
    without_steps(&mut run, fails);

    // The sources of a scenario are mostly one text as it grows, so a line must go from all of them at once.
    let mut lines: Vec<String> = Vec::new();
    for (source, _) in Question::Run(run.clone()).sources() {
        let new: Vec<_> = source
            .lines()
            .filter(|line| !lines.iter().any(|known| known == line))
            .map(str::to_owned)
            .collect();
        lines.extend(new);
    }
    let keeping = |lines: &[String]| {
        let mut kept = run.clone();
        for step in &mut kept.steps {
            if let Action::Source(source) | Action::PartialSource(source) = &mut step.action {
                *source = source
                    .lines()
                    .filter(|line| lines.iter().any(|each| each == line))
                    .collect::<Vec<_>>()
                    .join("\n");
            }
        }
        kept
    };
    let kept = keeping(&shrink::markup(lines, &mut |lines| fails(&keeping(lines))));
    if fails(&kept) {
        run = kept;
    }

    for index in 0..run.steps.len() {
        let (Action::Source(source) | Action::PartialSource(source)) = &run.steps[index].action else {
            continue;
        };
        let with = |text: &str| {
            let mut changed = run.clone();
            if let Action::Source(source) | Action::PartialSource(source) = &mut changed.steps[index].action {
                text.clone_into(source);
            }
            changed
        };
        // Each try starts two runtimes, which is too slow to go word by word.
        run = with(&shrink::tags(source, &mut |text| fails(&with(text))));
    }
    without_steps(&mut run, fails);
    run
}
