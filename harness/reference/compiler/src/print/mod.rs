//! Tree to output.
//!
//! Printing is a fold over the tree's events whose state is small and `Copy`, and whose outputs only grow. So
//! resuming from an earlier event is restoring a [`Mark`] and truncating.

mod changes;
mod escape;
mod fallback;
mod head;
mod index;
mod marker;
mod program;

use serde_json::Value;

use crate::source::Source;
use crate::tree::{Event, Extent, Node, Prop, PropValue, Str, Tree};
use crate::vocabulary::{Entry, Tag};
use crate::{Changes, Compiler, Output};
use changes::{Lengths, Removed};
pub(crate) use head::function;

/// There is a mark at every so many events, besides one where the tree is settled.
const MARK_SPACING: usize = 64;

/// All that printing reads.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub compiler: &'a Compiler,
    pub source: &'a Source,
    pub tree: &'a Tree,
    pub finished: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Printer {
    /// A composite's code is only its returned expression, with text in place of constants.
    pub is_composite: bool,
    /// The composites that the tree calls, in order of first use.
    pub libraries: Vec<Tag>,
    head: head::Head,
    ordinals: index::Ordinals,
    marks: Vec<Mark>,
    removed: Removed,
    lent_values: Vec<(usize, u32)>,
}

/// The state before an event.
#[derive(Debug, Clone, Copy, Default)]
struct Mark {
    event: usize,
    state: State,
    lengths: Lengths,
    libraries: usize,
}

#[derive(Debug, Clone, Copy, Default)]
struct State {
    /// The event of the innermost open node.
    open: u32,
    has_guard: bool,
    index: index::State,
    fallback: fallback::State,
}

/// One pass over the events from a mark.
struct Pass<'a> {
    view: View<'a>,
    out: &'a mut Output,
    state: State,
    is_composite: bool,
    libraries: &'a mut Vec<Tag>,
    ordinals: &'a mut index::Ordinals,
    removed: &'a mut Removed,
    /// Where there will be no other pass: the constants that are to be given the tree's own values, and which.
    lent_values: Option<&'a mut Vec<(usize, u32)>>,
}

impl Printer {
    /// Brings `out` up to date with a tree that is as before for the extent `unchanged`.
    pub fn print(&mut self, view: View<'_>, unchanged: Extent, resumable: bool, out: &mut Output) -> Changes {
        let mark = self.take_mark(unchanged.events);
        let tree_start = self.head.len();
        self.removed.take_from(out, mark.lengths, tree_start);
        self.libraries.truncate(mark.libraries);
        self.ordinals.forget(self.removed.resolutions());
        if mark.event == 0 {
            out.code.reserve(view.tree.events.len() * 32 + view.tree.statements.len() + 4096);
            out.constants.reserve(view.tree.events.len() / 5);
        }

        let Self { libraries, ordinals, removed, lent_values, .. } = self;
        let lent_values = (!resumable && !self.is_composite).then_some(lent_values);
        let mut pass = Pass {
            view,
            out,
            state: mark.state,
            is_composite: self.is_composite,
            libraries,
            ordinals,
            removed,
            lent_values,
        };
        for (index, event) in view.tree.events.iter().enumerate().skip(mark.event) {
            if resumable && (index.is_multiple_of(MARK_SPACING) || index == view.tree.settled_events()) {
                let lengths = Lengths::of(pass.out, tree_start);
                self.marks.push(Mark {
                    event: index,
                    state: pass.state,
                    lengths,
                    libraries: pass.libraries.len(),
                });
            }
            pass.event(index as u32, event);
        }
        let has_guard = pass.state.has_guard;
        if self.is_composite {
            return Changes::default();
        }

        head::push_epilogue(&mut out.code, view.tree.summary.directives);
        out.directive_sequence_active = view.tree.summary.ends_in_directive;
        let mut changes = self.removed.compare(out, mark.lengths, tree_start);
        self.removed.release();
        let head_change = self.head.update(view, &unchanged, has_guard, &self.libraries, &mut out.code);
        changes.code = changes::combine(head_change, changes.code);
        changes.diagnostics = changes::copy_tail(
            &mut out.diagnostics,
            unchanged.diagnostics,
            view.tree.diagnostics[unchanged.diagnostics..].iter(),
        );
        changes.bindings = changes::copy_tail(
            &mut out.bindings,
            unchanged.bindings,
            view.tree.bindings[unchanged.bindings..].iter(),
        );
        if changes.resolutions.is_some() {
            out.required_components = self.ordinals.names();
        }
        changes
    }

