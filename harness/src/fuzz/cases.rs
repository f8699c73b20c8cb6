//! The cases that one seed gives.

use anyhow::Result;
use dil_compiler::Compiler;
use dil_generator::{Dice, Generator, Rules, Shape, mangle};

use crate::case::{Case, CaseInfo, Check, Source, with_derived};
use crate::checks::compile::controls;
use crate::protocol::{Action, CompileRequest, RunRequest, Stage};
use crate::run::differ;
use crate::spec::Spec;
use crate::trial::{Question, Trial};
use crate::verdict::Fault;

/// How many events a scenario has at most.
const EVENTS: usize = 6;

/// A source whole, every case that the corpus would derive from it, the source cut short, and the source in use.
/// Each has the level of the weakest rule that it meets.
pub(super) fn generate(seed: u64, strict: bool, compiler: &Compiler) -> Result<Vec<Case>> {
    let mut dice = Dice::seeded(seed);
    let shape = dice.pick(&[Shape::Mixed, Shape::Mixed, Shape::Mixed, Shape::Dashboard]);
    let rules = if strict { Rules::Chosen } else { Rules::Reported };
    let mut text = Generator::new(shape, dice.within(20..=600)).with_rules(rules).write(&mut dice);
    if strict && dice.one_in(2) {
        text = mangle(&text, &mut dice);
    }
    let prefix = &text[..dice.boundary(&text)];

    let case = |name: &str, about: &str, text: &str, task| -> Result<Case> {
        let source =
            Source { id: format!("{name}/{seed}"), text: text.into(), partial: task == Task::CompilePartial };
        let evidence =
            Spec::builtin().weakest(compiler.explain(text, !source.partial)?.iter().map(|used| used.rule))?;
        let (id, check) = (source.id.clone(), Generated { source, task, compiler: compiler.clone() });
        let info = CaseInfo {
            id,
            about: about.to_owned(),
            stage: check.stage(),
            evidence,
            rules: Vec::new(),
            rests_on: Vec::new(),
        };
        Ok(Case { info, check: Box::new(check), golden_path: None })
    };
    let mut cases = with_derived(vec![case("generated", "A generated source.", &text, Task::Compile)?])?;
    cases.push(case("cut", "A generated source, cut short.", prefix, Task::CompilePartial)?);
    cases.push(case("used", "A generated source, whose controls are used.", &text, Task::Use { seed })?);
    Ok(cases)
}

struct Generated {
    source: Source,
    task: Task,
    compiler: Compiler,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Compile,
    CompilePartial,
    Use { seed: u64 },
}

impl Check for Generated {
    fn stage(&self) -> Stage {
        if matches!(self.task, Task::Use { .. }) { Stage::Run } else { Stage::Compile }
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let question = match self.task {
            Task::Use { seed } => Question::Run(self.scenario(trial, &mut Dice::seeded(seed))?),
            _ => Question::Compile(CompileRequest::new(&*self.source.text, self.source.partial)),
        };
        differ(trial, &question, &self.compiler)
    }

    fn source(&self) -> Option<Source> {
        Some(self.source.clone())
    }
}

impl Generated {
    /// The source, then events that a user could cause, one after another.
    fn scenario(&self, trial: &mut Trial, dice: &mut Dice<'_>) -> Result<RunRequest, Fault> {
        let first = Action::Source(self.source.text.to_string());
        let mut request = RunRequest { steps: vec![first.into()], now: Some(0), ..RunRequest::default() };
        for _ in 0..EVENTS {
            let frames = trial.run_on_reference(&request)?;
            let events = frames.last().map(|frame| controls(&frame.tree)).unwrap_or_default();
            if events.is_empty() {
                break;
            }
            request.steps.push(Action::Event(dice.pick(&events).1).into());
        }
        Ok(request)
    }
}
