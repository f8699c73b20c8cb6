//! Copies JavaScript as written, but for JSX and tool results, in one walk that also audits it.

use std::ops::Range;

use oxc_ast::{AstKind, ast};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::Refusal;
use super::audit::Audit;
use super::engine::IsDeclared;
use super::literal::is_tool_result;

/// Compiled JavaScript.
#[derive(Debug, Default)]
pub(crate) struct Rewritten {
    /// What it stands for in the text that was read, without comments and whitespace at the edges.
    pub span: Range<usize>,
    /// The code, if it is not that text.
    pub changed: Option<String>,
    /// The tool results that it reads.
    pub bindings: Vec<String>,
    pub has_jsx: bool,
    /// The levels of its syntax tree.
    pub depth: usize,
    pub(super) needs_checking: bool,
}

impl Rewritten {
    pub fn text<'a>(&'a self, read: &'a str) -> &'a str {
        self.changed.as_deref().unwrap_or(&read[self.span.clone()])
    }
}

pub(super) struct Rewriter<'a, 'd> {
    pub text: &'a str,
    start: u32,
    /// How far the text has been copied or replaced.
    copied: u32,
    pub out: String,
    bindings: Vec<String>,
    pub has_jsx: bool,
    is_declared: IsDeclared<'d>,
    pub audit: Audit<'a>,
}

impl<'a, 'd> Rewriter<'a, 'd> {
    pub fn new(text: &'a str, start: u32, is_declared: IsDeclared<'d>) -> Self {
        let (out, bindings, audit) = Default::default();
        Self { text, start, copied: start, out, bindings, has_jsx: false, is_declared, audit }
    }

    pub fn finish(mut self, end: u32) -> Result<Rewritten, Refusal> {
        if let Some(refusal) = self.audit.refusal.take() {
            return Err(refusal);
        }
        let is_changed = !self.out.is_empty();
        if is_changed {
            self.insert(end, "");
        }
        Ok(Rewritten {
            span: self.start as usize..end as usize,
            changed: is_changed.then_some(self.out),
            bindings: self.bindings,
            has_jsx: self.has_jsx,
            depth: self.audit.deepest,
            needs_checking: self.audit.needs_checking,
        })
    }

    /// Copies the text up to `at`, then adds `code`.
    pub fn insert(&mut self, at: u32, code: &str) {
        if self.out.is_empty() {
            self.out.reserve(self.text.len() + 32);
        }
        if at > self.copied {
            self.out.push_str(&self.text[self.copied as usize..at as usize]);
            self.copied = at;
        }
        self.out.push_str(code);
    }

    pub fn skip_to(&mut self, at: u32) {
        self.copied = at;
    }

    /// Visits an expression that will stand between commas.
    pub fn operand(&mut self, expression: &ast::Expression<'a>) {
        match expression {
            ast::Expression::SequenceExpression(_) => self.wrap(expression, "(", ")"),
            _ => self.visit_expression(expression),
        }
    }

    pub fn wrap(&mut self, expression: &ast::Expression<'a>, before: &str, after: &str) {
        let span = expression.span();
        self.insert(span.start, before);
        self.visit_expression(expression);
        self.insert(span.end, after);
    }

    fn is_binding(&self, name: &str) -> bool {
        is_tool_result(name) && !self.audit.binds(name) && !(self.is_declared)(name)
    }

    /// A shorthand property needs its name once its value is no longer that name.
    fn spell_out(&mut self, value: &ast::IdentifierReference<'a>) {
        if self.is_binding(&value.name) {
            self.insert(value.span.start, &format!("{}:", value.name));
        }
    }
}

impl<'a> Visit<'a> for Rewriter<'a, '_> {
    #[inline(always)]
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.audit.enter(kind);
        match kind {
            AstKind::IdentifierReference(id) if self.is_binding(&id.name) => {
                self.insert(id.span.start, &format!("__dilModelDataBindings[\"{}\"]", id.name));
                self.skip_to(id.span.end);
                self.bindings.push(id.name.to_string());
            }
            AstKind::ObjectProperty(ast::ObjectProperty {
                shorthand: true,
                value: ast::Expression::Identifier(id),
                ..
            }) => {
                self.spell_out(id);
            }
            AstKind::AssignmentTargetPropertyIdentifier(target) => self.spell_out(&target.binding),
            _ => {}
        }
    }

    #[inline(always)]
    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.audit.leave(kind);
    }

    fn visit_expression(&mut self, expression: &ast::Expression<'a>) {
        if self.audit.refusal.is_none() {
            walk::walk_expression(self, expression);
        }
    }

    fn visit_jsx_element(&mut self, element: &ast::JSXElement<'a>) {
        let kind = AstKind::JSXElement(self.alloc(element));
        self.audit.enter(kind);
        self.jsx(element.span, Some(&element.opening_element), &element.children);
        self.audit.leave(kind);
    }

    fn visit_jsx_fragment(&mut self, fragment: &ast::JSXFragment<'a>) {
        let kind = AstKind::JSXFragment(self.alloc(fragment));
        self.audit.enter(kind);
        self.jsx(fragment.span, None, &fragment.children);
        self.audit.leave(kind);
    }
}