    /// Completes a last pass by moving the tree's arrays and objects to the constants, which spares copying them.
    pub fn take_values(&mut self, tree: &mut Tree, out: &mut Output) {
        for (constant, value) in self.lent_values.drain(..) {
            out.constants[constant] = tree.values[value as usize].take();
        }
    }

    /// Removes the last mark that is not past `event`, and those after it. The next pass adds what it needs.
    fn take_mark(&mut self, event: usize) -> Mark {
        while self.marks.pop_if(|mark| mark.event > event).is_some() {}
        self.marks.pop().unwrap_or_default()
    }
}

impl Pass<'_> {
    fn event(&mut self, index: u32, event: &Event) {
        let tree = self.view.tree;
        let open = self.state.open;
        match *event {
            Event::Open(ref node) => {
                let id = self.index_open(node);
                self.program_open(node, id);
                self.state.open = index;
                self.fallback_open(node);
            }
            Event::Close { end, is_cut } => {
                let node = tree.node(open);
                self.index_close(node, end, is_cut);
                self.program_close(node, index == open + 1);
                self.fallback_close(node);
                self.state.open = node.parent;
            }
            Event::Text(text) => {
                self.program_text(self.view.str(text));
                self.fallback_text(self.view.str(text));
            }
            Event::Expression(code) => self.program_expression(self.view.str(code)),
            Event::Line(line) => {
                self.index_line(self.view.str(line));
                self.fallback_line(self.view.str(line));
            }
            Event::Spill => self.out.code.push_str(",[null"),
        }
    }
}

impl<'a> View<'a> {
    pub fn str(self, text: Str) -> &'a str {
        self.tree.str(self.source.text(), text)
    }

    pub fn entry(self, tag: Tag) -> &'a Entry {
        self.compiler.vocabulary.entry(tag)
    }

    /// The value of a node's prop. As in an object, the last of a name counts.
    pub fn prop(self, node: &Node, name: &str) -> Option<PropValue> {
        self.tree.props_of(node).iter().rfind(|prop| self.str(prop.name) == name).map(|prop| prop.value)
    }

    fn string_prop(self, node: &Node, name: &str) -> Option<&'a str> {
        match self.prop(node, name)? {
            PropValue::String(text) | PropValue::Pooled(text) => Some(self.str(text)),
            _ => None,
        }
    }

    fn literal(self, value: PropValue) -> Option<Value> {
        Some(match value {
            PropValue::Null => Value::Null,
            PropValue::Boolean(boolean) => boolean.into(),
            PropValue::Number(written) => self
                .str(written)
                .parse()
                .ok()
                .or_else(|| self.str(written).parse::<f64>().ok().map(Value::from))?,
            PropValue::String(text) | PropValue::Pooled(text) => self.str(text).into(),
            PropValue::Json(index) => self.tree.values[index as usize].clone(),
            _ => return None,
        })
    }

    fn literal_props(self, node: &Node) -> serde_json::Map<String, Value> {
        let entry = |prop: &Prop| Some((self.str(prop.name).to_owned(), self.literal(prop.value)?));
        self.tree.props_of(node).iter().filter_map(entry).collect()
    }

    /// The strings of a prop that is a string or an array of them.
    fn strings_prop(self, node: &Node, name: &str) -> Vec<&'a str> {
        match self.prop(node, name) {
            Some(PropValue::Json(index)) => self.tree.values[index as usize]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect(),
            _ => self.string_prop(node, name).into_iter().collect(),
        }
    }

    /// What a `Cite` cites.
    fn refs(self, node: &Node) -> Vec<&'a str> {
        [self.strings_prop(node, "ref"), self.strings_prop(node, "refs")].concat()
    }
}
