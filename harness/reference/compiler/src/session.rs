use crate::parse::{self, Foresight};
use crate::print::{Printer, View};
use crate::source::Source;
use crate::tree::Tree;
use crate::{Changes, Compiler, LimitError, Output};

/// A source that is compiled as it arrives.
///
/// A push parses from the last point that no later text can change, and prints from the first node that did
/// change. After a [`LimitError`] the output stays as it was, and every later call gives that error.
#[derive(Debug)]
pub struct Session {
    pub(crate) compiler: Compiler,
    pub(crate) source: Source,
    pub(crate) tree: Tree,
    pub(crate) printer: Printer,
    parser: parse::Memory,
    foresight: Foresight,
    output: Output,
    failure: Option<LimitError>,
}

impl Session {
    pub(crate) fn new(compiler: Compiler) -> Self {
        Self {
            compiler,
            source: Source::default(),
            tree: Tree::default(),
            printer: Printer::default(),
            parser: parse::Memory::default(),
            foresight: Foresight::default(),
            output: Output::default(),
            failure: None,
        }
    }

    /// Adds text, which more may follow. The output is empty until the first push, which may be of `""`.
    pub fn push(&mut self, chunk: &str) -> Result<Changes, LimitError> {
        self.advance(chunk, false, true)
    }

    /// Says that the source is whole. A later push would make it partial again.
    pub fn finish(&mut self) -> Result<Changes, LimitError> {
        self.advance("", true, true)
    }

    /// The compiled form of the text so far.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// Ends the session, and keeps its output.
    pub fn into_output(self) -> Output {
        self.output
    }

    /// The text so far, without a byte order mark and with LF for every line end. Positions refer to it.
    pub fn source(&self) -> &str {
        self.source.text()
    }

    /// A session of one chunk, which need not remember where to resume.
    pub(crate) fn run_once(mut self, source: &str, finished: bool) -> Result<Self, LimitError> {
        self.advance(source, finished, false)?;
        Ok(self)
    }

    fn advance(&mut self, chunk: &str, finished: bool, resumable: bool) -> Result<Changes, LimitError> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        self.source.push(chunk).and_then(|()| self.parse(finished, resumable)).inspect_err(|&failure| {
            self.failure = Some(failure);
        })?;
        let unchanged = self.tree.take_unchanged();
        let view = View { compiler: &self.compiler, source: &self.source, tree: &self.tree, finished };
        let changes = self.printer.print(view, unchanged, resumable, &mut self.output);
        self.printer.take_values(&mut self.tree, &mut self.output);
        Ok(changes)
    }

    fn parse(&mut self, finished: bool, resumable: bool) -> Result<(), LimitError> {
        let Self { compiler, source, tree, parser, foresight, .. } = self;
        let input = parse::Input { vocabulary: &compiler.vocabulary, source, finished, resumable };
        parser.parse(input, foresight, tree)?;
        // A definition that follows its use changes what came before it.
        if foresight.learn_from(tree) {
            tree.restart();
            parser.restart();
            parser.parse(input, foresight, tree)?;
        }
        Ok(())
    }
}
