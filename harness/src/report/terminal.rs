//! The report for a terminal: each failure, then the scores, then what to fix first.

use std::io::{self, Write};

use anstyle::{AnsiColor, Color, Style};
use unicode_width::UnicodeWidthStr;

use super::excerpt::{self, Parting};
use super::{LEVELS_EXPLAINED, count};
use crate::case::CaseInfo;
use crate::protocol::Stage;
use crate::run::baseline::{Change, ChangeKind};
use crate::run::log::{CaseResult, Entrant, Run};
use crate::run::score::{Row, Score};
use crate::spec::Evidence;
use crate::terminal::{safe, safe_line};
use crate::verdict::{Difference, Outcome};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = Style::new().fg_color(Some(Color::Ansi(AnsiColor::Red)));
const GREEN: Style = Style::new().fg_color(Some(Color::Ansi(AnsiColor::Green)));
const YELLOW: Style = Style::new().fg_color(Some(Color::Ansi(AnsiColor::Yellow)));

/// How many causes are listed.
const CAUSES: usize = 10;
/// The characters shown before and after the place where two texts part.
const SHOWN: (usize, usize) = (40, 64);
/// The same, for a run of one case.
const SHOWN_ALONE: (usize, usize) = (60, 400);

/// Which results are shown one by one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Show {
    /// None: only the scores and the causes
    Summary,
    /// Each failure that binds the implementation
    Failures,
    /// Also chosen and unsupported cases, and passes below the top rung
    All,
}

/// Writes the report. With `changes` from a baseline, known failures are not shown one by one.
pub fn write(out: &mut dyn Write, run: &Run, show: Show, changes: Option<&[Change]>) -> io::Result<()> {
    let is_alone = run.header.cases.len() == 1;
    for entrant in &run.header.implementations {
        let is_news = |case: &CaseInfo| {
            changes.is_none_or(|all| {
                all.iter().any(|each| each.implementation == entrant.name && each.case == case.id)
            })
        };
        for (case, result) in
            run.results_of(entrant).filter(|(_, result)| is_alone || result.difference.is_some())
        {
            let is_held =
                result.is_failure() && result.outcome != Outcome::NotRun && entrant.is_bound_by(case);
            if show == Show::All || (show == Show::Failures && (is_alone || is_held && is_news(case))) {
                write_result(out, run, entrant, case, result)?;
            }
        }
    }
    let scores = run.scores();
    for score in &scores {
        write_score(out, score)?;
        write_causes(out, run, score)?;
    }
    if !is_alone {
        let levels = LEVELS_EXPLAINED
            .iter()
            .filter(|(level, _)| scores.iter().any(|score| score.levels.contains_key(level)));
        for (level, meaning) in levels {
            writeln!(out, "{DIM}{level}: {meaning}{DIM:#}")?;
        }
        writeln!(out)?;
    }
    for score in &scores {
        let style = if score.causes.is_empty() { GREEN } else { RED }.bold();
        write!(out, "{style}{}{style:#}: {}", safe_line(&score.entrant.name), score.outcomes_in_words())?;
        match score.levels.get(&Evidence::Chosen).filter(|_| !score.entrant.strict) {
            Some(chosen) => writeln!(out, "; {chosen} chosen cases, for information")?,
            None => writeln!(out)?,
        }
    }
    let shard =
        run.header.shard.map(|shard| format!("shard {}/{}, ", shard.index, shard.count)).unwrap_or_default();
    writeln!(out, "{DIM}{shard}{:.1} s{DIM:#}", run.seconds)
}

fn write_result(
    out: &mut dyn Write,
    run: &Run,
    entrant: &Entrant,
    case: &CaseInfo,
    result: &CaseResult,
) -> io::Result<()> {
    let style = match result.difference {
        None => GREEN,
        Some(_) if result.is_failure() && entrant.is_bound_by(case) => RED,
        Some(_) => YELLOW,
    }
    .bold();
    let mut labels = vec![case.evidence.to_string()];
    labels.extend(result.rung.map(|rung| format!("reaches {rung}")));
    labels.extend((run.header.implementations.len() > 1).then(|| entrant.name.clone()));
    let outcome = result.outcome.to_string().to_uppercase();
    writeln!(
        out,
        "{style}{outcome}{style:#} {BOLD}{}{BOLD:#} ({})",
        safe_line(&case.id),
        safe_line(&labels.join(", "))
    )?;
    writeln!(out, "  {DIM}{}{DIM:#}", safe_line(&case.about))?;
    let is_alone = run.header.cases.len() == 1;
    if let Some(difference) = &result.difference {
        write_difference(out, "  ", difference, if is_alone { SHOWN_ALONE } else { SHOWN })?;
    }
    write_rules(out, "  ", run, case)?;
    if is_alone && !result.input.is_empty() {
        write_block(out, "  ", "input", &excerpt::start(&result.input, 1200))?;
    }
    if !result.stderr.trim().is_empty() {
        write_block(
            out,
            "  ",
            "stderr",
            &excerpt::end(result.stderr.trim_end(), if is_alone { 8000 } else { 600 }),
        )?;
    }
    writeln!(out, "  {DIM}rerun{DIM:#}     {}\n", safe_line(&run.rerun(entrant, &case.id)))
}

