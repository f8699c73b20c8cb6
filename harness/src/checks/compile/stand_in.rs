//! Values for the names that a source reads but never declares.
//!
//! Without them `{#each rows as row}` draws nothing, and so would be matched by a compiler that drops it.

use std::collections::BTreeSet;

use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_semantic::SemanticBuilder;
use serde_json::json;

use super::syntax;

/// Code that declares a stand-in for each free name of a program, if it has any.
pub(super) fn declarations(code: &str) -> Option<String> {
    let (free, called) = syntax::with_program(code, |program| {
        let semantic = SemanticBuilder::new().build(program).semantic;
        let names = semantic.scoping().root_unresolved_references().keys().map(|name| name.to_string());
        let mut called = Called::default();
        called.visit_program(program);
        (names.filter(|name| may_be_declared(name)).collect::<BTreeSet<_>>(), json!(called.0))
    })?;
    let declare = |name| format!("const {name} = globalThis.{name} ?? __standIn(\"{name}\", __called);");
    let declared: String = free.iter().map(declare).collect();
    let function = include_str!("stand_in.js");
    (!free.is_empty()).then(|| format!("const __standIn = {function}, __called = {called};{declared}"))
}

/// The others are the runtime's parameters, components, and what strict code cannot bind.
fn may_be_declared(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_uppercase() || first == '_')
        && !matches!(name, "arguments" | "eval" | "globalThis" | "undefined")
}

#[derive(Default)]
struct Called(BTreeSet<String>);

impl<'a> Visit<'a> for Called {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        if let AstKind::CallExpression(call) = kind {
            self.0.extend(call.callee_name().map(str::to_owned));
        }
    }
}
