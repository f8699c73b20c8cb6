//! Operations: they build the tree, surviving nodes keep their ids, and there are no more than the minimum.

pub mod oracle;

use std::collections::HashSet;
use std::sync::Arc;

use dil_reconciler::{NodeRef, Op, Tree};
use serde::Deserialize;

use self::oracle::Shape;
use super::{follows_from_state, fresh, prefixes, request, same_tree};
use crate::case::{Check, Derived, Source};
use crate::checks::compile::controls;
use crate::protocol::{Action, CompileRequest, Feature, Frame, Program, RunRequest, Stage};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

pub(super) const MINIMUM_RULE: &str = "operations.minimum";
const CHECK: &str = "operations";
const TRACE: &str = include_str!("trace.js");

/// The case for a source that is long enough to be a real answer.
pub fn derive(source: &Source) -> Vec<Derived> {
    let derived = || Derived {
        name: "minimum",
        about: "Streaming it and using its controls takes the fewest operations, and they build the right tree.",
        rules: &[MINIMUM_RULE],
        check: Box::new(Streamed(Arc::clone(&source.text))),
    };
    Vec::from_iter((!source.partial && source.text.len() >= 1500).then(derived))
}

struct Streamed(Arc<str>);

impl Check for Streamed {
    fn stage(&self) -> Stage {
        Stage::Run
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        trial.require(Feature::Operations)?;
        let (cuts, uses) = if trial.settings.exhaustive { (usize::MAX, usize::MAX) } else { (4, 6) };
        let whole = Action::Source(self.0.to_string());
        let controls = controls(&trial.run_on_reference(&request([whole.clone()]))?[0].tree);
        // From the bottom up, since a control most often changes what is below it.
        let every = controls.len().div_ceil(uses).max(1);
        let events = controls.into_iter().step_by(every).rev().map(|(_, event)| Action::Event(event));
        let mut used = request([whole.clone()].into_iter().chain(events));
        let mut planned = trial.run_on_reference(&used)?.into_iter();
        used.steps.retain(|_| {
            planned.next().is_some_and(|frame| frame.errors.iter().all(|error| error["kind"] != "step"))
        });

        let cuts = prefixes(&self.0, cuts).into_iter().map(|cut| Action::PartialSource(cut.to_owned()));
        let mut scenario = request(cuts.chain([whole]));
        scenario.steps.extend(used.steps);
        let frames = trial.run(&scenario)?;
        audit(trial, &scenario, &frames).map(drop)
    }
}

/// Checks that the operations of each frame are possible, and build that frame's tree.
pub(super) fn replay(request: &RunRequest, frames: &[Frame]) -> Result<(), Fault> {
    let mut tree = Tree::default();
    for ((step, frame), number) in request.steps.iter().zip(frames).zip(1..) {
        apply(&mut tree, &step.action, frame)
            .map_err(|difference| difference.at(format_args!("frame {number}")))?;
    }
    Ok(())
}

/// As [`replay`], and each tree must equal a fresh render, survivors must keep their ids, and the count must be the
/// oracle's. Gives each frame's count.
pub fn audit(trial: &mut Trial, request: &RunRequest, frames: &[Frame]) -> Result<Vec<usize>, Fault> {
    let traces = traced(trial, request).and_then(|traced| trial.run_on_reference(&traced))?;
    let (mut tree, mut old) = (Tree::default(), Vec::new());
    let mut program = None;
    let mut counts = Vec::new();
    let mut first_fault = Ok(());
    for (index, ((step, frame), trace)) in request.steps.iter().zip(frames).zip(traces).enumerate() {
        let here = |difference: Difference| difference.at(format_args!("frame {}", index + 1));
        let count = apply(&mut tree, &step.action, frame).map_err(here)?;
        match &step.action {
            Action::Source(text) | Action::PartialSource(text) => {
                program = follows_from_state(text).then_some(&step.action)
            }
            Action::Reload {} => old.clear(),
            Action::Event(_) | Action::SetState(_) => {}
            _ => program = None,
        }
        // A step that failed leaves an earlier tree, and the first is a fresh render itself.
        let has_failed = trace.errors.iter().any(|error| error["kind"] != "swallowed");
        program.take_if(|_| has_failed);
        if let Some(program) =
            program.filter(|_| index > 0 && !frame.ops.is_empty() || trial.settings.exhaustive)
        {
            let due = trial.run_on_reference(&fresh(program.clone(), &trace.state))?;
            same_tree(CHECK, "the tree is not that of a fresh render", &due[0].tree, &frame.tree)
                .map_err(here)?;
        }

        let mut new = oracle::shapes(&trace.tree);
        take_ids(&mut new, tree.root()).map_err(here)?;
        let mut remade = None;
        let minimum = oracle::minimum(&old, &new, &mut |before, after| {
            remade = remade.or((before.id != after.id).then_some((before.id, after.id)));
        });
        // Every frame is counted, so that the ratio to the minimum covers the whole case.
        trial.count_operations(count, minimum);
        first_fault = first_fault.and(match remade {
            Some((before, after)) => {
                Err(here(Difference::new(CHECK, "a node that survives gets a new id").between(before, after)))
            }
            None if count != minimum => Err(here(
                Difference::new(CHECK, "the count of operations is not the minimum").between(minimum, count),
            )),
            None => Ok(()),
        });
        counts.push(count);
        old = new;
    }
    first_fault?;
    Ok(counts)
}

