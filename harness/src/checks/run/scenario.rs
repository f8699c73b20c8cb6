//! `kind = "scenario"`: steps, and what each must give. docs/corpus.md describes the file.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{markup, operations, request};
use crate::case::{CaseFile, Check};
use crate::checks::compile::tree;
use crate::protocol::{Action, Feature, Frame, RunRequest, Stage, Step};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

/// How many code points of an `append` or a `finish` arrive at a time.
const CHUNK: usize = 24;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    saved: Option<String>,
    step: Vec<StepKeys>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StepKeys {
    append: Option<String>,
    finish: Option<String>,
    deadline_ms: Option<u64>,
    #[serde(default)]
    expect: ExpectKeys,
    /// One of the protocol's actions.
    #[serde(flatten)]
    action: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectKeys {
    text: Option<String>,
    tree: Option<String>,
    state: Option<String>,
    actions: Option<String>,
    order: Option<String>,
    error: Option<bool>,
    operations: Option<usize>,
}

struct Expectation {
    /// The index of the request's step.
    frame: usize,
    keys: ExpectKeys,
    state: Option<Value>,
    actions: Option<Value>,
}

struct Scenario {
    request: RunRequest,
    /// One for each step of the file.
    expectations: Vec<Expectation>,
    is_about_minimum: bool,
}

/// Reads a scenario.
pub fn load(file: &CaseFile) -> Result<Box<dyn Check>> {
    let json = |text: &Option<String>| text.as_deref().map(serde_json::from_str::<Value>).transpose();
    let keys: Keys = file.keys()?;
    let mut request = RunRequest { state: json(&keys.saved)?, ..request([]) };
    let mut expectations = Vec::new();
    let mut source = String::new();
    for (step, number) in keys.step.into_iter().zip(1..) {
        let actions = actions_of(&step, &mut source).with_context(|| format!("step {number}"))?;
        let deadline_ms = step.deadline_ms;
        request.steps.extend(actions.into_iter().map(|action| Step { deadline_ms, ..action.into() }));
        let (state, actions) = (json(&step.expect.state)?, json(&step.expect.actions)?);
        expectations.push(Expectation { frame: request.steps.len() - 1, keys: step.expect, state, actions });
    }
    let is_about_minimum = file.rules.iter().any(|rule| rule == operations::MINIMUM_RULE);
    ensure!(expectations.iter().any(Expectation::says_anything), "it expects nothing");
    ensure!(
        is_about_minimum || expectations.iter().all(|each| each.keys.operations.is_none()),
        "a count of operations needs the rule `{}`",
        operations::MINIMUM_RULE
    );
    Ok(Box::new(Scenario { request, expectations, is_about_minimum }))
}

/// `source` is the text so far, which streamed text is added to.
fn actions_of(step: &StepKeys, source: &mut String) -> Result<Vec<Action>> {
    let streamed: Vec<_> = step.append.iter().chain(&step.finish).collect();
    ensure!(streamed.len() + step.action.len() == 1, "it must do exactly one thing");
    let Some(text) = streamed.first() else {
        let action = serde_json::from_value(step.action.clone().into())?;
        if let Action::Source(text) | Action::PartialSource(text) = &action {
            text.clone_into(source);
        }
        return Ok(vec![action]);
    };
    let cuts = text.char_indices().step_by(CHUNK).skip(1).map(|(at, _)| format!("{source}{}", &text[..at]));
    let mut actions: Vec<_> = cuts.map(Action::PartialSource).collect();
    source.push_str(text);
    actions.push(if step.finish.is_some() {
        Action::Source(source.clone())
    } else {
        Action::PartialSource(source.clone())
    });
    Ok(actions)
}

impl Check for Scenario {
    /// A step with its own deadline is one that hangs, which only a sandbox can be given.
    fn stage(&self) -> Stage {
        if self.request.steps.iter().any(|step| step.deadline_ms.is_some()) {
            Stage::Sandbox
        } else {
            Stage::Run
        }
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let needs = self.request.steps.iter().filter_map(|step| match step.action {
            Action::Reload {} | Action::SetState(_) => Some(Feature::State),
            Action::ToolResult(_) => Some(Feature::Actions),
            Action::Advance(_) | Action::AppData(_) | Action::Environment(_) => Some(Feature::Host),
            _ => None,
        });
        let needs = (needs.chain(self.request.state.as_ref().map(|_| Feature::State)))
            .chain(self.expectations.iter().find_map(|each| each.actions.as_ref()).map(|_| Feature::Actions))
            .chain(
                self.expectations
                    .iter()
                    .find_map(|each| each.keys.order.as_ref())
                    .map(|_| Feature::Operations),
            )
            .chain(self.is_about_minimum.then_some(Feature::Operations));
        needs.into_iter().try_for_each(|feature| trial.require(feature))?;

        let frames = trial.run(&self.request)?;
        for (expectation, number) in self.expectations.iter().zip(1..) {
            let checked = expectation.check(&frames[expectation.frame], trial.has(Feature::State));
            checked.map_err(|difference| difference.at(format_args!("step {number}")))?;
        }
        if !self.is_about_minimum {
            return if trial.has(Feature::Operations) {
                operations::replay(&self.request, &frames)
            } else {
                Ok(())
            };
        }
        let counts = operations::audit(trial, &self.request, &frames)?;
        for (expectation, number) in self.expectations.iter().zip(1..) {
            if let Some(due) = expectation.keys.operations.filter(|&due| due != counts[expectation.frame]) {
                let difference =
                    Difference::new("operations", "the count of operations is not the one that is due");
                return Err(difference
                    .between(due, counts[expectation.frame])
                    .at(format_args!("step {number}"))
                    .into());
            }
        }
        Ok(())
    }
}

impl Expectation {
    fn says_anything(&self) -> bool {
        let ExpectKeys { text, tree, state, actions, order, error, operations } = &self.keys;
        [text, tree, state, actions, order].iter().any(|each| each.is_some())
            || error.is_some()
            || operations.is_some()
    }

    fn check(&self, frame: &Frame, has_state: bool) -> Result<(), Difference> {
        let wrong = |cause| Difference::new("scenario", cause);
        let same_text = |due: &Option<String>, given: &dyn Fn() -> String, cause| {
            due.as_ref()
                .filter(|due| **due != given())
                .map_or(Ok(()), |due| Err(wrong(cause).between(due, given())))
        };
        let same_json = |due: Option<&Value>, given: Value, cause| {
            due.filter(|due| **due != given).map_or(Ok(()), |due| Err(wrong(cause).between_json(due, &given)))
        };
        same_text(&self.keys.text, &|| markup::text(&frame.tree), "the wrong text is drawn")?;
        same_text(
            &self.keys.tree,
            &|| markup::tags(&tree::normalise(&frame.tree, &[])),
            "the wrong tree is drawn",
        )?;
        same_text(&self.keys.order, &|| markup::order(&frame.ops), "the operations are in the wrong order")?;
        same_json(self.state.as_ref().filter(|_| has_state), json!(frame.state), "the wrong state is saved")?;
        same_json(self.actions.as_ref(), json!(frame.actions), "the wrong actions are sent")?;
        match (self.keys.error, frame.errors.first()) {
            (Some(true), None) => Err(wrong("an error is not reported")),
            (Some(false), Some(error)) => {
                Err(wrong("an error is reported where none is due").between("", error))
            }
            _ => Ok(()),
        }
    }
}
