//! A plan's expressions. They own nothing, so reading a program allocates almost nothing, and most of a closed tab
//! costs only the check that it is well formed.

use std::ops::Range;

/// Where some text is in the program.
#[derive(Clone, Copy)]
pub(in crate::worker) struct Span(pub(super) u32, pub(super) u32);

/// Where some expressions are among the plan's.
#[derive(Clone, Copy)]
pub(in crate::worker) struct List(pub(super) u32, pub(super) u32);

#[derive(Clone, Copy)]
pub(in crate::worker) enum Expr {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Text(Span),
    /// A name that the program declares, by its slot.
    Name(u32),
    /// One of the open `{#each}`s', counted from the outermost.
    Parameter(u32),
    /// Any other name.
    Global(Span),
    /// One of the library's functions.
    Composite(u32),
    /// `__dilConstants["7"]`
    Constant(u32),
    /// The index of the object, and the property's name.
    Member(u32, Span),
    /// The callee, and then the arguments.
    Call(List),
    Array(List),
    /// Names and values by turns.
    Object(List),
    /// An operator's index, and its operands.
    Operation(u8, List),
    /// `a?b:c`
    Choice(List),
    /// `a&&b` if the flag is true, and `a||b` if not.
    Logical(bool, List),
    /// `__dilSafe(()=>(a),b)`: the index of `a`, which `b` follows, and where it is written.
    Guard(u32, Span),
    Markup(Markup),
    /// The function that an `{#each}` maps with: the index of its body, and the number of its parameters.
    Item(u32, u8),
    /// Anything else: a script's index, and its arguments.
    Script(u32, List),
    /// A script whose value is a function. If that goes straight to the tree, it is not compiled until it is called.
    Handler(u32, List),
}

/// A native element or a fragment that goes straight to the tree. No code can look into one, so none is made in the
/// engine.
#[derive(Clone, Copy)]
pub(in crate::worker) struct Markup {
    /// The type, or null for a fragment; the props' names and values by turns; and the children.
    pub(super) parts: List,
    pub(super) props: u16,
    /// Whether it is an element with no key, whose parts are all inert.
    pub is_static: bool,
}

/// Gives the next slots their values.
#[derive(Clone, Copy)]
pub(super) enum Step {
    One(Expr),
    /// From an array.
    Many(Expr, u32),
    /// When the slot is first read. Making the value has no effect.
    Deferred(Expr),
}

impl Markup {
    /// Where its parts end, which tells it from any other. It is the same in each plan that takes it over.
    pub(super) fn id(self) -> u32 {
        self.parts.1
    }
}

impl Span {
    /// `part` is a slice of `code`.
    pub(super) fn within(code: &str, part: &str) -> Self {
        let start = part.as_ptr().addr() - code.as_ptr().addr();
        Self(start as u32, (start + part.len()) as u32)
    }

    pub(super) fn is(self, text: &str, code: &str) -> bool {
        (self.1 - self.0) as usize == text.len() && self.of(code) == text
    }

    pub(super) fn of(self, code: &str) -> &str {
        &code[self.0 as usize..self.1 as usize]
    }
}

impl List {
    pub(super) fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl Expr {
    pub(super) fn is_literal(self) -> bool {
        matches!(self, Self::Undefined | Self::Null | Self::Bool(_) | Self::Number(_) | Self::Text(_))
    }

    /// Whether it reads no name and runs no code, so that the walk can read it where it is written.
    pub fn is_inert(self) -> bool {
        self.is_literal() || matches!(self, Self::Constant(_) | Self::Markup(Markup { is_static: true, .. }))
    }
}
