//! The plain forms of JavaScript's expressions: literals, names, members, calls and the simple operators.

use super::cursor::CONSTANT;
use super::{Fate, MOST_ARGUMENTS, Parser, is_reserved};
use crate::worker::plan::engine::{self, Key, Value};
use crate::worker::plan::expr::Expr;
use crate::worker::plan::operators::{BINARY, INDEX, NOT};

/// With [`super::DEEPEST`], this keeps an expression's tree shallow enough for the worker's stack.
const LONGEST_CHAIN: usize = 16;

impl Parser<'_> {
    pub(super) fn choice(&mut self, fate: Fate) -> Option<Expr> {
        self.descend(fate)?;
        let first = self.unary(fate)?;
        if self.cursor.ends_operand() {
            return Some(first);
        }
        let test = self.binary(first, 0)?;
        if !self.cursor.eat("?") {
            return Some(test);
        }
        let yes = self.choice(fate)?;
        self.cursor.expect(":")?;
        Some(Expr::Choice(Box::new([test, yes, self.choice(fate)?])))
    }

    /// `left`, with the operators after it that bind more tightly than `weakest`.
    fn binary(&mut self, mut left: Expr, weakest: u8) -> Option<Expr> {
        self.cursor.skip_space();
        for _ in 0..LONGEST_CHAIN {
            let Some(index) = self.cursor.operator(weakest) else { return Some(left) };
            let (operator, strength) = BINARY[index];
            let right = self.unary(Fate::Used)?;
            let operands = [left, self.binary(right, strength)?];
            left = match operator {
                "&&" | "||" => Expr::Logical(Box::new(operands), operator == "&&"),
                _ => self.operation(index, operands.into()),
            };
        }
        None
    }

    fn operation(&self, index: usize, operands: Vec<Expr>) -> Expr {
        Expr::Script(self.machine.operators[index].clone(), operands)
    }

    /// The globals are frozen. A script throws for one that is missing.
    fn global(&mut self, name: &str) -> Expr {
        match self.ctx().globals().get::<_, Value>(name) {
            Ok(value) if value.is_object() => Expr::Literal(value),
            _ => self.script(&[], &[name]),
        }
    }

    fn unary(&mut self, fate: Fate) -> Option<Expr> {
        self.cursor.skip_space();
        match self.cursor.peek() {
            b'!' => {
                self.cursor.expect("!").and(self.descend(Fate::Used))?;
                let operand = self.unary(Fate::Used)?;
                Some(self.operation(NOT, vec![operand]))
            }
            b'-' | b'0'..=b'9' => {
                self.cursor.number().map(|number| Expr::Literal(engine::number(self.ctx(), number)))
            }
            _ => self.chain(fate),
        }
    }

    /// A primary expression, with its members and calls.
    pub(super) fn chain(&mut self, fate: Fate) -> Option<Expr> {
        let is_parenthesised = self.cursor.peek() == b'(';
        let mut expr = self.primary(fate)?;
        // What may hold markup must be drawn as it is.
        let mut is_opaque =
            !is_parenthesised && matches!(expr, Expr::Markup(_) | Expr::Guard(..) | Expr::Array(_));
        for _ in 0..LONGEST_CHAIN {
            if fate == Fate::Drawn && is_opaque {
                return matches!(self.cursor.peek(), b',' | b')' | b']' | b':' | b';').then_some(expr);
            }
            expr = match self.cursor.peek() {
                b'.' => {
                    self.cursor.expect(".")?;
                    let name = self.cursor.word()?;
                    let member = Expr::Member(Box::new(expr), Key::new(self.ctx(), name).ok()?);
                    match (name == "map").then(|| self.cursor.parameters()).flatten() {
                        Some(parameters) => {
                            is_opaque = true;
                            Expr::Call(Box::new(member), vec![self.item(parameters, fate)?])
                        }
                        None => member,
                    }
                }
                // A script's value would have lost its receiver.
                b'(' if matches!(expr, Expr::Script(_, ref arguments) if !arguments.is_empty()) => {
                    return None;
                }
                b'(' => Expr::Call(Box::new(expr), self.list("(", ")", Fate::Used)?),
                b'[' => {
                    self.cursor.expect("[")?;
                    let key = self.operand(Fate::Used, None)?;
                    self.cursor.expect("]")?;
                    self.operation(INDEX, vec![expr, key])
                }
                _ => return Some(expr),
            };
        }
        None
    }

    fn primary(&mut self, fate: Fate) -> Option<Expr> {
        let rest = self.cursor.rest;
        match self.cursor.peek() {
            b'"' => self.cursor.string().and_then(|text| self.string(text)),
            b'(' => {
                self.cursor.expect("(")?;
                let inside = self.operand(Fate::Used, None)?;
                // In `(a?.b)()` the receiver is `a`.
                let is_lost = matches!(inside, Expr::Script(..)) && self.cursor.rest.starts_with(")(");
                self.cursor.expect(")").filter(|()| !is_lost).map(|()| inside)
            }
            // The compiler spills children past the 30,000th into an array that starts so.
            b'[' => self
                .list("[", "]", if rest.starts_with("[null,") { fate } else { Fate::Used })
                .map(Expr::Array),
            b'{' => self.object(),
            b'_' if fate == Fate::Drawn
                && let Some(type_name) = self.markup_type() =>
            {
                self.markup(type_name)
            }
            b'_' if rest.starts_with(CONSTANT) => {
                self.uses.read.push("__dilConstants");
                self.cursor.constant().map(Expr::Constant)
            }
            b'_' if rest.starts_with("__dilSafe(()=>(") && self.has_guard => {
                self.uses.read.push("__dilSafe");
                self.guard(fate)
            }
            _ => match self.cursor.word()? {
                "null" => Some(Expr::Literal(Value::new_null(self.ctx().clone()))),
                flag @ ("true" | "false") => {
                    Some(Expr::Literal(Value::new_bool(self.ctx().clone(), flag == "true")))
                }
                "undefined" => Some(Expr::Literal(self.machine.undefined())),
                "void" if self.cursor.rest.starts_with(" 0)") && self.cursor.eat(" 0") => {
                    Some(Expr::Literal(self.machine.undefined()))
                }
                name => {
                    self.uses.read.push(name);
                    self.resolve(name)
                        .or_else(|| (!is_reserved(name) && name != "async").then(|| self.global(name)))
                }
            },
        }
    }

    pub(super) fn string(&self, text: &str) -> Option<Expr> {
        engine::string(self.ctx(), text).ok().map(Expr::Literal)
    }

    fn list(&mut self, open: &str, close: &str, fate: Fate) -> Option<Vec<Expr>> {
        self.cursor.expect(open)?;
        let mut items = Vec::new();
        self.entries(close, |parser| parser.operand(fate, None).map(|item| items.push(item)))?;
        Some(items).filter(|items| open == "[" || items.len() <= MOST_ARGUMENTS)
    }

    /// Reads what commas separate, and the closing bracket.
    pub(super) fn entries(
        &mut self,
        close: &str,
        mut entry: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        loop {
            self.cursor.skip_space();
            if self.cursor.eat(close) {
                return Some(());
            }
            entry(self)?;
            if !self.cursor.eat(",") {
                return self.cursor.expect(close);
            }
        }
    }

    fn object(&mut self) -> Option<Expr> {
        self.cursor.expect("{")?;
        let mut entries = Vec::new();
        self.entries("}", |parser| {
            let name =
                if parser.cursor.peek() == b'"' { parser.cursor.string() } else { parser.cursor.word() };
            let name = name.filter(|name| *name != "__proto__" && parser.cursor.eat(":"))?;
            entries.push((Key::new(parser.ctx(), name).ok()?, parser.operand(Fate::Used, Some(name))?));
            Some(())
        })?;
        Some(Expr::Object(entries))
    }
}
