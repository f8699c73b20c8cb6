//! JUnit XML: a suite for each implementation. A case that binds nobody is skipped where it does not pass.

use maud::{Markup, PreEscaped, html};

use super::terminal::plain;
use crate::case::CaseInfo;
use crate::run::log::{CaseResult, Entrant, Run};
use crate::terminal::safe;
use crate::verdict::Outcome;

#[derive(PartialEq)]
enum Element {
    None,
    Skipped,
    Failure,
    Error,
}

pub(super) fn render(run: &Run) -> String {
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="dil" time=(format!("{:.3}", run.seconds)) {
            @for entrant in &run.header.implementations { "\n" (suite(run, entrant)) }
        }
        "\n"
    };
    // XML cannot hold control characters or these two, even as references.
    safe(&document.0).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn element(entrant: &Entrant, case: &CaseInfo, result: &CaseResult) -> Element {
    match result.outcome {
        Outcome::Pass => Element::None,
        _ if !result.is_failure() || !entrant.is_bound_by(case) => Element::Skipped,
        Outcome::Fail | Outcome::Rejected => Element::Failure,
        _ => Element::Error,
    }
}

fn suite(run: &Run, entrant: &Entrant) -> Markup {
    let count = |kind| {
        run.results_of(entrant).filter(|(case, result)| element(entrant, case, result) == kind).count()
    };
    html! {
        testsuite name=(entrant.name) tests=(run.results_of(entrant).count()) failures=(count(Element::Failure))
            errors=(count(Element::Error)) skipped=(count(Element::Skipped)) {
            @for (case, result) in run.results_of(entrant) {
                @let difference = result.difference.clone().unwrap_or_default();
                @let detail = || format!("{}rerun: {}", plain(&difference), run.rerun(entrant, &case.id));
                "\n"
                testcase name=(case.id) classname=(format!("{}.{}.{}", entrant.name, case.stage, case.evidence))
                    time=(format!("{:.6}", result.micros as f64 / 1e6)) {
                    @match element(entrant, case, result) {
                        Element::None => {}
                        Element::Skipped => skipped message=(format!("{}: {}", result.outcome, difference.cause)) {},
                        Element::Failure => failure type=(result.outcome) message=(difference.cause) { (detail()) },
                        Element::Error => error type=(result.outcome) message=(difference.cause) { (detail()) },
                    }
                    @if !result.stderr.is_empty() { system-err { (result.stderr) } }
                }
            }
            "\n"
        }
    }
}
