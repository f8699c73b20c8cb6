//! The tree and text rungs: draws both programs, at first, after each control is used, and in every branch.

use std::collections::{HashMap, HashSet, VecDeque};

use dil_compiler::Compiler;
use serde_json::{Value, json};

use super::fields::Expected;
use super::{branches, stand_in, syntax, tree};
use crate::protocol::{Action, CompileRequest, Compiled, Event, Feature, Frame, RunRequest};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

/// The most controls that are used in one case.
const CONTROLS: usize = 64;
/// 2026-01-15T12:00:00Z. Both programs must see one time.
const NOW: i64 = 1_768_478_400_000;

/// The first difference on each rung.
pub(super) struct Drawn {
    pub(super) tree: Result<(), Difference>,
    pub(super) text: Result<(), Difference>,
}

/// What is drawn: a program in the reference's runtime, or a source in a subject that has no programs.
enum Drawable {
    Program(Box<Compiled>),
    Source(CompileRequest),
}

pub(super) fn compare(
    trial: &mut Trial,
    request: &CompileRequest,
    expected: &Expected,
    actual: Option<&Compiled>,
    compiler: &Compiler,
) -> Result<Drawn, Fault> {
    // `appData` is an output of its own. Unless it is declared, neither program is drawn with it.
    let has_app_data = actual.is_none() || trial.has(Feature::Metadata);
    let program = |mut compiled: Compiled| {
        compiled.app_data = compiled.app_data.filter(|_| has_app_data);
        compiled.code = syntax::with_shim(&compiled.code, compiler.library("Chart").unwrap_or_default());
        Drawable::Program(Box::new(compiled))
    };
    let mut due = expected.compiled.clone();
    if !expected.knows("content_references") {
        borrow_data(&mut due, trial.reference.compile(request)?);
    }
    let due = program(due);
    let given = actual.cloned().map_or_else(|| Drawable::Source(request.clone()), program);

    let mut drawn = Drawn { tree: Ok(()), text: Ok(()) };
    // Breadth first, so that a control which another reveals, as a tab does, is used after that one.
    let mut scenes = VecDeque::from([Vec::new()]);
    let mut used = HashSet::new();
    while let Some(events) = scenes.pop_front().filter(|_| drawn.text.is_ok()) {
        let place = events.iter().map(describe).collect::<Vec<_>>().join(" then ");
        let tree = drawn.add(trial, &due, &given, &events, &place)?;
        for (identity, event) in controls(&tree) {
            if used.len() < CONTROLS && used.insert(identity) {
                scenes.push_back([&events[..], &[event]].concat());
            }
        }
    }

    let stand_ins = actual.and_then(|_| stand_in::declarations(&expected.compiled.code));
    let [due, given] = [due, given].map(|each| each.after(stand_ins.as_deref()));
    if stand_ins.is_some() && drawn.text.is_ok() {
        drawn.add(trial, &due, &given, &[], "with values for its undeclared names")?;
    }
    for source in branches::forced(&request.source) {
        if drawn.text.is_err() {
            break;
        }
        let request = CompileRequest { source, ..request.clone() };
        let due = program(trial.reference.compile(&request)?);
        let given =
            if actual.is_some() { program(trial.compile(&request)?) } else { Drawable::Source(request) };
        let [due, given] = [due, given].map(|each| each.after(stand_ins.as_deref()));
        drawn.add(trial, &due, &given, &[], "with a hidden branch forced into view")?;
    }
    Ok(drawn)
}

/// A capture holds no widget contents, and its resolved data is not the compiler's work: the reference's stand in,
/// under the capture's ids.
fn borrow_data(captured: &mut Compiled, own: Compiled) {
    let mut data = json!([own.app_data, own.content_references]).to_string();
    for (key, id) in &own.constants {
        let ids = id.as_str().zip(captured.constants.get(key).and_then(Value::as_str));
        if let Some((own, captured)) =
            ids.filter(|ids| [ids.0, ids.1].into_iter().all(super::fields::is_uuid))
        {
            data = data.replace(own, captured);
        }
    }
    (captured.app_data, captured.content_references) = serde_json::from_str(&data).unwrap_or_default();
}

impl Drawn {
    /// Compares one scene, and gives the tree that is due in it.
    fn add(
        &mut self,
        trial: &mut Trial,
        due: &Drawable,
        given: &Drawable,
        events: &[Event],
        place: &str,
    ) -> Result<Vec<Value>, Fault> {
        let has_actions = matches!(given, Drawable::Program(_)) || trial.has(Feature::Actions);
        let (mut due, mut given) = (due.draw(trial, events)?, given.draw(trial, events)?);
        if !has_actions {
            due.actions.clear();
            given.actions.clear();
        }
        let failure = given.errors.first().filter(|_| given.tree.is_empty());
        let locate = |difference: Difference| {
            let difference = match failure {
                Some(error) => {
                    Difference::new(&difference.check, "the program fails when it is run").between("", error)
                }
                None => difference,
            };
            if place.is_empty() { difference } else { difference.at(place) }
        };
        if self.tree.is_ok() {
            self.tree = tree::compare(&due.tree, &given.tree)
                .and_then(|()| same_actions(&due, &given))
                .map_err(locate);
        }
        self.text = tree::compare_text(&due.tree, &given.tree).map_err(locate);
        Ok(due.tree)
    }
}

