//! The parts of a [`super::Tree`]. All are `Copy`: text and values lie in the tree's own buffers.

use std::ops::Range;

use crate::WidgetKind;
use crate::vocabulary::{Role, Tag};

/// Text in the source, or in the tree's buffer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Str {
    start: u32,
    end: u32,
}

impl Str {
    const BUFFERED: u32 = 1 << 31;

    pub fn source(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub(super) fn buffered(range: Range<usize>) -> Self {
        Self { start: range.start as u32 | Self::BUFFERED, end: range.end as u32 | Self::BUFFERED }
    }

    pub(super) fn is_buffered(self) -> bool {
        self.start & Self::BUFFERED != 0
    }

    /// Its place in the source, unless it is buffered.
    pub fn range(self) -> Range<usize> {
        (self.start & !Self::BUFFERED) as usize..(self.end & !Self::BUFFERED) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Both as one, if `next` starts where this ends.
    pub(super) fn extended(self, next: Self) -> Option<Self> {
        (self.end == next.start).then_some(Self { start: self.start, end: next.end })
    }
}

/// A step of a walk through the tree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Event {
    Open(Node),
    /// `is_cut` means that the source ended first.
    Close {
        end: u32,
        is_cut: bool,
    },
    Text(Str),
    Expression(Str),
    /// A line of a widget's content.
    Line(Str),
    /// The children from here on are too many to be arguments.
    Spill,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub role: Role,
    pub flags: Flags,
    /// The flags as the printer last saw them.
    pub(super) printed: Flags,
    /// Where it starts in the source.
    pub at: u32,
    /// The index of its parent's event.
    pub parent: u32,
    /// Its place among its siblings.
    pub ordinal: u32,
    pub props: Props,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Root,
    /// Neighbouring top-level paragraphs, with the event of the stretch's run before it (0 for none).
    Run {
        previous: u32,
    },
    Element(Tag),
    /// A component that the source declares. Its last prop holds its name.
    Own,
    /// A slot, and the tag that made it.
    Widget(WidgetKind, Option<Tag>),
    /// An unknown tag or a bad loop. Neither it nor its content gets an event.
    Omitted,
    /// An `{#if}`, whose children are branches.
    If,
    /// An `{#each}`, whose children are a loop and perhaps a branch.
    Each,
    /// Its one prop is the condition, unless it is an `{:else}`.
    Branch,
    /// Its props are the list, the parameters and perhaps a key.
    Loop,
}

bitflags::bitflags! {
    /// What printing must know of a node ahead of its content. Later text can set more of them.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        /// It was written as a tag or directive, not as Markdown.
        const WRITTEN = 1;
        /// It stands in a line of text.
        const JOINS = 1 << 1;
        /// It is guarded whatever it holds: its name is capitalised, or a prop is not literal.
const GUARDED = 1 << 2;
        /// Its only child is an expression.
        const SOLE_EXPRESSION = 1 << 3;
        /// A root, run, branch or loop has several children.
        const MANY = 1 << 4;
        /// It holds an [`Event::Spill`].
        const SPILLED = 1 << 5;
        /// A block has an `{:else}`.
        const OTHERWISE = 1 << 6;
        /// A run's stretch holds a fence.
        const FENCED = 1 << 7;
        /// It is the tag of a resolved component, or the root and holds one.
        const RESOLVES = 1 << 8;
        /// The root has a joining component as a child.
        const BARE_COMPONENT = 1 << 9;
        /// A paragraph holds only text.
        const PLAIN = 1 << 10;
        /// A `<text>` holds inline Markdown.
        const FORMATTED = 1 << 11;
        /// A row is not one line in the fallback.
        const STACKED = 1 << 12;
        /// A widget's content starts on the line after its tag.
        const BREAK_FIRST = 1 << 13;
        /// A line of a widget's content starts with three backticks.
        const HOLDS_FENCE = 1 << 14;
        /// One starts with four.
        const HOLDS_LONG_FENCE = 1 << 15;
    }
}

/// A range of the tree's props.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Props {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Prop {
    pub name: Str,
    pub value: PropValue,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum PropValue {
    Boolean(bool),
    Null,
    /// A number, as written.
    Number(Str),
    /// A string that stays in the program.
    String(Str),
    /// A string that goes to the constants.
    Pooled(Str),
    /// An array or object: an index into the tree's values.
    Json(u32),
    Computed(Str),
    Spread(Str),
    /// No prop, but the name of a [`NodeKind::Own`].
    Name(Str),
    /// No prop, but the address that a handler only opens.
    OpenedUrl(Str),
}

impl Node {
    pub fn new(kind: NodeKind, role: Role, at: usize) -> Self {
        let (flags, props) = Default::default();
        Self { kind, role, flags, printed: flags, at: at as u32, parent: 0, ordinal: 0, props }
    }

    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub fn with_props(self, props: Props) -> Self {
        Self { props, ..self }
    }

    pub fn has(&self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    pub fn is_guarded(&self) -> bool {
        self.flags.intersects(Flags::GUARDED | Flags::SOLE_EXPRESSION)
    }

    /// Whether it is a widget or a resolved component.
    pub fn has_record(&self) -> bool {
        matches!(self.kind, NodeKind::Widget(..)) || self.role == Role::Link || self.has(Flags::RESOLVES)
    }

    /// Whether the fallback leaves it out with all that it holds.
    pub fn is_hidden_in_fallback(&self) -> bool {
        matches!(self.kind, NodeKind::If | NodeKind::Each) || matches!(self.role, Role::Svg | Role::Icon)
    }
}
