//! The way down: from a rule to its cases, and from a case to its diff.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{level, prose, tone};
use crate::case::CaseInfo;
use crate::report::excerpt::{self, Parting};
use crate::run::log::{CaseResult, Entrant, Run};
use crate::run::score::Tally;
use crate::spec::Evidence;
use crate::verdict::{Difference, Outcome, Rung};

/// How many cases a rule lists, failures first. A rule that is checked on every source has hundreds.
const CASES_OF_RULE: usize = 24;

fn results<'a>(run: &'a Run, case: &'a CaseInfo) -> impl Iterator<Item = (&'a Entrant, &'a CaseResult)> {
    let implementations = run.header.implementations.iter();
    implementations.filter_map(|entrant| Some((entrant, run.results.get(&entrant.name)?.get(&case.id)?)))
}

fn has_failure(run: &Run, case: &CaseInfo) -> bool {
    results(run, case).any(|(_, result)| result.is_failure())
}

fn cases_run(run: &Run) -> impl Iterator<Item = &CaseInfo> {
    run.header.cases.iter().filter(|case| results(run, case).next().is_some())
}

/// The class by which the filter hides a row.
fn health(run: &Run, cases: &[&CaseInfo]) -> &'static str {
    if cases.iter().any(|case| has_failure(run, case)) { "failing" } else { "clean" }
}

fn columns(run: &Run, title: &str) -> Markup {
    html! { div.row.heading { span { (title) } @for entrant in &run.header.implementations { span { (entrant.name) } } } }
}

/// Captures are counted apart, and chosen cases only where there are no others.
fn tallies(run: &Run, cases: &[&CaseInfo]) -> Markup {
    let is_all_chosen = cases.iter().all(|case| case.evidence == Evidence::Chosen);
    let counted = cases.iter().filter(|case| is_all_chosen || case.evidence != Evidence::Chosen);
    let (captured, others): (Vec<&CaseInfo>, Vec<_>) =
        counted.partition(|case| case.evidence == Evidence::Captured);
    let pill = |entrant: &Entrant, cases: &[&CaseInfo], title: &str| {
        let mut tally = Tally::default();
        cases
            .iter()
            .filter_map(|case| run.results.get(&entrant.name)?.get(&case.id))
            .for_each(|result| tally.add(result));
        let tone = if is_all_chosen && tone(tally) == "bad" { "some" } else { tone(tally) };
        html! {
            @if tally.total > 0 {
                span class={ "pill " (tone) } title=(title) { @if tally.is_supported() { (tally) } @else { "n/a" } }
            }
        }
    };
    html! {
        @for entrant in &run.header.implementations {
            span { (pill(entrant, &captured, "captures")) " " (pill(entrant, &others, "cases")) }
        }
    }
}

fn statuses(run: &Run, case: &CaseInfo) -> Markup {
    html! {
        @for (entrant, result) in results(run, case) {
            @let tone = match result.outcome {
                Outcome::Pass => "good",
                Outcome::Unsupported => "off",
                _ if entrant.is_bound_by(case) => "bad",
                _ => "some",
            };
            span { span class={ "pill " (tone) } { @if result.outcome == Outcome::Unsupported { "n/a" } @else { (result.status()) } } }
        }
    }
}

