//! Reads the plain forms of JavaScript's expressions. An operand in any other form becomes a script.
//!
//! A method gives nothing where it meets what it does not know, and the nearest [`Parser::operand`] starts again.

use std::ops::Range;
use std::rc::Rc;

use dil_reconciler::{Str, Value as Fixed};
use rquickjs::Ctx;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{CONSTANT, Cursor};
use super::engine::{self, Key, Value};
use super::expr::{Expr, Item};
use super::machine::Machine;
use super::markup::{Markup, Prop};
use super::scan::Uses;
use super::scripts::Batches;
use crate::Limits;
use crate::vocabulary::is_host_component;
use crate::worker::Types;

/// These two keep an expression's tree shallow enough for the worker's stack. Markup may nest the deepest.
const DEEPEST: usize = 4000;
const LONGEST_CHAIN: usize = 16;
/// QuickJS refuses a call with more.
const MOST_ITEMS: usize = 65_535;

/// The slot of each name that the program declares.
pub(super) type Names = FxHashMap<Box<str>, usize>;
/// The drawn children of the last program, by where each starts, with where it ends.
pub(super) type Children = FxHashMap<usize, (usize, Expr)>;

pub(super) struct Parser<'a> {
    pub code: &'a str,
    pub cursor: Cursor<'a>,
    pub names: Names,
    /// Whether the program declares production's `__dilSafe`.
    pub has_guard: bool,
    pub machine: &'a Rc<Machine>,
    types: &'a Types,
    pub scripts: Batches<'a>,
    children: &'a mut Children,
    /// The parameters of each open `{#each}`, whose slots follow the names'.
    parameters: Vec<&'a str>,
    /// The names and strings of props, which repeat.
    texts: FxHashSet<Str>,
    depth: usize,
    /// Set once no script can stand for some part, so that none is tried for the parts round it.
    is_hopeless: bool,
}

/// Whether a value goes straight to the tree, so that no code can look into it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Drawn,
    Used,
}

impl<'a> Parser<'a> {
    pub fn new(
        code: &'a str,
        machine: &'a Rc<Machine>,
        types: &'a Types,
        scripts: Batches<'a>,
        children: &'a mut Children,
    ) -> Self {
        let (cursor, names, parameters) = (Cursor::new(code), Names::default(), Vec::new());
        Self {
            code,
            cursor,
            names,
            has_guard: false,
            machine,
            types,
            scripts,
            children,
            parameters,
            texts: FxHashSet::default(),
            depth: 0,
            is_hopeless: false,
        }
    }

    pub fn at(&self) -> usize {
        self.code.len() - self.cursor.rest.len()
    }

    pub fn seek(&mut self, at: usize) {
        self.cursor.rest = &self.code[at..];
    }

    fn ctx(&self) -> &'a Ctx<'static> {
        &self.machine.ctx
    }

    fn descend(&mut self, fate: Fate) -> Option<()> {
        self.depth += if fate == Fate::Drawn { 1 } else { 8 };
        self.is_hopeless |= self.depth > DEEPEST;
        (!self.is_hopeless).then_some(())
    }

    /// What a name means here, unless it is a global.
    pub fn resolve(&self, name: &str) -> Option<Expr> {
        let parameter = self.parameters.iter().rposition(|each| *each == name);
        match parameter.map(|index| self.names.len() + index).or_else(|| self.names.get(name).copied()) {
            Some(slot) => Some(Expr::Name(slot)),
            None if is_host_component(name) && self.types.contains(name) => self.string(name),
            None => None,
        }
    }

    /// The call that is written there, unless it needs a script.
    pub fn apart(&mut self, written: Range<usize>) -> Option<Expr> {
        self.seek(written.start);
        let call = self.chain(Fate::Used).filter(|_| self.at() == written.end);
        self.depth = 0;
        self.parameters.clear();
        call
    }

    /// What the root returns.
    pub fn tree(&mut self) -> Option<Expr> {
        // After a line break, it would return nothing.
        (!self.cursor.peek().is_ascii_whitespace()).then(|| self.choice(Fate::Drawn))?
    }

    /// An expression up to its comma or closing bracket. `key` is its property's, which would name a function.
    fn operand(&mut self, fate: Fate, key: Option<&str>) -> Option<Expr> {
        let (start, depth, parameters) = (self.at(), self.depth, self.parameters.len());
        if fate == Fate::Drawn
            && let Some((end, child)) = self.children.get_mut(&start)
        {
            self.cursor.rest = &self.code[*end..];
            return Some(child.share());
        }
        let may_be_named = key.is_some() && self.cursor.rest.trim_ascii_start().starts_with('(');
        let plain = self
            .choice(fate)
            .filter(|expr| self.cursor.ends_operand() && !(may_be_named && matches!(expr, Expr::Script(..))));
        self.depth = depth;
        self.parameters.truncate(parameters);
        let mut expr = plain.or_else(|| self.script_operand(start, key))?;
        if fate == Fate::Drawn && !matches!(expr, Expr::Constant(_)) {
            self.children.insert(start, (self.at(), expr.share()));
        }
        Some(expr)
    }

