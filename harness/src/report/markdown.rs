//! The report for a pull request or a job summary.

use super::terminal::plain;
use super::{LEVELS_EXPLAINED, count};
use crate::run::log::Run;
use crate::run::score::Score;
use crate::terminal::{safe, safe_line};

/// How many causes are listed for each implementation.
const CAUSES: usize = 10;

pub(super) fn render(run: &Run) -> String {
    let scores = run.scores();
    let mut blocks = vec!["# DIL conformance".to_owned(), table(&scores)];
    let is_used = |level: &_| scores.iter().any(|score| score.levels.contains_key(level));
    let levels = LEVELS_EXPLAINED.iter().filter(|(level, _)| is_used(level));
    blocks.push(
        levels.map(|(level, meaning)| format!("- **{level}**: {meaning}")).collect::<Vec<_>>().join("\n"),
    );

    for score in &scores {
        let entrant = score.entrant;
        blocks.push(format!(
            "## {}",
            text(format!("{} {}", entrant.name, entrant.identity.version).trim_end())
        ));
        blocks.push(format!("Pass mark: {}. Binding cases: {}.", entrant.require, score.outcomes_in_words()));
        blocks.extend(score.operations_in_words().map(|operations| format!("Operations: {operations}.")));
        blocks.extend(ladder(score));
        let notes = score
            .notes
            .iter()
            .map(|(note, cases)| format!("- {} ({})", text(note), count(cases.len(), "case")));
        blocks.extend((!score.notes.is_empty()).then(|| notes.collect::<Vec<_>>().join("\n")));

        for cause in score.causes.iter().take(CAUSES) {
            blocks.push(format!("### {}: {}", count(cause.cases.len(), "case"), text(cause.cause)));
            let case = cause.minimised.map_or(cause.cases[0], |minimised| &minimised.case);
            let found = run.results[&entrant.name][case].difference.as_ref();
            blocks.extend(cause.minimised.map(|minimised| fenced(&minimised.input)));
            blocks.extend(
                cause.minimised.map(|each| &each.difference).or(found).map(|each| fenced(&plain(each))),
            );
            blocks.push(fenced(&run.rerun(entrant, case)));
        }
        let more = score.causes.len().saturating_sub(CAUSES);
        blocks.extend((more > 0).then(|| format!("And {}.", count(more, "more cause"))));
    }
    blocks.join("\n\n") + "\n"
}

fn table(scores: &[Score]) -> String {
    let names = scores.iter().map(|score| text(&score.entrant.name));
    let mut rows = vec![["Stage", "Evidence"].map(str::to_owned).into_iter().chain(names).collect()];
    for (stage, row) in scores.first().into_iter().flat_map(|first| &first.stages) {
        for level in row.keys() {
            let cells =
                scores.iter().map(|score| match score.stages.get(stage).and_then(|row| row.get(level)) {
                    Some(tally) if tally.is_supported() => {
                        let unsupported = tally.unsupported_in_words().map(|words| format!(", {words}"));
                        format!("{tally} ({}%){}", tally.percent(), unsupported.unwrap_or_default())
                    }
                    _ => "unsupported".to_owned(),
                });
            rows.push([stage.to_string(), level.to_string()].into_iter().chain(cells).collect());
        }
    }
    pipes(rows)
}

fn ladder(score: &Score) -> Option<String> {
    let mut rows = Vec::new();
    for &level in score.levels.keys() {
        let Some(ladder) = score.ladder(level) else { continue };
        if rows.is_empty() {
            rows.push(
                ["Rung reached".to_owned()].into_iter().chain(ladder.clone().map(|(rung, _)| rung)).collect(),
            );
        }
        rows.push(
            [level.to_string()].into_iter().chain(ladder.map(|(_, count)| count.to_string())).collect(),
        );
    }
    (!rows.is_empty()).then(|| pipes(rows))
}

fn pipes(mut rows: Vec<Vec<String>>) -> String {
    rows.insert(1, vec!["---".to_owned(); rows[0].len()]);
    rows.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect::<Vec<_>>().join("\n")
}

/// Text that stays text: no markup, no link and no mention.
fn text(text: &str) -> String {
    let mut escaped = String::new();
    for character in safe_line(text).chars() {
        escaped
            .extend("\\`*_[]<>|&~#$@!:".contains(character).then_some('\\').into_iter().chain([character]));
    }
    escaped
}

fn fenced(content: &str) -> String {
    let longest = content.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", safe(content.trim_end()))
}
