//! One self-contained page: the implementations side by side, then rule by rule, then case by case.
//!
//! It has no script. Folding is `<details>`, and the theme and the filter are form controls that the style reads.

mod drill;
mod overview;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::count;
use crate::run::log::Run;
use crate::run::score::Tally;
use crate::spec::Evidence;

pub(super) fn render(run: &Run) -> String {
    let scores = run.scores();
    let header = &run.header;
    let names: Vec<_> = header.implementations.iter().map(|entrant| entrant.name.as_str()).collect();
    let case_count = header.implementations.first().map_or(0, |first| run.results_of(first).count());
    let has_causes = scores.iter().any(|score| !score.causes.is_empty());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "DIL conformance: " (names.join(", ")) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body style={ "--columns:" (names.len()) } {
                nav {
                    a.brand href="#" { "dil" }
                    a href="#scores" { "Scores" }
                    @if has_causes { a href="#causes" { "What to fix" } }
                    @if run.speed.is_some() { a href="#speed" { "Speed" } }
                    a href="#rules" { "Rules" }
                    a href="#cases" { "Cases" }
                    fieldset.theme aria-label="Theme" {
                        @for (id, label) in [("auto", "Auto"), ("light", "Light"), ("dark", "Dark")] {
                            label { input type="radio" name="theme" id=(id) checked[id == "auto"]; (label) }
                        }
                    }
                }
                main {
                    header {
                        h1 { "DIL conformance" }
                        p.lead {
                            "How closely " (count(names.len(), "implementation")) " of DIL, the language of ChatGPT's "
                            "Intelligent UI, " (if names.len() == 1 { "follows" } else { "follow" })
                            " what is known of production, over " (count(case_count, "case")) "."
                        }
                        p.meta {
                            "dil " (header.dil) " · " (date(header.started)) " · corpus " code { (header.corpus) }
                            @if let Some(shard) = header.shard { " · shard " (shard.index) " of " (shard.count) }
                            @if header.filtered { " · a selection of the cases" }
                        }
                    }
                    (overview::cards(&scores))
                    (overview::scores(&scores))
                    @if has_causes { (overview::causes(run, &scores)) }
                    @if let Some(results) = &run.speed { (super::speed::section(results)) }
                    (drill::rules(run))
                    (drill::cases(run))
                }
                footer {
                    "Each case has one vote, and a case that is unsupported scores nothing. "
                    "This suite is independent of OpenAI, and its corpus is model-written."
                }
            }
        }
        "\n"
    };
    crate::terminal::safe(&page.0).into_owned()
}

fn date(seconds: u64) -> String {
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds.min(u64::from(u32::MAX)));
    humantime::format_rfc3339_seconds(time).to_string()[..10].to_owned()
}

fn level(evidence: Evidence) -> Markup {
    html! { span class={ "level " (evidence) } { (evidence) } }
}

/// The class that colours a tally.
fn tone(tally: Tally) -> &'static str {
    match tally {
        _ if !tally.is_supported() => "off",
        _ if tally.passed == tally.total => "good",
        _ if tally.percent() >= 50 || !tally.has_failures() => "some",
        _ => "bad",
    }
}

/// Our own words, in which backticks mark code.
fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}
