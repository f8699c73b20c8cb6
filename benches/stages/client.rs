//! From patches to a page. Each input is prepared only if one of its benchmarks is run.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::Criterion;
use dil::bench::TICK_CHARACTERS;
use dil::bench::workload::tick_chunks;
use dil_host::{Data, Host};
use dil_reconciler::{Node, Reconciler, Tree};
use dil_stream::Encoding;

use crate::support::rows::{self, Button};
use crate::support::runtimes::{Runtime, program_of, unseen};
use crate::support::work::{self, Pipeline, time};
use crate::{Source, Stage};

pub fn run(criterion: &mut Criterion, sources: &[Source]) {
    let mut runtimes: Vec<_> = [Runtime::reference()].into_iter().chain(Runtime::react()).collect();
    replay(Stage::new(criterion, "replay"), sources);
    evaluate(Stage::new(criterion, "evaluate"), sources, &mut runtimes);
    reconcile(Stage::new(criterion, "reconcile"), sources);
    draw(Stage::new(criterion, "draw"), sources);
    interact(Stage::new(criterion, "interaction"), sources, &mut runtimes);
    list(Stage::new(criterion, "list"), &mut runtimes);
    tick(Stage::new(criterion, "tick"), sources);
}

/// A production-shaped stream. What comes before the tail is one update.
fn replay(mut stage: Stage, sources: &[Source]) {
    for source in sources {
        let (head, tail) = source.head_and_tail(4 * TICK_CHARACTERS);
        let stream = LazyCell::new(|| {
            work::stream_of(&[vec![head.to_owned()], tick_chunks(tail)].concat(), Encoding::Production)
        });
        let events = LazyCell::new(|| work::events_of(&stream));
        stage.add("reference", &source.name, || {
            let stream = &*stream;
            time(|| work::replay(stream))
        });
        stage.add("serde_json", &source.name, || {
            let events = &*events;
            time(|| work::parse_with_serde_json(events))
        });
    }
}

/// From a new session and a new program to the operations of its first render, applied.
fn evaluate(mut stage: Stage, sources: &[Source], runtimes: &mut [Runtime]) {
    for source in sources {
        let program = LazyCell::new(|| program_of(&source.text));
        // The largest trees are past the size of an adapter's reply.
        for runtime in runtimes.iter_mut().take(if source.is_largest() { 1 } else { usize::MAX }) {
            stage
                .over(&source.text)
                .add(&runtime.name(), &source.name, || runtime.time(unseen([program.clone()]))[0]);
        }
    }
}

/// A whole tree to operations and those applied; and the same tree again, which is all comparing.
fn reconcile(mut stage: Stage, sources: &[Source]) {
    for Source { name, text } in sources {
        let nodes = LazyCell::new(|| {
            Vec::from_iter(work::sandbox_after(text).tree().to_json().iter().filter_map(Node::from_json))
        });
        stage.over(text).add("mount", name, || {
            let (mut reconciler, mut tree, nodes) = (Reconciler::default(), Tree::default(), nodes.clone());
            time(|| tree.apply(&reconciler.diff(nodes)).expect("the operations are possible"))
        });
        let mut reconciler = Reconciler::default();
        stage.add("unchanged", name, || {
            let again = nodes.clone();
            reconciler.diff(nodes.clone());
            time(|| assert!(reconciler.diff(again).is_empty()))
        });
    }
}

fn draw(mut stage: Stage, sources: &[Source]) {
    let host = Host::default();
    for Source { name, text } in sources {
        let drawn = LazyCell::new(|| {
            (
                work::sandbox_after(text).tree().clone(),
                Data::from_metadata(&serde_json::json!(work::compile(text))),
            )
        });
        stage.over(text).add("html", name, || {
            let (tree, data) = &*drawn;
            time(|| dil_host::to_html(&host.draw(tree, data)))
        });
        stage.add("markdown", name, || {
            let (tree, data) = &*drawn;
            time(|| host.markdown(tree, data))
        });
    }
}

/// One event, as the mean of a cycle through the controls in view.
fn interact(mut stage: Stage, sources: &[Source], runtimes: &mut [Runtime]) {
    let dashboards =
        sources.iter().skip(1).filter(|source| source.name.starts_with("dashboard") && !source.is_largest());
    for source in sources[..1].iter().chain(dashboards) {
        let program = program_of(&source.text);
        let cycle = runtimes[0].cycle(&program);
        for runtime in runtimes.iter_mut().filter(|_| !cycle.is_empty()) {
            stage.add_batch(&runtime.name(), &source.name, |count| {
                runtime.time_events(&program, &cycle, count * cycle.len()).iter().sum::<Duration>()
                    / cycle.len() as u32
            });
        }
    }
}

fn list(mut stage: Stage, runtimes: &mut [Runtime]) {
    let program = program_of(rows::SOURCE);
    for (name, buttons) in rows::OPERATIONS {
        for runtime in runtimes.iter_mut() {
            stage.add_batch(&runtime.name(), name, |count| {
                runtime
                    .time_events(&program, &buttons.map(Button::click), 2 * count)
                    .iter()
                    .skip(1)
                    .step_by(2)
                    .sum()
            });
        }
    }
}

/// One chunk in, operations applied out, through the sandbox process: the mean of a stream's ticks.
fn tick(mut stage: Stage, sources: &[Source]) {
    for source in sources {
        let (head, tail) = source.head_and_tail(if source.is_largest() { 1 } else { 4 } * TICK_CHARACTERS);
        let chunks = tick_chunks(tail);
        stage.add("reference", &source.name, || {
            let mut pipeline = Pipeline::after(head);
            time(|| chunks.iter().map(|chunk| pipeline.tick(chunk)).sum::<usize>()) / chunks.len() as u32
        });
    }
}
