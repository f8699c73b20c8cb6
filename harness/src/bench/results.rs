//! What a benchmark found: the JSON that `dil bench --json` prints.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{CADENCE, Samples};
use crate::protocol::Stage;
use crate::run::score::{Row, Tally};
use crate::verdict::Difference;

/// An implementation's scores, by stage and evidence level.
pub type Conformance = BTreeMap<Stage, Row>;

/// One run of the benchmark.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// See [`Results::VERSION`].
    pub version: u32,
    /// What makes the generated sources.
    pub seed: u64,
    /// The most times that each figure was taken.
    pub rounds: usize,
    /// Whether `dil` was built with optimisation. If not, the reference's figures mean little.
    pub optimised: bool,
    /// One for each input and implementation, in that order.
    pub results: Vec<Measurement>,
    /// One for each shape and implementation that has several sizes.
    pub growth: Vec<Growth>,
}

/// The figures of one implementation on one input. Each is a median, and null if it was not taken.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measurement {
    /// Its name.
    pub implementation: String,
    /// A file's path, or a shape and a size.
    pub input: String,
    /// The shape of a generated input.
    pub shape: Option<String>,
    /// The size of the source.
    pub bytes: usize,
    /// Whether it timed itself. If not, each time includes a round trip.
    pub self_timed: bool,
    /// One compile.
    pub compile_us: Option<f64>,
    /// The same, as throughput.
    pub compile_mb_per_s: Option<f64>,
    /// Compiling after every token.
    pub token_stream_ms: Option<f64>,
    /// From a new session to its first operations.
    pub first_render_us: Option<f64>,
    /// From an event to its operations.
    pub interaction_us: Option<f64>,
    /// One chunk in, operations out.
    #[serde(flatten)]
    pub ticks: Ticks,
    /// Writing the patch stream, with an update for each tick.
    pub encode_ms: Option<f64>,
    /// The size of that stream.
    pub bytes_sent: Option<usize>,
    /// Applying a production-shaped patch stream.
    pub replay_ms: Option<f64>,
    /// The peak resident size of a fresh process, and those it starts, that streams and draws the input once.
    pub peak_memory_bytes: Option<usize>,
    /// Its scores on the conformance suite. Empty if that was not run.
    pub conformance: Conformance,
    /// Why work that it declares has no figure, or a figure that cannot be trusted.
    pub problems: Vec<Problem>,
}

/// The ticks of a stream, against [`CADENCE`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ticks {
    /// What a tick covers: `compile`, `run` or both.
    pub tick_stages: Vec<Stage>,
    /// The median.
    pub tick_p50_us: Option<f64>,
    /// The 99th percentile, over all rounds.
    pub tick_p99_us: Option<f64>,
    /// The longest, over all rounds.
    pub tick_worst_us: Option<f64>,
    /// The mean tick's share of the cadence, where 1 is all of it.
    pub cadence_share: Option<f64>,
    /// How many were timed, over all rounds.
    pub timed_ticks: usize,
    /// How many of those took longer than the cadence.
    pub missed_ticks: Option<usize>,
    /// How many streams one core could keep up with.
    pub streams_per_core: Option<usize>,
    /// Each timed tick's index in the stream, and its time in microseconds.
    pub tick_series: Vec<(usize, f64)>,
}

/// How many times each figure grows for ten times the size, between the two largest inputs that have it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Growth {
    /// Its name.
    pub implementation: String,
    /// The shape of the inputs.
    pub shape: String,
    /// Of `compile_us`.
    pub compile: Option<f64>,
    /// Of `token_stream_ms`.
    pub token_stream: Option<f64>,
    /// Of `first_render_us`.
    pub first_render: Option<f64>,
    /// Of `peak_memory_bytes`.
    pub peak_memory: Option<f64>,
}

/// Work that went wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// Which.
    pub work: Work,
    /// How.
    #[serde(flatten)]
    pub difference: Difference,
    /// Whether it has a time that is left out because its result is wrong.
    pub withheld: bool,
}

/// The things that are timed, in the order taken: each meets the text before any that could gain from a cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Work {
    /// The whole source.
    Compile,
    /// The whole program, then events.
    Interactions,
    /// The compiler's part of each tick.
    CompileTicks,
    /// The runtime's part of each tick.
    RunTicks,
    /// The source, token by token.
    Tokens,
    /// The patch stream, written.
    Encode,
    /// The patch stream, applied.
    Replay,
}

impl Results {
    /// The version of the format. New fields do not change it.
    pub const VERSION: u32 = 1;

    /// Reads what `dil bench --json` printed.
    pub fn read(path: &Path) -> Result<Self> {
        let results: Self = crate::input::read_json(path)?;
        let (name, version) = (crate::input::name(path), results.version);
        ensure!(
            version == Self::VERSION,
            "{name} is a benchmark of version {version}, and this dil reads {}",
            Self::VERSION
        );
        Ok(results)
    }

    /// The measurements of each input.
    pub fn by_input(&self) -> impl Iterator<Item = &[Measurement]> {
        self.results.chunk_by(|one, next| one.input == next.input)
    }
}

