//! The declarations before the tree: the catalog's composites, and the statements of `{@body}`.
//!
//! A statement that reads only earlier names is a step of its own. One that reads its own name or a later one is
//! compiled together with all up to that.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Fate, Parser, check, is_reserved};
use crate::worker::plan::expr::{Expr, Span, Step};
use crate::worker::plan::operators::{MODEL_DATA, READ_MODEL_DATA};

/// Functions that are put off are compiled one at a time, and each may ask for those before it.
const MOST_PUT_OFF: usize = 64;

pub(super) struct Statements {
    pub list: Vec<Statement>,
    /// In the order of their slots.
    pub declared: Vec<Span>,
}

pub(super) struct Statement {
    written: Range<usize>,
    /// Among all that the statements declare.
    declares: Range<usize>,
    /// Among all that the parser has seen read.
    read: Range<usize>,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    /// `const name=…` or `const [value,setter]=DIL.useState(…)`, as it runs if it reads no later name.
    Plain(Step),
    Function,
    Other,
}

impl<'a> Parser<'a> {
    /// The statements up to `end`, which is taken too. Nothing if a name is declared twice or assigned to.
    pub(super) fn statements(&mut self, end: &str) -> Option<Statements> {
        let (mut list, mut declared) = (Vec::with_capacity(64), Vec::<Span>::with_capacity(128));
        self.uses.read.reserve(512);
        loop {
            self.cursor.rest = self.cursor.rest.trim_start_matches([' ', '\t', '\n', ';']);
            if self.cursor.eat(end) {
                let is_sound = !self.assigns_to_a_name(0);
                self.uses.assigned.clear();
                return is_sound.then_some(Statements { list, declared });
            }
            let (start, first_declared, first_read) = (self.at(), declared.len(), self.uses.read.len());
            let form = self.statement(&mut declared)?;
            if !matches!(form, Form::Function) && !matches!(self.cursor.peek(), b'\n' | b';') {
                return None;
            }
            for name in declared[first_declared..].iter().map(|name| name.of(self.code)) {
                if is_reserved(name)
                    || name == "__dilSafe"
                    || self.names.insert(name, self.names.len() as u32).is_some()
                {
                    return None;
                }
            }
            let (declares, read) = (first_declared..declared.len(), first_read..self.uses.read.len());
            list.push(Statement { written: start..self.at(), declares, read, form });
        }
    }

    fn statement(&mut self, declared: &mut Vec<Span>) -> Option<Form> {
        match self.cursor.word()? {
            "const" | "let" | "var" => self.variables(declared),
            "__dilSafe" => self.brackets(b'(').map(|()| Form::Other),
            word if word == "function" || word == "async" && self.cursor.eat(" function ") => {
                self.declare(declared)?;
                self.brackets(b'(')?;
                self.brackets(b'{').map(|()| Form::Function)
            }
            _ => None,
        }
    }

    fn declare(&mut self, declared: &mut Vec<Span>) -> Option<()> {
        self.cursor.skip_space();
        declared.push(Span::within(self.code, self.cursor.word()?));
        self.cursor.skip_space();
        Some(())
    }

    fn brackets(&mut self, open: u8) -> Option<()> {
        self.cursor.skip_space();
        let start = self.at();
        let end = (self.cursor.peek() == open).then(|| self.uses.brackets(self.code, start))??;
        self.seek(end);
        Some(())
    }

    fn variables(&mut self, declared: &mut Vec<Span>) -> Option<Form> {
        let first = declared.len();
        loop {
            let is_first = declared.len() == first;
            self.cursor.skip_space();
            let pattern = [("[", "]"), ("{", "}")].into_iter().find(|(open, _)| self.cursor.eat(open));
            match pattern {
                Some((_, close)) => self.entries(close, |parser| parser.declare(declared))?,
                None => self.declare(declared)?,
            }
            self.cursor.skip_space();
            self.cursor.expect("=")?;
            self.cursor.skip_space();
            let is_state = self.cursor.rest.starts_with("DIL.useState(");
            let value = self.initial_value()?;
            if self.cursor.eat(",") {
                continue;
            }
            return Some(match (pattern, value.filter(|_| is_first && declared.len() > first)) {
                (None, Some(value)) => Form::Plain(Step::One(value)),
                (Some(("[", _)), Some(value)) if is_state && self.is_method_of_a_name(value) => {
                    Form::Plain(Step::Many(value, (declared.len() - first) as u32))
                }
                _ => Form::Other,
            });
        }
    }

