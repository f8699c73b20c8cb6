//! A plan's expressions.

use std::ops::Range;
use std::rc::Rc;

use super::engine::{Key, Value};
use super::markup::Markup;
use super::scripts::Script;

pub(super) enum Expr {
    Literal(Value),
    /// A name, by its slot.
    Name(usize),
    /// `__dilConstants["7"]`
    Constant(u32),
    Member(Box<Expr>, Key),
    Call(Box<Expr>, Vec<Expr>),
    Markup(Rc<Markup>),
    Array(Vec<Expr>),
    Object(Vec<(Key, Expr)>),
    /// `a?b:c`
    Choice(Box<[Expr; 3]>),
    /// `a&&b` if the flag is true, and `a||b` if not.
    Logical(Box<[Expr; 2]>, bool),
    /// `__dilSafe(()=>(a),b)`, with where `a` is written.
    Guard(Box<[Expr; 2]>, Range<usize>),
    /// The function that an `{#each}` maps with. It runs the item for as long as this holds it.
    Callback(Value, #[allow(dead_code, reason = "the function holds it weakly")] Rc<Item>),
    /// Anything else, and the operators, with their arguments.
    Script(Script, Vec<Expr>),
    /// What the next plan may use again.
    Shared(Rc<Expr>),
}

/// Gives the next slots their values.
pub(super) enum Step {
    One(Expr),
    /// From an array.
    Many(Expr, u32),
}

/// The body of an `{#each}`.
pub(super) struct Item {
    /// Those of its value and its index, if it names that.
    pub slots: Range<usize>,
    pub body: Expr,
}

impl Expr {
    pub fn unshared(&self) -> &Self {
        if let Self::Shared(expr) = self { expr } else { self }
    }

    /// Whether a static element can hold it.
    pub fn is_static(&self) -> bool {
        match self.unshared() {
            Self::Markup(markup) => markup.is_static,
            other => matches!(other, Self::Constant(_)),
        }
    }

    /// Another handle on it, which it is changed to allow.
    pub fn share(&mut self) -> Self {
        match self {
            Self::Constant(index) => Self::Constant(*index),
            Self::Markup(markup) => Self::Markup(Rc::clone(markup)),
            Self::Shared(expr) => Self::Shared(Rc::clone(expr)),
            _ => {
                *self = Self::Shared(Rc::new(std::mem::replace(self, Self::Constant(0))));
                self.share()
            }
        }
    }
}
