//! Source to tree.
//!
//! The parser reads one unit at a time: a tag, a directive, a run of inline text, a table row, a line of a fence.
//! A unit that never looked at the end of the text is settled, and the next push starts after it. So every look
//! ahead goes through [`Parser::peek`], [`Parser::line_end`] or [`Parser::saw_end`].

mod attribute;
mod block;
mod braces;
mod directive;
mod emphasis;
mod frame;
mod inline;
mod line;
mod link;
mod raw;
mod run;
mod span;
mod table;
mod tag;

use std::cell::Cell;
use std::ops::Range;

use dil_catalog::Content;
use frame::{Frame, FrameKind};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::limits::{EXPANSION_BYTES, PROGRAM_DEPTH, RECORDS};
use crate::rule::Rule;
use crate::script::Engine;
use crate::source::Source;
use crate::text::is_space;
use crate::tree::{Node, NodeKind, Str, Tree};
use crate::vocabulary::{Role, Vocabulary};
use crate::{Diagnostic, LimitError};

/// What [`Parser::peek`] gives at the end of the text.
const END: u8 = 0;
/// So many quotes and items round a line cost too little to count as expansion.
const SHALLOW_PREFIXES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub vocabulary: &'a Vocabulary,
    pub source: &'a Source,
    pub finished: bool,
    /// Whether there will be another push.
    pub resumable: bool,
}

/// What the parser keeps between pushes: where it settled, and its working space.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    settled: Place,
    frames: Vec<Frame>,
    run: run::Run,
    engine: Engine,
}

#[derive(Debug, Default)]
struct Place {
    at: usize,
    /// The start of the latest line that a unit began.
    line_start: usize,
    unclosed_braces: usize,
    frames: Vec<Frame>,
}

/// The definitions that come after something that may have needed them.
#[derive(Debug, Default)]
pub(crate) struct Foresight {
    definitions: IndexMap<String, String, FxBuildHasher>,
    components: indexmap::IndexSet<Box<str>, FxBuildHasher>,
}

impl Foresight {
    /// Gives true if the tree was parsed with other foresight than it calls for.
    pub fn learn_from(&mut self, tree: &Tree) -> bool {
        let definitions =
            &tree.definitions[tree.summary.definitions_at_miss.unwrap_or(tree.definitions.len())..];
        let declared = &tree.declared[tree.summary.declared_at_miss.unwrap_or(tree.declared.len())..];
        let components = declared.keys().filter(|name| name.starts_with(|c: char| c.is_ascii_uppercase()));
        let is_news =
            !self.definitions.iter().eq(definitions) || !self.components.iter().eq(components.clone());
        if is_news {
            self.definitions = definitions.iter().map(|(label, url)| (label.clone(), url.clone())).collect();
            self.components = components.cloned().collect();
        }
        is_news
    }
}

struct Parser<'a> {
    text: &'a str,
    bytes: &'a [u8],
    source: &'a Source,
    vocabulary: &'a Vocabulary,
    foresight: &'a Foresight,
    finished: bool,
    is_resumable: bool,
    tree: &'a mut Tree,
    engine: &'a mut Engine,
    run: &'a mut run::Run,
    frames: &'a mut Vec<Frame>,
    at: usize,
    line_start: usize,
    unclosed_braces: usize,
    /// Whether anything read so far depended on where the text ends.
    is_provisional: Cell<bool>,
    /// The innermost problem of a cut.
    cut: Option<Diagnostic>,
    /// Whether a search has shown that no `-->` follows.
    lacks_comment_end: bool,
    /// The slot of a `Chart` whose tag is cut.
    cut_chart: Option<Node>,
    failure: Option<LimitError>,
}

impl Memory {
    pub fn restart(&mut self) {
        self.settled = Place::default();
    }

    pub fn parse(
        &mut self,
        input: Input<'_>,
        foresight: &Foresight,
        tree: &mut Tree,
    ) -> Result<(), LimitError> {
        tree.rewind();
        if tree.events.is_empty() {
            tree.open_root(input.source.text().len());
        }
        let Self { settled, frames, run, engine } = self;
        frames.clone_from(&settled.frames);
        let mut parser = Parser {
            text: input.source.text(),
            bytes: input.source.text().as_bytes(),
            source: input.source,
            vocabulary: input.vocabulary,
            foresight,
            finished: input.finished,
            is_resumable: input.resumable,
            tree,
            engine,
            run,
            frames,
            at: settled.at,
            line_start: settled.line_start,
            unclosed_braces: settled.unclosed_braces,
            // What is read as finished may read otherwise if the source goes on after all.
            is_provisional: Cell::new(input.finished || !input.resumable),
            cut: None,
            lacks_comment_end: false,
            cut_chart: None,
            failure: None,
        };
        while parser.at < parser.bytes.len() {
            let before = (parser.at, parser.frames.len());
            parser.unit();
            assert!(
                parser.at > before.0 || parser.frames.len() < before.1 || parser.failure.is_some(),
                "a unit reads or closes something"
            );
            if let Some(failure) = parser.failure() {
                return Err(failure);
            }
            if !parser.is_provisional.get() {
                parser.tree.settle();
                (settled.at, settled.line_start) = (parser.at, parser.line_start);
                settled.unclosed_braces = parser.unclosed_braces;
                settled.frames.clone_from(parser.frames);
            }
        }
        parser.end_source();
        parser.failure().map_or(Ok(()), Err)
    }
}

