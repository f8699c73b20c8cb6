//! Every stage on every shape and size, beside its baseline. An id is `STAGE/WHO/INPUT`:
//!
//! ```text
//! cargo bench --bench stages -- 'compile/.*/prose'
//! ```

mod client;
mod server;
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion, SamplingMode, Throughput};
use support::inputs;

/// A source, and its name in ids.
struct Source {
    name: String,
    text: String,
}

/// One stage's benchmarks.
struct Stage<'a>(BenchmarkGroup<'a, WallTime>);

impl Source {
    /// What a streaming benchmark takes as sent, and what it then streams: all of a response, and the last `tail`
    /// bytes of anything longer, whose whole stream may grow with its square.
    fn head_and_tail(&self, tail: usize) -> (&str, &str) {
        let head = if self.is_response() { 0 } else { self.text.floor_char_boundary(self.text.len() - tail) };
        self.text.split_at(head)
    }

    fn is_response(&self) -> bool {
        self.text.len() < 2 * inputs::TYPICAL
    }

    fn is_largest(&self) -> bool {
        self.text.len() >= inputs::SIZES[inputs::SIZES.len() - 1]
    }
}

impl<'a> Stage<'a> {
    fn new(criterion: &'a mut Criterion, name: &str) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        Self(group)
    }

    /// Sets the text that the next benchmarks' throughput is of.
    fn over(&mut self, text: &str) -> &mut Self {
        self.0.throughput(Throughput::BytesDecimal(text.len() as u64));
        self
    }

    /// Adds a benchmark whose `sample` gives its own time, so that it can set the scene first.
    fn add(&mut self, who: &str, input: &str, mut sample: impl FnMut() -> Duration) {
        self.add_batch(who, input, |count| (0..count).map(|_| sample()).sum());
    }

    /// As [`Self::add`], where one call takes many samples.
    fn add_batch(&mut self, who: &str, input: &str, mut samples: impl FnMut(usize) -> Duration) {
        self.0.bench_function(BenchmarkId::new(who, input), |bencher| {
            bencher.iter_custom(|count| samples(count as usize))
        });
    }
}

fn main() {
    // There are about 400 benchmarks. For a closer look at a few, give criterion's own options.
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(60))
        .measurement_time(Duration::from_millis(250))
        .configure_from_args();
    let sources = inputs::all().into_iter().map(|input| Source { name: input.name(), text: input.text(1) });
    let sources: Vec<_> = sources.collect();
    server::run(&mut criterion, &sources);
    client::run(&mut criterion, &sources);
    criterion.final_summary();
}
