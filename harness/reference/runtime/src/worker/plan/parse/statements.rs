//! The declarations before the tree: the catalog's composites, and the statements of `{@body}`.
//!
//! A statement that reads only earlier names is a step of its own. One that reads its own name or a later one is
//! compiled together with all up to that.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::scan::Uses;
use super::{Fate, Parser, is_reserved};
use crate::worker::plan::expr::{Expr, Step};

pub(in crate::worker::plan) struct Statement<'a> {
    written: Range<usize>,
    declares: Vec<&'a str>,
    /// The slot after those of its names.
    next_slot: usize,
    read: Vec<&'a str>,
    form: Form,
}

enum Form {
    /// `const name=…` or `const [value,setter]=DIL.useState(…)`, as it runs if it reads no later name.
    Plain(Step),
    Function,
    Other,
}

impl<'a> Parser<'a> {
    /// The statements up to `end`, which is taken too. Nothing if a name is declared twice or assigned to.
    pub fn statements(&mut self, end: &str) -> Option<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        loop {
            self.cursor.rest = self.cursor.rest.trim_start_matches([' ', '\t', '\n', ';']);
            if self.cursor.eat(end) {
                let Uses { assigned, .. } = std::mem::take(&mut self.uses);
                return assigned.iter().all(|name| self.resolve(name).is_none()).then_some(statements);
            }
            let (start, mut declares) = (self.at(), Vec::new());
            let form = self.statement(&mut declares)?;
            if !matches!(form, Form::Function) && !matches!(self.cursor.peek(), b'\n' | b';') {
                return None;
            }
            for &name in &declares {
                if is_reserved(name)
                    || name == "__dilSafe"
                    || self.names.insert(name.into(), self.names.len()).is_some()
                {
                    return None;
                }
            }
            let (read, next_slot) = (std::mem::take(&mut self.uses.read), self.names.len());
            statements.push(Statement { written: start..self.at(), declares, next_slot, read, form });
        }
    }

    fn statement(&mut self, declares: &mut Vec<&'a str>) -> Option<Form> {
        match self.cursor.word()? {
            "const" | "let" | "var" => self.variables(declares),
            word @ "__dilSafe" => {
                self.uses.read.push(word);
                self.brackets(b'(').map(|()| Form::Other)
            }
            word if word == "function" || word == "async" && self.cursor.eat(" function ") => {
                self.cursor.skip_space();
                declares.push(self.cursor.word()?);
                self.brackets(b'(')?;
                self.brackets(b'{').map(|()| Form::Function)
            }
            _ => None,
        }
    }

    fn brackets(&mut self, open: u8) -> Option<()> {
        self.cursor.skip_space();
        let start = self.at();
        let end = (self.cursor.peek() == open).then(|| self.uses.brackets(self.code, start))??;
        self.seek(end);
        Some(())
    }

    fn variables(&mut self, declares: &mut Vec<&'a str>) -> Option<Form> {
        loop {
            let is_first = declares.is_empty();
            self.cursor.skip_space();
            let pattern = [("[", "]"), ("{", "}")].into_iter().find(|(open, _)| self.cursor.eat(open));
            match pattern {
                Some((_, close)) => declares.extend(self.cursor.words().filter(|_| self.cursor.eat(close))?),
                None => declares.push(self.cursor.word()?),
            }
            self.cursor.skip_space();
            self.cursor.expect("=")?;
            self.cursor.skip_space();
            let is_state = self.cursor.rest.starts_with("DIL.useState(");
            let value = self.initial_value()?;
            if self.cursor.eat(",") {
                continue;
            }
            return Some(match (pattern, value.filter(|_| is_first)) {
                (None, Some(value)) => Form::Plain(Step::One(value)),
                (Some(("[", _)), Some(value)) if is_state && is_method_of_a_name(&value) => {
                    Form::Plain(Step::Many(value, declares.len() as u32))
                }
                _ => Form::Other,
            });
        }
    }

    /// The compiler makes each a call, of the guard or of a hook. The inner `None` is for one that needs a script.
    fn initial_value(&mut self) -> Option<Option<Expr>> {
        let mut callee = self.cursor;
        self.uses.read.push(callee.word()?);
        let value = self.chain(Fate::Used);
        self.depth = 0;
        self.parameters.clear();
        if value.is_none() {
            if callee.eat(".") {
                callee.word()?;
            }
            self.cursor = callee;
            self.brackets(b'(')?;
        }
        Some(value)
    }

    /// The function that declares the composites and returns them, its arguments, and how many there are.
    pub fn library(&self, functions: &[Statement<'a>]) -> Option<(String, Vec<Expr>, u32)> {
        let (read, body, count) = self.joined(functions);
        let (function, arguments) = self.function(&read, &[&body]);
        functions
            .iter()
            .all(|each| matches!(each.form, Form::Function))
            .then_some((function, arguments, count))
    }

    pub fn steps(&mut self, mut statements: Vec<Statement<'a>>) -> Vec<Step> {
        let (mut steps, mut first) = (Vec::new(), 0);
        while first < statements.len() {
            let first_slot = statements[first].next_slot - statements[first].declares.len();
            let (mut next, mut last_slot) = (first, None);
            while next == first || last_slot >= Some(statements[next - 1].next_slot) {
                let slots = statements[next].read.iter().filter_map(|name| self.names.get(*name).copied());
                last_slot = last_slot.max(slots.max());
                next += 1;
            }
            steps.push(match std::mem::replace(&mut statements[first].form, Form::Other) {
                Form::Plain(step) if last_slot < Some(first_slot) => step,
                _ => {
                    let (read, body, count) = self.joined(&statements[first..next]);
                    Step::Many(self.script(&read, &[&body]), count)
                }
            });
            first = next;
        }
        steps
    }

    /// The names that statements read from outside, a function body that returns those they declare, and their number.
    fn joined(&self, statements: &[Statement<'a>]) -> (Vec<&'a str>, String, u32) {
        let written = statements[0].written.start..statements[statements.len() - 1].written.end;
        let declared: Vec<_> = statements.iter().flat_map(|each| &each.declares).copied().collect();
        let own: FxHashSet<_> = declared.iter().collect();
        let read = statements.iter().flat_map(|each| &each.read).filter(|name| !own.contains(name));
        let body = ["{", &self.code[written], ";return[", &declared.join(","), "]}"].concat();
        (read.copied().collect(), body, declared.len() as u32)
    }
}

fn is_method_of_a_name(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(callee, _) if matches!(&**callee, Expr::Member(object, _) if matches!(**object, Expr::Name(_))))
}
