//! Streaming: a source pushed four characters at a time against one compile, and replaying against parsing.
//!
//! `cargo bench --bench stream` takes a response from the corpus. `DIL_SOURCE=FILE` takes another.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use dil_compiler::Compiler;
use dil_stream::{Cadence, Chunking, Encoder, Encoding, Fixtures, Options, Replayer, Simulation};

fn source() -> String {
    match std::env::var_os("DIL_SOURCE") {
        Some(path) => std::fs::read_to_string(path).expect("DIL_SOURCE names a file of UTF-8"),
        None => include_str!("../corpus/realistic/operations-dashboard.dil.md").to_owned(),
    }
}

fn cut(source: &str, characters: usize) -> Vec<&[u8]> {
    Chunking::Fixed(characters.try_into().expect("a chunk is not empty")).cut(source)
}

fn encoder(compiler: &Compiler, encoding: Encoding) -> Encoder {
    Encoder::new(compiler, Options::new(encoding, Cadence::IMMEDIATE))
}

/// The source, and its markup once and ten times: bare, inside one open box, and inside one open `{#if}`.
fn shapes(source: &str) -> Vec<(String, String)> {
    let last_statement = source.rfind("{@body").unwrap_or(0);
    let (statements, markup) =
        source.split_at(source[last_statement..].find("\n<").map_or(0, |end| last_statement + end));
    let mut shapes = vec![("source".to_owned(), source.to_owned())];
    for (name, opening) in [("markup", ""), ("in-box", "\n<box>"), ("in-if", "\n{#if true}")] {
        for times in [1, 10] {
            shapes.push((
                format!("{name}-x{times}"),
                format!("{statements}{opening}{}", format!("{markup}\n").repeat(times)),
            ));
        }
    }
    shapes
}

fn tokens(criterion: &mut Criterion) {
    let compiler = Compiler::default();
    let mut group = criterion.benchmark_group("stream");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, source) in shapes(&source()) {
        let chunks: Vec<_> = cut(&source, 4).into_iter().flat_map(str::from_utf8).collect();
        group.throughput(Throughput::Bytes(source.len() as u64));
        group.bench_function(BenchmarkId::new("one-shot", &name), |bencher| {
            bencher.iter(|| compiler.compile(black_box(&source)).expect("the source is within the limits"));
        });
        group.bench_function(BenchmarkId::new("push", &name), |bencher| {
            bencher.iter(|| {
                let mut session = compiler.session();
                chunks.iter().for_each(|chunk| drop(black_box(session.push(chunk))));
                session.finish()
            });
        });
        group.bench_function(BenchmarkId::new("compact", &name), |bencher| {
            bencher.iter(|| {
                let mut encoder = encoder(&compiler, Encoding::Compact);
                for chunk in &chunks {
                    black_box(encoder.push(chunk.as_bytes()).is_ok());
                    black_box(encoder.poll(Duration::ZERO));
                }
                encoder.close().len()
            });
        });
    }
}

fn replay(criterion: &mut Criterion) {
    let compiler = Compiler::default();
    let shapes = shapes(&source());
    let inputs = [
        ("production", &shapes[0], Encoding::Production, 137),
        ("compact", &shapes[1], Encoding::Compact, 4),
        ("compact", &shapes[2], Encoding::Compact, 4),
    ];
    let mut group = criterion.benchmark_group("replay");
    group.sample_size(20).sampling_mode(SamplingMode::Flat);
    for (label, (shape, source), encoding, characters) in inputs {
        let name = format!("{label}-{shape}");
        let bursts =
            Simulation::new(cut(source, characters), encoder(&compiler, encoding), Fixtures::default());
        let stream: String =
            bursts.map(|burst| burst.expect("the source is within the limits").text).collect();
        let events: Vec<_> = stream
            .lines()
            .filter_map(|line| line.strip_prefix("data: "))
            .filter(|&data| data != "[DONE]")
            .collect();
        group.throughput(Throughput::Bytes(stream.len() as u64));
        group.bench_function(BenchmarkId::new("serde_json", &name), |bencher| {
            bencher.iter(|| {
                events
                    .iter()
                    .for_each(|data| drop(black_box(serde_json::from_str::<serde_json::Value>(data))))
            });
        });
        group.bench_function(BenchmarkId::new("replayer", &name), |bencher| {
            bencher.iter(|| {
                let mut replayer = Replayer::new();
                replayer.push(black_box(stream.as_bytes())).expect("the stream is valid");
                replayer
            });
        });
    }
}

criterion_group!(benches, tokens, replay);
criterion_main!(benches);
