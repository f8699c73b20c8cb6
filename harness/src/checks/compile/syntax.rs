//! Programs as syntax trees.

use std::ops::Range;
use std::thread;

use oxc_allocator::Allocator;
use oxc_ast::ast::{ArrowFunctionExpression, Function, Program, PropertyKey, Statement};
use oxc_ast::builder::AstBuilder;
use oxc_ast::{AstKind, AstType};
use oxc_ast_visit::{Visit, VisitMut, walk_mut};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{ContentEq, GetSpan, SourceType};

use crate::verdict::Difference;

/// The library component whose body is each implementation's own.
pub(super) const SHIM: &str = "DilChartContentPropShim";

/// The longest program that is parsed. oxc recurses without a limit, so it gets a stack in proportion to its input.
const PROGRAM_BYTES: usize = 1 << 20;
const STACK_BYTES_PER_BYTE: usize = 4 << 10;

/// Runs `work` on a stack that no program of this length can overflow. Gives nothing for one that is too long.
fn with_stack<T: Send>(length: usize, work: impl FnOnce(&Allocator) -> T + Send) -> Option<T> {
    if length > PROGRAM_BYTES {
        return None;
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size((1 << 20) + length * STACK_BYTES_PER_BYTE);
        builder.spawn_scoped(scope, || work(&Allocator::default())).ok()?.join().ok()
    })
}

fn parse<'a>(allocator: &'a Allocator, code: &'a str) -> Result<Program<'a>, Difference> {
    let options =
        ParseOptions { preserve_parens: false, allow_return_outside_function: true, ..Default::default() };
    let parsed = Parser::new(allocator, code, SourceType::cjs()).with_options(options).parse();
    match parsed.diagnostics.iter().next() {
        None => Ok(parsed.program),
        Some(error) => {
            let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
            let difference = Difference::new("parse", "the program is not valid JavaScript");
            Err(difference.at(error).between("", excerpt(code, offset.saturating_sub(40))))
        }
    }
}

/// Reads a program's syntax tree, if it parses.
pub(crate) fn with_program<T: Send>(code: &str, read: impl FnOnce(&Program) -> T + Send) -> Option<T> {
    with_stack(code.len(), |allocator| parse(allocator, code).ok().map(|program| read(&program)))?
}

/// Fails if the code is known not to parse.
pub(crate) fn check_parses(code: &str) -> Result<(), Difference> {
    with_stack(code.len(), |allocator| parse(allocator, code).map(drop)).unwrap_or(Ok(()))
}

/// The code with `function` in the place of its chart shim, if it has one.
pub(crate) fn with_shim(code: &str, function: &str) -> String {
    let find = |allocator: &Allocator| {
        parse(allocator, code).ok()?.body.iter().find_map(|statement| match statement {
            Statement::FunctionDeclaration(each) if each.id.as_ref()?.name == SHIM => Some(each.span),
            _ => None,
        })
    };
    match code.contains(SHIM).then(|| with_stack(code.len(), find)).flatten().flatten() {
        Some(span) => [&code[..span.start as usize], function, &code[span.end as usize..]].concat(),
        None => code.to_owned(),
    }
}

/// The code with only the name and place of its chart shim.
pub(super) fn without_shim_body(code: &str) -> String {
    with_shim(code, &format!("function {SHIM}(){{/* cut */}}"))
}

/// Where the last statement starts, and the `return` that ends last: the root function's.
pub(super) fn root_return(code: &str) -> Option<(usize, Range<usize>)> {
    struct LastReturn(Option<Range<usize>>);
    impl<'a> Visit<'a> for LastReturn {
        fn leave_node(&mut self, kind: AstKind<'a>) {
            if let AstKind::ReturnStatement(statement) = kind {
                self.0 = Some(statement.span.start as usize..statement.span.end as usize);
            }
        }
    }
    with_stack(code.len(), |allocator| {
        let program = parse(allocator, code).ok()?;
        let mut last = LastReturn(None);
        last.visit_program(&program);
        Some((program.body.last()?.span().start as usize, last.0?))
    })?
}

/// Compares two programs, ignoring layout, comments, parentheses, empty statements and the quoting of keys.
pub(super) fn compare(expected: &str, actual: &str) -> Result<(), Difference> {
    let compare = |allocator: &Allocator| {
        let [left, right] = [expected, actual].map(|code| {
            let mut program = parse(allocator, code)?;
            Normaliser(allocator).visit_program(&mut program);
            Ok::<_, Difference>(program)
        });
        let (left, right) = (left.map_err(|error| error.at("the expected program"))?, right?);
        if left.body.content_eq(&right.body) {
            return Ok(());
        }
        let [left, right] = [left, right].map(|program| {
            let mut nodes = Nodes::default();
            nodes.visit_program(&program);
            nodes.0
        });
        let difference = Difference::new("syntax", "the program's syntax tree differs");
        Err(match left.iter().zip(&right).find(|(left, right)| left.0 != right.0) {
            Some((left, right)) => {
                let line = expected[..left.1].matches('\n').count() + 1;
                let place = format_args!("line {line} of the expected program");
                difference.at(place).between(excerpt(expected, left.1), excerpt(actual, right.1))
            }
            None => difference.between(expected, actual),
        })
    };
    with_stack(expected.len().max(actual.len()), compare).unwrap_or_else(|| {
        Err(Difference::new("syntax", "the program is too long to compare as a syntax tree"))
    })
}

fn excerpt(code: &str, offset: usize) -> String {
    let text: String = code[code.floor_char_boundary(offset)..].chars().take(400).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Removes what the parser keeps of mere spelling.
struct Normaliser<'a>(&'a Allocator);

impl<'a> VisitMut<'a> for Normaliser<'a> {
    fn visit_property_key(&mut self, key: &mut PropertyKey<'a>) {
        if matches!(key, PropertyKey::StaticIdentifier(_) | PropertyKey::NumericLiteral(_)) {
            let name = self.0.alloc_str(&key.static_name().unwrap_or_default());
            *key = PropertyKey::new_string_literal(key.span(), name, None, &AstBuilder::new(self.0));
        }
        walk_mut::walk_property_key(self, key);
    }

    fn visit_statements(&mut self, statements: &mut oxc_allocator::Vec<'a, Statement<'a>>) {
        statements.retain(|statement| !matches!(statement, Statement::EmptyStatement(_)));
        walk_mut::walk_statements(self, statements);
    }

    // `pife` records that a function stood in parentheses.
    fn visit_arrow_function_expression(&mut self, arrow: &mut ArrowFunctionExpression<'a>) {
        arrow.pife = false;
        walk_mut::walk_arrow_function_expression(self, arrow);
    }

    fn visit_function(&mut self, function: &mut Function<'a>, flags: oxc_semantic::ScopeFlags) {
        function.pife = false;
        walk_mut::walk_function(self, function, flags);
    }
}

/// Each node's entry and exit, with its offset, to find where two trees part.
#[derive(Default)]
struct Nodes(Vec<(Option<(AstType, String)>, usize)>);

impl<'a> Visit<'a> for Nodes {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.0.push((Some((kind.ty(), kind.debug_name().into_owned())), kind.span().start as usize));
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.0.push((None, kind.span().end as usize));
    }
}
