//! Evaluating what goes straight to the tree. The result stays outside the engine, and the walk reads it.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use dil_reconciler::{Element, Str};
use rquickjs::{Ctx, Result};

use super::constants::Constants;
use super::engine::{self, Value};
use super::expr::{Expr, Markup};
use super::machine::Machine;
use super::run::Run;
use super::scripts::Script;

/// A child or a prop's value.
pub(in crate::worker) enum Drawn {
    Value(Value),
    Inert(Expr),
    /// With those of its parts that are not inert.
    Markup(Markup, Vec<Drawn>),
    Handler(Callable),
}

/// A value, which stays outside the engine if it is text that came from outside.
#[derive(Clone)]
pub(in crate::worker) enum Leaf {
    Text(Str),
    Value(Value),
}

impl Leaf {
    /// A program can change an object without its ceasing to be the same one.
    pub fn is_primitive(&self) -> bool {
        !matches!(self, Self::Value(value) if value.is_object())
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(this), Self::Text(other)) => Arc::ptr_eq(this, other) || this == other,
            (Self::Value(this), Self::Value(other)) => this.strict_eq(other),
            _ => false,
        }
    }

    pub fn into_value(self, ctx: &Ctx<'static>) -> Result<Value> {
        match self {
            Self::Text(text) => engine::string(ctx, &text),
            Self::Value(value) => Ok(value),
        }
    }
}

/// A function in the tree.
#[derive(Clone)]
pub(in crate::worker) enum Callable {
    Made(Value),
    /// A script that would make it, and the values that it would close over.
    Unmade(Script, Vec<Value>),
}

/// What the walk made of a static element, which the reconciler passes over by its identity.
pub(in crate::worker) struct Built {
    pub element: Arc<Element>,
    /// Against the output limit.
    pub cost: usize,
    /// The constants that it was built from, by index.
    constants: Vec<(u32, Leaf)>,
    /// The last set that was seen to have those.
    agreed_with: RefCell<Weak<Constants>>,
}

impl Callable {
    pub fn function(self, machine: &Machine) -> Result<Value> {
        match self {
            Self::Made(function) => Ok(function),
            Self::Unmade(script, values) => engine::call(script.function(machine)?, None, &values),
        }
    }
}

impl Run<'_> {
    pub(super) fn draw(&self, expr: Expr) -> Result<Drawn> {
        match expr {
            _ if expr.is_inert() => Ok(Drawn::Inert(expr)),
            Expr::Markup(markup) => {
                let parts = self.syntax.list(markup.parts).iter().filter(|part| !part.is_inert());
                let mut drawn = Vec::with_capacity(parts.clone().count());
                self.machine.hold_markup(1 + drawn.capacity())?;
                for &part in parts {
                    drawn.push(self.draw(part)?);
                }
                Ok(Drawn::Markup(markup, drawn))
            }
            Expr::Choice(parts) => self.draw(self.choose(parts)?),
            Expr::Guard(value, written) => {
                self.draw(self.syntax.at(value)).or_else(|_| self.swallow(value, written).map(Drawn::Value))
            }
            Expr::Handler(script, names) => {
                let names = self.syntax.list(names);
                self.machine.hold_markup(1 + names.len())?;
                let values = names.iter().map(|&name| self.evaluate(name)).collect::<Result<_>>()?;
                Ok(Drawn::Handler(Callable::Unmade(Rc::clone(&self.syntax.scripts[script as usize]), values)))
            }
            Expr::Name(slot) if let Some(handler) = self.machine.deferred(slot) => self.draw(handler),
            _ => self.evaluate(expr).map(Drawn::Value),
        }
    }

    /// What was last made of a static element, if its constants are still the program's.
    pub fn built(&self, markup: Markup) -> Option<Rc<Built>> {
        let built = Rc::clone(self.plan.built.borrow().get(&markup.id())?);
        let current = self.machine.constants.current()?;
        if built.agreed_with.borrow().as_ptr() != Rc::as_ptr(&current) || current.are_exposed() {
            let is_same = |(index, then): &(u32, Leaf)| current.get(*index).is_ok_and(|now| now.is(then));
            built
                .constants
                .iter()
                .all(is_same)
                .then(|| built.agreed_with.replace(Rc::downgrade(&current)))?;
        }
        Some(built)
    }

    pub fn keep(&self, markup: Markup, element: Arc<Element>, cost: usize, constants: Vec<(u32, Leaf)>) {
        let built = Built { element, cost, constants, agreed_with: RefCell::default() };
        self.plan.built.borrow_mut().insert(markup.id(), Rc::new(built));
    }
}