/// The rules that a case is about, each with its page of the specification.
fn write_rules(out: &mut dyn Write, indent: &str, run: &Run, case: &CaseInfo) -> io::Result<()> {
    let rules = case.rules.iter().map(|id| match run.header.rules.get(id) {
        Some(rule) => format!("{id} (docs/spec/{})", rule.page),
        None => id.clone(),
    });
    writeln!(out, "{indent}{DIM}rules{DIM:#}     {}", safe_line(&rules.collect::<Vec<_>>().join(", ")))
}

/// A difference on its own, without colour.
pub fn plain(difference: &Difference) -> String {
    let mut text = anstream::StripStream::new(Vec::new());
    write_difference(&mut text, "", &excerpt::narrow(difference.clone()), SHOWN_ALONE)
        .expect("memory takes any write");
    String::from_utf8_lossy(&text.into_inner()).into_owned()
}

fn write_difference(
    out: &mut dyn Write,
    indent: &str,
    difference: &Difference,
    shown: (usize, usize),
) -> io::Result<()> {
    writeln!(out, "{indent}{}", safe_line(&difference.cause))?;
    if !difference.place.is_empty() {
        writeln!(out, "{indent}{DIM}at{DIM:#}        {}", safe_line(&difference.place))?;
    }
    if difference.expected.is_empty() && difference.actual.is_empty() {
        return Ok(());
    }
    if difference.expected.is_empty() && !difference.actual.trim().is_empty() {
        return write_block(out, indent, "got", &difference.actual);
    }
    let Parting { before, expected, actual, after } = Parting::of(difference);
    let quote = if needs_quotes(difference) { "\"" } else { "" };
    let before = format!("{quote}{}", safe_line(&excerpt::end(before, shown.0)));
    for (label, own, style) in [("expected", expected, GREEN), ("got", actual, RED)] {
        let rest =
            shown.1.checked_sub(own.chars().count()).map(|left| excerpt::start(after, left.min(shown.0)));
        let (own, rest) = (excerpt::start(own, shown.1), rest.unwrap_or_default());
        writeln!(
            out,
            "{indent}{DIM}{label:<10}{DIM:#}{before}{style}{}{style:#}{}{quote}",
            with_odd_spaces_escaped(&safe_line(&own)),
            safe_line(&rest)
        )?;
    }
    if before.len() < 8 { Ok(()) } else { writeln!(out, "{indent}{:1$}^", "", 10 + before.width()) }
}

/// Whether a reader could not otherwise see where a text ends, or that only whitespace differs.
fn needs_quotes(difference: &Difference) -> bool {
    let Parting { expected, actual, .. } = Parting::of(difference);
    [&difference.expected, &difference.actual].iter().any(|text| text.is_empty() || text.trim() != *text)
        || [expected, actual].iter().all(|own| own.trim().is_empty())
}

/// A no-break space looks like any other.
fn with_odd_spaces_escaped(text: &str) -> String {
    let is_odd = |character: char| character.is_whitespace() && character != ' ';
    text.chars()
        .map(|each| if is_odd(each) { each.escape_unicode().to_string() } else { each.to_string() })
        .collect()
}

fn write_block(out: &mut dyn Write, indent: &str, label: &str, text: &str) -> io::Result<()> {
    for (index, line) in safe(text).split('\n').enumerate() {
        writeln!(out, "{indent}{DIM}{:<8}│{DIM:#} {line}", if index == 0 { label } else { "" })?;
    }
    Ok(())
}

fn write_score(out: &mut dyn Write, score: &Score) -> io::Result<()> {
    let Entrant { name, identity, require, .. } = score.entrant;
    let title = format!("{name} {}", identity.version);
    writeln!(out, "{BOLD}{}{BOLD:#} {DIM}(pass mark: {require}){DIM:#}\n", safe_line(title.trim_end()))?;

    let is_borrowed =
        |stage: &Stage, row: &Row| !identity.claims(*stage) && row.values().any(|tally| tally.is_supported());
    let width = score.areas.keys().map(|area| safe_line(area).width()).max().unwrap_or_default().max(10);
    write_table(
        out,
        score,
        width,
        "area",
        score.areas.iter().map(|(area, row)| (safe_line(area).into_owned(), row)),
    )?;
    write_table(
        out,
        score,
        width,
        "stage",
        score
            .stages
            .iter()
            .map(|(stage, row)| (format!("{stage}{}", if is_borrowed(stage, row) { " *" } else { "" }), row)),
    )?;
    if score.stages.iter().any(|(stage, row)| is_borrowed(stage, row)) {
        writeln!(
            out,
            "  {DIM}* Not declared. It is tried on the cases that its other stages can answer.{DIM:#}\n"
        )?;
    }

    let ladders: Vec<_> =
        score.levels.keys().filter_map(|&level| Some((level, score.ladder(level)?))).collect();
    if let Some((_, first)) = ladders.first() {
        let names: String = first.iter().map(|(rung, _)| format!("  {rung:>6}")).collect();
        writeln!(out, "  {DIM}{:<width$}{names}{DIM:#}", "rung")?;
        for (level, ladder) in &ladders {
            let counts: String =
                ladder.iter().map(|(rung, count)| format!("  {count:>0$}", rung.len().max(6))).collect();
            writeln!(out, "  {:<width$}{counts}", level.to_string())?;
        }
        writeln!(out)?;
    }
    if let Some(operations) = score.operations_in_words() {
        writeln!(out, "  Operations: {operations}\n")?;
    }
    for (note, cases) in &score.notes {
        let which = if cases.len() <= 3 { cases.join(", ") } else { count(cases.len(), "case") };
        writeln!(out, "  {} {DIM}({}){DIM:#}", safe_line(note), safe_line(&which))?;
    }
    if score.notes.is_empty() { Ok(()) } else { writeln!(out) }
}