fn same_actions(due: &Frame, given: &Frame) -> Result<(), Difference> {
    let [due, given] = [due, given].map(|frame| json!(frame.actions));
    if due == given {
        return Ok(());
    }
    Err(Difference::new("tree", "a control causes other actions").between_json(&due, &given))
}

impl Drawable {
    /// The program in a block of its own, after some declarations.
    fn after(mut self, declarations: Option<&str>) -> Self {
        if let (Self::Program(compiled), Some(declarations)) = (&mut self, declarations) {
            compiled.code = format!("{declarations}\n{{{}\n}}", compiled.code);
        }
        self
    }

    /// The frame after these events, with its tree normalised.
    fn draw(&self, trial: &mut Trial, events: &[Event]) -> Result<Frame, Fault> {
        let first = match self {
            Self::Program(compiled) => Action::Program((**compiled).clone().into()),
            Self::Source(request) if request.partial => Action::PartialSource(request.source.clone()),
            Self::Source(request) => Action::Source(request.source.clone()),
        };
        let steps =
            [first].into_iter().chain(events.iter().cloned().map(Action::Event)).map(Into::into).collect();
        let request = RunRequest { steps, now: Some(NOW), ..RunRequest::default() };
        let (mut frames, widgets) = match self {
            Self::Program(compiled) => (trial.run_on_reference(&request)?, &compiled.content_references[..]),
            Self::Source(_) => (trial.run(&request)?, &[][..]),
        };
        let mut frame = frames.pop().unwrap_or_default();
        frame.tree = tree::normalise(&frame.tree, widgets);
        Ok(frame)
    }
}

/// What the reference's runtime first draws of a program, normalised.
pub(crate) fn first_tree(trial: &mut Trial, compiled: &Compiled) -> Result<Vec<Value>, Fault> {
    Ok(Drawable::Program(Box::new(compiled.clone())).draw(trial, &[])?.tree)
}

pub(crate) fn describe(event: &Event) -> String {
    format!("after {} of {}[{}]", event.prop, event.node_type, event.nth)
}

/// An event for each handler in a tree, with what tells it from the handlers of other scenes.
pub fn controls(nodes: &[Value]) -> Vec<(String, Event)> {
    let mut counts = HashMap::new();
    let mut controls = Vec::new();
    tree::walk(nodes, &mut Vec::new(), &mut |node, path| {
        let node_type = node["type"].as_str().unwrap_or_default();
        let nth = *counts.entry(node_type).and_modify(|count| *count += 1).or_insert(0);
        let props = node["props"].as_object().into_iter().flatten();
        for (prop, _) in props.filter(|(_, value)| value.get("$fn").is_some()) {
            for args in arguments(node, prop) {
                let identity = format!(
                    "{path:?} {node_type} {prop} {}",
                    if has_options(node) { json!(args) } else { json!(0) }
                );
                let event = Event {
                    node_type: node_type.to_owned(),
                    nth,
                    prop: prop.clone(),
                    args,
                    ..Event::default()
                };
                controls.push((identity, event));
            }
        }
    });
    controls
}

fn has_options(node: &Value) -> bool {
    matches!(node["type"].as_str(), Some("select" | "radio-group" | "segmented-control"))
}

/// The argument lists with which a user could call a handler.
fn arguments(node: &Value, prop: &str) -> Vec<Vec<Value>> {
    let props = &node["props"];
    if prop != "onChange" {
        let hovered = if node["type"] == "chart" { json!({"index": 0}) } else { json!(true) };
        return vec![Vec::from_iter((prop == "onHover").then_some(hovered))];
    }
    if has_options(node) {
        let mut values: Vec<_> =
            props["options"].as_array().into_iter().flatten().map(|each| &each["value"]).collect();
        tree::walk(tree::children(node), &mut Vec::new(), &mut |child, _| {
            values.extend(child["props"].get("value"))
        });
        return values
            .into_iter()
            .filter(|value| **value != props["value"])
            .map(|value| vec![value.clone()])
            .collect();
    }
    vec![vec![match node["type"].as_str().unwrap_or_default() {
        "checkbox" => json!(props["checked"] != true),
        "slider" if props["value"] == props["max"] => props.get("min").cloned().unwrap_or(json!(0)),
        "slider" => props.get("max").cloned().unwrap_or(json!(100)),
        "date-picker" => json!("2026-02-03"),
        "chip-input" => json!(["7"]),
        "carousel" => json!(1),
        _ => json!("7"),
    }]]
}
