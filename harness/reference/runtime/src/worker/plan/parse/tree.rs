//! What the compiler writes for markup: guards, loops, elements and their props.

use std::cell::OnceCell;
use std::rc::Rc;

use dil_reconciler::Str;

use super::{Fate, MOST_ARGUMENTS, Parser, is_reserved};
use crate::Limits;
use crate::vocabulary::is_host_component;
use crate::worker::plan::expr::{Expr, Item};
use crate::worker::plan::markup::{Markup, Prop, Props};

impl<'a> Parser<'a> {
    pub(super) fn guard(&mut self, fate: Fate) -> Option<Expr> {
        self.cursor.expect("__dilSafe(()=>(")?;
        let start = self.at();
        let value = self.operand(fate, None)?;
        let written = start..self.at();
        self.cursor.expect("),")?;
        let failure = self.operand(Fate::Used, None)?;
        // It is made only on failure, so making it must do nothing.
        let is_inert = match &failure {
            Expr::Array(items) => items.is_empty(),
            Expr::Object(entries) => entries.is_empty(),
            other => matches!(other, Expr::Literal(_)),
        };
        (is_inert && self.cursor.eat(")")).then(|| Expr::Guard(Box::new([value, failure]), written))
    }

    /// The rest of an `{#each}`'s function, and the parenthesis that ends the call.
    pub(super) fn item(&mut self, parameters: Vec<&'a str>, fate: Fate) -> Option<Expr> {
        if parameters.iter().any(|name| is_reserved(name) || name.starts_with("__dil") || *name == "DIL") {
            return None;
        }
        let outer = self.parameters.len();
        let first = self.names.len() + outer;
        let slots = first..first + parameters.len();
        self.parameters.extend(parameters);
        let body = self.operand(fate, None)?;
        self.parameters.truncate(outer);
        self.cursor.expect(")")?;
        self.machine.callback(Item { slots, body }).ok()
    }

    /// Takes the start of a native element and gives its type, or of a fragment. It leaves the cursor alone otherwise.
    pub(super) fn markup_type(&mut self) -> Option<Option<Str>> {
        let mut ahead = self.cursor;
        ahead.expect("__dil.jsx(")?;
        let type_name = match ahead.eat("__dil.Fragment") {
            true => None,
            false => Some(self.types.get(ahead.string().filter(|name| !is_host_component(name))?)?.clone()),
        };
        ahead.expect(",")?;
        self.cursor = ahead;
        Some(type_name)
    }

    pub(super) fn markup(&mut self, type_name: Option<Str>) -> Option<Expr> {
        let (start, mut ahead) = (self.at(), self.cursor);
        let props = if type_name.is_some() && ahead.literal_props(|_, _| {}).is_some() {
            self.cursor = ahead;
            Props::Written(start, OnceCell::new())
        } else {
            // A fragment's other props would count against the limits.
            Props::Read(
                self.props()
                    .filter(|props| type_name.is_some() || props.iter().all(|(name, _)| &**name == "key"))?,
            )
        };
        let mut children = Vec::new();
        while self.cursor.eat(",") {
            children.push(self.operand(Fate::Drawn, None)?);
        }
        self.cursor.expect(")").filter(|()| children.len() + 2 <= MOST_ARGUMENTS)?;
        Some(Expr::Markup(Rc::new(Markup::new(type_name, props, children))))
    }

    fn props(&mut self) -> Option<Vec<(Str, Prop)>> {
        let mut props = Vec::<(Str, Prop)>::new();
        if self.cursor.eat("null") {
            return Some(props);
        }
        self.cursor.expect("{")?;
        self.entries("}", |parser| {
            let is_new =
                |name: &&str| props.len() < Limits::PROPS && props.iter().all(|(each, _)| **each != **name);
            let (name, mut ahead) = (parser.cursor.prop_name().filter(is_new)?, parser.cursor);
            let prop = match ahead.literal().filter(|_| name != "key") {
                Some(literal) => {
                    parser.cursor = ahead;
                    literal.into()
                }
                None => Prop::Computed(parser.operand(Fate::Used, None)?),
            };
            props.push((name.into(), prop));
            Some(())
        })?;
        Some(props)
    }
}
