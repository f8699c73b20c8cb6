//! For every control of a source: use it in mid-stream, stream to the end, and find its effect still there.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use super::{follows_from_state, fresh, prefixes, request, same_tree};
use crate::case::{Check, Derived, Source};
use crate::checks::compile::{controls, describe};
use crate::protocol::{Action, Event, Feature, Frame, Stage};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

/// It follows every source, so that a new program with a new `body:N` comes even after the last control.
const ENDING: &str = "\n\n{@body const addedAtTheEnd = 1}\n\nOne more line.\n";
/// Past this many, a source is making new controls as fast as they are used.
const MOST_CONTROLS: usize = 150;

/// The case for a source that has state and handlers.
pub fn derive(source: &Source) -> Vec<Derived> {
    let has_controls = ["onChange={", "onClick={"].iter().any(|handler| source.text.contains(handler));
    let derived = || Derived {
        name: "survival",
        about: "Each control is used in mid-stream, and what it changed is still there at the end.",
        rules: &["state.survives-recompile"],
        check: Box::new(Survival(Arc::clone(&source.text))),
    };
    Vec::from_iter((!source.partial && has_controls && source.text.contains("DIL.useState(")).then(derived))
}

struct Survival(Arc<str>);

impl Check for Survival {
    fn stage(&self) -> Stage {
        Stage::Run
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let mut cuts = prefixes(&self.0, if trial.settings.exhaustive { usize::MAX } else { 6 });
        cuts.push(&self.0);
        let stream = request(cuts.iter().map(|cut| Action::PartialSource((*cut).to_owned())));

        // Each control is used at the first cut that shows it. One that another reveals, as a tab does, is used
        // after that one.
        let mut used = HashSet::new();
        let mut uses = VecDeque::new();
        for (cut, frame) in cuts.iter().zip(trial.run_on_reference(&stream)?) {
            let new = controls(&frame.tree).into_iter().filter(|(identity, _)| used.insert(identity.clone()));
            uses.extend(new.map(|(_, event)| (*cut, vec![event])));
        }
        if uses.is_empty() {
            let whole = request([Action::Source(self.0.to_string())]);
            let (due, given) = (trial.run_on_reference(&whole)?, trial.run(&whole)?);
            same_tree(
                "state-survival",
                "a source with no control in view is drawn wrongly",
                &due[0].tree,
                &given[0].tree,
            )?;
        }
        while let Some((cut, events)) = uses.pop_front() {
            let place = events.iter().map(describe).collect::<Vec<_>>().join(" then ");
            let end = self.try_use(trial, cut, &events).map_err(|fault| fault.at(place))?;
            for (identity, event) in controls(&end) {
                if used.len() < MOST_CONTROLS && events.len() < 3 && used.insert(identity) {
                    uses.push_back((&self.0, [&events[..], &[event]].concat()));
                }
            }
        }
        Ok(())
    }
}

impl Survival {
    /// Gives the tree at the end.
    fn try_use(&self, trial: &mut Trial, cut: &str, events: &[Event]) -> Result<Vec<Value>, Fault> {
        let whole = Action::Source(format!("{}{ENDING}", self.0));
        let used = events.iter().cloned().map(Action::Event);
        let scenario =
            request([Action::PartialSource(cut.to_owned())].into_iter().chain(used).chain([whole.clone()]));
        let mut frames = trial.run(&scenario)?;
        let end = frames.pop().unwrap_or_default();
        // Where nothing is seen to change, nothing can be lost: the reference says whether something should have.
        if !trial.has(Feature::State) || !changes_state(&frames) {
            let mut due = trial.run_on_reference(&scenario)?;
            due.pop();
            if has_control(&due, events) && !has_control(&frames, events) {
                return Err(Difference::new("state-survival", "the control is not drawn").into());
            }
            if !trial.has(Feature::State) {
                frames = due;
            } else if changes_state(&due) {
                return Err(
                    Difference::new("state-survival", "using a control changes no saved state").into()
                );
            }
        }
        let [before, after]: &[Frame; 2] = frames.last_chunk().expect("there is a first step and an event");

        if trial.has(Feature::State) {
            let mut changed =
                after.state.iter().filter(|(slot, value)| before.state.get(*slot) != Some(value));
            if let Some((slot, value)) = changed.find(|(slot, value)| end.state.get(*slot) != Some(value)) {
                let difference = Difference::new("state-survival", "a value is lost when more text arrives");
                return Err(difference
                    .between_json(value, end.state.get(slot).unwrap_or(&Value::Null))
                    .at(slot)
                    .into());
            }
        }
        if follows_from_state(&self.0) && before.state != after.state {
            let due = trial.run_on_reference(&fresh(whole, &after.state))?;
            same_tree(
                "state-survival",
                "what a control changed is not drawn at the end",
                &due[0].tree,
                &end.tree,
            )?;
        }
        Ok(end.tree)
    }
}

/// Whether the last step changed the saved state.
fn changes_state(frames: &[Frame]) -> bool {
    frames.last_chunk().is_some_and(|[before, after]| before.state != after.state)
}

/// Whether the last event had a handler to call, in the frame before its own.
fn has_control(frames: &[Frame], events: &[Event]) -> bool {
    let (Some([before, _]), Some(event)) = (frames.last_chunk(), events.last()) else { return false };
    controls(&before.tree).iter().any(|(_, each)| {
        (&each.node_type, each.nth, &each.prop) == (&event.node_type, event.nth, &event.prop)
    })
}
