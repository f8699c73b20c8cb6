//! Known failures, and what changed between two runs. A baseline changes the exit status, never a score.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::log::{Entrant, Run};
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
    /// Whether the case may be held against the implementation.
    pub binds: bool,
    /// Its status before.
    pub before: String,
    /// Its status now, if it has one.
    pub after: Option<String>,
}

/// Two runs, compared on the cases that both have.
#[derive(Debug)]
pub struct Comparison {
    /// What changed among them, the worst first.
    pub changes: Vec<Change>,
    /// How many there are.
    pub shared: usize,
    /// How many only the earlier run has.
    pub only_old: usize,
    /// How many only the later run has.
    pub only_new: usize,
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

    /// Fails unless it records each of these. A missing one would be read as having passed every case.
    pub fn check_names<'a>(&self, entrants: impl IntoIterator<Item = &'a Entrant>) -> Result<()> {
        for Entrant { name, .. } in entrants {
            let known: Vec<_> = self.implementations.keys().map(|name| format!("`{name}`")).collect();
            ensure!(
                self.implementations.contains_key(name),
                "the baseline has no entry for `{name}` (it has {}): rename one, or use --write-baseline",
                if known.is_empty() { "none".to_owned() } else { known.join(", ") }
            );
        }
        Ok(())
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
                changes.extend(Change::new(&entrant.name, &case.id, true, before, Some(&result.status())));
            }
            // Only a run of every case can tell that one is gone.
            let is_gone =
                |id: &String| !run.header.filtered && !run.header.cases.iter().any(|case| case.id == *id);
            for (id, before) in entries.iter().filter(|(id, _)| is_gone(id)) {
                changes.extend(Change::new(&entrant.name, id, true, before, None));
            }
        }
        changes.sort_by_key(|change| change.kind);
        changes
    }
}

/// What changed from one run to another. Implementations are paired by name, unless each run has only one.
pub fn compare(old: &Run, new: &Run) -> Result<Comparison> {
    let (before, after) = (&old.header.implementations, &new.header.implementations);
    let is_one_pair = before.len() == 1 && after.len() == 1;
    let pairs: Vec<_> = (after.iter())
        .filter_map(|after| Some((before.iter().find(|each| is_one_pair || each.name == after.name)?, after)))
        .collect();
    ensure!(!pairs.is_empty(), "the two runs have no implementation in common");

    let old_ids: HashSet<_> = old.header.cases.iter().map(|case| &case.id).collect();
    let shared = new.header.cases.iter().filter(|case| old_ids.contains(&case.id)).count();
    ensure!(shared > 0, "the two runs have no case in common");

    let mut changes = Vec::new();
    for (before, after) in pairs {
        changes.extend(new.results_of(after).filter_map(|(case, result)| {
            let earlier = old.results.get(&before.name)?.get(&case.id)?.status();
            Change::new(&after.name, &case.id, after.is_bound_by(case), &earlier, Some(&result.status()))
        }));
    }
    changes.sort_by_key(|change| (!change.binds, change.kind));
    Ok(Comparison {
        changes,
        shared,
        only_old: old_ids.len().saturating_sub(shared),
        only_new: new.header.cases.len() - shared,
    })
}

impl Change {
    fn new(implementation: &str, case: &str, binds: bool, before: &str, after: Option<&str>) -> Option<Self> {
        let kind = match after {
            None => ChangeKind::Stale,
            Some(after) if after == before => return None,
            Some(after) => match (passes(before), passes(after)) {
                (true, false) => ChangeKind::NewFailure,
                (false, true) => ChangeKind::NewPass,
                _ if height(after) < height(before) => ChangeKind::LoweredRung,
                _ if height(after) > height(before) => ChangeKind::RaisedRung,
                _ => ChangeKind::OtherFailure,
            },
        };
        let (before, after) = (before.to_owned(), after.map(str::to_owned));
        Some(Self {
            implementation: implementation.to_owned(),
            case: case.to_owned(),
            kind,
            binds,
            before,
            after,
        })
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
        })
    }
}
