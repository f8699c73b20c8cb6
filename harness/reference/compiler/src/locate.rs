//! A compile that says where each piece of the program came from, for tools that point at the source.

use std::ops::Range;

use crate::print::View;
use crate::tree::{Event, Flags, NodeKind, PropValue};
use crate::{Output, Session};

/// No source is likely to hold this, and one that does only misleads its own report.
const MARK: &str = "/*\u{1}";

/// A compiled source, with places in it. Ranges are bytes of the source as [`Session::source`] has it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Located {
    /// The output. Its code differs from the usual only by a comment before each of `scripts`.
    pub output: Output,
    /// The source's JavaScript, in the program's order.
    pub scripts: Vec<Script>,
    /// The props of catalog components that are strings, outside `svg`.
    pub strings: Vec<StringProp>,
    /// Where each of the output's widgets starts.
    pub widgets: Vec<usize>,
}

/// An expression or directive's JavaScript.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Script {
    /// Where it starts in the program.
    pub code_start: usize,
    /// Where it stands in the source.
    pub source: Range<usize>,
}

/// A prop whose value is a string literal.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StringProp {
    /// The tag's name.
    pub component: String,
    /// The prop's name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// Where its name stands.
    pub span: Range<usize>,
}

/// The comment that says where the code after it came from.
pub(crate) fn mark(source: &Range<usize>) -> String {
    format!("{MARK}{} {}*/", source.start, source.end)
}

pub(crate) fn located(session: Session) -> Located {
    let view =
        View { compiler: &session.compiler, source: &session.source, tree: &session.tree, finished: true };
    let code = &session.output().code;
    let script = |(at, _): (usize, &str)| {
        let (range, rest) = code[at + MARK.len()..].split_once("*/")?;
        let (start, end) = range.split_once(' ')?;
        let source = start.parse().ok()?..end.parse().ok()?;
        session.source().get(source.clone()).map(|_| Script { code_start: code.len() - rest.len(), source })
    };
    let scripts = code.match_indices(MARK).filter_map(script).collect();

    let (mut strings, mut widgets) = (Vec::new(), Vec::new());
    for event in &session.tree.events {
        let Event::Open(node) = event else { continue };
        match node.kind {
            NodeKind::Widget(..) => widgets.push(node.at as usize),
            NodeKind::Element(tag) if node.has(Flags::WRITTEN) => {
                strings.extend(session.tree.props_of(node).iter().filter_map(|prop| {
                    let PropValue::String(value) = prop.value else { return None };
                    let [name, value] = [prop.name, value].map(|text| view.str(text).to_owned());
                    Some(StringProp {
                        component: view.entry(tag).name.clone(),
                        name,
                        value,
                        span: prop.name.range(),
                    })
                }));
            }
            _ => {}
        }
    }
    Located { scripts, strings, widgets, output: session.into_output() }
}
