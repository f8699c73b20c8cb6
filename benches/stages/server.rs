//! From tokens to patches. Each input is prepared only if one of its benchmarks is run.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::Criterion;
use dil::bench::workload::tick_chunks;
use dil_stream::Encoding;
use oxc_allocator::Allocator;

use crate::support::inputs;
use crate::support::work::{self, time};
use crate::{Source, Stage};

/// About 60 tokens.
const TAIL: usize = 256;

pub fn run(criterion: &mut Criterion, sources: &[Source]) {
    compile(Stage::new(criterion, "compile"), sources);
    push(Stage::new(criterion, "push"), sources);
    encode(Stage::new(criterion, "encode"), sources);
    four_characters(Stage::new(criterion, "four-characters"), &sources[0]);
}

fn compile(mut stage: Stage, sources: &[Source]) {
    for Source { name, text } in sources {
        let (code, mut arena) = (LazyCell::new(|| work::compile(text).code), Allocator::default());
        stage.over(text).add("reference", name, || time(|| work::compile(text)));
        stage.add("oxc_parser", name, || {
            let code = &*code;
            time(|| work::parse_with_oxc(&mut arena, code))
        });
    }
}

/// Token by token, with the changes of each push.
fn push(mut stage: Stage, sources: &[Source]) {
    for source in sources {
        let (head, tail) = source.head_and_tail(TAIL);
        let tokens = LazyCell::new(|| work::tokens(tail));
        stage.over(tail).add("reference", &source.name, || {
            let (mut session, tokens) = (work::session_after(head), &*tokens);
            time(|| work::push(&mut session, tokens))
        });
    }
}

/// Compact patches after every token, and production's after every tick. Both include compiling.
fn encode(mut stage: Stage, sources: &[Source]) {
    type Cut = fn(&str) -> Vec<String>;
    let ways: [(_, _, Cut); 2] =
        [("compact", Encoding::Compact, work::tokens), ("production", Encoding::Production, tick_chunks)];
    for source in sources {
        let (head, tail) = source.head_and_tail(TAIL);
        for (who, encoding, cut) in ways {
            let chunks = LazyCell::new(|| cut(tail));
            stage.over(tail).add(who, &source.name, || {
                let ((mut encoder, _), chunks) = (work::encoder_after(head, encoding), &*chunks);
                time(|| {
                    chunks
                        .iter()
                        .map(|chunk| black_box(work::update(&mut encoder, chunk)).len())
                        .sum::<usize>()
                })
            });
        }
    }
}

/// A response four characters at a time; then its markup once and ten times, bare and inside one open construct.
fn four_characters(mut stage: Stage, response: &Source) {
    let mut add = |name: &str, text: &str| {
        let chunks = work::every_four_characters(text);
        stage.over(text).add("push", name, || time(|| work::push(&mut work::session_after(""), &chunks)));
    };
    add(&response.name, &response.text);
    for (name, opening) in [("markup", ""), ("in-box", "<box>"), ("in-if", "{#if true}")] {
        for times in [1, 10] {
            add(&format!("{name} x{times}"), &inputs::with_markup_repeated(&response.text, opening, times));
        }
    }
}
