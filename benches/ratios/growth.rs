//! The targets for growth and memory.

use std::cell::LazyCell;

use dil::bench::CADENCE;
use dil_generator::{Generator, Shape};
use dil_stream::Encoding;

use crate::responses::percentile;
use crate::support::work::{self, time};
use crate::support::{heap, inputs};
use crate::table::{Table, Target};

const TENFOLD: Target = Target { work: "", baseline: "at 25 KB", required: 12.0, aim: Some(10.0) };
const PUSH: Target =
    Target { work: "slowest push at 250 KB", baseline: "cadence", required: 0.01, aim: None };
const SESSION: Target =
    Target { work: "session memory", baseline: "source and output", required: 4.0, aim: None };

const LARGE: usize = 10 * inputs::TYPICAL;

/// A source, its tokens, and the compact stream of those.
struct Prepared {
    source: String,
    tokens: Vec<String>,
    stream: String,
}

pub fn measure(table: &mut Table) {
    // A large dashboard has statements and markup by turns, which may grow faster: see `interleaved` below.
    for shape in [Shape::Markup, Shape::Prose] {
        tenfold(table, shape);
    }
    let paragraph = Generator::new(Shape::Paragraph, LARGE).seeded(1);
    slowest_push(table, "one paragraph", &paragraph);
    slowest_push(table, "one statement", &inputs::one_statement(LARGE));
    slowest_push(table, "interleaved", &inputs::interleaved(LARGE));
    session_memory(table, &inputs::response().name(), &inputs::response().text(1));
    session_memory(table, "dashboard 25 KB", &Generator::new(Shape::Dashboard, inputs::TYPICAL).seeded(1));
    for shape in [Shape::Dashboard, Shape::Prose] {
        session_memory(table, &format!("{} 250 KB", shape.name()), &Generator::new(shape, LARGE).seeded(1));
    }
}

/// The baseline is the mean of ten small sources, scaled to exactly a tenth of the large one.
fn tenfold(table: &mut Table, shape: Shape) {
    let prepare = |bytes, seed| {
        let source = Generator::new(shape, bytes).seeded(seed);
        let tokens = work::tokens(&source);
        Prepared { stream: work::stream_of(&tokens, Encoding::Compact), tokens, source }
    };
    let prepared = LazyCell::new(|| {
        let (large, small) =
            (prepare(LARGE, 0), Vec::from_iter((1..=10).map(|seed| prepare(inputs::TYPICAL, seed))));
        let scale =
            large.source.len() as f64 / small.iter().map(|each| each.source.len() as f64).sum::<f64>() / 10.0;
        (large, small, scale)
    });
    type Work = fn(&Prepared);
    let works: [([&str; 2], Work); 3] = [
        (["compile at 10×", "compile at 10×, memory"], |each| drop(work::compile(&each.source))),
        (["stream at 10×", "stream at 10×, memory"], |each| {
            work::encode(&each.tokens, Encoding::Compact, |_| {})
        }),
        (["replay at 10×", "replay at 10×, memory"], |each| drop(work::replay(&each.stream))),
    ];
    let input = format!("{} 250 KB", shape.name());
    for ([in_time, in_memory], work) in works {
        table.time(Target { work: in_time, ..TENFOLD }, &input, |_| {
            let (large, small, scale) = &*prepared;
            [time(|| work(large)), time(|| small.iter().for_each(work)).mul_f64(*scale)]
        });
        table.count(Target { work: in_memory, ..TENFOLD }, &input, || {
            let (large, small, scale) = &*prepared;
            let peak = |each| heap::measure(|| work(each)).1.peak as f64;
            [peak(large), small.iter().map(peak).sum::<f64>() * scale]
        });
    }
}

/// Of the last tokens, each with its compact patches.
fn slowest_push(table: &mut Table, input: &str, source: &str) {
    let (head, tail) = source.split_at(source.floor_char_boundary(source.len() - 200));
    let tokens = LazyCell::new(|| work::tokens(tail));
    table.time(PUSH, input, |_| {
        let (mut encoder, _) = work::encoder_after(head, Encoding::Compact);
        let times = tokens.iter().map(|token| time(|| work::update(&mut encoder, token).len()));
        [percentile(times.collect(), 100), CADENCE]
    });
}

/// The output is counted as its JSON, which is smaller than it is in memory.
fn session_memory(table: &mut Table, input: &str, source: &str) {
    table.count(SESSION, input, || {
        let tokens = work::tokens(source);
        let (session, usage) = heap::measure(|| {
            let mut session = work::session_after("");
            work::push(&mut session, &tokens);
            session
        });
        let output = serde_json::to_string(session.output()).expect("an output is JSON");
        [usage.held as f64, (source.len() + output.len()) as f64]
    });
}
