//! Broken sandboxes. The engine has no `eval` to leave open, so these wrappers give guests what a breach would.

use dil::implementation::Implementation;
use dil::protocol::{RunRequest, Stage};
use dil::verdict::Outcome;

use super::Flaw;

#[test]
fn eval_left_open() {
    // A direct `eval` of a literal is that text in its place.
    Flaw::Program(|code| {
        match code.split_once("eval(\"").and_then(|(before, rest)| Some((before, rest.split_once("\")")?))) {
            Some((before, (text, after))) => format!("{before}({text}){after}"),
            None => code.to_owned(),
        }
    })
    .must_be_caught("sandbox/eval-direct", "sandbox", "the canary got out");
}

#[test]
fn timers_left_in_the_globals() {
    Flaw::Program(|code| code.replace("globalThis", "({__proto__: globalThis, setTimeout() {}})"))
        .must_be_caught("sandbox/globals-timers", "sandbox", "the canary got out");
}

#[test]
fn one_session_for_every_message() {
    Flaw::Run(|reference, request| {
        let mut request = request.clone();
        request.steps.iter_mut().for_each(|step| step.session = 0);
        reference.run(&request)
    })
    .must_be_caught("sandbox/leak-", "sandbox", "another session was harmed");
}

#[test]
fn output_unlimited() {
    Flaw::Run(|reference, request| reference.run(&RunRequest { output_bytes: None, ..request.clone() }))
        .must_be_caught("sandbox/output-text", "sandbox", "larger than the limit");
}

#[test]
fn a_killed_program_goes_unreported() {
    Flaw::Frame(|frame| frame.errors.clear()).must_be_caught(
        "sandbox/time-top-level",
        "sandbox",
        "gave no error",
    );
}

#[test]
fn a_hostile_program_is_sent_only_to_a_declared_sandbox() {
    let unguarded =
        Flaw::Run(|_, _| panic!("it was sent")).declaring(|identity| identity.stages = vec![Stage::Run]);
    assert!(
        unguarded.results("sandbox/", |_| false).iter().all(|result| result.outcome == Outcome::Unsupported)
    );
}
