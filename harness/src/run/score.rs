//! The one scoring function, from which every report takes its figures.
//!
//! Each case has one vote. The denominator is every chosen case, supported or not, and evidence levels are never
//! added together.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::log::{CaseResult, Entrant, Minimised, Run};
use crate::protocol::Stage;
use crate::spec::Evidence;
use crate::verdict::{Operations, Outcome, Rung};

/// A count of cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Those that passed.
    pub passed: usize,
    /// Those that the implementation does not claim to handle.
    pub unsupported: usize,
    /// All of them.
    pub total: usize,
}

/// A tally for each evidence level that has a case.
pub type Row = BTreeMap<Evidence, Tally>;

/// How one implementation did.
#[derive(Debug, Serialize)]
pub struct Score<'a> {
    /// Who it is.
    #[serde(flatten)]
    pub entrant: &'a Entrant,
    /// All cases.
    pub levels: Row,
    /// By stage.
    pub stages: BTreeMap<Stage, Row>,
    /// By the first part of the id.
    pub areas: BTreeMap<&'a str, Row>,
    /// How many compiler cases of each level stopped at each rung.
    pub rungs: BTreeMap<Evidence, BTreeMap<Rung, usize>>,
    /// How its captures and their revisions ended.
    pub captures: BTreeMap<Outcome, usize>,
    /// How the other cases that bind it ended.
    pub outcomes: BTreeMap<Outcome, usize>,
    /// The operations of all cases that count them.
    pub operations: Option<Operations>,
    /// What its failures have in common, the costliest first.
    pub causes: Vec<Cause<'a>>,
    /// Each allowance and known difference, with the cases that lean on it.
    pub notes: BTreeMap<&'a str, Vec<&'a str>>,
}

/// Failures with one cause.
#[derive(Debug, Serialize)]
pub struct Cause<'a> {
    /// The check that found them.
    pub check: &'a str,
    /// What is wrong.
    pub cause: &'a str,
    /// The cases that it costs, the one with the shortest input first.
    pub cases: Vec<&'a str>,
    /// One of them, made small.
    pub minimised: Option<&'a Minimised>,
}

impl Tally {
    /// Counts a case.
    pub fn add(&mut self, result: &CaseResult) {
        self.passed += usize::from(result.outcome == Outcome::Pass);
        self.unsupported += usize::from(result.outcome == Outcome::Unsupported);
        self.total += 1;
    }

    /// Rounded down, so that 100 means every case.
    pub fn percent(self) -> usize {
        (self.passed * 100).checked_div(self.total).unwrap_or_default()
    }

    /// Whether any case was answered.
    pub fn is_supported(self) -> bool {
        self.unsupported < self.total
    }

    /// Such as `3 unsupported`, if some cases are and others are not.
    pub fn unsupported_in_words(self) -> Option<String> {
        (self.unsupported > 0 && self.is_supported()).then(|| format!("{} unsupported", self.unsupported))
    }

    /// Whether any case went wrong.
    pub fn has_failures(self) -> bool {
        self.passed + self.unsupported < self.total
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.passed, self.total)
    }
}

impl Score<'_> {
    /// Such as `10 pass, 2 fail`.
    pub fn outcomes_in_words(&self) -> String {
        let words = |outcomes: &BTreeMap<Outcome, usize>| {
            outcomes
                .iter()
                .map(|(outcome, count)| format!("{count} {outcome}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match (words(&self.captures), words(&self.outcomes)) {
            (captures, others) if captures.is_empty() && others.is_empty() => "no case binds it".to_owned(),
            (captures, others) if captures.is_empty() || others.is_empty() => captures + &others,
            (captures, others) => format!("{captures} among captures; {others} among other cases"),
        }
    }

    /// Such as `1.50× the minimum (30 for 20)`.
    pub fn operations_in_words(&self) -> Option<String> {
        let Operations { count, minimum } = self.operations?;
        Some(format!("{:.2}× the minimum ({count} for {minimum})", count as f64 / minimum.max(1) as f64))
    }

    /// How many compiler cases of a level stopped at each rung, from the top; then how many reached none, and how
    /// many are unsupported.
    pub fn ladder(&self, evidence: Evidence) -> Option<[(String, usize); 6]> {
        let tally = self.stages.get(&Stage::Compile)?.get(&evidence).filter(|tally| tally.is_supported())?;
        let count =
            |rung| self.rungs.get(&evidence).and_then(|rungs| rungs.get(&rung)).copied().unwrap_or_default();
        let [bytes, syntax, tree, text] =
            [Rung::Bytes, Rung::Syntax, Rung::Tree, Rung::Text].map(|rung| (rung.to_string(), count(rung)));
        let none = tally.total.saturating_sub(tally.unsupported + bytes.1 + syntax.1 + tree.1 + text.1);
        Some([
            bytes,
            syntax,
            tree,
            text,
            ("none".to_owned(), none),
            ("unsupported".to_owned(), tally.unsupported),
        ])
    }
}

impl Run {
    /// A score for each implementation.
    pub fn scores(&self) -> Vec<Score<'_>> {
        self.header.implementations.iter().map(|entrant| self.score(entrant)).collect()
    }

    fn score<'a>(&'a self, entrant: &'a Entrant) -> Score<'a> {
        let mut score = Score {
            entrant,
            levels: Row::new(),
            stages: BTreeMap::new(),
            areas: BTreeMap::new(),
            rungs: BTreeMap::new(),
            captures: BTreeMap::new(),
            outcomes: BTreeMap::new(),
            operations: None,
            causes: self.causes(entrant),
            notes: BTreeMap::new(),
        };
        for (case, result) in self.results_of(entrant) {
            let stage = score.stages.entry(case.stage).or_default();
            for row in [&mut score.levels, stage, score.areas.entry(case.area()).or_default()] {
                row.entry(case.evidence).or_default().add(result);
            }
            if let Some(rung) = result.rung.filter(|_| case.stage == Stage::Compile) {
                *score.rungs.entry(case.evidence).or_default().entry(rung).or_default() += 1;
            }
            if case.evidence == Evidence::Captured {
                *score.captures.entry(result.outcome).or_default() += 1;
            } else if entrant.is_bound_by(case) {
                *score.outcomes.entry(result.outcome).or_default() += 1;
            }
            if let Some(operations) = result.operations {
                let total = score.operations.get_or_insert_default();
                total.count += operations.count;
                total.minimum += operations.minimum;
            }
            for note in &result.notes {
                score.notes.entry(note).or_default().push(&case.id);
            }
        }
        score
    }

    fn causes<'a>(&'a self, entrant: &'a Entrant) -> Vec<Cause<'a>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (_, result) in self.failures_of(entrant) {
            let Some(difference) = &result.difference else { continue };
            groups.entry((difference.check.as_str(), difference.cause.as_str())).or_default().push(result);
        }
        let mut causes: Vec<_> = (groups.into_iter())
            .map(|((check, cause), mut results)| {
                results.sort_by_key(|result| result.input.len());
                let cases: Vec<_> = results.iter().map(|result| result.case.as_str()).collect();
                let mut minimised = self.minimised.iter();
                let minimised = minimised
                    .find(|each| each.implementation == entrant.name && cases.contains(&&*each.case));
                Cause { check, cause, cases, minimised }
            })
            .collect();
        // Cases that were never run are a consequence, not something to fix.
        causes.sort_by_key(|cause| (cause.check == Outcome::NotRun.to_string(), Reverse(cause.cases.len())));
        causes
    }
}
