//! The plain forms of JavaScript's expressions: literals, names, members, calls and the simple operators.

use super::cursor::CONSTANT;
use super::{Fate, MOST_ARGUMENTS, Parser, is_reserved};
use crate::worker::plan::expr::{Expr, Span};
use crate::worker::plan::operators::{BINARY, FLATTEN, INDEX, NOT, SPREAD};

/// Of members and calls, or of operators that bind alike. Each makes the expression one level deeper.
const LONGEST_CHAIN: usize = 16;

impl<'a> Parser<'a> {
    pub(super) fn choice(&mut self, fate: Fate) -> Option<Expr> {
        self.descend(fate)?;
        if fate == Fate::Drawn
            && let Some(type_name) = self.markup_type()
        {
            return self.markup(type_name);
        }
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
        self.is_in_later_branch |= fate == Fate::Drawn;
        let no = self.choice(fate)?;
        Some(Expr::Choice(self.syntax.add(&[test, yes, no])))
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
                "&&" | "||" => Expr::Logical(operator == "&&", self.syntax.add(&operands)),
                _ => self.operation(index, &operands),
            };
        }
        None
    }

    pub(super) fn operation(&mut self, operator: usize, operands: &[Expr]) -> Expr {
        Expr::Operation(operator as u8, self.syntax.add(operands))
    }

    fn unary(&mut self, fate: Fate) -> Option<Expr> {
        self.cursor.skip_space();
        match self.cursor.peek() {
            b'!' => {
                self.cursor.expect("!").and(self.descend(Fate::Used))?;
                let operand = self.unary(Fate::Used)?;
                Some(self.operation(NOT, &[operand]))
            }
            b'-' | b'0'..=b'9' => self.cursor.number().map(Expr::Number),
            _ => self.chain(fate),
        }
    }

    /// A primary expression, with its members and calls.
    pub(super) fn chain(&mut self, fate: Fate) -> Option<Expr> {
        let is_parenthesised = self.cursor.peek() == b'(';
        let mut expr = self.primary(fate)?;
        // What may hold markup must be drawn as it is.
        let mut is_opaque = !is_parenthesised && matches!(expr, Expr::Guard(..) | Expr::Array(_));
        for _ in 0..LONGEST_CHAIN {
            if fate == Fate::Drawn && is_opaque {
                return matches!(self.cursor.peek(), b',' | b')' | b']' | b':' | b';').then_some(expr);
            }
            expr = match self.cursor.peek() {
                b'.' => {
                    self.cursor.expect(".")?;
                    let name = self.cursor.word()?;
                    let member = Expr::Member(self.syntax.add(&[expr]).0, Span::within(self.code, name));
                    match (name == "map").then(|| self.cursor.parameters()).flatten() {
                        Some(parameters) => {
                            is_opaque = true;
                            let item = self.item(parameters, fate.inward())?;
                            Expr::Call(self.syntax.add(&[member, item]))
                        }
                        None => member,
                    }
                }
                // The value of `a[b]` or `(a?.b)` would have lost its receiver.
                b'(' if matches!(expr, Expr::Script(..) | Expr::Operation(..)) => return None,
                b'(' => self.call(expr)?,
                b'[' => {
                    self.cursor.expect("[")?;
                    let key = self.operand(Fate::Used)?;
                    self.cursor.expect("]")?;
                    self.operation(INDEX, &[expr, key])
                }
                _ => return Some(expr),
            };
        }
        None
    }

    fn primary(&mut self, fate: Fate) -> Option<Expr> {
        let rest = self.cursor.rest;
        match self.cursor.peek() {
            b'"' => self.cursor.inert(self.code),
            b'(' => {
                self.cursor.expect("(")?;
                self.operand(Fate::Used).filter(|_| self.cursor.eat(")"))
            }
            // The compiler spills children past the 30,000th into an array that starts so.
            b'[' => self.array(if rest.starts_with("[null,") { fate.inward() } else { Fate::Used }),
            b'{' => self.object(),
            b'_' if rest.starts_with(CONSTANT) => self.cursor.inert(self.code),
            b'_' if rest.starts_with("__dilSafe(()=>(") && self.has_guard => self.guard(fate.inward()),
            _ => match self.cursor.word()? {
                "null" => Some(Expr::Null),
                flag @ ("true" | "false") => Some(Expr::Bool(flag == "true")),
                "undefined" => Some(Expr::Undefined),
                "void" if self.cursor.rest.starts_with(" 0)") && self.cursor.eat(" 0") => {
                    Some(Expr::Undefined)
                }
                name => {
                    self.uses.read.push(name);
                    let global = || Expr::Global(Span::within(self.code, name));
                    self.resolve(name).or_else(|| (!is_reserved(name) && name != "async").then(global))
                }
            },
        }
    }

    #[inline(never)]
    fn call(&mut self, callee: Expr) -> Option<Expr> {
        self.cursor.expect("(")?;
        let first = self.pending.len();
        self.pending.push(callee);
        self.entries(")", |parser| parser.operand(Fate::Used).map(|each| parser.pending.push(each)))?;
        (self.pending.len() - first <= MOST_ARGUMENTS).then(|| Expr::Call(self.close(first)))
    }

    /// `[a,...b]` is read as `[[a],[...b]].flat()`.
    #[inline(never)]
    fn array(&mut self, fate: Fate) -> Option<Expr> {
        self.cursor.expect("[")?;
        let first = self.pending.len();
        // Where the items since the last spread begin.
        let mut loose = first;
        self.entries("]", |parser| {
            if fate == Fate::Drawn || !parser.cursor.eat("...") {
                return parser.operand(fate).map(|item| parser.pending.push(item));
            }
            let (before, spread) = (Expr::Array(parser.close(loose)), parser.operand(Fate::Used)?);
            let spread = parser.operation(SPREAD, &[spread]);
            parser.pending.extend([before, spread]);
            loose = parser.pending.len();
            Some(())
        })?;
        let last = Expr::Array(self.close(loose));
        if loose == first {
            return Some(last);
        }
        self.pending.push(last);
        let pieces = Expr::Array(self.close(first));
        Some(self.operation(FLATTEN, &[pieces]))
    }

    /// Reads what commas separate, and the closing bracket.
    #[inline(always)]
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

    #[inline(never)]
    fn object(&mut self) -> Option<Expr> {
        self.cursor.expect("{")?;
        let first = self.pending.len();
        self.entries("}", |parser| {
            let name =
                if parser.cursor.peek() == b'"' { parser.cursor.string() } else { parser.cursor.word() };
            let name = name.filter(|name| *name != "__proto__" && parser.cursor.eat(":"))?;
            parser.pending.push(parser.text(name));
            parser.operand(Fate::Property).map(|value| parser.pending.push(value))
        })?;
        Some(Expr::Object(self.close(first)))
    }
}