    fn script_operand(&mut self, start: usize, key: Option<&str>) -> Option<Expr> {
        if self.is_hopeless {
            return None;
        }
        let mut uses = Uses::default();
        let end = uses.operand(self.code, start);
        self.is_hopeless = end.is_none() || uses.assigned.iter().any(|name| self.resolve(name).is_some());
        let end = end.filter(|_| !self.is_hopeless)?;
        self.seek(end);
        let text = self.code[start..end].trim_ascii_start();
        let may_be_function = || ["=>", "function", "class"].iter().any(|word| text.contains(word));
        match (text.as_bytes(), key) {
            ([] | [b'.', b'.', ..], _) => None,
            (_, Some(key)) if may_be_function() => {
                Some(self.script(&uses.read, &["({\"", key, "\":", text, "})[\"", key, "\"]"]))
            }
            ([b'{' | b'/', ..], _) => Some(self.script(&uses.read, &["(", text, ")"])),
            _ => Some(self.script(&uses.read, &[text])),
        }
    }

    /// The text of a function of those of the names that are in scope, and its arguments.
    ///
    /// They go by value, so the body must assign to none.
    pub fn function(&self, read: &[&str], body: &[&str]) -> (String, Vec<Expr>) {
        let mut names = read.to_vec();
        names.sort_unstable();
        names.dedup();
        let mut text = String::with_capacity(32 + body.iter().map(|part| part.len()).sum::<usize>());
        text.push('(');
        let mut list = |name: &str| self.resolve(name).inspect(|_| text.extend([name, ","]));
        let arguments = names.into_iter().filter_map(&mut list).collect();
        text.push_str(")=>");
        text.extend(body.iter().copied());
        (text, arguments)
    }

    pub fn script(&mut self, read: &[&str], body: &[&str]) -> Expr {
        let (function, arguments) = self.function(read, body);
        Expr::Script(self.scripts.get(&function), arguments)
    }

    fn choice(&mut self, fate: Fate) -> Option<Expr> {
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
            let Some((operator, strength)) = self.cursor.operator(weakest) else { return Some(left) };
            let right = self.unary(Fate::Used)?;
            let operands = [left, self.binary(right, strength)?];
            left = match operator {
                "&&" | "||" => Expr::Logical(Box::new(operands), operator == "&&"),
                _ => Expr::Script(self.scripts.get(&["(a,b)=>a", operator, "b"].concat()), operands.into()),
            };
        }
        None
    }

    fn unary(&mut self, fate: Fate) -> Option<Expr> {
        self.cursor.skip_space();
        match self.cursor.peek() {
            b'!' => {
                self.cursor.expect("!").and(self.descend(Fate::Used))?;
                let operand = self.unary(Fate::Used)?;
                Some(Expr::Script(self.scripts.get("a=>!a"), vec![operand]))
            }
            b'-' | b'0'..=b'9' => {
                self.cursor.number().map(|number| Expr::Literal(engine::number(self.ctx(), number)))
            }
            _ => self.chain(fate),
        }
    }

    /// A primary expression, with its members and calls.
    fn chain(&mut self, fate: Fate) -> Option<Expr> {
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
                    Expr::Script(self.scripts.get("(a,b)=>a[b]"), vec![expr, key])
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
            b'_' if rest.starts_with(CONSTANT) => self.cursor.constant().map(Expr::Constant),
            b'_' if rest.starts_with("__dilSafe(()=>(") && self.has_guard => self.guard(fate),
            _ => match self.cursor.word()? {
                "null" => Some(Expr::Literal(Value::new_null(self.ctx().clone()))),
                flag @ ("true" | "false") => {
                    Some(Expr::Literal(Value::new_bool(self.ctx().clone(), flag == "true")))
                }
                "undefined" => Some(Expr::Literal(self.machine.undefined())),
                "void" if self.cursor.rest.starts_with(" 0)") && self.cursor.eat(" 0") => {
                    Some(Expr::Literal(self.machine.undefined()))
                }
                name => self
                    .resolve(name)
                    .or_else(|| (!is_reserved(name) && name != "async").then(|| self.script(&[], &[name]))),
            },
        }
    }

    fn string(&self, text: &str) -> Option<Expr> {
        engine::string(self.ctx(), text).ok().map(Expr::Literal)
    }

    fn list(&mut self, open: &str, close: &str, fate: Fate) -> Option<Vec<Expr>> {
        self.cursor.expect(open)?;
        let mut items = Vec::new();
        self.entries(close, |parser| parser.operand(fate, None).map(|item| items.push(item)))?;
        Some(items).filter(|items| items.len() <= MOST_ITEMS)
    }

    /// Reads what commas separate, and the closing bracket.
    fn entries(&mut self, close: &str, mut entry: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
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

    fn guard(&mut self, fate: Fate) -> Option<Expr> {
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
    fn item(&mut self, parameters: Vec<&'a str>, fate: Fate) -> Option<Expr> {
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
    fn markup_type(&mut self) -> Option<Option<Str>> {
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

    fn markup(&mut self, type_name: Option<Str>) -> Option<Expr> {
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

/// Whether strict code cannot declare the word, or a plan relies on its not being declared.
pub(super) fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "arguments"
            | "await"
            | "break"
            | "case"
            | "catch"
            | "class"
            | "const"
            | "continue"
            | "debugger"
            | "default"
            | "delete"
            | "do"
            | "else"
            | "enum"
            | "eval"
            | "export"
            | "extends"
            | "false"
            | "finally"
            | "for"
            | "function"
            | "if"
            | "implements"
            | "import"
            | "in"
            | "instanceof"
            | "interface"
            | "let"
            | "new"
            | "null"
            | "package"
            | "private"
            | "protected"
            | "public"
            | "return"
            | "static"
            | "super"
            | "switch"
            | "this"
            | "throw"
            | "true"
            | "try"
            | "typeof"
            | "undefined"
            | "var"
            | "void"
            | "while"
            | "with"
            | "yield"
    )
}
