//! Every call to oxc.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_ast_visit::Visit;
use oxc_diagnostics::OxcDiagnostic;
use oxc_parser::Parser;
use oxc_semantic::SemanticBuilder;
use oxc_span::{GetSpan, SourceType};
use serde_json::Value;

use super::rewrite::{Rewriter, Rewritten};
use super::rows::Rows;
use super::{Statements, literal, statement};
use crate::limits::{LimitError, SCRIPT_BYTES};

#[derive(Default)]
pub(crate) struct Engine {
    allocator: Allocator,
    pub(super) rows: Rows,
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Goal {
    Expression,
    Statements,
}

#[derive(Debug)]
pub(crate) enum Refusal {
    Syntax(String),
    Limit(LimitError),
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub code: Rewritten,
    pub shape: Shape,
}

/// What an expression is, as far as compiling depends on it.
#[derive(Debug)]
pub(crate) enum Shape {
    /// Nothing but whitespace and comments.
    Empty,
    /// A number that was not evaluated.
    Number,
    Literal(Value),
    /// A handler that only opens this address.
    OpensUrl(String),
    Computed,
}

/// Says whether the source has declared a name.
pub(crate) type IsDeclared<'a> = &'a dyn Fn(&str) -> bool;

impl Engine {
    pub fn expression(&mut self, text: &str, is_declared: IsDeclared<'_>) -> Result<Expression, Refusal> {
        self.with_stack_for(text, |allocator| {
            let expression = match parser(allocator, text).parse_expression() {
                Ok(expression) => expression,
                Err(_) if is_only_comments(allocator, text) => {
                    return Ok(Expression { code: Rewritten::default(), shape: Shape::Empty });
                }
                Err(errors) => return Err(refusal(&errors)),
            };
            let span = expression.span();
            let mut rewriter = Rewriter::new(text, span.start, is_declared);
            rewriter.operand(&expression);
            let code = checked_expression(allocator, text, rewriter.finish(span.end)?)?;
            Ok(Expression { code, shape: literal::shape(&expression) })
        })
    }

    /// The levels of syntax in `text`, if it is one valid array that compiles to itself wherever it stands.
    pub(super) fn depth_of_plain_array(&mut self, text: &str) -> Option<usize> {
        let depth = self.with_stack_for(text, |allocator| {
            let expression = parser(allocator, text).parse_expression().map_err(|errors| refusal(&errors))?;
            let mut rewriter = Rewriter::new(text, 0, &|_| false);
            rewriter.visit_expression(&expression);
            let is_plain = matches!(expression, ast::Expression::ArrayExpression(_))
                && !rewriter.audit.binds_tool_result();
            let code = checked_expression(allocator, text, rewriter.finish(text.len() as u32)?)?;
            Ok((is_plain && code.changed.is_none() && expression.span().end as usize == text.len())
                .then_some(code.depth))
        });
        depth.ok().flatten()
    }

    pub(super) fn statements(
        &mut self,
        text: &str,
        is_declared: IsDeclared<'_>,
    ) -> Result<Statements, Refusal> {
        self.with_stack_for(text, |allocator| {
            let parsed = parser(allocator, text).parse();
            if !parsed.diagnostics.is_empty() {
                return Err(refusal(&parsed.diagnostics));
            }
            let statements = statement::compile(text, &parsed.program.body, is_declared)?;
            if statements.code.needs_checking {
                check_in_context(allocator, "{", statements.code.text(text), "}")?;
            }
            Ok(statements)
        })
    }

    /// The parameters of a loop's body, each as written.
    pub fn parameters(&mut self, text: &str, is_reserved: IsDeclared<'_>) -> Result<Vec<String>, Refusal> {
        let function = format!("({text})=>0");
        self.with_stack_for(&function, |allocator| {
            let parsed =
                parser(allocator, &function).parse_expression().map_err(|errors| refusal(&errors))?;
            let not_names = || Refusal::Syntax("Expected an item and perhaps an index after `as`".to_owned());
            let ast::Expression::ArrowFunctionExpression(arrow) = &parsed else { return Err(not_names()) };
            let items = &arrow.params.items;
            if !(1..=2).contains(&items.len())
                || arrow.params.rest.is_some()
                || arrow.params.span.end as usize != text.len() + 2
                || items
                    .iter()
                    .flat_map(|item| item.pattern.get_binding_identifiers())
                    .any(|id| is_reserved(&id.name))
            {
                return Err(not_names());
            }
            let mut rewriter = Rewriter::new(&function, 0, &|_| true);
            rewriter.visit_expression(&parsed);
            let code = rewriter.finish(function.len() as u32)?;
            if code.has_jsx {
                return Err(not_names());
            }
            if code.needs_checking {
                check_in_context(allocator, "(", &function, ")")?;
            }
            Ok(items.iter().map(|item| item.span.source_text(&function).to_owned()).collect())
        })
    }

