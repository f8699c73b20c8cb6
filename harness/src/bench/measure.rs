//! Takes the samples, round by round, with the implementations in turn so that a busy moment falls on all alike.
//!
//! Each round starts fresh processes and warms them on other text, so no cache has met what is timed.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use dil_generator::{Generator, Shape};

use super::results::rounded;
use super::workload::Workload;
use super::{
    Conformance, Growth, Input, Measurement, Problem, Results, Samples, Ticks, Work, memory, stopwatch,
};
use crate::implementation::{Implementation, Reference};
use crate::protocol::{EncodeRequest, Encoding, Feature, Identity, Stage, TimeRequest};
use crate::report::excerpt;
use crate::verdict::Fault;

const WORKS: [Work; 7] = [
    Work::Compile,
    Work::Interactions,
    Work::CompileTicks,
    Work::RunTicks,
    Work::Tokens,
    Work::Encode,
    Work::Replay,
];
/// Work that has taken this long in all on one input is not taken again.
const ENOUGH_MICROS: f64 = 5e6;
/// How many sources are compiled just before the one that is timed, to bring the compiler into the caches.
const LEAD_IN: u64 = 4;
const WARM_UP_BYTES: usize = 6_000;

/// An implementation that is to be timed.
pub struct Contender {
    /// Its name in results.
    pub name: String,
    /// What it declares.
    pub identity: Identity,
    /// Its scores, to show beside its figures.
    pub conformance: Conformance,
    /// Makes an instance with a fresh process.
    pub start: Box<dyn Fn() -> Box<dyn Implementation> + Send + Sync>,
}

/// What is to be timed, and how.
pub struct Plan<'a> {
    /// Who.
    pub contenders: &'a [Contender],
    /// On what.
    pub inputs: &'a [Input],
    /// How often.
    pub rounds: usize,
    /// What makes the generated sources.
    pub seed: u64,
    /// Whether a wrong result's time is kept.
    pub allow_wrong: bool,
}

/// The samples of one contender on one input.
#[derive(Default)]
struct Log {
    /// For each round, the time of each piece.
    times: BTreeMap<Work, Vec<Vec<f64>>>,
    ticks: Vec<(usize, f64)>,
    sizes: Vec<f64>,
    bytes_sent: Vec<f64>,
    peak_memory: Option<usize>,
    problems: BTreeMap<Work, Problem>,
}

/// What one contender is asked about one source.
struct Turn<'a> {
    subject: &'a mut dyn Implementation,
    reference: &'a mut Reference,
    workload: &'a Workload,
    lead_in: &'a [String],
    allow_wrong: bool,
}

impl Plan<'_> {
    /// Runs it. `progress` hears of each input of each round as it starts.
    pub fn execute(&self, reference: &mut Reference, mut progress: impl FnMut(&str)) -> Result<Results> {
        let new_logs = |_| self.contenders.iter().map(|_| Log::default()).collect::<Vec<_>>();
        let mut logs: Vec<_> = self.inputs.iter().map(new_logs).collect();
        let mut seeds = (0..).map(|count| self.seed.wrapping_add(count));
        let mut next_seed = move || seeds.next().expect("the seeds never end");
        let other = Generator::new(Shape::Dashboard, WARM_UP_BYTES);
        let mut prepare = |name: &str, source, reference: &mut Reference| {
            let workload = Workload::new(source, reference).map_err(|fault| anyhow!("{name}: {fault}"))?;
            anyhow::Ok((workload, Vec::from_iter((0..LEAD_IN).map(|_| other.seeded(!next_seed())))))
        };

        for round in 0..self.rounds {
            let seed = self.seed.wrapping_add((round as u64) << 32);
            let mut subjects: Vec<_> = self.contenders.iter().map(|contender| (contender.start)()).collect();
            let (workload, lead_in) = &prepare("warming up", other.seeded(seed), reference)?;
            for subject in &mut subjects {
                Turn { subject: &mut **subject, reference, workload, lead_in, allow_wrong: true }
                    .take(&mut Log::default());
            }
            for (place, (input, logs)) in (1..).zip(self.inputs.iter().zip(&mut logs)) {
                progress(&input.name());
                let (workload, lead_in) =
                    &prepare(&input.name(), input.text(seed.wrapping_add(place)), reference)?;
                for ((subject, log), contender) in subjects.iter_mut().zip(logs).zip(self.contenders) {
                    let allow_wrong = self.allow_wrong;
                    Turn { subject: &mut **subject, reference, workload, lead_in, allow_wrong }.take(log);
                    if round == 0 && log.problems.is_empty() {
                        log.peak_memory = peak_memory(&mut *(contender.start)(), workload);
                    }
                }
            }
        }

        let results = self.inputs.iter().zip(&logs).flat_map(|(input, logs)| {
            self.contenders.iter().zip(logs).map(|(contender, log)| log.summarise(contender, input))
        });
        let results: Vec<_> = results.collect();
        Ok(Results {
            version: Results::VERSION,
            seed: self.seed,
            rounds: self.rounds,
            optimised: !cfg!(debug_assertions),
            growth: Growth::of(&results),
            results,
        })
    }
}

