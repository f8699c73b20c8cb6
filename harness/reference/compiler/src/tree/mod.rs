//! The parsed source: a list of events, and buffers that only grow, so that going back is truncating.
//!
//! The one exception is a node's [`Flags`]. Setting them on a settled node is logged, to be undone.

mod build;
mod draft;
mod node;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde_json::Value;

pub(crate) use node::{Event, Flags, Node, NodeKind, Prop, PropValue, Props, Str};

use crate::Diagnostic;
use crate::rule::Rule;
use crate::script::Declared;

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub events: Vec<Event>,
    pub props: Vec<Prop>,
    pub values: Vec<Value>,
    buffer: String,
    /// The compiled `{@body}` directives.
    pub statements: String,
    pub declared: IndexMap<Box<str>, Declared, FxBuildHasher>,
    pub bindings: IndexSet<String, FxBuildHasher>,
    /// Link destinations by normalised label.
    pub definitions: IndexMap<String, String, FxBuildHasher>,
    pub diagnostics: Vec<Diagnostic>,
    /// Where the parser applied which rule, if anyone asks.
    pub notes: Option<Vec<(Rule, std::ops::Range<usize>)>>,
    /// Whether JavaScript gets a comment that says where it came from.
    pub marks_scripts: bool,
    pub summary: Summary,
    open: build::OpenNodes,
    settled: Settled,
    /// The flags that settled nodes had when they were settled.
    undo: Vec<(u32, Flags)>,
    /// The events whose flags may differ from those printed.
    touched: Vec<u32>,
    /// How much is as it was when last printed, but for flags.
    unchanged: Extent,
    draft: draft::Draft,
}

/// What the parser has learnt of the source as a whole.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Summary {
    pub directives: u32,
    pub ends_in_directive: bool,
    pub is_too_deep: bool,
    /// How deeply the tree's code nests, and the deepest JavaScript, in tenths of a call.
    pub deepest_node: u32,
    pub deepest_script: u32,
    /// See [`crate::limits::EXPANSION_BYTES`].
    pub expansion: usize,
    /// See [`crate::limits::RECORDS`].
    pub records: usize,
    /// How many link definitions there were when a label first had none.
    pub definitions_at_miss: Option<usize>,
    /// How many declarations there were when a capitalised tag first had none.
    pub declared_at_miss: Option<usize>,
}

/// The length of each of a tree's buffers.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extent {
    pub events: usize,
    props: usize,
    values: usize,
    buffer: usize,
    pub statements: usize,
    declared: usize,
    pub bindings: usize,
    definitions: usize,
    pub diagnostics: usize,
    notes: usize,
    summary: Summary,
}

#[derive(Debug, Default)]
struct Settled {
    extent: Extent,
    open: build::OpenNodes,
}

impl Tree {
    #[inline]
    pub fn str<'a>(&'a self, source: &'a str, text: Str) -> &'a str {
        &(if text.is_buffered() { self.buffer.as_str() } else { source })[text.range()]
    }

    /// Keeps text that is not in the source as it stands.
    pub fn keep(&mut self, text: &str) -> Str {
        let start = self.buffer.len();
        self.buffer.push_str(text);
        Str::buffered(start..self.buffer.len())
    }

    pub fn join(&mut self, source: &str, first: Str, second: Str) -> Str {
        if first.is_empty() {
            return second;
        }
        first.extended(second).unwrap_or_else(|| {
            let ends_buffer = first.is_buffered() && first.range().end == self.buffer.len();
            let start = if ends_buffer { first.range().start } else { self.buffer.len() };
            for part in [first, second].into_iter().skip(usize::from(ends_buffer)) {
                match part.is_buffered() {
                    true => self.buffer.extend_from_within(part.range()),
                    false => self.buffer.push_str(&source[part.range()]),
                }
            }
            Str::buffered(start..self.buffer.len())
        })
    }

