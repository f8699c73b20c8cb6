//! Code to expressions. An operand in a form that is not known here becomes a script.
//!
//! A method gives nothing where it meets such a form, and the nearest [`Parser::operand`] starts again.

mod check;
mod cursor;
mod expression;
mod frame;
mod scan;
mod statements;
mod tree;

use rustc_hash::FxHashMap;

use self::cursor::Cursor;
#[cfg(test)]
pub(super) use self::frame::{FIRST_STATEMENT, GUARD, ROOT};
use self::scan::Uses;
use super::expr::{Expr, List, Span};
use super::scripts::Batches;
use super::syntax::{Child, Syntax};
use crate::vocabulary::is_host_component;
use crate::worker::Types;

/// In levels of markup. With the next, it keeps a plan shallow enough for the worker's stack.
const DEEPEST: usize = 4000;
/// What a level of any other expression counts as. Its members and operators can nest a hundred deep.
const EXPRESSION_LEVELS: usize = 64;
/// An operand that becomes a script is read again, with all inside it. This is how many times over the code may be.
const MOST_SCANS: usize = 4;
/// QuickJS refuses a call with more.
const MOST_ARGUMENTS: usize = 65_535;

pub(super) struct Parser<'a> {
    code: &'a str,
    cursor: Cursor<'a>,
    types: &'a Types,
    pub scripts: Batches<'a>,
    pub syntax: Syntax,
    /// In the order in which they end.
    pub children: Vec<Child>,
    /// The last program's children that are still ahead, the nearest last.
    unchanged: Vec<Child>,
    /// The parts of the lists that are open.
    pending: Vec<Expr>,
    /// Whether the program declares production's `__dilSafe`.
    has_guard: bool,
    /// The slot of each name that the program declares.
    names: FxHashMap<&'a str, u32>,
    /// The parameters of each open `{#each}`.
    parameters: Vec<&'a str>,
    /// The names in the statements so far.
    uses: Uses<'a>,
    depth: usize,
    /// Whether this is after the first branch of an `{#if}`, where a tab is likely to be closed.
    is_in_later_branch: bool,
    scanned_bytes: usize,
    /// Set once no script can stand for some part, so that none is tried for the parts round it.
    is_hopeless: bool,
}

/// Where a value goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// Straight to the tree as a child, so that no code can look into it.
    Drawn,
    /// The same, as a prop.
    Prop,
    /// Into an object, under a key that would name a function. That is the last pending part.
    Property,
    Used,
}

impl Fate {
    /// That of the values that this one passes on or holds.
    fn inward(self) -> Self {
        if self == Self::Drawn { self } else { Self::Used }
    }
}

impl<'a> Parser<'a> {
    pub fn new(code: &'a str, types: &'a Types, scripts: Batches<'a>) -> Self {
        Self {
            code,
            cursor: Cursor::new(code),
            types,
            scripts,
            syntax: Syntax::new(code),
            children: Vec::new(),
            unchanged: Vec::new(),
            pending: Vec::with_capacity(128),
            has_guard: false,
            names: FxHashMap::default(),
            parameters: Vec::new(),
            uses: Uses::default(),
            depth: 0,
            is_in_later_branch: false,
            scanned_bytes: 0,
            is_hopeless: false,
        }
    }

    fn at(&self) -> usize {
        self.code.len() - self.cursor.rest.len()
    }

    fn seek(&mut self, at: usize) {
        self.cursor.rest = &self.code[at..];
    }

    /// From `start` to here.
    fn since(&self, start: usize) -> Span {
        Span(start as u32, self.at() as u32)
    }

    /// A string whose text is a slice of the code.
    fn text(&self, text: &str) -> Expr {
        Expr::Text(Span::within(self.code, text))
    }

    /// Makes a list of the pending parts from `first` on.
    fn close(&mut self, first: usize) -> List {
        let list = self.syntax.add(&self.pending[first..]);
        self.pending.truncate(first);
        list
    }

    fn descend(&mut self, fate: Fate) -> Option<()> {
        self.depth += if fate == Fate::Drawn { 1 } else { EXPRESSION_LEVELS };
        (self.depth <= DEEPEST && !self.is_hopeless).then_some(())
    }

    /// What a name in the code means here, unless it is a global.
    fn resolve(&self, name: &str) -> Option<Expr> {
        if let Some(index) = self.parameters.iter().rposition(|each| *each == name) {
            return Some(Expr::Parameter(index as u32));
        }
        let host_component =
            || (is_host_component(name) && self.types.contains(name)).then(|| self.text(name));
        self.names.get(name).copied().map(Expr::Name).or_else(host_component)
    }