impl Work {
    /// What to ask, if the implementation does this and the workload has it.
    fn request(self, identity: &Identity, workload: &Workload, lead_in: &[String]) -> Option<TimeRequest> {
        let renderer = !identity.does(Stage::Run) && identity.does(Stage::Render);
        let runs = renderer || identity.does(Stage::Run);
        let streams = identity.does(Stage::Compile) || identity.does(Stage::Stream);
        Some(match self {
            Self::Compile if identity.does(Stage::Compile) => {
                TimeRequest::Compile(lead_in.iter().chain([&workload.source]).cloned().collect())
            }
            Self::Interactions if runs => TimeRequest::Run(workload.interactions(renderer)),
            // A renderer compiles within its steps.
            Self::CompileTicks if streams && !renderer => TimeRequest::Stream(workload.chunks.clone()),
            Self::RunTicks if runs => TimeRequest::Run(workload.streaming(renderer)),
            Self::Tokens if streams => TimeRequest::Stream(workload.tokens.clone()),
            Self::Encode if identity.does(Stage::Encode) && workload.sse.is_some() => {
                let encoding =
                    if identity.has(Feature::Compact) { Encoding::Compact } else { Encoding::Production };
                TimeRequest::Encode(EncodeRequest { chunks: workload.chunks.clone(), encoding })
            }
            Self::Replay if identity.does(Stage::Replay) => TimeRequest::Replay(workload.replay()?),
            _ => return None,
        })
    }
}

impl Turn<'_> {
    fn take(&mut self, log: &mut Log) {
        log.sizes.push(self.workload.source.len() as f64);
        // A tick is the sum of two works, so they are taken together or not at all.
        let spent = |works: &[Work]| {
            works.iter().filter_map(|work| log.times.get(work)).flatten().flatten().sum::<f64>()
        };
        let due = WORKS.map(|work| match work {
            Work::CompileTicks | Work::RunTicks => {
                spent(&[Work::CompileTicks, Work::RunTicks]) < ENOUGH_MICROS
            }
            _ => spent(&[work]) < ENOUGH_MICROS,
        });

        let mut tick_parts = Vec::new();
        for (work, _) in WORKS.into_iter().zip(due).filter(|(_, is_due)| *is_due) {
            let Some(request) = work.request(self.subject.identity(), self.workload, self.lead_in) else {
                continue;
            };
            let has_failed = log.problems.contains_key(&work) && !log.times.contains_key(&work);
            let micros = if has_failed { None } else { self.sample(work, &request, log) };
            let ticks = self.workload.ticks.iter();
            match work {
                Work::CompileTicks => {
                    tick_parts
                        .push(micros.as_ref().map(|micros| ticks.map(|tick| micros[tick.index]).collect()));
                }
                Work::RunTicks => tick_parts.push(micros.clone()),
                _ => {}
            }
            match micros {
                Some(micros) => log.times.entry(work).or_default().push(micros),
                None => drop(log.times.remove(&work)),
            }
        }

        match tick_parts.into_iter().collect::<Option<Vec<Vec<f64>>>>() {
            Some(parts) if parts.is_empty() => {}
            Some(parts) => {
                let timed = self.workload.ticks.iter().enumerate().filter(|(_, tick)| tick.is_timed);
                log.ticks.extend(
                    timed.map(|(place, tick)| (tick.index, parts.iter().map(|part| part[place]).sum())),
                );
            }
            None => log.ticks.clear(),
        }
    }

    /// The times of one work, if they count.
    fn sample(&mut self, work: Work, request: &TimeRequest, log: &mut Log) -> Option<Vec<f64>> {
        let Self { workload, reference, .. } = self;
        let timed = stopwatch::time(self.subject, request).or_else(|fault| match work {
            // The lead-in is not the input, so a fault in it is not held against the input.
            Work::Compile => {
                stopwatch::time(self.subject, &TimeRequest::Compile(vec![workload.source.clone()]))
            }
            _ => Err(fault),
        });
        let was_timed = timed.is_ok();
        let (micros, verdict) = match timed {
            Ok(timed) => {
                let verdict = match work {
                    Work::Compile | Work::CompileTicks | Work::Tokens => {
                        workload.check_compiled(timed.last, reference)
                    }
                    Work::Interactions | Work::RunTicks => {
                        workload.check_frame(timed.last, work == Work::Interactions)
                    }
                    Work::Encode => workload
                        .check_encoded(timed.last, reference)
                        .map(|bytes| log.bytes_sent.push(bytes as f64)),
                    Work::Replay => workload.check_replayed(timed.last),
                };
                (Some(timed.micros).filter(|_| verdict.is_ok() || self.allow_wrong), verdict)
            }
            Err(fault) => (None, Err(fault)),
        };
        match verdict {
            Ok(()) | Err(Fault::Unsupported(_)) => {}
            Err(fault) => {
                let difference = excerpt::narrow(fault.into_difference());
                log.problems
                    .insert(work, Problem { work, difference, withheld: was_timed && micros.is_none() });
            }
        }
        micros
    }
}

