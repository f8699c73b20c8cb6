//! What the compiler writes for markup: guards, loops, elements and their props.

use super::{Fate, MOST_ARGUMENTS, Parser, is_reserved};
use crate::Limits;
use crate::vocabulary::is_host_component;
use crate::worker::plan::expr::{Expr, Markup};

impl<'a> Parser<'a> {
    pub(super) fn guard(&mut self, fate: Fate) -> Option<Expr> {
        self.cursor.expect("__dilSafe(()=>(")?;
        let start = self.at();
        let value = self.operand(fate)?;
        let written = self.since(start);
        self.cursor.expect("),")?;
        let failure = self.operand(Fate::Used)?;
        // It is made only on failure, so making it must do nothing.
        let is_inert = match failure {
            Expr::Array(parts) | Expr::Object(parts) => parts.range().is_empty(),
            other => other.is_literal(),
        };
        (is_inert && self.cursor.eat(")")).then(|| Expr::Guard(self.syntax.add(&[value, failure]).0, written))
    }

    /// The rest of an `{#each}`'s function, and the parenthesis that ends the call.
    #[inline(never)]
    pub(super) fn item(&mut self, parameters: Vec<&'a str>, fate: Fate) -> Option<Expr> {
        if parameters.iter().any(|name| is_reserved(name) || name.starts_with("__dil") || *name == "DIL") {
            return None;
        }
        let (outer, count) = (self.parameters.len(), parameters.len() as u8);
        self.parameters.extend(parameters);
        let body = self.operand(fate)?;
        self.parameters.truncate(outer);
        self.cursor.expect(")")?;
        Some(Expr::Item(self.syntax.add(&[body]).0, count))
    }

    /// Takes the start of a native element or a fragment, and gives its type. It leaves the cursor alone otherwise.
    pub(super) fn markup_type(&mut self) -> Option<Expr> {
        let mut ahead = self.cursor;
        ahead.expect("__dil.jsx(")?;
        let type_name = match ahead.eat("__dil.Fragment") {
            true => Expr::Null,
            false => self
                .text(ahead.string().filter(|name| !is_host_component(name) && self.types.contains(*name))?),
        };
        ahead.expect(",")?;
        self.cursor = ahead;
        Some(type_name)
    }

    #[inline(never)]
    pub(super) fn markup(&mut self, type_name: Expr) -> Option<Expr> {
        let (first, is_fragment) = (self.pending.len(), matches!(type_name, Expr::Null));
        self.pending.push(type_name);
        let has_key = !self.cursor.eat("null") && self.props()?;
        let props = (self.pending.len() - first) / 2;
        // A fragment's other props would count against the limits.
        if is_fragment && props > usize::from(has_key) {
            return None;
        }
        while self.cursor.eat(",") {
            let child = self.operand(Fate::Drawn)?;
            self.pending.push(child);
        }
        let parts = &self.pending[first..];
        self.cursor.expect(")").filter(|()| parts.len() - 2 * props < MOST_ARGUMENTS)?;
        let is_static = !is_fragment && !has_key && parts.iter().all(|part| part.is_inert());
        Some(Expr::Markup(Markup { parts: self.close(first), props: props as u16, is_static }))
    }

    /// Adds them to the pending parts, and says whether one is the key.
    fn props(&mut self) -> Option<bool> {
        let (first, mut has_key) = (self.pending.len(), false);
        self.cursor.expect("{")?;
        self.entries("}", |parser| {
            let (name, earlier) = (parser.cursor.prop_name()?, parser.pending[first..].as_chunks::<2>().0);
            let is_repeated = earlier
                .iter()
                .any(|[each, _]| matches!(each, Expr::Text(each) if each.is(name, parser.code)));
            if is_repeated || earlier.len() == Limits::PROPS {
                return None;
            }
            has_key |= name == "key";
            parser.pending.push(parser.text(name));
            parser.operand(Fate::Prop).map(|value| parser.pending.push(value))
        })?;
        Some(has_key)
    }
}
