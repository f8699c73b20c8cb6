//! The statements of a `{@body}`: guards, state keys, and the names that they declare.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, BindingPattern, Statement, VariableDeclarationKind};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::Refusal;
use super::engine::IsDeclared;
use super::rewrite::{Rewriter, Rewritten};
use crate::rule::Rule;

#[derive(Debug, Default)]
pub(crate) struct Statements {
    pub code: Rewritten,
    pub declared: Vec<(Box<str>, Declared)>,
    /// The rules that it was compiled by.
    pub rules: Vec<Rule>,
}

/// How a name was declared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Declared {
    /// By `const`, `let` or `class`: only once.
    Lexical,
    /// By `var` or `function`, which may repeat each other.
    Hoisted,
}

pub(super) fn compile<'a>(
    text: &'a str,
    body: &[Statement<'a>],
    is_declared: IsDeclared<'_>,
) -> Result<Statements, Refusal> {
    let mut compiled = Statements::default();
    let (Some(first), Some(last)) = (body.first(), body.last()) else { return Ok(compiled) };
    let mut rewriter = Rewriter::new(text, first.span().start, is_declared);
    if body.len() > 1 {
        compiled.rules.push(Rule::BodyDeclarations);
    }
    for statement in body {
        match statement {
            Statement::VariableDeclaration(declaration) => compiled.variables(&mut rewriter, declaration),
            Statement::FunctionDeclaration(function) => {
                compiled.rules.push(Rule::BodyFunction);
                compiled.declare(&function.id, Declared::Hoisted);
                rewriter.visit_statement(statement);
            }
            Statement::ClassDeclaration(class) => {
                compiled.rules.push(Rule::BodyDeclarations);
                compiled.declare(&class.id, Declared::Lexical);
                rewriter.visit_statement(statement);
            }
            Statement::EmptyStatement(_) => {}
            _ => {
                compiled.rules.push(Rule::BodyOtherStatement);
                rewriter.insert(statement.span().start, "__dilSafe(()=>{");
                rewriter.visit_statement(statement);
                rewriter.insert(statement.span().end, "},undefined);");
            }
        }
    }
    compiled.code = rewriter.finish(last.span().end)?;
    Ok(compiled)
}

impl Statements {
    fn declare<'i, 'a: 'i>(
        &mut self,
        names: impl IntoIterator<Item = &'i ast::BindingIdentifier<'a>>,
        how: Declared,
    ) {
        self.declared.extend(names.into_iter().map(|id| (id.name.as_str().into(), how)));
    }

    fn variables<'a>(&mut self, rewriter: &mut Rewriter<'a, '_>, declaration: &ast::VariableDeclaration<'a>) {
        let kind = AstKind::VariableDeclaration(rewriter.alloc(declaration));
        rewriter.enter_node(kind);
        if declaration.kind != VariableDeclarationKind::Const || declaration.declarations.len() > 1 {
            self.rules.push(Rule::BodyDeclarations);
        }
        let how = if declaration.kind == VariableDeclarationKind::Var {
            Declared::Hoisted
        } else {
            Declared::Lexical
        };
        for declarator in &declaration.declarations {
            self.declare(declarator.id.get_binding_identifiers(), how);
            match &declarator.init {
                Some(init) => {
                    rewriter.visit_binding_pattern(&declarator.id);
                    self.rules.push(initialiser(rewriter, &declarator.id, init));
                }
                None => rewriter.visit_variable_declarator(declarator),
            }
        }
        rewriter.leave_node(kind);
    }
}

fn initialiser<'a>(
    rewriter: &mut Rewriter<'a, '_>,
    pattern: &BindingPattern<'a>,
    init: &ast::Expression<'a>,
) -> Rule {
    let ast::Expression::CallExpression(call) = init else { return guard(rewriter, pattern, init) };
    let ast::Expression::StaticMemberExpression(callee) = &call.callee else {
        return guard(rewriter, pattern, init);
    };
    if !callee.object.is_specific_id("DIL") {
        return guard(rewriter, pattern, init);
    }
    if callee.property.name != "useState" {
        guard(rewriter, pattern, init);
        return Rule::BodyDeclarations;
    }

    rewriter.visit_expression(init);
    let (state, rule) = match pattern {
        BindingPattern::ArrayPattern(array) => {
            (array.elements.first().and_then(Option::as_ref), Rule::BodyStateKey)
        }
        name => (Some(name), Rule::BodyDeclarations),
    };
    let Some(BindingPattern::BindingIdentifier(state)) = state else { return Rule::BodyDeclarations };
    let (at, lead, rule) = match call.arguments.as_slice() {
        [] => (call.span.end - 1, "undefined", Rule::BodyDeclarations),
        [only] if !only.is_spread() => (only.span().end, "", rule),
        _ => return Rule::BodyDeclarations,
    };
    rewriter.insert(at, lead);
    rewriter.out.extend([",{key:\"", &state.name, "\"}"]);
    rule
}

fn guard<'a>(
    rewriter: &mut Rewriter<'a, '_>,
    pattern: &BindingPattern<'a>,
    init: &ast::Expression<'a>,
) -> Rule {
    let (after, rule) = match pattern {
        BindingPattern::ObjectPattern(_) => ("),{})", Rule::BodyDeclarations),
        BindingPattern::ArrayPattern(_) => ("),[])", Rule::BodyDeclarations),
        _ => ("),undefined)", Rule::BodyGuard),
    };
    rewriter.wrap(init, "__dilSafe(()=>(", after);
    rule
}