fn write_table<'a>(
    out: &mut dyn Write,
    score: &Score,
    width: usize,
    heading: &str,
    rows: impl Iterator<Item = (String, &'a Row)>,
) -> io::Result<()> {
    let levels: String = score.levels.keys().map(|level| format!("{:>16}", level.to_string())).collect();
    writeln!(out, "  {DIM}{heading:<width$}{levels}{DIM:#}")?;
    for (name, row) in rows {
        write!(out, "  {name}{:1$}", "", width.saturating_sub(name.width()))?;
        for level in score.levels.keys() {
            let (style, text, percent) = match row.get(level) {
                None => (DIM, "·".to_owned(), String::new()),
                Some(tally) if !tally.is_supported() => (DIM, tally.to_string(), "n/a".to_owned()),
                Some(tally) => {
                    let is_held = tally.has_failures() && (*level < Evidence::Chosen || score.entrant.strict);
                    let style = if tally.passed == tally.total {
                        GREEN
                    } else if is_held {
                        RED
                    } else {
                        YELLOW
                    };
                    (style, tally.to_string(), format!("{}%", tally.percent()))
                }
            };
            write!(out, "{style}{text:>11}{percent:>5}{style:#}")?;
        }
        let unsupported = row.iter().filter(|(_, tally)| tally.unsupported_in_words().is_some());
        let unsupported: Vec<_> =
            unsupported.map(|(level, tally)| format!("{} {level}", tally.unsupported)).collect();
        if !unsupported.is_empty() {
            write!(out, "  {DIM}unsupported: {}{DIM:#}", unsupported.join(", "))?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}

fn write_causes(out: &mut dyn Write, run: &Run, score: &Score) -> io::Result<()> {
    if score.causes.is_empty() {
        return Ok(());
    }
    writeln!(out, "  {BOLD}What to fix first{BOLD:#}\n")?;
    let indent = "      ";
    for (cause, rank) in score.causes.iter().take(CAUSES).zip(1..) {
        writeln!(
            out,
            "  {rank:>2}. {RED}{}{RED:#}: {}",
            count(cause.cases.len(), "case"),
            safe_line(cause.cause)
        )?;
        if let Some(minimised) = cause.minimised {
            write_block(out, indent, "smallest", &excerpt::start(&minimised.input, 1200))?;
            let mut difference = minimised.difference.clone();
            if difference.cause == cause.cause {
                difference.cause = "compared with the reference:".to_owned();
            }
            write_difference(out, indent, &difference, SHOWN)?;
        }
        let case = cause.minimised.map_or(cause.cases[0], |minimised| &minimised.case);
        if let Some(info) = run.header.cases.iter().find(|each| each.id == case) {
            write_rules(out, indent, run, info)?;
        }
        writeln!(out, "{indent}{DIM}rerun{DIM:#}     {}\n", safe_line(&run.rerun(score.entrant, case)))?;
    }
    match score.causes.len().saturating_sub(CAUSES) {
        0 => Ok(()),
        more => writeln!(out, "  and {}: --report lists them all\n", count(more, "more cause")),
    }
}

/// Lists changes, from a baseline or between two runs.
pub fn write_changes(out: &mut dyn Write, changes: &[Change]) -> io::Result<()> {
    let has_several = changes.iter().any(|change| change.implementation != changes[0].implementation);
    for Change { implementation, case, kind, binds, before, after } in changes {
        let style = match kind {
            _ if !binds => DIM,
            ChangeKind::NewFailure | ChangeKind::LoweredRung => RED,
            ChangeKind::NewPass | ChangeKind::RaisedRung => GREEN,
            _ => YELLOW,
        };
        let statuses: Vec<_> = [before].into_iter().chain(after).map(String::as_str).collect();
        let whose = if has_several { format!(" ({implementation})") } else { String::new() };
        let mark = if *binds { "" } else { " (chosen, does not bind)" };
        writeln!(
            out,
            "{style}{kind:<14}{style:#}{}",
            safe_line(&format!("{case}{whose}: {}{mark}", statuses.join(" → ")))
        )?;
    }
    Ok(())
}