pub(super) fn rules(run: &Run) -> Markup {
    let mut pages: BTreeMap<&str, BTreeMap<&str, Vec<&CaseInfo>>> = BTreeMap::new();
    for case in cases_run(run) {
        for (id, rule) in case.rules.iter().filter_map(|id| run.header.rules.get_key_value(id)) {
            pages.entry(rule.page.trim_end_matches(".md")).or_default().entry(id).or_default().push(case);
        }
    }
    html! {
        section #rules {
            h2 { "Rules" label.filter { input #failures type="checkbox"; "Only what fails" } }
            p.meta { "A count leaves out chosen cases, unless it has no others." }
            div.panel {
                (columns(run, "Page of the specification"))
                @for (page, rules) in &pages {
                    @let all: Vec<_> = rules.values().flatten().map(|case| (&case.id, *case)).collect::<BTreeMap<_, _>>().into_values().collect();
                    details class=(health(run, &all)) {
                        summary.row { span.name { b { (page) } } (tallies(run, &all)) }
                        div.nested { @for (id, cases) in rules { (rule(run, id, cases)) "\n" } }
                    }
                }
            }
        }
    }
}

fn rule(run: &Run, id: &str, cases: &[&CaseInfo]) -> Markup {
    let rule = &run.header.rules[id];
    let mut listed = cases.to_vec();
    listed.sort_by_key(|case| (!has_failure(run, case), case.evidence));
    html! {
        details class=(health(run, cases)) {
            summary.row { span.name { code { (id) } (level(rule.evidence)) } (tallies(run, cases)) }
            div.nested.target id={ "rule:" (id) } {
                p.about { (prose(&rule.summary)) }
                @for case in listed.iter().take(CASES_OF_RULE) {
                    div.row { span.name { a href={ "#case:" (case.id) } { (case.id) } (level(case.evidence)) } (statuses(run, case)) }
                }
                @if listed.len() > CASES_OF_RULE { p.about { "and " (listed.len() - CASES_OF_RULE) " more" } }
            }
        }
    }
}

pub(super) fn cases(run: &Run) -> Markup {
    let mut areas: BTreeMap<&str, Vec<&CaseInfo>> = BTreeMap::new();
    for case in cases_run(run) {
        areas.entry(case.area()).or_default().push(case);
    }
    html! {
        section #cases {
            h2 { "Cases" }
            div.panel {
                (columns(run, "Area"))
                @for (area, cases) in &areas {
                    details class=(health(run, cases)) {
                        summary.row { span.name { b { (area) } } (tallies(run, cases)) }
                        div.nested { @for each in cases { (case(run, each)) "\n" } }
                    }
                }
            }
        }
    }
}

fn case(run: &Run, case: &CaseInfo) -> Markup {
    let input = results(run, case).map(|(_, result)| &result.input).find(|input| !input.is_empty());
    html! {
        details class=(health(run, &[case])) {
            summary.row { span.name { (case.id) (level(case.evidence)) } (statuses(run, case)) }
            // A browser opens every `details` round the target of a link.
            div.body.target id={ "case:" (case.id) } {
                p.links { span { (prose(&case.about)) } @for rule in &case.rules { a href={ "#rule:" (rule) } { (rule) } } }
                @if !case.rests_on.is_empty() { p.meta { "It is " (case.evidence) " by " (case.rests_on.join(", ")) "." } }
                @if let Some(input) = input { (block("input", &excerpt::start(input, 1500))) }
                @for (entrant, result) in results(run, case).filter(|(_, result)| result.outcome != Outcome::Unsupported) {
                    @if let Some(found) = &result.difference {
                        h4 {
                            (entrant.name) ": "
                            @if result.outcome == Outcome::Pass && result.rung < Some(Rung::Bytes) { "passes, but " }
                            (prose(&found.cause))
                        }
                        @if Some(&result.input) != input && !result.input.is_empty() {
                            (block("input", &excerpt::start(&result.input, 1500)))
                        }
                        (difference(found))
                        @if !result.stderr.is_empty() { (block("stderr", &result.stderr)) }
                        (block("rerun", &run.rerun(entrant, &case.id)))
                    }
                }
            }
        }
    }
}

pub(super) fn block(label: &str, text: &str) -> Markup {
    html! { div.block { span { (label) } pre { code { (text) } } } }
}

pub(super) fn difference(difference: &Difference) -> Markup {
    let Parting { before, expected, actual, after } = Parting::of(difference);
    let (before, after) = (excerpt::end(before, 160), excerpt::start(after, 120));
    html! {
        @if !difference.place.is_empty() { div.block { span { "at" } p { (difference.place) } } }
        @if !difference.expected.is_empty() {
            div.block { span { "expected" } pre { code { (before) ins { (excerpt::start(expected, 500)) } (after) } } }
            div.block { span { "got" } pre { code { (before) del { (excerpt::start(actual, 500)) } (after) } } }
        } @else if !difference.actual.is_empty() { (block("got", &difference.actual)) }
    }
}