    /// Where and why oxc stops in `text`.
    ///
    /// oxc cannot parse a prefix, but it stops at the brace that follows one, and labels that brace.
    pub(super) fn first_error(&mut self, text: &str, goal: Goal) -> Option<(Range<usize>, String)> {
        let errors = self.with_any_stack_for(text, |allocator| match goal {
            Goal::Expression => parser(allocator, text).parse_expression().err().unwrap_or_default(),
            // Errors that oxc read past do not say where the statements end.
            Goal::Statements => Some(parser(allocator, text).parse())
                .filter(|parsed| parsed.panicked)
                .map(|parsed| parsed.diagnostics)
                .unwrap_or_default(),
        });
        let labels =
            errors.iter().flat_map(|error| error.labels.iter().map(move |label| (label.span(), error)));
        let (span, error) = labels.max_by_key(|(span, _)| span.end)?;
        let boundary = |offset: u32| text.floor_char_boundary(offset as usize);
        Some((boundary(span.start)..boundary(span.end), error.message.to_string()))
    }

    fn with_stack_for<T>(
        &mut self,
        text: &str,
        work: impl FnOnce(&Allocator) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        if text.len() > SCRIPT_BYTES {
            return Err(Refusal::Limit(LimitError::ScriptBytes));
        }
        self.with_any_stack_for(text, work)
    }

    /// oxc recurses without a limit, and aborts the process when the stack runs out. However `text` is read,
    /// each level of recursion takes a byte that is not a letter, a digit, a quote, a comma or a closing bracket.
    fn with_any_stack_for<T>(&mut self, text: &str, work: impl FnOnce(&Allocator) -> T) -> T {
        const FOR_A_LEVEL: usize = 4 << 10;
        const BESIDES: usize = 128 << 10;
        const MAY_NEST: [bool; 256] = {
            let mut set = crate::text::byte_set(b"\t\n\x0b\x0c !#%&(*+-./:;<=>?@[^`{|~");
            // The first bytes of Unicode's spaces.
            (set[0xc2], set[0xe1], set[0xe2], set[0xe3], set[0xef]) = (true, true, true, true, true);
            set
        };
        let is_short =
            stacker::remaining_stack().is_some_and(|left| left > BESIDES + text.len() * FOR_A_LEVEL);
        let levels = if is_short { 0 } else { text.bytes().filter(|&byte| MAY_NEST[byte as usize]).count() };
        let needed = BESIDES + levels * FOR_A_LEVEL;
        self.allocator.reset();
        stacker::maybe_grow(needed, needed, || work(&self.allocator))
    }
}

fn parser<'a>(allocator: &'a Allocator, text: &'a str) -> Parser<'a> {
    Parser::new(allocator, text, SourceType::script().with_jsx(true))
}

fn refusal(errors: &[OxcDiagnostic]) -> Refusal {
    Refusal::Syntax(errors.first().map(|error| error.message.to_string()).unwrap_or_default())
}

fn is_only_comments(allocator: &Allocator, text: &str) -> bool {
    text.trim().is_empty()
        || text.trim_start().starts_with('/') && {
            let parsed = parser(allocator, text).parse();
            parsed.diagnostics.is_empty() && parsed.program.is_empty()
        }
}

fn checked_expression(allocator: &Allocator, text: &str, code: Rewritten) -> Result<Rewritten, Refusal> {
    if code.needs_checking {
        check_in_context(allocator, "(", code.text(text), ")")?;
    }
    Ok(code)
}

/// Finds the errors that need scopes or strict mode, in compiled code as it will stand in the program.
fn check_in_context(allocator: &Allocator, open: &str, code: &str, close: &str) -> Result<(), Refusal> {
    let text = allocator.alloc_concat_strs_array(["\"use strict\";()=>", open, code, "\n", close]);
    let parsed = parser(allocator, text).parse();
    if !parsed.diagnostics.is_empty() {
        return Err(refusal(&parsed.diagnostics));
    }
    let errors = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program).diagnostics;
    if errors.is_empty() { Ok(()) } else { Err(refusal(&errors)) }
}
