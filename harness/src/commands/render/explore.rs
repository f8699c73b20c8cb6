//! What a static document can show only by trying the controls: where buttons lead, and the other tabs.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use dil_reconciler::{Element, Node, NodeId, NodeRef, Tree};
use dil_runtime::{Session, ViewState};
use serde_json::Value;

use crate::terminal;

/// How long the controls of one response are tried.
const PATIENCE: Duration = Duration::from_secs(5);
/// The most tabs in a group, and the most combinations of tabs in a response.
const TABS: usize = 16;
const VIEWS: usize = 256;

/// The session's tree with what trying found, or nothing if there is nothing to try. Actions are never carried out.
pub(super) fn explored(session: &mut Session, expands_tabs: bool) -> Result<Option<Tree>> {
    let opens_urls = session.program().is_some_and(|program| program.code().contains("openUrl"));
    if !expands_tabs && !opens_urls {
        return Ok(None);
    }
    let mut explorer = Explorer {
        session,
        opens_urls,
        end: Instant::now() + PATIENCE,
        views: 1,
        expanded: Vec::new(),
        gave_up: false,
    };
    let nodes = if expands_tabs { explorer.every_tab()? } else { explorer.view()? };
    if explorer.gave_up {
        terminal::warn("there were too many controls to try, so some tabs or buttons' links are left out");
    }
    Ok(Some(Tree::from_nodes(nodes)?))
}

struct Explorer<'a> {
    session: &'a mut Session,
    opens_urls: bool,
    end: Instant,
    views: usize,
    /// The groups whose tabs are being printed, each with the slot of state that it sets. Headings replace them.
    expanded: Vec<(NodeId, String)>,
    gave_up: bool,
}

/// One way to use a control.
struct Choice {
    label: String,
    node: NodeId,
    prop: &'static str,
    arguments: Vec<Value>,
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

    /// The tree as it stands. A button that does nothing but open a URL gets it as `href`.
    fn view(&mut self) -> Result<Vec<Node>> {
        let hidden: Vec<_> = self.expanded.iter().map(|(group, _)| *group).collect();
        let (tree, state) = (self.session.tree().clone(), self.session.state().clone());
        let buttons = |tree: &Tree| -> Vec<_> {
            tree.root().descendants().filter(|node| is_button(*node)).map(NodeRef::id).collect()
        };
        let (mut links, mut current) = (Vec::new(), buttons(&tree));
        for (index, original) in buttons(&tree).into_iter().enumerate() {
            let Some(&button) = current.get(index).filter(|_| self.opens_urls) else { break };
            if self.is_tired() {
                break;
            }
            let update = self.session.fire(button, "onClick", &[])?;
            if let [action] = &update.actions[..]
                && action.kind == "open_url"
            {
                links.extend(action.payload["url"].as_str().map(|url| (original, url.to_owned())));
            }
            if update.state_changed {
                self.session.set_state(state.clone())?;
                current = buttons(self.session.tree());
            }
        }
        Ok(copy(tree.root(), &hidden, &links))
    }

    fn every_tab(&mut self) -> Result<Vec<Node>> {
        let start = self.session.state().clone();
        // Taken first, in case trying a control stops the program.
        let untouched = self.view()?;
        let count = self.session.tree().root().descendants().filter(|node| choices(*node).is_some()).count();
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
        Ok(untouched)
    }

    /// A group is a set of tabs if its choices give one slot of state its different values, of which it has one
    /// now, and do nothing else, and if they show different words, not only different numbers.
    fn as_tabs(&mut self, index: usize, start: &ViewState) -> Result<Option<Tabs>> {
        let mut groups =
            self.session.tree().root().descendants().filter_map(|node| Some((node.id(), choices(node)?)));
        let found = groups.nth(index);
        drop(groups);
        let is_new = |(group, _): &(NodeId, _)| self.expanded.iter().all(|(other, _)| other != group);
        let Some((group, choices)) = found.filter(is_new) else { return Ok(None) };
        let shown = words(self.session.tree());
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
            shows_more |= words(self.session.tree()).difference(&shown).next().is_some();
            states.push((label, state));
            self.session.set_state(start.clone())?;
        }
        let (Some(slot), true) = (slots.pop_first(), slots.is_empty() && shows_more) else { return Ok(None) };
        let has_current = states.iter().any(|(_, state)| state.root.get(&slot) == start.root.get(&slot));
        let is_new = self.expanded.iter().all(|(_, other)| *other != slot);
        Ok((has_current && is_new).then_some(Tabs { group, slot, states }))
    }
}

fn is_button(node: NodeRef) -> bool {
    matches!(node.type_name(), Some("button" | "pressable"))
        && node.prop("onClick").is_some_and(|handler| handler.as_function().is_some())
}

