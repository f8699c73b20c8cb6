//! The costs that do not depend on the machine, against the snapshot beside this file.
//!
//! After a change that moves one on purpose: `DIL_ACCEPT=1 cargo test --test costs`.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::fs;

use dil::bench::workload::tick_chunks;
use dil::protocol::Event;
use dil_generator::Generator;
use dil_stream::Encoding;
use support::runtimes::{Runtime, program_of};
use support::work::{self, Pipeline};
use support::{heap, inputs, rows};

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/costs/snapshot.json");
/// What is on the heap moves a little with the compiler's version and its optimiser. Other costs are exact.
const HEAP_TOLERANCE: f64 = 0.05;

/// Each cost, by input and by name.
type Costs = BTreeMap<String, BTreeMap<String, usize>>;

#[test]
fn costs_are_as_the_snapshot_records() {
    let generated = inputs::SHAPES
        .map(|shape| (format!("{} 6 KB", shape.name()), Generator::new(shape, 6_000).seeded(1)));
    let sources = [("operations-dashboard".to_owned(), inputs::OPERATIONS_DASHBOARD.to_owned())]
        .into_iter()
        .chain(generated);
    let mut reference = Runtime::reference();
    let mut costs: Costs = sources.map(|(name, source)| (name, of_source(&source, &mut reference))).collect();
    costs.insert("rows".to_owned(), of_rows());

    if std::env::var_os("DIL_ACCEPT").is_some() {
        return fs::write(SNAPSHOT, serde_json::to_string_pretty(&costs).unwrap() + "\n").unwrap();
    }
    let changes = changes(&serde_json::from_str(&fs::read_to_string(SNAPSHOT).unwrap()).unwrap(), &costs);
    assert!(
        changes.is_empty(),
        "{}\nIf that is meant: DIL_ACCEPT=1 cargo test --test costs",
        changes.join("\n")
    );
}

#[test]
fn a_change_either_way_is_seen_and_only_the_heap_has_a_tolerance() {
    let of =
        |name: &str, cost| Costs::from([("input".to_owned(), BTreeMap::from([(name.to_owned(), cost)]))]);
    assert!(changes(&of("heap: blocks", 100), &of("heap: blocks", 104)).is_empty());
    assert_eq!(
        changes(&of("heap: blocks", 100), &of("heap: blocks", 90)),
        ["input, heap: blocks: 100 is now 90"]
    );
    assert_eq!(changes(&of("operations", 100), &of("operations", 101)).len(), 1);
    assert_eq!(changes(&of("gone", 1), &of("new", 1)).len(), 2);
}

fn of_source(source: &str, reference: &mut Runtime) -> BTreeMap<String, usize> {
    let (pieces, ticks) = (work::every_four_characters(source), tick_chunks(source));
    // This also fills what the crates make once, which is no cost of a source.
    let production = work::stream_of(&ticks, Encoding::Production);
    let compile = heap::measure(|| work::compile(source)).1;
    let stream = heap::measure(|| work::encode(&pieces, Encoding::Compact, |_| {})).1;
    let replay = heap::measure(|| work::replay(&production)).1;

    let mut pipeline = Pipeline::after("");
    let mut session = work::sandbox_after(source);
    let first_render = session.tree().to_ops().len();
    let costs = [
        ("heap: allocations to compile", compile.allocations),
        ("heap: allocations to stream", stream.allocations),
        ("heap: allocations to replay", replay.allocations),
        ("heap: peak bytes to compile", compile.peak.cast_unsigned()),
        ("heap: peak bytes to stream", stream.peak.cast_unsigned()),
        ("patch bytes: production", production.len()),
        ("patch bytes: compact", work::stream_of(&ticks, Encoding::Compact).len()),
        ("operations: first render", first_render),
        ("operations: whole stream", ticks.iter().map(|chunk| pipeline.tick(chunk)).sum()),
        (
            "operations: each control",
            reference.cycle(&program_of(source)).iter().map(|event| fire(&mut session, event)).sum(),
        ),
    ];
    costs.into_iter().map(|(name, cost)| (name.to_owned(), cost)).collect()
}

fn of_rows() -> BTreeMap<String, usize> {
    let costs = rows::OPERATIONS.map(|(name, buttons)| {
        let mut session = work::sandbox_after(rows::SOURCE);
        (format!("operations: {name}"), buttons.map(|button| fire(&mut session, &button.click()))[1])
    });
    costs.into()
}

/// Gives the number of operations.
fn fire(session: &mut dil_runtime::Session, event: &Event) -> usize {
    let node = session.tree().find(&event.node_type, event.nth).unwrap().id();
    session.fire(node, &event.prop, &event.args).unwrap().ops.len()
}

fn changes(recorded: &Costs, measured: &Costs) -> Vec<String> {
    let mut pairs: BTreeMap<_, [Option<usize>; 2]> = BTreeMap::new();
    for (side, costs) in [recorded, measured].into_iter().enumerate() {
        for (input, costs) in costs {
            costs.iter().for_each(|(name, &cost)| pairs.entry((input, name)).or_default()[side] = Some(cost));
        }
    }
    let changed = pairs.into_iter().filter(|((_, name), [old, new])| {
        let tolerance = if name.starts_with("heap") { HEAP_TOLERANCE } else { 0.0 };
        old.zip(*new).is_none_or(|(old, new)| old.abs_diff(new) as f64 > old as f64 * tolerance)
    });
    let in_words = |cost: Option<usize>| cost.map_or("nothing".to_owned(), |cost| cost.to_string());
    changed
        .map(|((input, name), [old, new])| {
            format!("{input}, {name}: {} is now {}", in_words(old), in_words(new))
        })
        .collect()
}
