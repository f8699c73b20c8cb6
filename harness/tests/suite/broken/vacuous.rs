//! Compilers that are consistent with themselves and say nothing. No check of consistency may pass them.

use dil::protocol::Compiled;
use dil::verdict::Outcome;

use super::Flaw;

const DRAWS_NOTHING: &str = "DIL.render(__dil.jsx(()=>null,null));";

#[track_caller]
fn assert_passes_none(flaw: Flaw, starts: &[&str]) {
    for result in starts.iter().flat_map(|start| flaw.judged().results(start, |_| false)) {
        assert_eq!(result.outcome, Outcome::Fail, "{result:#?}");
    }
}

#[test]
fn a_program_that_does_not_parse() {
    let flaw = Flaw::Output(|compiled| compiled.code = "this is not js(".to_owned());
    assert_passes_none(flaw, &["stable-code/markdown/", "stable-keys/body/", "survival/"]);
}

#[test]
fn a_program_that_draws_nothing() {
    let flaw = Flaw::Output(|compiled| compiled.code = DRAWS_NOTHING.to_owned());
    assert_passes_none(flaw, &["stable-code/markdown/bold", "survival/"]);
}

#[test]
fn constants_that_never_grow() {
    Flaw::Output(|compiled| compiled.constants.clear()).must_be_caught(
        "stable-code/markdown/",
        "stable-code",
        "change no constant",
    );
}

#[test]
fn constants_left_out() {
    Flaw::Output(|compiled| compiled.constants.clear()).must_be_caught(
        "markdown/bold",
        "tree",
        "`constants` is missing",
    );
}

#[test]
fn state_that_is_never_saved() {
    Flaw::Frame(|frame| frame.state.clear()).must_be_caught(
        "survival/",
        "state-survival",
        "changes no saved state",
    );
}

#[test]
fn a_session_that_draws_nothing() {
    let flaw =
        Flaw::Both(|compiled| *compiled = Compiled { code: DRAWS_NOTHING.to_owned(), ..Compiled::default() });
    flaw.must_be_caught("prefixes/markdown/", "substance", "draws nothing");
}
