//! The run log: JSON lines from which every report is made. See docs/reports.md.

use std::collections::{BTreeMap, HashMap};
use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::bench::Results;
use crate::case::{CaseInfo, Shard};
use crate::input;
use crate::protocol::Identity;
use crate::report::excerpt;
use crate::spec::Evidence;
use crate::trial::{Findings, Question};
use crate::verdict::{Difference, Fault, Operations, Outcome, Rung};

/// The version of the log's format. New optional fields and new types of record do not change it.
pub const VERSION: u32 = 1;

/// A line of the log.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Record {
    /// The first line.
    Header(Header),
    /// One for each case and implementation, in no order.
    Result(CaseResult),
    /// A failure, made small.
    Minimised(Minimised),
    /// A benchmark of the implementations.
    Speed(Results),
    /// The last line. A log without one was cut short.
    Footer(Footer),
    /// A type that a later version added.
    #[serde(other)]
    Unknown,
}

/// What was to be run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    /// See [`VERSION`].
    pub version: u32,
    /// The version of `dil`.
    pub dil: String,
    /// When the run started, in seconds since 1970.
    pub started: u64,
    /// A digest of the chosen cases' ids, levels and sources.
    pub corpus: String,
    /// Whether filters left any case out.
    pub filtered: bool,
    /// The part of the cases that this log holds.
    pub shard: Option<Shard>,
    /// The options that a rerun of one case needs.
    pub options: Vec<String>,
    /// Who was judged.
    pub implementations: Vec<Entrant>,
    /// The chosen cases in order of id, of all shards.
    pub cases: Vec<CaseInfo>,
    /// The rules that they are about.
    pub rules: BTreeMap<String, RuleInfo>,
}

/// An implementation in a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    /// The name that it declared, made unique within the run.
    pub name: String,
    /// Its answer to the handshake.
    pub identity: Identity,
    /// The adapter's command. The built-in reference has none.
    pub command: Option<String>,
    /// Its pass mark.
    pub require: Rung,
    /// Whether `chosen` cases are held against it.
    pub strict: bool,
}

/// What reports say of a rule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleInfo {
    /// Its level.
    pub evidence: Evidence,
    /// Its file in docs/spec.
    pub page: String,
    /// Its first paragraph.
    pub summary: String,
}

/// How one case ended for one implementation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// The [`Entrant`]'s name.
    pub implementation: String,
    /// The case's id.
    pub case: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The rung that a compiler's output reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rung: Option<Rung>,
    /// The operations that its steps took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operations: Option<Operations>,
    /// Why it did not pass, or passed below the top rung.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// The allowances and known differences that the verdict leans on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The start of what the implementation was last given, for a failure or a case that is run alone.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub input: String,
    /// The end of what it wrote to standard error, likewise.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    /// How long the case took, judging included.
    pub micros: u64,
}

/// A small input that fails as a case does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Minimised {
    /// The [`Entrant`]'s name.
    pub implementation: String,
    /// The case that it was made from.
    pub case: String,
    /// The small input.
    pub input: String,
    /// How the answer to it differs from the reference's.
    pub difference: Difference,
}

/// The end of a whole log.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Footer {
    /// How many results stand before it.
    pub results: usize,
    /// How long the run took.
    pub seconds: f64,
}

/// A whole run, or the shards of one put together.
#[derive(Debug, Clone)]
pub struct Run {
    /// What was to be run.
    pub header: Header,
    /// By implementation, then by case.
    pub results: BTreeMap<String, BTreeMap<String, CaseResult>>,
    /// The failures that were made small.
    pub minimised: Vec<Minimised>,
    /// A benchmark to show with it.
    pub speed: Option<Results>,
    /// How long it took, shards added up.
    pub seconds: f64,
}

impl Record {
    /// The record as a line of the log.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a record is JSON") + "\n"
    }
}

impl CaseResult {
    pub(super) fn new(
        implementation: &str,
        case: &str,
        verdict: Result<(), Fault>,
        findings: Findings,
    ) -> Self {
        let (outcome, difference) = match verdict {
            Ok(()) => (Outcome::Pass, findings.shortfall),
            Err(fault) => (fault.outcome(), Some(fault.into_difference())),
        };
        Self {
            implementation: implementation.to_owned(),
            case: case.to_owned(),
            outcome,
            rung: findings.rung,
            operations: findings.operations,
            difference: difference.map(excerpt::narrow),
            notes: findings.notes,
            input: String::new(),
            stderr: String::new(),
            micros: 0,
        }
    }

    pub(super) fn attach(&mut self, question: Option<&Question>, stderr: String, is_alone: bool) {
        if (self.is_failure() || is_alone) && self.outcome != Outcome::NotRun {
            self.input =
                question.map(|question| excerpt::start(&question.to_string(), 4000)).unwrap_or_default();
            self.stderr = stderr;
        }
    }

    /// Whether it went wrong. A case that is unsupported did not, though it scores nothing.
    pub fn is_failure(&self) -> bool {
        !matches!(self.outcome, Outcome::Pass | Outcome::Unsupported)
    }

    /// The outcome, with the rung unless it is a pass at the top one: `pass`, `fail at text`.
    pub fn status(&self) -> String {
        match self.rung.filter(|&rung| rung < Rung::Bytes || self.outcome != Outcome::Pass) {
            Some(rung) => format!("{} at {rung}", self.outcome),
            None => self.outcome.to_string(),
        }
    }
}

impl Entrant {
    /// Whether a case may be held against it.
    pub fn is_bound_by(&self, case: &CaseInfo) -> bool {
        self.strict || case.evidence < Evidence::Chosen
    }
}

