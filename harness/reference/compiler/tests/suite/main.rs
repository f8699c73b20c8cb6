//! Properties of the compiler that hold for every source. Its output for given sources is the corpus's to check.

mod chunking;
mod commonmark;
mod composites;
mod javascript;
mod limits;
mod prefixes;

use std::path::PathBuf;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

fn project(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)
}

/// Why a program is not the body of a strict function, if it is not.
fn syntax_error(program: &str) -> Option<String> {
    let allocator = Allocator::default();
    let text = format!("\"use strict\";(function(DIL,__dil,GenUI){{{program}\n}})");
    let options = ParseOptions { parse_regular_expression: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, &text, SourceType::script()).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.first() {
        return Some(error.to_string());
    }
    let checked = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program);
    let escapes = (parsed.program.body.len() != 1).then(|| "it closes its function".to_owned());
    checked.diagnostics.first().map(ToString::to_string).or(escapes)
}