/// The button that a node is, or that is all it holds.
fn sole_button(node: NodeRef) -> Option<NodeRef> {
    let only_children = std::iter::successors(Some(node), |each| {
        each.children().next().filter(|_| each.children().len() == 1)
    });
    only_children.take(3).find(|each| is_button(*each))
}

/// The choices of a segmented control, or of a row of nothing but buttons.
fn choices(node: NodeRef) -> Option<Vec<Choice>> {
    let choices: Vec<_> = match node.type_name()? {
        "segmented-control" => {
            node.prop("onChange")?.as_function()?;
            let choice = |option: &dil_reconciler::Value| {
                let value = option.get("value").unwrap_or(option).to_json();
                let label = option.get("label").map_or_else(|| value.clone(), |label| label.to_json());
                let label = label.as_str().map_or_else(|| label.to_string(), str::to_owned);
                Choice { label, node: node.id(), prop: "onChange", arguments: vec![value] }
            };
            node.prop("options")?.as_array()?.iter().map(choice).collect()
        }
        "row" => {
            let choice = |button: NodeRef| {
                let label = button.prop("label").and_then(|label| label.as_str()).map(str::to_owned);
                let label = label.unwrap_or_else(|| button.text_content());
                Choice { label, node: button.id(), prop: "onClick", arguments: Vec::new() }
            };
            node.children().map(|child| sole_button(child).map(choice)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    (2..=TABS).contains(&choices.len()).then_some(choices)
}

/// The texts of a tree without their digits, and what it embeds.
fn words(tree: &Tree) -> HashSet<String> {
    let words = |node: NodeRef| match (node.text(), node.prop("invocationId")) {
        (Some(text), _) => text.chars().filter(|each| each.is_alphabetic()).collect(),
        (None, Some(id)) => id.to_json().to_string(),
        (None, None) => node.type_name().unwrap_or_default().to_owned(),
    };
    tree.root().descendants().map(words).filter(|words| !words.is_empty()).collect()
}

/// A node's children without handlers, whose ids would make equal content differ.
fn copy(node: NodeRef, hidden: &[NodeId], links: &[(NodeId, String)]) -> Vec<Node> {
    let mut nodes = Vec::new();
    for child in node.children().filter(|child| !hidden.contains(&child.id())) {
        let Some(name) = child.type_name() else {
            nodes.push(child.text().unwrap_or_default().into());
            continue;
        };
        let mut element = Element { children: copy(child, hidden, links), ..Element::new(name) };
        element
            .props
            .extend(child.props().iter().filter(|(_, value)| value.as_function().is_none()).cloned());
        nodes.push(match links.iter().find(|(button, _)| *button == child.id()) {
            Some((_, url)) => element.prop("href", &**url).into(),
            None => element.into(),
        });
    }
    nodes
}

/// What all views share stands once, and the rest of each under its label.
fn merge(mut views: Vec<Vec<Node>>, labels: &[String]) -> Vec<Node> {
    let shortest = views.iter().map(Vec::len).min().unwrap_or_default();
    let before = (0..shortest).take_while(|&at| views.iter().all(|view| view[at] == views[0][at])).count();
    let is_shared_end =
        |&back: &usize| views.iter().all(|view| view[view.len() - back] == views[0][views[0].len() - back]);
    let after = (1..=shortest - before).take_while(is_shared_end).count();
    let parts: Vec<Vec<Node>> =
        views.iter_mut().map(|view| view.drain(before..view.len() - after).collect()).collect();

    let middle = match shared_container(&parts) {
        Some(mut container) => {
            let children = |mut part: Vec<Node>| {
                if let Some(Node::Element(each)) = part.pop() { each.children } else { part }
            };
            container.children = merge(parts.into_iter().map(children).collect(), labels);
            vec![container.into()]
        }
        None => {
            let heading =
                |label: &String| Node::from(Element::new("title").prop("size", "lg").child(label.trim()));
            labels
                .iter()
                .zip(parts)
                .flat_map(|(label, part)| std::iter::once(heading(label)).chain(part))
                .collect()
        }
    };
    let mut merged = views.swap_remove(0);
    merged.splice(before..before, middle);
    merged
}

/// The column that each part consists of, without its children, if it is the same in all.
fn shared_container(parts: &[Vec<Node>]) -> Option<Element> {
    let mut shells = parts.iter().map(|part| match &part[..] {
        [Node::Element(each)] if ["box", "col", "card", "form"].contains(&&*each.type_name) => {
            Some(Element { props: each.props.clone(), ..Element::new(each.type_name.clone()) })
        }
        _ => None,
    });
    let first = shells.next()??;
    shells.all(|other| other.as_ref() == Some(&first)).then_some(first)
}