    /// Adds the props of a node that no tag wrote.
    pub fn add_props(&mut self, props: impl IntoIterator<Item = (&'static str, PropValue)>) -> Props {
        let start = self.props.len() as u32;
        for (name, value) in props {
            let name = self.keep(name);
            self.props.push(Prop { name, value });
        }
        Props { start, end: self.props.len() as u32 }
    }

    pub fn props_of(&self, node: &Node) -> &[Prop] {
        &self.props[node.props.start as usize..node.props.end as usize]
    }

    #[inline]
    pub fn node(&self, event: u32) -> &Node {
        match &self.events[event as usize] {
            Event::Open(node) => node,
            other => unreachable!("{other:?} opens no node"),
        }
    }

    fn node_mut(&mut self, event: u32) -> &mut Node {
        match &mut self.events[event as usize] {
            Event::Open(node) => node,
            other => unreachable!("{other:?} opens no node"),
        }
    }

    fn add_flags(&mut self, event: u32, flags: Flags) {
        let node = self.node_mut(event);
        let before = node.flags;
        if before.contains(flags) {
            return;
        }
        node.flags |= flags;
        self.touched.push(event);
        if (event as usize) < self.settled.extent.events {
            self.undo.push((event, before));
        }
    }

    pub fn extent(&self) -> Extent {
        Extent {
            events: self.events.len(),
            props: self.props.len(),
            values: self.values.len(),
            buffer: self.buffer.len(),
            statements: self.statements.len(),
            declared: self.declared.len(),
            bindings: self.bindings.len(),
            definitions: self.definitions.len(),
            diagnostics: self.diagnostics.len(),
            notes: self.notes.as_ref().map_or(0, Vec::len),
            summary: self.summary,
        }
    }

    /// Forgets what was read since `extent`. No node may have been opened or closed since.
    pub fn truncate(&mut self, extent: &Extent) {
        self.events.truncate(extent.events);
        self.props.truncate(extent.props);
        self.values.truncate(extent.values);
        self.buffer.truncate(extent.buffer);
        self.statements.truncate(extent.statements);
        self.declared.truncate(extent.declared);
        self.bindings.truncate(extent.bindings);
        self.definitions.truncate(extent.definitions);
        self.diagnostics.truncate(extent.diagnostics);
        if let Some(notes) = &mut self.notes {
            notes.truncate(extent.notes);
        }
        self.summary = extent.summary;
    }

    /// Says that no later text can change what has been read.
    pub fn settle(&mut self) {
        self.settled.extent = self.extent();
        self.settled.open.copy_from(&self.open);
        self.undo.clear();
    }

    pub fn settled_events(&self) -> usize {
        self.settled.extent.events
    }

    /// Goes back to the last [`Tree::settle`].
    pub fn rewind(&mut self) {
        let lists = draft::Lists { events: &self.events, props: &self.props, buffer: &self.buffer };
        self.draft.keep(lists, &self.settled.extent);
        while let Some((event, flags)) = self.undo.pop() {
            self.node_mut(event).flags = flags;
            self.touched.push(event);
        }
        self.unchanged = self.settled.extent;
        self.truncate(&{ self.unchanged });
        self.open.copy_from(&self.settled.open);
    }

    /// Makes the next [`Tree::rewind`] go back to the start.
    pub fn restart(&mut self) {
        self.events.clear();
        self.draft = draft::Draft::default();
        self.settled = Settled::default();
        self.undo.clear();
        self.touched.clear();
    }

    /// How much of the tree is as it was at the last call.
    pub fn take_unchanged(&mut self) -> Extent {
        let mut unchanged = self.unchanged;
        while let Some(event) = self.touched.pop() {
            let node = self.node_mut(event);
            if std::mem::replace(&mut node.printed, node.flags) != node.flags {
                unchanged.events = unchanged.events.min(event as usize);
            }
        }
        let lists = draft::Lists { events: &self.events, props: &self.props, buffer: &self.buffer };
        let repeated = self.draft.take_repeated(lists, &self.unchanged);
        if unchanged.events == self.unchanged.events {
            unchanged.events += repeated;
        }
        unchanged
    }
}
