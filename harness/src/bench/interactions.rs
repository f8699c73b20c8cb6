//! Finds events that change what a program draws, and that can be repeated.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::workload::scenario;
use crate::checks::compile::tree;
use crate::implementation::Implementation;
use crate::protocol::{Action, Event, Program};
use crate::verdict::Fault;

/// The most controls that are tried.
const CONTROLS: usize = 8;

/// One cycle of events: each control in view is given another value and then its own again. Where no control can
/// be, it is one button's click. Empty if nothing changes the tree.
pub fn cycle(reference: &mut dyn Implementation, program: &Program) -> Result<Vec<Event>, Fault> {
    let mut trees = |events: &[Event]| -> Result<Vec<Vec<Value>>, Fault> {
        let events = events.iter().cloned().map(Action::Event);
        let ran = reference.run(&scenario([Action::Program(program.clone())].into_iter().chain(events)))?;
        Ok(ran.frames.iter().map(|frame| tree::normalise(&frame.tree, &[])).collect())
    };
    let first = trees(&[])?.pop().unwrap_or_default();
    let (pairs, clicks) = candidates(&first);

    let mut cycle = Vec::new();
    for pair in pairs.into_iter().take(CONTROLS) {
        // An event that the changed tree has no control for is refused, and that pair is no use.
        if matches!(trees(&pair).as_deref(), Ok([_, changed, restored]) if *changed != first && *restored == first)
        {
            cycle.extend(pair);
        }
    }
    if cycle.is_empty() {
        cycle.extend(clicks.into_iter().take(CONTROLS).find(|click| {
            let twice = trees(&[click.clone(), click.clone()]);
            matches!(twice.as_deref(), Ok([_, once, twice]) if *once != first && twice != once)
        }));
    }
    Ok(cycle)
}

fn candidates(nodes: &[Value]) -> (Vec<[Event; 2]>, Vec<Event>) {
    let (mut pairs, mut clicks, mut counts) = (Vec::new(), Vec::new(), HashMap::new());
    tree::walk(nodes, &mut Vec::new(), &mut |node, _| {
        let (node_type, props) = (node["type"].as_str().unwrap_or_default(), &node["props"]);
        let nth = *counts.entry(node_type).and_modify(|count| *count += 1).or_insert(0);
        let event = |prop: &str, args| Event {
            node_type: node_type.to_owned(),
            nth,
            prop: prop.to_owned(),
            args,
            ..Event::default()
        };
        if props.get("onClick").is_some() {
            clicks.push(event("onClick", Vec::new()));
        }
        if let Some(values) = props.get("onChange").and_then(|_| other_and_own_value(node_type, props)) {
            pairs.push(values.map(|value| event("onChange", vec![value])));
        }
    });
    (pairs, clicks)
}

fn other_and_own_value(node_type: &str, props: &Value) -> Option<[Value; 2]> {
    let own = props.get("value").or(props.get("checked"))?;
    let others = match node_type {
        "checkbox" => vec![json!(true), json!(false)],
        "slider" => vec![props["max"].clone(), props["min"].clone()],
        "input" | "textarea" => vec![json!("7"), json!("8")],
        _ => props["options"].as_array()?.iter().map(|option| option["value"].clone()).collect(),
    };
    Some([others.into_iter().find(|other| other != own && !other.is_null())?, own.clone()])
}
