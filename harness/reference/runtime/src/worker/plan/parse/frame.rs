//! What the compiler writes round every program: the guard, the composites, and the root.

use std::cell::OnceCell;

use super::{Fate, Parser};
use crate::worker::plan::expr::{Expr, Span, Step};
use crate::worker::plan::library::{Libraries, Library};
use crate::worker::plan::machine::Machine;
use crate::worker::plan::syntax::{Child, Mark, Syntax, outermost};
use crate::worker::plan::{Head, scripts};

/// The names that every program has, by slot. The last exists only if the program declares it.
const GIVEN: [&str; 4] = ["DIL", "__dil", "GenUI", "__dilSafe"];

pub(in crate::worker::plan) const GUARD: &str =
    "function __dilSafe(evaluate,failureValue){try{return evaluate()}catch{return failureValue}}";
pub(in crate::worker::plan) const ROOT: &str = "DIL.render(__dil.jsx(()=>{";
pub(in crate::worker::plan) const FIRST_STATEMENT: &str = "const __dilConstants=DIL.useConstants();";

impl Parser<'_> {
    pub fn head(&mut self, libraries: &Libraries, machine: &Machine) -> Option<Head> {
        let given = self.begin(&[]);
        let library = libraries.of(self.code, || self.library(machine))?;
        self.begin(&library.declares);
        self.seek(library.text.len());
        let statements =
            self.cursor.rest.starts_with(FIRST_STATEMENT).then(|| self.statements("return "))??;
        let mut steps = self.steps(&statements);
        // That is the first statement's, and most programs never read its name.
        if let Step::One(constants) = steps[0] {
            steps[0] = Step::Deferred(constants);
        }
        let declares = [&library.declares[..], &statements.declared].concat();
        let (length, mark) = (self.at(), self.syntax.mark());
        Some(Head { given, library, loaded_library: OnceCell::new(), declares, steps, length, mark })
    }

    /// Goes on after the last program's head, and will pass over these children of it. Gives how much it took over.
    pub fn resume(&mut self, last: &Syntax, head: &Head, children: Vec<Child>) -> Mark {
        let mark = children.last().map_or(head.mark, |child| child.mark);
        self.syntax.take_over(last, mark);
        self.begin(&head.declares);
        self.seek(head.length);
        self.unchanged = outermost(&children);
        self.children = children;
        mark
    }

    /// Reads the guard, and declares the given names and then these. Gives the number of the given ones.
    fn begin(&mut self, declared: &[Span]) -> usize {
        self.seek(0);
        self.has_guard = self.cursor.eat(GUARD);
        let given = &GIVEN[..GIVEN.len() - usize::from(!self.has_guard)];
        self.names.reserve(declared.len().max(100));
        self.names
            .extend(given.iter().copied().chain(declared.iter().map(|name| name.of(self.code))).zip(0..));
        given.len()
    }

    fn library(&mut self, machine: &Machine) -> Option<Library> {
        let statements = self.statements(ROOT)?;
        let mut script = None;
        if !statements.list.is_empty() {
            let (function, arguments) = self.functions(&statements)?;
            script = Some((machine.compile(scripts::source(&function)).ok()?, arguments));
        }
        Some(Library { text: self.code[..self.at()].into(), declares: statements.declared, script })
    }

    /// What the root returns, and its key. One comment may follow the program.
    pub fn root(&mut self) -> Option<(Expr, Span)> {
        self.children.reserve(self.cursor.rest.len() / 40);
        // After a line break, it would return nothing.
        let tree = (!self.cursor.peek().is_ascii_whitespace()).then(|| self.choice(Fate::Drawn))??;
        self.cursor.expect(";},{\"key\":")?;
        let key = self.cursor.string().filter(|_| self.cursor.eat("}));"))?;
        let rest = self.cursor.rest.trim_ascii();
        let after_comment = || Some(rest.strip_prefix("/*")?.split_once("*/")?.1);
        after_comment().unwrap_or(rest).is_empty().then(|| (tree, Span::within(self.code, key)))
    }
}
