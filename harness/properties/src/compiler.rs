//! The compiler's properties, for a source from anywhere.

use std::fmt::Debug;

use dil_compiler::{Changes, Compiler, Output, Splice};
use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

/// The source, partial or finished, gives a sound output, and gives the same when it is saved on Windows.
pub fn compiles(source: &str) {
    let compiler = Compiler::default();
    if let Ok(output) = compiler.compile_partial(source) {
        assert_sound(&output, source);
    }
    let Ok(output) = compiler.compile(source) else { return };
    assert_sound(&output, source);
    if !source.contains(['\r', '\u{feff}']) {
        let saved = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        assert_eq!(compiler.compile(&saved), Ok(output), "CRLF and a BOM change the output of {source:?}");
    }
    let length = source.chars().count();
    for used in compiler.explain(source, true).expect("it compiled") {
        assert!(
            used.span.start <= used.span.end && used.span.end <= length,
            "{used:?} is outside {source:?}"
        );
    }
}

/// A session that is given the source up to each of `ends` in turn reports its changes truly, and equals a fresh
/// compile at the end and wherever `compare` says.
pub fn chunks_like_fresh(
    source: &str,
    ends: impl IntoIterator<Item = usize>,
    mut compare: impl FnMut(usize) -> bool,
) {
    let compiler = Compiler::default();
    let (mut session, mut mirror, mut start) = (compiler.session(), Mirror::default(), 0);
    for end in ends.into_iter().chain([source.len()]) {
        let (prefix, pushed) = (&source[..end], session.push(&source[start..end]));
        if pushed.is_err() || end == source.len() || compare(end) {
            let pushed = pushed.as_ref().map(|_| session.output());
            assert_eq!(
                pushed,
                compiler.compile_partial(prefix).as_ref(),
                "pushed and fresh differ: {prefix:?}"
            );
        }
        let Ok(changes) = pushed else { return };
        mirror.follow(&changes, session.output(), prefix);
        start = end;
    }
    let finished = session.finish();
    let output = finished.as_ref().map(|_| session.output());
    assert_eq!(output, compiler.compile(source).as_ref(), "finished and fresh differ: {source:?}");
    if let Ok(changes) = finished {
        mirror.follow(&changes, session.output(), source);
    }
}

fn assert_sound(output: &Output, source: &str) {
    assert_eq!(syntax_error(&output.code), None, "the program of {source:?} is broken:\n{}", output.code);
    let length = source.chars().count();
    for component in &output.components {
        let (start, end) = (component.start_index as usize, component.end_index as usize);
        assert!(start < end && end <= length, "{component:?} is outside {source:?}");
    }
    for diagnostic in &output.diagnostics {
        let lines = 1..=source.split(['\n', '\r']).count();
        let is_inside = lines.contains(&(diagnostic.line as usize)) && diagnostic.column >= 1;
        assert!(is_inside, "{diagnostic:?} is outside {source:?}");
    }
}

/// Why the program is not valid as the body of a strict function.
fn syntax_error(code: &str) -> Option<String> {
    // oxc recurses without a limit. The compiler's own limits keep a program well within this much.
    const STACK: usize = 6 << 20;
    stacker::maybe_grow(STACK, STACK, || {
        let allocator = Allocator::default();
        let function = format!("\"use strict\";(function(){{{code}\n}})");
        let options = ParseOptions { parse_regular_expression: true, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, &function, SourceType::script()).with_options(options).parse();
        if let Some(error) = parsed.diagnostics.first() {
            return Some(error.to_string());
        }
        let checked = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program);
        checked.diagnostics.first().map(ToString::to_string)
    })
}

/// The output as a client knows it, who is told only of the changes.
#[derive(Default)]
struct Mirror {
    code: Vec<u8>,
    fallback: Vec<u8>,
    lists: Output,
}

impl Mirror {
    fn follow(&mut self, changes: &Changes, new: &Output, source: &str) {
        let old = &mut self.lists;
        if let Some(Splice { start, removed: 1.., inserted: 1.. }) = changes.widgets {
            let kept =
                |output: &Output| output.widgets[start].content[..changes.widget_content_kept].to_owned();
            assert_eq!(kept(old), kept(new), "a widget's content is not kept: {source:?}");
        }
        follow(&mut self.code, changes.code, new.code.as_bytes(), source);
        follow(&mut self.fallback, changes.fallback, new.fallback.as_bytes(), source);
        follow(&mut old.constants, changes.constants, &new.constants, source);
        follow(&mut old.diagnostics, changes.diagnostics, &new.diagnostics, source);
        follow(&mut old.components, changes.components, &new.components, source);
        follow(&mut old.resolutions, changes.resolutions, &new.resolutions, source);
        follow(&mut old.bindings, changes.bindings, &new.bindings, source);
        follow(&mut old.widgets, changes.widgets, &new.widgets, source);
    }
}

fn follow<T: Clone + PartialEq + Debug>(old: &mut Vec<T>, splice: Option<Splice>, new: &[T], source: &str) {
    if let Some(splice) = splice {
        old.splice(splice.old_range(), new[splice.new_range()].iter().cloned());
    }
    assert_eq!(old, new, "{splice:?} is not the whole change: {source:?}");
}
