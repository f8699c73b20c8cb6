//! What the compiler writes for markup: guards, loops, elements and their props.

use std::rc::Rc;

use dil_reconciler::{Str, Value as Fixed};

use super::{Fate, MOST_ITEMS, Parser, is_reserved};
use crate::Limits;
use crate::vocabulary::is_host_component;
use crate::worker::plan::expr::{Expr, Item};
use crate::worker::plan::markup::{Markup, Prop};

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
        let mut props = Vec::new();
        if !self.cursor.eat("null") {
            self.cursor.expect("{")?;
            self.entries("}", |parser| parser.prop(&props).map(|prop| props.push(prop)))?;
        }
        // A fragment's other props would count against the limits.
        if type_name.is_none() && props.iter().any(|(name, _)| &**name != "key") {
            return None;
        }
        let mut children = Vec::new();
        while self.cursor.eat(",") {
            children.push(self.operand(Fate::Drawn, None)?);
        }
        self.cursor.expect(")").filter(|()| children.len() + 2 <= MOST_ITEMS)?;
        Some(Expr::Markup(Rc::new(Markup::new(type_name, props, children))))
    }

    /// A prop that an object would keep as it is written, and in its place.
    fn prop(&mut self, earlier: &[(Str, Prop)]) -> Option<(Str, Prop)> {
        let name = self.cursor.string().filter(|_| self.cursor.eat(":") && earlier.len() < Limits::PROPS)?;
        let is_special = name.starts_with(|first: char| first.is_ascii_digit())
            || ["children", "__proto__"].contains(&name);
        if is_special || earlier.iter().any(|(each, _)| **each == *name) {
            return None;
        }
        let mut ahead = self.cursor;
        let fixed = match ahead.peek() {
            b'"' => ahead.string().map(|text| Fixed::String(self.text(text))),
            b'0'..=b'9' => ahead.number().map(Fixed::Number),
            b't' => ahead.eat("true").then_some(Fixed::Bool(true)),
            _ => ahead.eat("false").then_some(Fixed::Bool(false)),
        };
        let prop = match fixed.filter(|_| ahead.ends_operand() && name != "key") {
            Some(fixed) => {
                self.cursor = ahead;
                Prop::Fixed(fixed)
            }
            None => Prop::Computed(self.operand(Fate::Used, None)?),
        };
        Some((self.text(name), prop))
    }

    fn text(&mut self, text: &str) -> Str {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = Str::from(text);
            self.texts.insert(text.clone());
            text
        })
    }
}
