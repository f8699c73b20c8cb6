//! The top of the page: who was judged, their scores, and what to fix first.

use maud::{Markup, html};

use super::{drill, level, prose, tone};
use crate::report::{LEVELS_EXPLAINED, count};
use crate::run::log::Run;
use crate::run::score::{Score, Tally};
use crate::spec::Evidence;

/// How many cases a cause links to.
const LINKS: usize = 12;

pub(super) fn cards(scores: &[Score]) -> Markup {
    html! {
        div.cards {
            @for score in scores {
                @let identity = &score.entrant.identity;
                article.card {
                    h2 { (score.entrant.name) " " small { (identity.version) } }
                    p.meta {
                        @if !identity.language.is_empty() { (identity.language) " · " }
                        "pass mark: " (score.entrant.require)
                    }
                    div.figures {
                        // Each stage at its strongest level: a sum would let many easy cases hide one stage's failures.
                        @for (stage, row) in score.stages.iter().filter(|(stage, _)| identity.claims(**stage)) {
                            @if let Some((evidence, tally)) = row.first_key_value().filter(|(_, tally)| tally.is_supported()) {
                                div {
                                    strong class=(tone(*tally)) { (tally.percent()) "%" }
                                    (stage) br; (level(*evidence))
                                    @if let Some(unsupported) = tally.unsupported_in_words() { br; span.meta { (unsupported) } }
                                }
                            }
                        }
                    }
                    p.chips {
                        @for stage in &identity.stages { span.chip { (stage) } }
                        @for feature in &identity.features { span.chip.quiet { (feature) } }
                    }
                    p.meta { (score.outcomes_in_words()) }
                    @if let Some(operations) = score.operations_in_words() { p.meta { "Operations: " (operations) } }
                }
            }
        }
    }
}

pub(super) fn scores(scores: &[Score]) -> Markup {
    let Some(first) = scores.first() else { return html! {} };
    let heading = |title| html! { thead { tr { th colspan="2" { (title) } @for score in scores { th { (score.entrant.name) } } } } };
    html! {
        section #scores {
            h2 { "Scores" }
            dl.legend {
                @for (evidence, meaning) in LEVELS_EXPLAINED.iter().filter(|(each, _)| first.levels.contains_key(each)) {
                    div { dt { (level(*evidence)) } dd { (meaning) } }
                }
            }
            div.panel { table {
                (heading("Stage"))
                @for (stage, row) in &first.stages {
                    tbody { @for (index, evidence) in row.keys().enumerate() {
                        tr {
                            @if index == 0 { th rowspan=(row.len()) { (stage) } }
                            td.narrow { (level(*evidence)) }
                            @for score in scores {
                                td { (meter(score.stages.get(stage).and_then(|row| row.get(evidence)).copied().unwrap_or_default())) }
                            }
                        }
                    } }
                }
            } }
            @if scores.iter().any(|score| !score.rungs.is_empty()) {
                h3 { "How close the programs are" }
                p.keys {
                    @for (rung, meaning) in [
                        ("bytes", "the same bytes"), ("syntax", "the same syntax tree"), ("tree", "draws the same"),
                        ("text", "the same visible text"), ("none", "none of these"), ("unsupported", "not tried"),
                    ] { span { i class=(rung) {} b { (rung) } " " (meaning) } }
                }
                div.panel { table {
                    (heading("Rung reached"))
                    tbody { @for &evidence in first.levels.keys().filter(|&&each| scores.iter().any(|score| score.ladder(each).is_some())) {
                        tr { td.narrow colspan="2" { (level(evidence)) } @for score in scores { td { (ladder(score, evidence)) } } }
                    } }
                } }
            }
            (notes(scores))
        }
    }
}

fn meter(tally: Tally) -> Markup {
    html! {
        @if tally.is_supported() {
            div class={ "meter " (tone(tally)) } {
                b { (tally.percent()) "%" }
                span.track { i style={ "width:" (tally.percent()) "%" } {} }
                span.meta { (tally) @if let Some(unsupported) = tally.unsupported_in_words() { ", " (unsupported) } }
            }
        } @else { span.meta { "unsupported" } }
    }
}

fn ladder(score: &Score, evidence: Evidence) -> Markup {
    let Some(ladder) = score.ladder(evidence) else { return html! { span.meta { "unsupported" } } };
    let reached: Vec<_> = ladder.iter().filter(|(_, cases)| *cases > 0).collect();
    let words: Vec<_> = reached.iter().map(|(rung, cases)| format!("{rung}\u{a0}{cases}")).collect();
    html! {
        div.stack { @for (rung, cases) in &reached { i class=(rung) style={ "flex:" (cases) } {} } }
        span.meta { (words.join(" · ")) }
    }
}

fn notes(scores: &[Score]) -> Markup {
    let mut notes: Vec<_> = scores.iter().flat_map(|score| score.notes.keys()).collect();
    notes.sort();
    notes.dedup();
    html! {
        @if !notes.is_empty() {
            h3 { "Allowances" }
            ul.notes { @for note in notes { li { (prose(note)) } } }
        }
    }
}

pub(super) fn causes(run: &Run, scores: &[Score]) -> Markup {
    html! {
        section #causes {
            h2 { "What to fix first" }
            p.meta { "Failures with one cause, ranked by the cases that each costs. Inputs are shrunk against the reference." }
            @for score in scores.iter().filter(|score| !score.causes.is_empty()) {
                h3 { (score.entrant.name) }
                div.panel { @for (index, cause) in score.causes.iter().enumerate() {
                    @let case = cause.minimised.map_or(cause.cases[0], |minimised| &minimised.case);
                    details.cause open[index == 0] {
                        summary { span.name { b.cost { (count(cause.cases.len(), "case")) } span { (prose(cause.cause)) } } }
                        div.body {
                            @if let Some(minimised) = cause.minimised {
                                (drill::block("smallest", &minimised.input))
                                (drill::difference(&minimised.difference))
                            } @else if let Some(difference) = &run.results[&score.entrant.name][case].difference {
                                (drill::difference(difference))
                            }
                            (drill::block("rerun", &run.rerun(score.entrant, case)))
                            p.links {
                                @for case in cause.cases.iter().take(LINKS) { a href={ "#case:" (case) } { (case) } }
                                @if cause.cases.len() > LINKS { span.meta { "and " (cause.cases.len() - LINKS) " more" } }
                            }
                        }
                    }
                } }
            }
        }
    }
}