/// Applies a frame's operations, and counts them. The destroy of a node inside another that is destroyed is free.
fn apply(tree: &mut Tree, action: &Action, frame: &Frame) -> Result<usize, Difference> {
    if matches!(action, Action::Reload {}) {
        *tree = Tree::default();
    }
    let ops: Vec<Op> = (frame.ops.iter())
        .map(|op| {
            Op::deserialize(op)
                .map_err(|error| Difference::new(CHECK, "an operation cannot be read").between(error, op))
        })
        .collect::<Result<_, _>>()?;
    let destroyed: HashSet<_> =
        ops.iter().filter(|op| matches!(op, Op::Destroy { .. })).map(Op::node).collect();
    let is_free = |&&id: &&u32| {
        let mut ancestors = std::iter::successors(tree.node(id), |node| node.parent()).skip(1);
        ancestors.any(|ancestor| destroyed.contains(&ancestor.id()))
    };
    let count = ops.len() - destroyed.iter().filter(is_free).count();
    tree.apply(&ops)
        .map_err(|error| Difference::new(CHECK, "an operation is impossible").between("", error))?;
    same_tree(CHECK, "the operations do not build the tree", &frame.tree, &tree.to_json())?;
    Ok(count)
}

/// Gives each shape the id of the node that stands where it does.
fn take_ids(shapes: &mut [Shape], parent: NodeRef) -> Result<(), Difference> {
    if !shapes.iter().map(|shape| shape.type_name.as_deref()).eq(parent.children().map(NodeRef::type_name)) {
        let due =
            shapes.iter().map(|shape| shape.type_name.as_deref().unwrap_or("(text)")).collect::<Vec<_>>();
        let given = parent.children().map(|node| node.type_name().unwrap_or("(text)")).collect::<Vec<_>>();
        return Err(Difference::new(CHECK, "the tree has other nodes than are due")
            .between(due.join(" "), given.join(" ")));
    }
    shapes.iter_mut().zip(parent.children()).try_for_each(|(shape, node)| {
        shape.id = node.id();
        take_ids(&mut shape.children, node)
    })
}

/// The same run, with every program drawing its keys and groups.
fn traced(trial: &mut Trial, request: &RunRequest) -> Result<RunRequest, Fault> {
    // Tracing multiplies the work, and is not what is judged: a busy machine must not cut it short.
    let mut request = RunRequest { deadline_ms: Some(60_000), ..request.clone() };
    for step in &mut request.steps {
        let mut program: Program = match &step.action {
            Action::Source(source) => trial.reference.compile(&CompileRequest::new(source, false))?.into(),
            Action::PartialSource(source) => {
                trial.reference.compile(&CompileRequest::new(source, true))?.into()
            }
            Action::Program(program) => program.clone(),
            _ => continue,
        };
        program.code = format!("__dil=(()=>{{{TRACE}return traced}})()(__dil);\n{}", program.code);
        step.action = Action::Program(program);
    }
    Ok(request)
}