    fn is_method_of_a_name(&self, expr: Expr) -> bool {
        let Expr::Call(parts) = expr else { return false };
        matches!(self.syntax.at(parts.0), Expr::Member(object, _) if matches!(self.syntax.at(object), Expr::Name(_)))
    }

    /// The compiler makes each a call, of the guard or of a hook. The inner `None` is for one that needs a script.
    fn initial_value(&mut self) -> Option<Option<Expr>> {
        let mut callee = self.cursor;
        self.uses.read.push(callee.word()?);
        if self.cursor.eat(READ_MODEL_DATA) {
            return Some(Some(self.operation(MODEL_DATA, &[Expr::Name(0)])));
        }
        let value = self.attempt(|parser| parser.chain(Fate::Used));
        if value.is_none() {
            if callee.eat(".") {
                callee.word()?;
            }
            self.cursor = callee;
            self.brackets(b'(')?;
        }
        Some(value)
    }

    /// If they all declare functions: a function that does so and returns them, and its arguments.
    pub(super) fn functions(&self, statements: &Statements) -> Option<(String, Vec<Expr>)> {
        let (read, body) = self.joined(&statements.list, &statements.declared);
        statements
            .list
            .iter()
            .all(|each| matches!(each.form, Form::Function))
            .then(|| self.function(read, &[&body]))
    }

    pub(super) fn steps(&mut self, Statements { list, declared }: &Statements) -> Vec<Step> {
        let earlier = self.names.len() - declared.len();
        let (mut steps, mut rest, mut put_off) = (Vec::with_capacity(list.len()), &list[..], 0);
        while let Some(first) = rest.first() {
            // The slots up to this one must be declared by the end of the step.
            let (mut count, mut needed) = (0, 0);
            while count == 0 || needed > earlier + rest[count - 1].declares.end {
                let slots =
                    self.uses.read[rest[count].read.clone()].iter().filter_map(|name| self.names.get(name));
                needed = slots.fold(needed, |needed, &slot| needed.max(slot as usize + 1));
                count += 1;
            }
            let (group, text) =
                (rest.split_off(..count).expect("it has so many"), &self.code[first.written.clone()]);
            let stands_alone = needed <= earlier + first.declares.start;
            steps.push(match first.form {
                Form::Plain(step) if stands_alone => step,
                Form::Function if stands_alone && put_off < MOST_PUT_OFF && check::is_declaration(text) => {
                    put_off += 1;
                    let (script, arguments) =
                        self.script(self.uses.read[first.read.clone()].to_vec(), &[text], true);
                    Step::Deferred(Expr::Handler(script, arguments))
                }
                _ => {
                    let declared = &declared[first.declares.start..group[count - 1].declares.end];
                    let (read, body) = self.joined(group, declared);
                    let (script, arguments) = self.script(read, &[&body], false);
                    Step::Many(Expr::Script(script, arguments), declared.len() as u32)
                }
            });
        }
        steps
    }

    /// The names that statements read from outside, and a function body that returns those they declare.
    fn joined(&self, statements: &[Statement], declared: &[Span]) -> (Vec<&'a str>, String) {
        let (first, last) = (&statements[0], &statements[statements.len() - 1]);
        let declared: Vec<_> = declared.iter().map(|name| name.of(self.code)).collect();
        let own: FxHashSet<_> = declared.iter().collect();
        let written = &self.code[first.written.start..last.written.end];
        // The parser reads a constant or a guard without noting its name.
        let unnoted = ["__dilConstants", "__dilSafe"].iter().filter(|name| written.contains(**name));
        let read = self.uses.read[first.read.start..last.read.end]
            .iter()
            .chain(unnoted)
            .filter(|name| !own.contains(name));
        let body = ["{", written, ";return[", &declared.join(","), "]}"];
        (read.copied().collect(), body.concat())
    }
}