impl Run {
    /// A run with no result yet.
    pub fn new(header: Header) -> Self {
        Self { header, results: BTreeMap::new(), minimised: Vec::new(), speed: None, seconds: 0.0 }
    }

    /// Takes in a record that follows the header.
    pub fn add(&mut self, record: Record) -> Result<()> {
        match record {
            Record::Result(result) => {
                let results = self.results.entry(result.implementation.clone()).or_default();
                if let Some(twice) = results.insert(result.case.clone(), result) {
                    bail!("{} has two results for {}", twice.implementation, twice.case);
                }
            }
            Record::Minimised(minimised) => self.minimised.push(minimised),
            Record::Speed(results) => self.speed = Some(results),
            Record::Footer(footer) => self.seconds += footer.seconds,
            Record::Header(_) => bail!("it has a second header"),
            Record::Unknown => {}
        }
        Ok(())
    }

    /// The whole run as one log.
    pub fn to_log(&self) -> String {
        let results = self.results.values().flat_map(BTreeMap::values).cloned();
        let footer =
            Footer { results: self.results.values().map(BTreeMap::len).sum(), seconds: self.seconds };
        let records = ([Record::Header(self.header.clone())].into_iter())
            .chain(results.map(Record::Result))
            .chain(self.minimised.iter().cloned().map(Record::Minimised))
            .chain(self.speed.clone().map(Record::Speed))
            .chain([Record::Footer(footer)]);
        records.map(|record| record.to_line()).collect()
    }

    /// One implementation's results, in order of id.
    pub fn results_of(&self, entrant: &Entrant) -> impl Iterator<Item = (&CaseInfo, &CaseResult)> {
        let results = self.results.get(&entrant.name);
        self.header.cases.iter().filter_map(move |case| Some((case, results?.get(&case.id)?)))
    }

    /// The failures that are held against an implementation.
    pub fn failures_of<'a>(
        &'a self,
        entrant: &'a Entrant,
    ) -> impl Iterator<Item = (&'a CaseInfo, &'a CaseResult)> {
        self.results_of(entrant).filter(|(case, result)| result.is_failure() && entrant.is_bound_by(case))
    }

    /// The shell command that runs one case again.
    pub fn rerun(&self, entrant: &Entrant, case: &str) -> String {
        let mut words = vec!["dil".to_owned(), "test".to_owned()];
        let mut default_mark = Rung::Bytes;
        if let Some(command) = &entrant.command {
            words.extend(["--adapter".to_owned(), command.clone()]);
            words.extend(entrant.strict.then(|| "--strict".to_owned()));
            default_mark = Rung::Tree;
        }
        if entrant.require != default_mark {
            words.extend(["--require".to_owned(), entrant.require.to_string()]);
        }
        words.extend(self.header.options.iter().cloned());
        words.extend(["--case".to_owned(), case.to_owned()]);
        shell_words::join(words)
    }

    /// Reads logs of the same cases: the shards of one run, or runs of several implementations.
    /// Every implementation must have a result for every case, so that no score stands on a part of them.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut merged = None;
        for path in paths {
            read_into(&mut merged, path)
                .with_context(|| format!("cannot use {} as a run log", input::name(path)))?;
        }
        let mut run: Self = merged.context("no run log is named")?;
        run.header.shard = None;
        for entrant in &run.header.implementations {
            let (found, planned) = (run.results_of(entrant).count(), run.header.cases.len());
            ensure!(
                found == planned,
                "{} has results for {found} of {planned} cases: name every shard's log",
                entrant.name
            );
        }
        Ok(run)
    }

    fn join(&mut self, header: Header) -> Result<()> {
        ensure!(header.corpus == self.header.corpus, "it is of other cases than the log before it");
        let known: HashMap<_, _> = self
            .header
            .implementations
            .iter()
            .map(|entrant| (entrant.name.clone(), entrant.clone()))
            .collect();
        for entrant in header.implementations {
            match known.get(&entrant.name) {
                None => self.header.implementations.push(entrant),
                Some(known) => ensure!(
                    (&known.identity, known.require, known.strict)
                        == (&entrant.identity, entrant.require, entrant.strict),
                    "{} has another version or pass mark than in the log before it",
                    entrant.name
                ),
            }
        }
        Ok(())
    }
}

fn read_into(merged: &mut Option<Run>, path: &Path) -> Result<()> {
    // A folder that --report wrote stands for the log in it.
    let path = &if path.is_dir() { path.join(crate::report::LOG_FILE) } else { path.to_owned() };
    let mut lines = input::open(path)?
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    let first: serde_json::Value =
        serde_json::from_str(&lines.next().context("it is empty")?.0?).context("line 1")?;
    ensure!(first["type"] == "header", "its first line is not a header");
    ensure!(first["version"] == VERSION, "its version is {}, and this dil reads {VERSION}", first["version"]);
    let header: Header = serde_json::from_value(first).context("line 1")?;
    let run = match merged {
        Some(run) => run.join(header).map(|()| run)?,
        None => merged.insert(Run::new(header)),
    };

    let mut results = 0;
    while let Some((line, number)) = lines.next() {
        let record = match serde_json::from_str(&line?) {
            Err(error) if error.is_eof() => break,
            record => record.with_context(|| format!("line {number}"))?,
        };
        results += usize::from(matches!(record, Record::Result(_)));
        if let Record::Footer(footer) = &record {
            ensure!(
                footer.results == results,
                "it has {results} results, and its footer says {}",
                footer.results
            );
            ensure!(lines.next().is_none(), "more follows its footer: name each log as a file of its own");
            return run.add(record);
        }
        run.add(record)?;
    }
    bail!("it has no footer: the run was cut short after {results} results")
}
