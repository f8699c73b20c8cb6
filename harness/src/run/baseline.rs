//! Known failures, and what changed between two runs. A baseline changes the exit status, never a score.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::log::Run;
use crate::input;
use crate::verdict::Outcome;

const VERSION: u32 = 1;
/// The status of a case that a baseline leaves out.
const CLEAN: &str = "pass";

/// The status of every case that did not pass at the top rung, by implementation and id.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    implementations: BTreeMap<String, BTreeMap<String, String>>,
}

/// A case whose status is not what it was.
#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    /// Whose case it is.
    pub implementation: String,
    /// Its id.
    pub case: String,
    /// How it changed.
    pub kind: ChangeKind,
    /// Its status before, if it had one.
    pub before: Option<String>,
    /// Its status now, if it has one.
    pub after: Option<String>,
}

/// The kinds of [`Change`], the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    /// It passed, and no longer does.
    NewFailure,
    /// It reaches a lower rung.
    LoweredRung,
    /// It fails in another way.
    OtherFailure,
    /// It reaches a higher rung.
    RaisedRung,
    /// It did not pass, and now does.
    NewPass,
    /// There is no longer such a case.
    Stale,
    /// There was no such case.
    Added,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, implementations: BTreeMap::new() }
    }
}

impl Baseline {
    /// Reads a baseline file.
    pub fn read(path: &Path) -> Result<Self> {
        let baseline: Self = input::read_json(path)?;
        let (name, version) = (input::name(path), baseline.version);
        ensure!(
            version == VERSION,
            "{name} is a baseline of version {version}, and this dil reads {VERSION}"
        );
        Ok(baseline)
    }

    /// Takes in a run's results. Entries that the run says nothing about are kept.
    pub fn update(&mut self, run: &Run) -> Result<()> {
        let stale: Vec<_> =
            self.changes(run).into_iter().filter(|change| change.kind == ChangeKind::Stale).collect();
        for entrant in &run.header.implementations {
            let entries = self.implementations.entry(entrant.name.clone()).or_default();
            for change in stale.iter().filter(|change| change.implementation == entrant.name) {
                entries.remove(&change.case);
            }
            for (case, result) in run.results_of(entrant) {
                ensure!(
                    result.outcome != Outcome::NotRun,
                    "no baseline is written, because {} was not run on every case: raise --restarts",
                    entrant.name
                );
                entries.remove(&case.id);
                if entrant.is_bound_by(case) && result.status() != CLEAN {
                    entries.insert(case.id.clone(), result.status());
                }
            }
        }
        Ok(())
    }

    /// Every way in which a run is not as recorded.
    pub fn changes(&self, run: &Run) -> Vec<Change> {
        let mut changes = Vec::new();
        let no_entries = BTreeMap::new();
        for entrant in &run.header.implementations {
            let entries = self.implementations.get(&entrant.name).unwrap_or(&no_entries);
            for (case, result) in run.results_of(entrant).filter(|(case, _)| entrant.is_bound_by(case)) {
                let before = entries.get(&case.id).map_or(CLEAN, String::as_str);
                changes.extend(Change::new(&entrant.name, &case.id, Some(before), Some(&result.status())));
            }
            // Only a run of every case can tell that one is gone.
            let is_gone =
                |id: &String| !run.header.filtered && !run.header.cases.iter().any(|case| case.id == *id);
            for (id, before) in entries.iter().filter(|(id, _)| is_gone(id)) {
                changes.extend(Change::new(&entrant.name, id, Some(before), None));
            }
        }
        changes.sort_by_key(|change| change.kind);
        changes
    }
}

/// What changed from one run to another. Implementations are paired by name, unless each run has only one.
pub fn changes_between(old: &Run, new: &Run) -> Result<Vec<Change>> {
    let (before, after) = (&old.header.implementations, &new.header.implementations);
    let is_one_pair = before.len() == 1 && after.len() == 1;
    let pairs: Vec<_> = (after.iter())
        .filter_map(|after| Some((before.iter().find(|each| is_one_pair || each.name == after.name)?, after)))
        .collect();
    ensure!(!pairs.is_empty(), "the two runs have no implementation in common");

    let mut changes = Vec::new();
    for (before, after) in pairs {
        let mut statuses: BTreeMap<_, [Option<String>; 2]> = BTreeMap::new();
        for (side, (run, entrant)) in [(old, before), (new, after)].into_iter().enumerate() {
            for (case, result) in run.results_of(entrant) {
                statuses.entry(&case.id).or_default()[side] = Some(result.status());
            }
        }
        changes.extend(statuses.into_iter().filter_map(|(id, [before_status, after_status])| {
            Change::new(&after.name, id, before_status.as_deref(), after_status.as_deref())
        }));
    }
    changes.sort_by_key(|change| change.kind);
    Ok(changes)
}

impl Change {
    fn new(implementation: &str, case: &str, before: Option<&str>, after: Option<&str>) -> Option<Self> {
        let kind = match (before, after) {
            _ if before == after => return None,
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Stale,
            (Some(before), Some(after)) => match (passes(before), passes(after)) {
                (true, false) => ChangeKind::NewFailure,
                (false, true) => ChangeKind::NewPass,
                _ if height(after) < height(before) => ChangeKind::LoweredRung,
                _ if height(after) > height(before) => ChangeKind::RaisedRung,
                _ => ChangeKind::OtherFailure,
            },
        };
        let (before, after) = (before.map(str::to_owned), after.map(str::to_owned));
        Some(Self { implementation: implementation.to_owned(), case: case.to_owned(), kind, before, after })
    }
}

fn passes(status: &str) -> bool {
    status.starts_with(CLEAN)
}

/// The rung in a status, where a clean pass is above all and a bare failure below all.
fn height(status: &str) -> usize {
    let ends = ["at text", "at tree", "at syntax", "at bytes", CLEAN];
    ends.iter().position(|end| status.ends_with(end)).map_or(0, |index| index + 1)
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::NewFailure => "new failure",
            Self::LoweredRung => "lowered rung",
            Self::OtherFailure => "other failure",
            Self::RaisedRung => "raised rung",
            Self::NewPass => "new pass",
            Self::Stale => "no such case",
            Self::Added => "new case",
        })
    }
}