    /// An expression up to its comma or closing bracket. Most are literals and constants.
    #[inline(always)]
    fn operand(&mut self, fate: Fate) -> Option<Expr> {
        let mut ahead = self.cursor;
        let Some(inert) = ahead.inert(self.code).filter(|_| ahead.ends_operand()) else {
            return self.compound_operand(fate);
        };
        self.cursor = ahead;
        Some(inert)
    }

    fn compound_operand(&mut self, fate: Fate) -> Option<Expr> {
        let start = self.at();
        if fate == Fate::Drawn
            && let Some(child) = self.unchanged_child(start)
        {
            self.seek(child.written.1 as usize);
            return Some(child.expr);
        }
        let may_be_named = fate == Fate::Property && self.cursor.rest.trim_ascii_start().starts_with('(');
        let expr = self
            .attempt(|parser| parser.choice(fate))
            .filter(|expr| self.cursor.ends_operand() && !(may_be_named && matches!(expr, Expr::Script(..))))
            .or_else(|| self.script_operand(start, fate))?;
        let written = self.since(start);
        if fate == Fate::Drawn && self.children.last().is_none_or(|last| last.written.1 < written.1) {
            self.children.push(Child { written, expr, mark: self.syntax.mark() });
        }
        Some(expr)
    }

    /// Leaves nothing open, however far `read` gets.
    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let (outer, parameters, pending) =
            ((self.depth, self.is_in_later_branch), self.parameters.len(), self.pending.len());
        let expr = read(self);
        (self.depth, self.is_in_later_branch) = outer;
        self.parameters.truncate(parameters);
        self.pending.truncate(pending);
        expr
    }

    fn unchanged_child(&mut self, start: usize) -> Option<Child> {
        std::iter::from_fn(|| self.unchanged.pop_if(|child| child.written.0 as usize <= start))
            .find(|child| child.written.0 as usize == start)
    }

    #[cold]
    fn script_operand(&mut self, start: usize, fate: Fate) -> Option<Expr> {
        if self.is_hopeless {
            return None;
        }
        let (first_read, first_assigned) = (self.uses.read.len(), self.uses.assigned.len());
        let end = self.uses.operand(self.code, start);
        self.scanned_bytes += end.map_or(0, |end| end - start);
        self.is_hopeless = end.is_none()
            || self.scanned_bytes > MOST_SCANS * self.code.len()
            || self.assigns_to_a_name(first_assigned);
        self.seek(end.filter(|_| !self.is_hopeless)?);
        let read = self.uses.read[first_read..].to_vec();
        let text = self.since(start).of(self.code).trim_ascii_start();
        let may_be_function = || ["=>", "function", "class"].iter().any(|word| text.contains(word));
        let is_put_off = (fate == Fate::Prop || self.is_in_later_branch) && check::is_arrow(text);
        let is_handler = is_put_off && fate == Fate::Prop;
        let key = match self.pending.last() {
            Some(Expr::Text(key)) if fate == Fate::Property => Some(key.of(self.code)),
            _ => None,
        };
        let body: &[&str] = match (text.as_bytes(), key) {
            ([] | [b'.', b'.', ..], _) => return None,
            (_, Some(key)) if may_be_function() => &["({\"", key, "\":", text, "})[\"", key, "\"]"],
            ([b'{' | b'/', ..], _) => &["(", text, ")"],
            _ => &[text],
        };
        let (script, arguments) = self.script(read, body, is_put_off);
        Some(if is_handler { Expr::Handler(script, arguments) } else { Expr::Script(script, arguments) })
    }

    fn assigns_to_a_name(&self, first: usize) -> bool {
        self.uses.assigned[first..].iter().any(|name| self.resolve(name).is_some())
    }

    /// The text of a function of those of the names that are in scope, and its arguments.
    ///
    /// They go by value, so the body must assign to none.
    fn function(&self, mut names: Vec<&str>, body: &[&str]) -> (String, Vec<Expr>) {
        names.sort_unstable();
        names.dedup();
        let mut text = String::with_capacity(128 + body.iter().map(|part| part.len()).sum::<usize>());
        text.push('(');
        let mut list = |name: &str| self.resolve(name).inspect(|_| text.extend([name, ","]));
        let arguments = names.into_iter().filter_map(&mut list).collect();
        text.push_str(")=>");
        text.extend(body.iter().copied());
        (text, arguments)
    }

    /// The index of a [`Parser::function`]'s script, and its arguments.
    fn script(&mut self, names: Vec<&str>, body: &[&str], is_put_off: bool) -> (u32, List) {
        let (function, arguments) = self.function(names, body);
        self.syntax.scripts.push(self.scripts.get(&function, is_put_off));
        (self.syntax.scripts.len() as u32 - 1, self.syntax.add(&arguments))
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
