//! The tables that every report of a benchmark shows: a row for each figure, a column for each implementation.

use crate::bench::{Growth, Measurement, Problem, Results, Work, duration_in_words, size_in_words};
use crate::protocol::Stage;
use crate::report::terminal::plain;
use crate::run::score::Tally;
use crate::terminal::safe_line;

/// Enough for a difference, or for the top of a stack trace.
const PROBLEM_LINES: usize = 5;

pub(super) struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<(&'static str, Vec<Option<Cell>>)>,
    /// Each implementation's problems, each in a few lines.
    pub problems: Vec<String>,
}

pub(super) struct Cell {
    pub text: String,
    /// The conformance score of the stages behind the figure.
    pub score: Option<Tally>,
}

/// A label, the stages behind the figure (none for a tick's own), and the figure in words.
type Figure = (&'static str, Option<&'static [Stage]>, fn(&Measurement) -> Option<String>);

const FIGURES: [Figure; 16] = [
    ("compile", Some(&[Stage::Compile]), |each| each.compile_us.map(duration_in_words)),
    ("throughput", Some(&[]), |each| each.compile_mb_per_s.map(|rate| format!("{rate:.1} MB/s"))),
    ("token by token", Some(&[Stage::Stream]), |each| each.token_stream_ms.map(milliseconds)),
    ("first render", Some(&[Stage::Run]), |each| each.first_render_us.map(duration_in_words)),
    ("interaction", Some(&[Stage::Run]), |each| each.interaction_us.map(duration_in_words)),
    ("tick covers", Some(&[]), |each| each.ticks.tick_p50_us.map(|_| tick_stages(each))),
    ("tick p50", None, |each| each.ticks.tick_p50_us.map(duration_in_words)),
    ("tick p99", None, |each| each.ticks.tick_p99_us.map(duration_in_words)),
    ("worst tick", None, |each| each.ticks.tick_worst_us.map(duration_in_words)),
    ("cadence used", Some(&[]), |each| {
        each.ticks.cadence_share.map(|share| format!("{:.3}%", share * 100.0))
    }),
    ("missed ticks", Some(&[]), |each| {
        each.ticks.missed_ticks.map(|missed| format!("{missed} of {}", each.ticks.timed_ticks))
    }),
    ("streams a core", Some(&[]), |each| each.ticks.streams_per_core.map(|streams| streams.to_string())),
    ("encode", Some(&[Stage::Encode]), |each| each.encode_ms.map(milliseconds)),
    ("bytes sent", Some(&[]), |each| each.bytes_sent.map(size_in_words)),
    ("replay", Some(&[Stage::Replay]), |each| each.replay_ms.map(milliseconds)),
    ("peak memory", Some(&[]), |each| each.peak_memory_bytes.map(size_in_words)),
];

pub(super) fn tick_stages(measurement: &Measurement) -> String {
    Vec::from_iter(measurement.ticks.tick_stages.iter().map(Stage::to_string)).join("+")
}

fn milliseconds(milliseconds: f64) -> String {
    duration_in_words(milliseconds * 1e3)
}

pub(super) fn of_input(measurements: &[Measurement]) -> Table {
    let rows = FIGURES.map(|(label, stages, in_words)| {
        let cell = |each: &Measurement| {
            Some(Cell { text: in_words(each)?, score: each.score(stages.unwrap_or(&each.ticks.tick_stages)) })
        };
        (label, measurements.iter().map(cell).collect())
    });
    let problems = measurements.iter().flat_map(problems);
    let title = match &measurements[0] {
        Measurement { input, shape: None, bytes, .. } => format!("{input} ({})", size_in_words(*bytes)),
        Measurement { input, .. } => input.clone(),
    };
    let columns =
        measurements.iter().map(|each| each.implementation.clone() + if each.self_timed { "" } else { " *" });
    Table { title, columns: columns.collect(), rows: without_empty(rows), problems: problems.collect() }
}

/// One for each cause, under the rows that it costs.
fn problems(measurement: &Measurement) -> Vec<String> {
    let mut groups: Vec<(&Problem, Vec<&str>)> = Vec::new();
    for problem in &measurement.problems {
        let rows = match problem.work {
            Work::Compile => "compile",
            Work::Interactions => "first render, interaction",
            Work::CompileTicks | Work::RunTicks => "ticks",
            Work::Tokens => "token by token",
            Work::Encode => "encode",
            Work::Replay => "replay",
        };
        match groups.iter_mut().find(|(first, _)| first.difference.cause == problem.difference.cause) {
            Some((_, known)) if known.contains(&rows) => {}
            Some((_, known)) => known.push(rows),
            None => groups.push((problem, vec![rows])),
        }
    }
    let in_words = |(problem, rows): &(&Problem, Vec<&str>)| {
        let text = plain(&problem.difference);
        let lines: Vec<_> = text.lines().take(PROBLEM_LINES).collect();
        format!("{} ({}): {}", safe_line(&measurement.implementation), rows.join(", "), lines.join("\n  "))
    };
    groups.iter().map(in_words).collect()
}

pub(super) fn of_growth(results: &Results) -> impl Iterator<Item = Table> {
    results.growth.chunk_by(|one, next| one.shape == next.shape).map(|growths| {
        let row = |label, figure: fn(&Growth) -> Option<f64>| {
            let cell = |each| figure(each).map(|times| Cell { text: format!("{times:.1}×"), score: None });
            (label, growths.iter().map(cell).collect())
        };
        Table {
            title: format!("{}, at ten times the size", growths[0].shape),
            columns: growths.iter().map(|each| each.implementation.clone()).collect(),
            rows: without_empty([
                row("compile", |each| each.compile),
                row("token by token", |each| each.token_stream),
                row("first render", |each| each.first_render),
                row("peak memory", |each| each.peak_memory),
            ]),
            problems: Vec::new(),
        }
    })
}

fn without_empty<const N: usize>(
    rows: [(&'static str, Vec<Option<Cell>>); N],
) -> Vec<(&'static str, Vec<Option<Cell>>)> {
    rows.into_iter().filter(|(_, cells)| cells.iter().any(Option::is_some)).collect()
}

/// What a reader needs to know about the tables.
pub(super) fn notes(results: &Results) -> Vec<String> {
    let any = |holds: fn(&Measurement) -> bool| results.results.iter().any(holds);
    let rounds = crate::report::count(results.rounds, "round");
    let mut notes = vec![format!(
        "Medians of up to {rounds}, on text that each process had not seen (seed {}).",
        results.seed
    )];
    if any(|each| !each.conformance.is_empty()) {
        notes.push(
            "Beside a time is the conformance score of its stage, at the strongest level of evidence."
                .to_owned(),
        );
    }
    if any(|each| !each.self_timed) {
        notes.push(
            "* Without the timing feature: each time includes a round trip, and each tick a fresh start."
                .to_owned(),
        );
    }
    if any(|each| each.problems.iter().any(|problem| problem.withheld)) {
        notes.push("A time whose result is wrong is left out: --allow-wrong shows it.".to_owned());
    }
    notes
}