fn peak_memory(subject: &mut dyn Implementation, workload: &Workload) -> Option<usize> {
    for work in [Work::CompileTicks, Work::Interactions] {
        if let Some(mut request) = work.request(subject.identity(), workload, &[]) {
            if let TimeRequest::Run(run) = &mut request {
                run.steps.truncate(1);
            }
            stopwatch::time(subject, &request).ok()?;
        }
    }
    memory::peak_bytes(subject.process_id()?)
}

impl Log {
    fn summarise(&self, contender: &Contender, input: &Input) -> Measurement {
        let rounds = |work| self.times.get(&work).into_iter().flatten();
        let median = |samples: Samples| samples.median().map(rounded);
        let total_ms = |work| median(rounds(work).map(|pieces| pieces.iter().sum::<f64>() / 1e3).collect());
        let size =
            |sizes: &[f64]| Samples::from_iter(sizes.iter().copied()).median().map(|size| size as usize);
        let bytes = size(&self.sizes).unwrap_or_default();
        let compile_us = median(rounds(Work::Compile).filter_map(|pieces| pieces.last().copied()).collect());

        let identity = &contender.identity;
        let does = |stages: &[Stage]| stages.iter().any(|&stage| identity.does(stage));
        let compiles =
            does(&[Stage::Compile, Stage::Stream]) || (does(&[Stage::Render]) && !does(&[Stage::Run]));
        let tick_stages =
            [compiles.then_some(Stage::Compile), does(&[Stage::Run, Stage::Render]).then_some(Stage::Run)];
        Measurement {
            implementation: contender.name.clone(),
            input: input.name(),
            shape: input.shape().map(|shape| shape.name().to_owned()),
            bytes,
            self_timed: identity.has(Feature::Timing),
            compile_us,
            compile_mb_per_s: compile_us
                .filter(|micros| *micros > 0.0)
                .map(|micros| rounded(bytes as f64 / micros)),
            token_stream_ms: total_ms(Work::Tokens),
            first_render_us: median(rounds(Work::Interactions).map(|pieces| pieces[0]).collect()),
            interaction_us: median(
                rounds(Work::Interactions).flat_map(|pieces| &pieces[1..]).copied().collect(),
            ),
            ticks: Ticks::new(tick_stages.into_iter().flatten().collect(), &self.ticks),
            encode_ms: total_ms(Work::Encode),
            bytes_sent: size(&self.bytes_sent),
            replay_ms: total_ms(Work::Replay),
            peak_memory_bytes: self.peak_memory,
            conformance: contender.conformance.clone(),
            problems: self.problems.values().cloned().collect(),
        }
    }
}
