//! What a static document can show only by trying the controls: where buttons lead, what they reveal, and the
//! other tabs.

mod compare;
mod control;
mod merge;
mod snapshot;

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use dil_reconciler::{Element, Node, NodeId, Tree};
use dil_runtime::{Session, ViewState};
use serde_json::Value;

use self::compare::{Insertion, insertion, kinds, without_labels, words};
use self::control::{Choice, clicks, is_button, tab_choices};
use self::merge::merge;
use self::snapshot::Findings;
use crate::terminal;

/// How long the controls of one response are tried.
const PATIENCE: Duration = Duration::from_secs(5);
/// How much of that may go on single clicks, so that time is left for tabs, which hold more.
const PATIENCE_WITH_CLICKS: Duration = Duration::from_secs(3);
/// The most combinations of tabs in a response.
const VIEWS: usize = 256;
/// The least unprinted text, in bytes of letters, that is worth a note. Less is a status, such as "Saved".
const NOTED_BYTES: usize = 24;
/// The most of a control's label that a note quotes.
const LABEL_CHARACTERS: usize = 40;

/// The session's tree with what trying found, or nothing if there is nothing to try. Actions are never carried out.
pub(super) fn explored(session: &mut Session, expands: bool, name: &str) -> Option<Tree> {
    let opens_urls = session.program().is_some_and(|program| program.code().contains("openUrl"));
    if !expands && !opens_urls {
        return None;
    }
    // Kept, in case trying a control stops the program.
    let untouched = session.tree().clone();
    let mut explorer = Explorer {
        session,
        expands,
        end: Instant::now() + PATIENCE,
        time_clicking: Duration::ZERO,
        views: 1,
        expanded: Vec::new(),
        unprinted: Vec::new(),
        gave_up: false,
    };
    let nodes = if expands { explorer.every_tab() } else { explorer.view() };
    match nodes.and_then(|nodes| Ok(Tree::from_nodes(nodes)?)) {
        Ok(tree) => {
            explorer.report(&tree, name);
            Some(tree)
        }
        Err(error) => {
            terminal::warn(format_args!(
                "trying the controls of {name} failed, so only what is open is shown: {error}"
            ));
            Some(untouched)
        }
    }
}

struct Explorer<'a> {
    session: &'a mut Session,
    expands: bool,
    end: Instant,
    time_clicking: Duration,
    views: usize,
    /// The groups whose tabs are being printed, each with the slot of state that it sets. Headings replace them.
    expanded: Vec<(NodeId, String)>,
    /// The label of each other control that shows new words, and those words.
    unprinted: Vec<(String, HashSet<String>)>,
    gave_up: bool,
}

struct Tabs {
    group: NodeId,
    slot: String,
    states: Vec<(String, ViewState)>,
}