impl<'a> Parser<'a> {
    fn unit(&mut self) {
        let starts_line = self.at == 0 || self.bytes[self.at - 1] == b'\n';
        if starts_line {
            self.line_start = self.at;
        }
        let (start, events) = (self.at, self.tree.events.len());
        match self.frames.last() {
            Some(Frame {
                kind: FrameKind::Fence { .. } | FrameKind::Indented | FrameKind::Raw { .. },
                ..
            }) => {
                self.raw_line(starts_line);
            }
            Some(frame) if !matches!(frame.scope.content, Content::Flow | Content::Item) => {
                self.element_text()
            }
            _ if starts_line => self.block_line(),
            _ => self.rest_of_line(),
        }
        let scope = self.scope();
        let reads_blocks = matches!(scope.content, Content::Flow | Content::Item)
            && scope.base as usize == self.frames.len();
        // The newline after a tag or directive is not worth a unit.
        if reads_blocks
            && self.bytes.get(self.at) == Some(&b'\n')
            && self.at > start
            && matches!(self.bytes[self.at - 1], b'>' | b'}')
        {
            self.note(Rule::ElementWhitespace, self.at..self.at + 1);
            self.at += 1;
        }
        let prefixes = usize::from(scope.prefixes);
        if prefixes > SHALLOW_PREFIXES {
            let lines =
                bytecount::count(&self.bytes[start..self.at], b'\n') + self.tree.events.len() - events;
            self.tree.summary.expansion += 2 * prefixes * lines;
        }
    }

    fn failure(&self) -> Option<LimitError> {
        let summary = &self.tree.summary;
        self.failure.or(match () {
            () if summary.is_too_deep => Some(LimitError::Nesting),
            () if (summary.deepest_node + summary.deepest_script) as usize > 10 * PROGRAM_DEPTH => {
                Some(LimitError::ProgramDepth)
            }
            () if summary.expansion > EXPANSION_BYTES => Some(LimitError::ExpansionBytes),
            () if summary.records > RECORDS => Some(LimitError::Records),
            () => None,
        })
    }

    fn fail(&mut self, limit: LimitError) {
        self.failure.get_or_insert(limit);
    }

    fn saw_end(&self) {
        self.is_provisional.set(true);
    }

    fn peek(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or_else(|| {
            self.saw_end();
            END
        })
    }

    fn peek_is(&self, at: usize, expected: &str) -> bool {
        expected.bytes().enumerate().all(|(offset, byte)| self.peek(at + offset) == byte)
    }

    /// The first offset from `at` whose byte fails the test.
    fn skip(&self, at: usize, test: impl Fn(u8) -> bool) -> usize {
        match self.bytes[at..].iter().position(|&byte| !test(byte)) {
            Some(skipped) => at + skipped,
            None => {
                self.saw_end();
                self.bytes.len()
            }
        }
    }

    fn skip_spaces(&self, at: usize) -> usize {
        self.skip(at, is_space)
    }

    /// The offset that a search from `at` found, or else the end of the text.
    fn found(&self, at: usize, search: Option<usize>) -> usize {
        search.map_or_else(|| self.skip(self.bytes.len(), |_| true), |offset| at + offset)
    }

    /// The offset of the line's newline, or the end of the text.
    fn line_end(&self, at: usize) -> usize {
        self.found(at, memchr::memchr(b'\n', &self.bytes[at..]))
    }

    fn after_newline(&self, line_end: usize) -> usize {
        (line_end + 1).min(self.bytes.len())
    }

    fn ends_line(&self, at: usize) -> bool {
        matches!(self.peek(self.skip_spaces(at)), b'\n' | END)
    }

    /// Whether `at` is the end of a source that more text may follow.
    fn is_open_end(&self, at: usize) -> bool {
        !self.finished && self.peek(at) == END
    }

    fn slice(&self, range: Range<usize>) -> &'a str {
        &self.text[range]
    }

    fn str(&self, text: Str) -> &str {
        self.tree.str(self.text, text)
    }

    /// A node that Markdown makes.
    fn markdown(&self, role: Role, at: usize) -> Node {
        Node::new(NodeKind::Element(self.vocabulary.markdown(role)), role, at)
    }

    #[inline]
    fn note(&mut self, rule: Rule, span: Range<usize>) {
        if let Some(notes) = &mut self.tree.notes {
            std::hint::cold_path();
            notes.push((rule, span));
        }
    }

    #[cold]
    fn report(&mut self, rule: Rule, mut diagnostic: Diagnostic) {
        self.note(rule, diagnostic.span.clone());
        if !self.tree.is_omitting() {
            let position = self.source.position(diagnostic.span.start);
            (diagnostic.line, diagnostic.column) = (position.line + 1, position.column + 1);
            self.tree.diagnostics.push(diagnostic);
        }
    }

    /// Drops the rest of the source, in which something is unfinished.
    fn cut_off(&mut self, diagnostic: Diagnostic) {
        self.saw_end();
        self.at = self.bytes.len();
        self.cut.get_or_insert(diagnostic);
    }
}