impl Measurement {
    /// The lowest of these stages' scores, each at the strongest evidence level that it has.
    pub fn score(&self, stages: &[Stage]) -> Option<Tally> {
        let tallies = stages.iter().filter_map(|stage| self.conformance.get(stage)?.values().next().copied());
        tallies.min_by_key(|tally| tally.percent())
    }
}

impl Ticks {
    /// From each timed tick of each round.
    pub(super) fn new(tick_stages: Vec<Stage>, ticks: &[(usize, f64)]) -> Self {
        let cadence = CADENCE.as_secs_f64() * 1e6;
        let all: Samples = ticks.iter().map(|tick| tick.1).collect();
        let mut by_index: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for &(index, micros) in ticks {
            by_index.entry(index).or_default().push(micros);
        }
        let series = by_index
            .into_iter()
            .filter_map(|(index, each)| Some((index, Samples::from_iter(each).median()?)));
        Self {
            tick_stages,
            tick_p50_us: all.median().map(rounded),
            tick_p99_us: all.percentile(99).map(rounded),
            tick_worst_us: all.percentile(100).map(rounded),
            cadence_share: all.mean().map(|mean| rounded(mean / cadence)),
            timed_ticks: ticks.len(),
            missed_ticks: all.mean().map(|_| ticks.iter().filter(|tick| tick.1 > cadence).count()),
            streams_per_core: all.mean().filter(|mean| *mean > 0.0).map(|mean| (cadence / mean) as usize),
            tick_series: series.map(|(index, micros)| (index, rounded(micros))).collect(),
        }
    }
}

impl Growth {
    pub(super) fn of(results: &[Measurement]) -> Vec<Self> {
        let mut series: Vec<Vec<&Measurement>> = Vec::new();
        for result in results.iter().filter(|result| result.shape.is_some()) {
            let is_alike = |other: &Measurement| {
                (&other.implementation, &other.shape) == (&result.implementation, &result.shape)
            };
            match series.iter_mut().find(|each| is_alike(each[0])) {
                Some(each) => each.push(result),
                None => series.push(vec![result]),
            }
        }
        series.into_iter().filter(|sizes| sizes.len() > 1).map(Self::along).collect()
    }

    fn along(mut sizes: Vec<&Measurement>) -> Self {
        sizes.sort_by_key(|result| result.bytes);
        let tenfold = |figure: fn(&Measurement) -> Option<f64>| {
            let mut points =
                sizes.iter().rev().filter_map(|result| Some((result.bytes as f64, figure(result)?)));
            let (large, small) = (points.next()?, points.next()?);
            Some(rounded((large.1 / small.1).powf(1.0 / (large.0 / small.0).log10())))
                .filter(|growth| growth.is_finite())
        };
        Self {
            implementation: sizes[0].implementation.clone(),
            shape: sizes[0].shape.clone().unwrap_or_default(),
            compile: tenfold(|result| result.compile_us),
            token_stream: tenfold(|result| result.token_stream_ms),
            first_render: tenfold(|result| result.first_render_us),
            peak_memory: tenfold(|result| result.peak_memory_bytes.map(|bytes| bytes as f64)),
        }
    }
}

/// To four significant digits, which is more than any of these figures has.
pub(super) fn rounded(figure: f64) -> f64 {
    format!("{figure:.3e}").parse().unwrap_or(figure)
}

/// A time, to three significant digits.
///
/// ```
/// assert_eq!([0.5, 312.4, 2_900.0, 24.8e6].map(dil::bench::duration_in_words), ["0.50 µs", "312 µs", "2.90 ms", "24.8 s"]);
/// ```
pub fn duration_in_words(micros: f64) -> String {
    let (figure, unit) = match micros {
        ..999.5 => (micros, "µs"),
        ..999_500.0 => (micros / 1e3, "ms"),
        _ => (micros / 1e6, "s"),
    };
    let decimals = usize::from(figure < 99.95) + usize::from(figure < 9.995);
    format!("{figure:.decimals$} {unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_held_against_the_cadence() {
        let ticks =
            Ticks::new(vec![Stage::Run], &[(0, 10_000.0), (1, 300_000.0), (0, 30_000.0), (1, 240_000.0)]);
        assert_eq!((ticks.missed_ticks, ticks.streams_per_core), (Some(1), Some(2)));
        assert_eq!((ticks.cadence_share, ticks.tick_worst_us), (Some(0.5), Some(300_000.0)));
        assert_eq!(ticks.tick_series, [(0, 10_000.0), (1, 240_000.0)]);
    }

    #[test]
    fn growth_is_scaled_to_ten_times_the_size() {
        let at = |bytes: usize| Measurement {
            shape: Some("prose".to_owned()),
            bytes,
            compile_us: Some(bytes as f64),
            token_stream_ms: Some((bytes * bytes) as f64),
            ..Measurement::default()
        };
        let [growth] = &Growth::of(&[at(3000), at(1000)])[..] else { panic!("one series is due") };
        assert_eq!(
            (growth.compile, growth.token_stream, growth.first_render),
            (Some(10.0), Some(100.0), None)
        );
    }
}