impl Explorer<'_> {
    fn is_tired(&mut self) -> bool {
        let is_tired = Instant::now() > self.end || self.views >= VIEWS || self.session.is_quarantined();
        self.gave_up |= is_tired;
        is_tired
    }

    /// Says what the tree leaves out.
    fn report(&self, tree: &Tree, name: &str) {
        if self.gave_up {
            terminal::warn(format_args!(
                "not all controls of {name} could be tried, so tabs or links may be left out"
            ));
        }
        let printed = words(tree);
        let is_missed = |words: &HashSet<String>| {
            words.difference(&printed).map(String::len).sum::<usize>() >= NOTED_BYTES
        };
        if let Some((label, _)) = self.unprinted.iter().find(|(_, words)| is_missed(words)) {
            let label: String = label.trim().chars().take(LABEL_CHARACTERS).collect();
            terminal::note(format_args!(
                "{name} shows more when its controls are used, such as \"{label}\": that text is left out, and \
                 `dil preview` shows it"
            ));
        }
    }

    /// The tree as it stands. A button that does nothing but open a URL gets it as `href`, and what a click does
    /// nothing but reveal stands in its place as a quote.
    fn view(&mut self) -> Result<Vec<Node>> {
        let (tree, state) = (self.session.tree().clone(), self.session.state().clone());
        let hidden = self.expanded.iter().map(|(group, _)| *group).collect();
        let mut findings = Findings { hidden, ..Findings::default() };
        let (shown, expands) = (words(&tree), self.expands);
        let choices = |tree: &Tree| -> Vec<Choice> {
            tree.root().descendants().filter(|node| expands || is_button(*node)).flat_map(clicks).collect()
        };
        let is_hidden = |id: NodeId| {
            let mut ancestors = std::iter::successors(tree.node(id), |node| node.parent());
            ancestors.any(|node| findings.hidden.contains(&node.id()))
        };
        // Nodes that a click removes come back with other ids, so a choice is known by its place.
        let mut current = choices(&tree);
        let originals: Vec<_> =
            choices(&tree).into_iter().enumerate().filter(|(_, each)| !is_hidden(each.node)).collect();
        for (index, original) in originals {
            self.gave_up |= self.time_clicking > PATIENCE_WITH_CLICKS;
            if self.is_tired() || self.time_clicking > PATIENCE_WITH_CLICKS {
                break;
            }
            let Some(choice) = current.get(index) else { break };
            let started = Instant::now();
            let update = self.session.fire(choice.node, choice.prop, &choice.arguments)?;
            if let [action] = &update.actions[..]
                && action.kind == "open_url"
            {
                findings
                    .links
                    .extend(action.payload["url"].as_str().map(|url| (original.node, url.to_owned())));
            }
            if update.state_changed {
                if expands && update.actions.is_empty() {
                    match self.revealed(choice, &tree, &state)? {
                        Some(found) if findings.revealed.contains(&found) => {}
                        Some(found) => findings.revealed.push(found),
                        None => self.unprinted.push((original.label, &words(self.session.tree()) - &shown)),
                    }
                }
                self.session.set_state(state.clone())?;
                current = choices(self.session.tree());
            }
            self.time_clicking += started.elapsed();
        }
        Ok(findings.children(tree.root()))
    }

    /// What the last click brought in, if it did no more, and a second click does not add to it.
    fn revealed(
        &mut self,
        choice: &Choice,
        old: &Tree,
        start: &ViewState,
    ) -> Result<Option<(NodeId, usize, Node)>> {
        // One option among several answers a question, where a button or a tick may only open something.
        let can_open = matches!(choice.arguments[..], [] | [Value::Bool(true)]);
        let found = insertion(old.root(), self.session.tree().root()).filter(|_| can_open);
        let Some(Insertion { parent, index, nodes }) = found else { return Ok(None) };
        // A row or an item that comes in is data that was entered.
        if nodes.iter().any(|node| matches!(node.type_name(), Some("table-row" | "list-item"))) {
            return Ok(None);
        }
        let children = nodes.into_iter().map(|node| Findings::default().copy(node)).collect();
        let quote = Element { children, ..Element::new("blockquote") };
        let opened = self.session.state().clone();
        if self.session.tree().node(choice.node).is_some_and(is_button) {
            self.session.fire(choice.node, choice.prop, &[])?;
        }
        let is_settled = *self.session.state() == opened
            || self.session.state() == start
            || insertion(old.root(), self.session.tree().root()).is_none();
        Ok(is_settled.then(|| (parent, index, quote.into())))
    }

    fn every_tab(&mut self) -> Result<Vec<Node>> {
        let start = self.session.state().clone();
        let count =
            self.session.tree().root().descendants().filter(|node| tab_choices(*node).is_some()).count();
        for index in 0..count {
            if self.is_tired() {
                break;
            }
            let tabs = self.as_tabs(index, &start)?;
            self.session.set_state(start.clone())?;
            let Some(Tabs { group, slot, states }) = tabs else { continue };
            self.expanded.push((group, slot));
            self.views += states.len() - 1;
            let (mut labels, mut views) = (Vec::new(), Vec::new());
            for (label, state) in states {
                self.session.set_state(state)?;
                labels.push(label);
                views.push(self.every_tab()?);
            }
            self.expanded.pop();
            self.session.set_state(start)?;
            return Ok(merge(views, &labels));
        }
        self.view()
    }

    /// A group is a set of tabs if its choices give one slot of state its different values, of which it has one
    /// now, and do nothing else, and if they show different words, not only different numbers or their own labels.
    fn as_tabs(&mut self, index: usize, start: &ViewState) -> Result<Option<Tabs>> {
        let mut groups =
            self.session.tree().root().descendants().filter_map(|node| Some((node.id(), tab_choices(node)?)));
        let found = groups.nth(index);
        drop(groups);
        let is_new = |(group, _): &(NodeId, _)| self.expanded.iter().all(|(other, _)| other != group);
        let Some((group, choices)) = found.filter(is_new) else { return Ok(None) };
        let labels: Vec<_> = choices.iter().map(|choice| choice.label.clone()).collect();
        let content = |tree: &Tree| &without_labels(words(tree), &labels) | &kinds(tree);
        let shown = content(self.session.tree());
        let (mut states, mut slots, mut shows_more) =
            (Vec::<(String, ViewState)>::new(), BTreeSet::new(), false);
        for Choice { label, node, prop, arguments } in choices {
            if self.session.tree().node(node).is_none_or(|node| node.prop(prop).is_none()) {
                return Ok(None);
            }
            let update = self.session.fire(node, prop, &arguments)?;
            let state = self.session.state().clone();
            // A tab stays chosen when it is pressed again, where a switch or a counter moves on.
            let is_still_there = self.session.tree().node(node).is_some_and(|node| node.prop(prop).is_some());
            if !is_still_there || self.session.fire(node, prop, &arguments)?.state_changed {
                return Ok(None);
            }
            if !update.actions.is_empty() || states.iter().any(|(_, other)| *other == state) {
                return Ok(None);
            }
            let is_changed =
                |(slot, value): &(&String, &Value)| state.root.get(*slot).is_some_and(|new| new != *value);
            slots.extend(start.root.iter().filter(is_changed).map(|(slot, _)| slot.clone()));
            shows_more |= !content(self.session.tree()).is_subset(&shown);
            states.push((label, state));
            self.session.set_state(start.clone())?;
        }
        let (Some(slot), true) = (slots.pop_first(), slots.is_empty() && shows_more) else { return Ok(None) };
        let has_current = states.iter().any(|(_, state)| state.root.get(&slot) == start.root.get(&slot));
        let is_new = self.expanded.iter().all(|(_, other)| *other != slot);
        Ok((has_current && is_new).then_some(Tabs { group, slot, states }))
    }
}
