//! Differential fuzzing: generated cases on another implementation, with the reference as their oracle.

mod cases;

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use anyhow::Result;
use dil_compiler::Compiler;
use serde::Serialize;

use crate::case::Case;
use crate::protocol::Stage;
use crate::run::log::CaseResult;
use crate::run::{Plan, minimise};
use crate::verdict::{Difference, Outcome};

/// How many sources are tried between looks at the clock. The adapter starts afresh for each such round.
const ROUND: u64 = 20;

/// Which sources to try. It ends with the count or the time, whichever is used up first.
#[derive(Debug, Clone, Copy)]
pub struct Campaign {
    /// The first source's seed.
    pub seed: u64,
    /// How many sources.
    pub count: u64,
    /// For how long.
    pub time: Duration,
}

/// What a campaign has tried and found.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    /// The name that the adapter declared.
    pub implementation: String,
    /// The first source's seed.
    pub seed: u64,
    /// How many sources were tried.
    pub sources: usize,
    /// How many cases were made of them and judged.
    pub checks: usize,
    /// Whether the adapter used up a round's restarts, which ends the campaign.
    pub stopped_early: bool,
    /// One for each cause, the most frequent first.
    pub differences: Vec<Found>,
}

/// One cause of failure, with an example.
#[derive(Debug, Serialize)]
pub struct Found {
    /// How many cases failed by it.
    pub checks: usize,
    /// The seed of the example's source.
    pub seed: u64,
    /// The stage at fault.
    pub stage: Stage,
    /// The example.
    pub input: String,
    /// Whether the example was made small. A timeout is not, since every try would cost another.
    pub minimised: bool,
    /// How the answer to the example differs from the reference's.
    pub difference: Difference,
    /// The check and cause that the cases have in common, before minimising.
    #[serde(skip)]
    kind: (String, String),
}

/// Tries a campaign on the plan's first candidate, in place of the plan's cases.
pub fn run(
    plan: &Plan,
    compiler: &Compiler,
    campaign: Campaign,
    mut progress: impl FnMut(&Tally),
) -> Result<Tally> {
    let (started, entrant) = (Instant::now(), &plan.candidates[0].entrant);
    let mut tally = Tally { implementation: entrant.name.clone(), seed: campaign.seed, ..Tally::default() };
    for first in (0..campaign.count).step_by(ROUND as usize) {
        let (mut seeds, mut cases) = (Vec::new(), Vec::new());
        for seed in (first..campaign.count).take(ROUND as usize).map(|nth| campaign.seed.wrapping_add(nth)) {
            let made = cases::generate(seed, entrant.strict, compiler)?;
            cases.extend(made.into_iter().filter(|case| entrant.is_bound_by(&case.info)));
            seeds.resize(cases.len(), seed);
            tally.sources += 1;
        }

        let mut results = Vec::new();
        Plan { cases: &cases, ..*plan }.execute(|result| {
            results.push((
                cases.iter().position(|case| case.info.id == result.case).expect("it was run"),
                result,
            ));
            Ok(())
        })?;
        // Results arrive in any order, and a seed must always give the same examples.
        results.sort_by_key(|(index, _)| *index);
        for (index, result) in results {
            tally.add(plan, &cases[index], seeds[index], result);
            progress(&tally);
        }
        if tally.stopped_early || started.elapsed() >= campaign.time {
            break;
        }
    }
    tally.differences.sort_by_key(|found| Reverse(found.checks));
    Ok(tally)
}

impl Tally {
    fn add(&mut self, plan: &Plan, case: &Case, seed: u64, result: CaseResult) {
        self.stopped_early |= result.outcome == Outcome::NotRun;
        if matches!(result.outcome, Outcome::NotRun | Outcome::Unsupported) {
            return;
        }
        self.checks += 1;
        let Some(difference) = result.difference.filter(|_| result.outcome != Outcome::Pass) else { return };
        let kind = (difference.check.clone(), difference.cause.clone());
        if let Some(known) = self.differences.iter_mut().find(|found| found.kind == kind) {
            known.checks += 1;
            return;
        }
        let small =
            (result.outcome != Outcome::Timeout).then(|| minimise(plan, &plan.candidates[0], case)).flatten();
        let minimised = small.is_some();
        let (input, difference) =
            small.map_or((result.input, difference), |small| (small.input, small.difference));
        self.differences.push(Found {
            checks: 1,
            seed,
            stage: case.info.stage,
            input,
            minimised,
            difference,
            kind,
        });
    }
}
