//! SVG badges: one for each implementation and binding evidence level, with the stages that it declares.

use std::collections::HashSet;

use maud::html;

use crate::run::log::Run;
use crate::run::score::Tally;
use crate::spec::Evidence;

/// Each badge's file name and text.
pub(super) fn render_all(run: &Run) -> Vec<(String, String)> {
    let mut badges = Vec::new();
    let mut stems = HashSet::new();
    for score in run.scores() {
        let mut stem: String = (score.entrant.name.chars().take(60))
            .map(|each| if each.is_ascii_alphanumeric() { each.to_ascii_lowercase() } else { '-' })
            .collect();
        while !stems.insert(stem.clone()) {
            stem.push('_');
        }
        for level in score.levels.keys().filter(|&&level| level < Evidence::Chosen) {
            let stages = score.stages.iter().filter_map(|(stage, row)| Some((stage, *row.get(level)?)));
            let stages: Vec<_> = stages
                .filter(|(stage, tally)| score.entrant.identity.claims(**stage) && tally.is_supported())
                .collect();
            // The colour tells of failures, and a case that is unsupported is not one.
            let answered =
                |tally: &Tally| Tally { total: tally.total - tally.unsupported, unsupported: 0, ..*tally };
            let Some(worst) = stages.iter().map(|(_, tally)| answered(tally).percent()).min() else {
                continue;
            };
            let message = stages.iter().map(|(stage, tally)| match tally.unsupported_in_words() {
                Some(unsupported) => format!("{stage} {}% ({unsupported})", tally.percent()),
                None => format!("{stage} {}%", tally.percent()),
            });
            let message: Vec<_> = message.collect();
            let colour = match worst {
                100 => "#1a7f37",
                80.. => "#6b7a00",
                50.. => "#b35900",
                _ => "#cf222e",
            };
            badges.push((
                format!("badge-{stem}-{level}.svg"),
                badge(&format!("DIL {level}"), &message.join(" · "), colour),
            ));
        }
    }
    badges
}

fn badge(label: &str, message: &str, colour: &str) -> String {
    // `textLength` makes any font fit these widths.
    let [left, right] = [label, message].map(|text| text.chars().count() * 13 / 2 + 12);
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(left + right) height="20" role="img" {
            title { (label) ": " (message) }
            clipPath id="round" { rect width=(left + right) height="20" rx="3" {} }
            g clip-path="url(#round)" {
                rect width=(left) height="20" fill="#444c56" {}
                rect x=(left) width=(right) height="20" fill=(colour) {}
            }
            g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" {
                text x="6" y="14" textLength=(left - 12) { (label) }
                text x=(left + 6) y="14" textLength=(right - 12) { (message) }
            }
        }
        "\n"
    };
    svg.0
}
