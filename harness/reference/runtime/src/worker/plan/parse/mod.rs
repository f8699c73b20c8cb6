//! Code to expressions. An operand in a form that is not known here becomes a script.
//!
//! A method gives nothing where it meets such a form, and the nearest [`Parser::operand`] starts again.

mod cursor;
mod expression;
mod scan;
mod statements;
mod tree;

use std::rc::Rc;

use rquickjs::Ctx;
use rustc_hash::FxHashMap;

pub(super) use self::cursor::{Cursor, Literal};
use self::scan::Uses;
use super::expr::Expr;
use super::machine::Machine;
use super::scripts::Batches;
use crate::vocabulary::is_host_component;
use crate::worker::Types;

/// In levels of markup. One of any other expression counts as eight.
const DEEPEST: usize = 4000;
/// QuickJS refuses a call with more.
const MOST_ARGUMENTS: usize = 65_535;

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
    /// No child from the last program starts past this.
    last_child: Option<usize>,
    /// The parameters of each open `{#each}`, whose slots follow the names'.
    parameters: Vec<&'a str>,
    /// The names in the statement that is being read.
    uses: Uses<'a>,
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
            last_child: children.keys().max().copied(),
            children,
            parameters,
            uses: Uses::default(),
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

    /// What the root returns.
    pub fn tree(&mut self) -> Option<Expr> {
        // After a line break, it would return nothing.
        (!self.cursor.peek().is_ascii_whitespace()).then(|| self.choice(Fate::Drawn))?
    }

    /// An expression up to its comma or closing bracket. `key` is its property's, which would name a function.
    fn operand(&mut self, fate: Fate, key: Option<&str>) -> Option<Expr> {
        let (start, depth, parameters) = (self.at(), self.depth, self.parameters.len());
        if fate == Fate::Drawn
            && Some(start) <= self.last_child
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
        self.uses.read.extend(&uses.read);
        self.uses.assigned.append(&mut uses.assigned);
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
