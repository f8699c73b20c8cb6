//! The declarations before the tree: the catalog's composites, and the statements of `{@body}`.
//!
//! A statement that reads only earlier names is a step of its own. One that reads its own name or a later one is
//! compiled together with all up to that.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::scan::Uses;
use super::{Parser, is_reserved};
use crate::worker::plan::expr::{Expr, Step};

pub(in crate::worker::plan) struct Statement<'a> {
    written: Range<usize>,
    declares: Vec<&'a str>,
    uses: Uses<'a>,
    form: Form,
}

enum Form {
    /// `const name=…`, with where the value is written.
    Value(Range<usize>),
    /// `const [value,setter]=DIL.useState(…)`, likewise.
    State(Range<usize>),
    Function,
    Other,
}

impl<'a> Parser<'a> {
    /// The statements up to `end`, which is taken too.
    pub fn statements(&mut self, end: &str) -> Option<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        loop {
            self.cursor.rest = self.cursor.rest.trim_start_matches([' ', '\t', '\n', ';']);
            if self.cursor.eat(end) {
                return Some(statements);
            }
            let (start, mut declares, mut uses) = (self.at(), Vec::new(), Uses::default());
            let form = match self.cursor.word()? {
                "const" | "let" | "var" => self.variables(&mut declares, &mut uses)?,
                "__dilSafe" => {
                    uses.read.push("__dilSafe");
                    self.brackets(b'(', &mut uses).map(|()| Form::Other)?
                }
                word if word == "function" || word == "async" && self.cursor.eat(" function ") => {
                    self.cursor.skip_space();
                    declares.push(self.cursor.word()?);
                    self.brackets(b'(', &mut uses)?;
                    self.brackets(b'{', &mut uses).map(|()| Form::Function)?
                }
                _ => return None,
            };
            if !matches!(form, Form::Function) && !matches!(self.cursor.peek(), b'\n' | b';') {
                return None;
            }
            statements.push(Statement { written: start..self.at(), declares, uses, form });
        }
    }

    fn brackets(&mut self, open: u8, uses: &mut Uses<'a>) -> Option<()> {
        self.cursor.skip_space();
        let end = (self.cursor.peek() == open).then(|| uses.brackets(self.code, self.at()))??;
        self.seek(end);
        Some(())
    }

    /// The compiler makes every initial value a call, of the guard or of a hook.
    fn variables(&mut self, declares: &mut Vec<&'a str>, uses: &mut Uses<'a>) -> Option<Form> {
        loop {
            let is_first = declares.is_empty();
            self.cursor.skip_space();
            let close = [("[", "]"), ("{", "}")].into_iter().find(|(open, _)| self.cursor.eat(open));
            match close {
                Some((_, close)) => declares.extend(self.cursor.words().filter(|_| self.cursor.eat(close))?),
                None => declares.push(self.cursor.word()?),
            }
            self.cursor.skip_space();
            self.cursor.expect("=")?;
            self.cursor.skip_space();
            let (start, is_state) = (self.at(), self.cursor.rest.starts_with("DIL.useState("));
            uses.read.push(self.cursor.word()?);
            if self.cursor.eat(".") {
                self.cursor.word()?;
            }
            self.brackets(b'(', uses)?;
            if !self.cursor.eat(",") {
                return Some(match close {
                    None if is_first => Form::Value(start..self.at()),
                    Some(("[", _)) if is_first && is_state => Form::State(start..self.at()),
                    _ => Form::Other,
                });
            }
        }
    }

    /// The function that declares the composites and returns them, its arguments, and how many there are.
    pub fn library(&mut self, functions: &[Statement<'a>]) -> Option<(String, Vec<Expr>, u32)> {
        self.declarers(functions)
            .filter(|_| functions.iter().all(|each| matches!(each.form, Form::Function)))?;
        let (read, body) = self.joined(functions);
        let (function, arguments) = self.function(&read, &[&body]);
        Some((function, arguments, self.declare(functions)))
    }

    pub fn steps(&mut self, statements: &[Statement<'a>]) -> Option<Vec<Step>> {
        let (resume, declarers) = (self.at(), self.declarers(statements)?);
        let reach =
            |each: &Statement| each.uses.read.iter().filter_map(|name| declarers.get(name)).max().copied();
        let (mut steps, mut first) = (Vec::new(), 0);
        while first < statements.len() {
            let (mut next, mut last, mut is_tied) = (first, first, false);
            while next <= last {
                if let Some(reached) = reach(&statements[next]).filter(|&reached| reached >= next) {
                    (last, is_tied) = (last.max(reached), true);
                }
                next += 1;
            }
            let group = &statements[first..next];
            let alone = if is_tied { None } else { self.step(&group[0]) };
            steps.push(alone.unwrap_or_else(|| {
                let (read, body) = self.joined(group);
                let count = group.iter().map(|each| each.declares.len() as u32).sum();
                Step::Many(self.script(&read, &[&body]), count)
            }));
            self.declare(group);
            first = next;
        }
        self.seek(resume);
        Some(steps)
    }

    /// Which statement declares each name. Nothing if one is declared twice or assigned to.
    fn declarers(&self, statements: &[Statement<'a>]) -> Option<FxHashMap<&'a str, usize>> {
        let mut declarers = FxHashMap::default();
        for (index, statement) in statements.iter().enumerate() {
            for &name in &statement.declares {
                let is_taken = is_reserved(name) || self.names.contains_key(name) || name == "__dilSafe";
                if is_taken || declarers.insert(name, index).is_some() {
                    return None;
                }
            }
        }
        let mut assigned = statements.iter().flat_map(|statement| &statement.uses.assigned);
        (!assigned.any(|name| declarers.contains_key(name) || self.resolve(name).is_some()))
            .then_some(declarers)
    }

    fn step(&mut self, statement: &Statement) -> Option<Step> {
        let (Form::Value(written) | Form::State(written)) = &statement.form else { return None };
        let value = self.apart(written.clone())?;
        Some(match statement.form {
            Form::State(_) => Step::Many(value, statement.declares.len() as u32),
            _ => Step::One(value),
        })
    }

    /// The names that statements read from outside, and a function body that returns those they declare.
    fn joined(&self, statements: &[Statement<'a>]) -> (Vec<&'a str>, String) {
        let written = statements[0].written.start..statements[statements.len() - 1].written.end;
        let declared: Vec<_> = statements.iter().flat_map(|each| &each.declares).copied().collect();
        let own: rustc_hash::FxHashSet<_> = declared.iter().collect();
        let read = statements.iter().flat_map(|each| &each.uses.read).filter(|name| !own.contains(name));
        (read.copied().collect(), ["{", &self.code[written], ";return[", &declared.join(","), "]}"].concat())
    }

    /// Gives the statements' names the next slots, and counts them.
    fn declare(&mut self, statements: &[Statement]) -> u32 {
        let before = self.names.len();
        for &name in statements.iter().flat_map(|each| &each.declares) {
            self.names.insert(name.into(), self.names.len());
        }
        (self.names.len() - before) as u32
    }
}
