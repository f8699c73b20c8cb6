//! The targets for a long response.

use std::cell::LazyCell;
use std::time::Duration;

use dil::bench::workload::tick_chunks;
use dil::bench::{CADENCE, Input};
use dil_stream::Encoding;
use oxc_allocator::Allocator;

use crate::support::runtimes::{Runtime, program_of, programs_of, unseen};
use crate::support::work::{self, Pipeline, time};
use crate::table::{Table, Target};

const COMPILE: Target =
    Target { work: "one compile", baseline: "oxc_parser", required: 1.25, aim: Some(0.75) };
const TOKENS: Target =
    Target { work: "tokens to compact patches", baseline: "one compile", required: 150.0, aim: Some(75.0) };
const TICK: Target =
    Target { work: "whole tick, p99", baseline: "cadence", required: 0.01, aim: Some(0.005) };
const FIRST: Target =
    Target { work: "new program, new session", baseline: "React", required: 1.0 / 3.0, aim: Some(1.0 / 6.0) };
const NEXT: Target = Target { work: "new program, in a stream", ..FIRST };
const EVENT: Target = Target { work: "one interaction", baseline: "React", required: 3.0, aim: Some(1.0) };
const REPLAY: Target =
    Target { work: "replay, production-shaped", baseline: "serde_json", required: 1.3, aim: Some(1.0) };

/// How many sources of a generated input take turns.
const SEEDS: u64 = 7;
/// Enough for V8 to have compiled the program's hot functions for most of them.
const EVENTS: usize = 200;

/// Something made of each of an input's sources.
struct Each<T>(Vec<T>);

impl<T> Each<T> {
    fn of(input: &Input, prepare: impl FnMut(String) -> T) -> Self {
        let seeds = if matches!(input, Input::File { .. }) { 1 } else { SEEDS };
        Self((0..seeds).map(|seed| input.text(seed)).map(prepare).collect())
    }

    fn at(&self, turn: usize) -> &T {
        &self.0[turn % self.0.len()]
    }
}

pub fn measure(table: &mut Table, inputs: &[Input]) {
    for row in [compile, tokens, tick, replay] {
        inputs.iter().for_each(|input| row(table, input));
    }
    if let Some(react) =
        [FIRST, NEXT, EVENT].iter().any(|&target| table.wants(target)).then(Runtime::react).flatten()
    {
        let mut runtimes = [Runtime::reference(), react];
        // React's own code is to be as hot as in a page that has been open for a while.
        let warm_up = programs_of(&tick_chunks(&inputs[inputs.len() - 1].text(SEEDS)));
        runtimes.iter_mut().for_each(|runtime| drop(runtime.time(unseen(warm_up.clone()))));
        for row in [first_program, next_program, interaction] {
            inputs.iter().for_each(|input| row(table, input, &mut runtimes));
        }
    }
}

fn compile(table: &mut Table, input: &Input) {
    let (each, mut arena) =
        (Each::of(input, |source| (work::compile(&source).code, source)), Allocator::default());
    table.time(COMPILE, &input.name(), |turn| {
        let (code, source) = each.at(turn);
        [time(|| work::compile(source)), time(|| work::parse_with_oxc(&mut arena, code))]
    });
}

fn tokens(table: &mut Table, input: &Input) {
    let each = LazyCell::new(|| Each::of(input, |source| (work::tokens(&source), source)));
    table.time(TOKENS, &input.name(), |turn| {
        let (tokens, source) = each.at(turn);
        let compiles = (0..9).map(|_| time(|| work::compile(source))).collect();
        [time(|| work::encode(tokens, Encoding::Compact, |_| {})), percentile(compiles, 50)]
    });
}

fn tick(table: &mut Table, input: &Input) {
    let each = Each::of(input, |source| tick_chunks(&source));
    table.time(TICK, &input.name(), |turn| {
        let mut pipeline = Pipeline::after("");
        [percentile(each.at(turn).iter().map(|chunk| time(|| pipeline.tick(chunk))).collect(), 99), CADENCE]
    });
}

fn replay(table: &mut Table, input: &Input) {
    let each = LazyCell::new(|| {
        Each::of(input, |source| work::stream_of(&tick_chunks(&source), Encoding::Production))
    });
    table.time(REPLAY, &input.name(), |turn| {
        let (stream, events) = (each.at(turn), work::events_of(each.at(turn)));
        [time(|| work::replay(stream)), time(|| work::parse_with_serde_json(&events))]
    });
}

fn first_program(table: &mut Table, input: &Input, runtimes: &mut [Runtime; 2]) {
    let each = Each::of(input, |source| program_of(&source));
    table.time(FIRST, &input.name(), |turn| {
        runtimes.each_mut().map(|runtime| runtime.time(unseen([each.at(turn).clone()]))[0])
    });
}

/// The mean over a stream's programs.
fn next_program(table: &mut Table, input: &Input, runtimes: &mut [Runtime; 2]) {
    let each = LazyCell::new(|| Each::of(input, |source| programs_of(&tick_chunks(&source))));
    table.time(NEXT, &input.name(), |turn| {
        runtimes.each_mut().map(|runtime| mean(&runtime.time(unseen(each.at(turn).clone()))))
    });
}

/// The mean over the controls in view, of each one's median.
fn interaction(table: &mut Table, input: &Input, runtimes: &mut [Runtime; 2]) {
    let mut each = Each::of(input, |source| {
        let program = program_of(&source);
        (runtimes[0].cycle(&program), program)
    });
    each.0.retain(|(cycle, _)| !cycle.is_empty());
    if each.0.is_empty() {
        return;
    }
    table.time(EVENT, &input.name(), |turn| {
        let (cycle, program) = each.at(turn);
        runtimes.each_mut().map(|runtime| {
            let times = runtime.time_events(program, cycle, EVENTS);
            let median =
                |event| percentile(times.iter().copied().skip(event).step_by(cycle.len()).collect(), 50);
            mean(&Vec::from_iter((0..cycle.len()).map(median)))
        })
    });
}

fn mean(times: &[Duration]) -> Duration {
    times.iter().sum::<Duration>() / times.len() as u32
}

pub fn percentile(times: Vec<Duration>, percent: usize) -> Duration {
    let seconds: dil::bench::Samples = times.iter().map(Duration::as_secs_f64).collect();
    Duration::from_secs_f64(seconds.percentile(percent).expect("there are times"))
}
