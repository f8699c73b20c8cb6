//! What the program's syntax tree says: its free names, its guards and its state keys, with their places in the source.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use dil_compiler::Script;
use oxc_ast::ast::{
    Argument, CallExpression, Expression, IdentifierReference, ObjectPropertyKind, UnaryExpression,
    UnaryOperator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{Scoping, SemanticBuilder};

use super::{Finding, Subject, did_you_mean};
use crate::checks::compile::with_program;

const GUARD_START: &str = "__dilSafe(()=>(";

/// Ranges and offsets are the program's.
#[derive(Default)]
pub(super) struct Outline {
    free_names: Vec<(String, usize)>,
    declared: BTreeSet<String>,
    /// In order of their starts, so that those inside one follow it.
    guards: Vec<Range<usize>>,
    pub state_keys: Vec<(String, usize)>,
}

struct Reader<'s> {
    outline: Outline,
    scoping: &'s Scoping,
    function_depth: usize,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        if self.scoping.get_reference(name.reference_id()).symbol_id().is_none() && name.name != "arguments" {
            self.outline.free_names.push((name.name.to_string(), name.span.start as usize));
        }
    }

    fn visit_unary_expression(&mut self, unary: &UnaryExpression<'a>) {
        if unary.operator != UnaryOperator::Typeof || !unary.argument.is_identifier_reference() {
            walk::walk_unary_expression(self, unary);
        }
    }

    fn enter_node(&mut self, kind: oxc_ast::AstKind<'a>) {
        self.function_depth += usize::from(kind.is_function_like());
    }

    fn leave_node(&mut self, kind: oxc_ast::AstKind<'a>) {
        self.function_depth -= usize::from(kind.is_function_like());
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if call.callee.is_specific_id("__dilSafe") {
            self.outline.guards.push(call.span.start as usize..call.span.end as usize);
        }
        // The root's hooks are always mounted, so each of their keys must be in the saved state.
        if call.callee.is_specific_member_access("DIL", "useState")
            && self.function_depth == 1
            && let Some(Argument::ObjectExpression(options)) = call.arguments.get(1)
            && let [ObjectPropertyKind::ObjectProperty(only)] = options.properties.as_slice()
            && let Expression::StringLiteral(key) = &only.value
        {
            self.outline.state_keys.push((key.value.to_string(), call.span.start as usize));
        }
        walk::walk_call_expression(self, call);
    }
}

impl Subject<'_> {
    /// The source's JavaScript that the code at `offset` is part of, or follows.
    pub(super) fn script_at(&self, offset: usize) -> Option<&Script> {
        let scripts = &self.located.scripts;
        scripts[..scripts.partition_point(|script| script.code_start <= offset)].last()
    }

    /// Where the `nth` use of a word stands in a span of the source.
    pub(super) fn word_in(&self, span: &Range<usize>, word: &str, nth: usize) -> Option<Range<usize>> {
        let start = span.start + words(&self.source[span.clone()], word).nth(nth)?;
        Some(start..start + word.len())
    }
}

/// The offsets at which `word` stands alone.
fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let is_alone =
        move |&at: &usize| !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part);
    text.match_indices(word).map(|(at, _)| at).filter(is_alone)
}

impl Outline {
    pub fn of(subject: &Subject) -> Option<Self> {
        with_program(&subject.located.output.code, |program| {
            let semantic = SemanticBuilder::new().build(program).semantic;
            let mut reader =
                Reader { outline: Self::default(), scoping: semantic.scoping(), function_depth: 0 };
            reader.visit_program(program);
            let declared = semantic.scoping().symbol_names().filter(|name| !name.starts_with("__"));
            Self { declared: declared.map(str::to_owned).collect(), ..reader.outline }
        })
    }

    /// The first use of each name that nothing declares.
    pub fn undeclared_names(&self, subject: &Subject, globals: &HashSet<String>) -> Vec<Finding> {
        let is_given = |name: &str| {
            matches!(name, "DIL" | "__dil" | "GenUI")
                || globals.contains(name)
                || subject
                    .compiler
                    .catalog()
                    .component(name)
                    .is_some_and(|component| component.kind.is_resolved())
        };
        let mut seen = HashSet::new();
        let free = self.free_names.iter().filter(|(name, _)| !is_given(name) && seen.insert(name));
        let finding = |(name, offset): &(String, usize)| {
            let script = subject.script_at(*offset)?;
            let nth = words(&subject.located.output.code[script.code_start..*offset], name).count();
            let span = subject.word_in(&script.source, name, nth).unwrap_or(script.source.clone());
            let message = format!("`{name}` is not declared, so whatever uses it fails silently");
            Some(Finding::new("undeclared_name", span, message).help(self.advice(name, globals)))
        };
        free.filter_map(finding).collect()
    }

    fn advice(&self, name: &str, globals: &HashSet<String>) -> String {
        match name {
            "setTimeout" | "setInterval" | "requestAnimationFrame" => {
                "the only timer is `DIL.useNow()`".to_owned()
            }
            "console" | "document" | "window" | "fetch" | "localStorage" | "alert" | "navigator"
            | "structuredClone" => {
                "the sandbox has JavaScript's built-ins, and none of a browser's".to_owned()
            }
            "useState" | "useEffect" | "useMemo" | "useCallback" | "useRef" => format!("write `DIL.{name}`"),
            _ => did_you_mean(name, self.declared.iter().chain(globals).map(String::as_str))
                .unwrap_or_else(|| "declare it in a `{@body …}`".to_owned()),
        }
    }

    /// The code with each guard's number at the start of its expression, which the runtime quotes in an error.
    pub fn numbered_code(&self, code: &str) -> String {
        let (mut numbered, mut copied) = (String::new(), 0);
        let written_by_compiler =
            |(_, guard): &(usize, &Range<usize>)| code[guard.start..].starts_with("__dilSafe(()=>");
        for (number, guard) in self.guards.iter().enumerate().filter(written_by_compiler) {
            let inside = code.ceil_char_boundary(guard.start + GUARD_START.len());
            numbered.extend([&code[copied..inside], &format!("/*#{number}#*/")]);
            copied = inside;
        }
        numbered + &code[copied..]
    }

    /// The source of what threw in a guard of [`Outline::numbered_code`]. Of several expressions in one guard,
    /// it is the one that holds a name which the error quotes.
    pub fn culprit(&self, subject: &Subject, expression: &str, message: &str) -> Option<Range<usize>> {
        let number: usize = expression.split_once("/*#")?.1.split_once("#*/")?.0.parse().ok()?;
        let guard = self.guards.get(number)?;
        let inner: Vec<_> =
            self.guards[number + 1..].iter().take_while(|inner| inner.start < guard.end).collect();
        let is_own = |script: &&Script| {
            guard.contains(&script.code_start)
                && !inner.iter().any(|inner| inner.contains(&script.code_start))
        };
        let own: Vec<_> = subject.located.scripts.iter().filter(is_own).collect();
        let quoted = message.split('\'').nth(1);
        let named = own
            .iter()
            .find(|script| quoted.is_some_and(|word| subject.word_in(&script.source, word, 0).is_some()));
        // A statement's guard lies inside its script.
        Some(named.or(own.first()).copied().or_else(|| subject.script_at(guard.start))?.source.clone())
    }
}
