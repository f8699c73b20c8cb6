//! Each stage's work, and each baseline's, as a user of the crates would do it.

use std::hint::black_box;
use std::num::NonZero;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use dil::bench::workload;
use dil_compiler::{Compiler, Output, Session};
use dil_runtime::{Limits, Options, Pool, Program};
use dil_stream::{Cadence, Chunking, Encoder, Encoding, Replayer};
use oxc_allocator::Allocator;
use oxc_parser::Parser;
use oxc_span::SourceType;
use serde_json::Value;

pub const DIL: &str = env!("CARGO_BIN_EXE_dil");
/// Drawing megabytes on a busy machine can pass the default.
pub const DEADLINE: Duration = Duration::from_secs(60);
pub static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::default);
static POOL: LazyLock<Pool> = LazyLock::new(|| dil::player::pool(Path::new(DIL), &COMPILER));

const WITHIN_LIMITS: &str = "the source is within the limits";

/// How long some work takes, dropping its result included.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    drop(black_box(work()));
    started.elapsed()
}

pub fn tokens(source: &str) -> Vec<String> {
    workload::cut(source, Chunking::Tokens)
}

pub fn every_four_characters(source: &str) -> Vec<String> {
    workload::cut(source, Chunking::Fixed(NonZero::new(4).expect("it is not zero")))
}

pub fn compile(source: &str) -> Output {
    COMPILER.compile(source).expect(WITHIN_LIMITS)
}

/// The baseline of a compile. The arena is used again, which is the parser's fastest way.
pub fn parse_with_oxc(arena: &mut Allocator, code: &str) {
    arena.reset();
    assert!(black_box(Parser::new(arena, code, SourceType::cjs()).parse()).diagnostics.is_empty());
}

pub fn session_after(text: &str) -> Session {
    let mut session = COMPILER.session();
    session.push(text).expect(WITHIN_LIMITS);
    session
}

pub fn push(session: &mut Session, chunks: &[String]) {
    for chunk in chunks {
        black_box(session.push(chunk).expect(WITHIN_LIMITS));
    }
}

/// An encoder that has sent this text, and what it sent.
pub fn encoder_after(text: &str, encoding: Encoding) -> (Encoder, String) {
    let mut encoder = Encoder::new(&COMPILER, dil_stream::Options::new(encoding, Cadence::IMMEDIATE));
    let sent = update(&mut encoder, text).to_owned();
    (encoder, sent)
}

/// Compiles a chunk, and gives its patches.
pub fn update<'a>(encoder: &'a mut Encoder, chunk: &str) -> &'a str {
    encoder.push(chunk.as_bytes()).expect(WITHIN_LIMITS);
    encoder.poll(Duration::ZERO)
}

/// Streams the chunks with an update after each, and hands on what is sent.
pub fn encode(chunks: &[String], encoding: Encoding, mut send: impl FnMut(&str)) {
    let (mut encoder, opening) = encoder_after("", encoding);
    send(&opening);
    for chunk in chunks {
        send(black_box(update(&mut encoder, chunk)));
    }
    send(encoder.close());
}

pub fn stream_of(chunks: &[String], encoding: Encoding) -> String {
    let mut stream = String::new();
    encode(chunks, encoding, |frames| stream.push_str(frames));
    stream
}

pub fn replay(stream: &str) -> Replayer {
    let mut replayer = Replayer::new();
    replayer.push(stream.as_bytes()).expect("the stream is valid");
    replayer
}

/// The JSON of a stream's events.
pub fn events_of(stream: &str) -> Vec<&str> {
    stream.lines().filter_map(|line| line.strip_prefix("data: ")).filter(|&data| data != "[DONE]").collect()
}

/// The baseline of a replay.
pub fn parse_with_serde_json(events: &[&str]) {
    for event in events {
        black_box(serde_json::from_str::<Value>(event).expect("an event is JSON"));
    }
}

/// A session in a `dil worker`.
pub fn sandbox() -> dil_runtime::Session {
    POOL.session(Options { limits: Limits { deadline: DEADLINE, ..Limits::default() }, ..Options::default() })
}

/// A session that has drawn this source.
pub fn sandbox_after(source: &str) -> dil_runtime::Session {
    let output = compile(source);
    let program =
        Program::new(&*output.code).with_constant_list(&output.constants).with_app_data(&output.app_data());
    let mut session = sandbox();
    session.set_program(&program).expect("the worker starts");
    assert!(session.program().is_some(), "the program runs");
    session
}

/// The whole way from a model to a client's tree: compiler, compact patches, replayer, sandbox process, applier.
pub struct Pipeline {
    encoder: Encoder,
    replayer: Replayer,
    session: dil_runtime::Session,
}

impl Pipeline {
    /// One that has drawn this text. With no text, it has started nothing.
    pub fn after(text: &str) -> Self {
        let (encoder, opening) = encoder_after("", Encoding::Compact);
        let mut pipeline = Self { encoder, replayer: replay(&opening), session: sandbox() };
        if !text.is_empty() {
            pipeline.tick(text);
        }
        pipeline
    }

    /// Takes a chunk, and gives the number of operations applied.
    pub fn tick(&mut self, chunk: &str) -> usize {
        self.replayer.push(update(&mut self.encoder, chunk).as_bytes()).expect("the stream is valid");
        let compiled = &self.replayer.channels()[0].document()["message"]["metadata"]["model_dil_v2"];
        let (Some(code), Some(constants)) = (compiled["code"].as_str(), compiled["constants"].as_object())
        else {
            panic!("the message has no program");
        };
        let program = Program::new(code).with_constants(constants).with_app_data(&compiled["appData"]);
        let update = self.session.set_program(&program).expect("the worker starts");
        assert!(self.session.program().is_some(), "the program runs");
        update.ops.len()
    }
}
