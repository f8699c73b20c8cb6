//! Native elements and fragments that go straight to the tree. No code can look into one, so none is made in the
//! engine: evaluating it gives a [`Drawn`], which the walk reads.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use dil_reconciler::{Element, Str, Value as Fixed};

use super::engine::Value;
use super::expr::Expr;
use super::parse::{Cursor, Literal};

pub(in crate::worker) struct Markup {
    /// A fragment has none.
    pub type_name: Option<Str>,
    pub(super) props: Props,
    pub(super) children: Vec<Expr>,
    /// Whether it is an element that holds only literals, constants and others like it.
    pub(super) is_static: bool,
    /// What the walk last made of it, if it is static.
    pub built: RefCell<Option<Box<Built>>>,
}

pub(super) enum Props {
    /// Only literals, by where they are written. They are read when first drawn, which in a closed tab may be never.
    Written(usize, OnceCell<Vec<(Str, Prop)>>),
    Read(Vec<(Str, Prop)>),
}

pub(super) enum Prop {
    Fixed(Fixed),
    Computed(Expr),
}

/// A child, evaluated.
pub(in crate::worker) enum Drawn {
    Value(Value),
    /// It is evaluated only if it has to be built.
    Static(Rc<Markup>),
    Markup(Filled),
}

pub(in crate::worker) struct Filled {
    pub markup: Rc<Markup>,
    /// Those of the computed props.
    pub values: Vec<Value>,
    pub children: Vec<Drawn>,
}

/// A static element, which the reconciler passes over by its identity.
pub(in crate::worker) struct Built {
    pub element: Arc<Element>,
    /// Against the output limit.
    pub cost: usize,
    /// The constants that it was built from, by index.
    pub constants: Vec<(u32, Value)>,
    /// The latest of the program's sets of constants that is known to have those.
    pub generation: u64,
}

impl Props {
    fn list(&self) -> &[(Str, Prop)] {
        match self {
            Self::Written(_, read) => read.get().map_or(&[], |list| list),
            Self::Read(list) => list,
        }
    }

    /// Reads them, if that is still to do, and counts them.
    pub(super) fn read(&self, code: &str) -> usize {
        if let Self::Written(start, read) = self {
            read.get_or_init(|| {
                let mut list = Vec::new();
                Cursor::new(code.get(*start..).unwrap_or_default())
                    .literal_props(|name, literal| list.push((name.into(), literal.into())));
                list
            });
        }
        self.list().len()
    }
}

impl From<Literal<'_>> for Prop {
    fn from(literal: Literal) -> Self {
        Self::Fixed(match literal {
            Literal::String(text) => text.into(),
            Literal::Number(number) => number.into(),
            Literal::Bool(flag) => flag.into(),
        })
    }
}

impl Markup {
    pub(super) fn new(type_name: Option<Str>, props: Props, children: Vec<Expr>) -> Self {
        let is_plain = |(name, prop): &(Str, Prop)| {
            &**name != "key" && matches!(prop, Prop::Fixed(_) | Prop::Computed(Expr::Constant(_)))
        };
        let is_static =
            type_name.is_some() && props.list().iter().all(is_plain) && children.iter().all(Expr::is_static);
        Self { type_name, props, children, is_static, built: RefCell::default() }
    }

    /// Each prop's name, and its value unless that is computed.
    pub fn props(&self) -> impl ExactSizeIterator<Item = (&Str, Option<&Fixed>)> {
        self.props
            .list()
            .iter()
            .map(|(name, prop)| (name, if let Prop::Fixed(value) = prop { Some(value) } else { None }))
    }

    pub(super) fn computed(&self) -> impl Iterator<Item = &Expr> {
        self.props
            .list()
            .iter()
            .filter_map(|(_, prop)| if let Prop::Computed(expr) = prop { Some(expr) } else { None })
    }

    /// The constants of a static element.
    pub(super) fn add_constants(&self, indexes: &mut Vec<u32>) {
        for part in self.computed().chain(&self.children) {
            match part.unshared() {
                Expr::Constant(index) => indexes.push(*index),
                Expr::Markup(inner) => inner.add_constants(indexes),
                _ => {}
            }
        }
    }
}
