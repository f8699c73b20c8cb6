//! A run of inline content. It is read into tokens first, because emphasis and links open in hindsight.

use std::ops::Range;

use super::Parser;
use super::emphasis::Delimiter;
use super::link::Bracket;
use crate::rule::Rule;
use crate::text::is_blank;
use crate::tree::{Flags, Node, Str};

#[derive(Debug, Clone, Copy)]
pub(super) enum Token {
    /// Source text, whose spaces may still be trimmed.
    Text {
        start: u32,
        end: u32,
    },
    /// Text that stays as it is.
    Fixed(Str),
    /// A string literal, which does not join its neighbours.
    Constant(Str),
    Expression(Str),
    /// Whitespace that holds a newline.
    Break {
        at: u32,
        has_blank_line: bool,
    },
    /// A `<br>`.
    ForcedBreak,
    Open(Node),
    /// `flags` are those of the node.
    Close {
        end: u32,
        is_cut: bool,
        flags: Flags,
    },
    Nothing,
}

/// What a token is to a line break beside it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Neighbour {
    Word,
    Object,
    Edge,
}

impl Token {
    pub fn close(end: usize) -> Self {
        Self::Close { end: end as u32, is_cut: false, flags: Flags::empty() }
    }

    pub fn close_branch(end: usize) -> Self {
        Self::Close { end: end as u32, is_cut: false, flags: Flags::WRITTEN }
    }

    fn as_neighbour(&self, is_before_break: bool) -> Option<Neighbour> {
        let (flags, is_outside) = match *self {
            Self::Text { .. } | Self::Fixed(_) => return Some(Neighbour::Word),
            Self::Constant(_) | Self::Expression(_) => return Some(Neighbour::Object),
            Self::Break { .. } | Self::ForcedBreak => return Some(Neighbour::Edge),
            Self::Nothing => return None,
            Self::Open(node) => (node.flags, !is_before_break),
            Self::Close { flags, .. } => (flags, is_before_break),
        };
        Some(match flags.contains(Flags::WRITTEN) {
            false => Neighbour::Word,
            true if is_outside && flags.contains(Flags::JOINS) => Neighbour::Object,
            true => Neighbour::Edge,
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Run {
    pub tokens: Vec<Token>,
    pub delimiters: Vec<Delimiter>,
    pub brackets: Vec<Bracket>,
    /// The tags and blocks that are open inside the run.
    nests: Vec<Nest>,
    /// How many frames were open when it began, while it is being read.
    floor: Option<usize>,
    /// Whether it holds more than whitespace.
    pub has_content: bool,
    /// Roughly how many emphasis marks wait for their other half.
    pub open_emphasis: usize,
    /// Where the latest tag, block or expression ended.
    pub object_end: usize,
    /// Where the run or the innermost nest began.
    pub content_start: usize,
    /// Brackets before this many cannot open a link, since links do not nest.
    pub spent_brackets: usize,
    /// The start of the line after the latest [`Token::Break`].
    pub last_line: usize,
}

/// Emphasis and links do not cross a nest's edges, so it remembers how many marks came before it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Nest {
    token: usize,
    pub delimiters: usize,
    pub brackets: usize,
}

/// What the top level of a run holds.
#[derive(Default)]
pub(super) struct Makeup {
    pub has_words: bool,
    /// Spaces between two things on a line.
    pub has_gaps: bool,
    pub has_breaks: bool,
    pub has_elements: bool,
    pub has_expressions: bool,
}

impl Run {
    pub fn begin(&mut self, floor: usize, at: usize) {
        self.tokens.clear();
        self.floor = Some(floor);
        (self.has_content, self.open_emphasis, self.spent_brackets) = (false, 0, 0);
        (self.object_end, self.content_start) = (usize::MAX, at);
    }

    /// From now on, nodes go straight to the tree.
    pub fn end(&mut self) {
        self.floor = None;
    }

    pub fn is_active(&self) -> bool {
        self.floor.is_some()
    }

    pub fn floor(&self) -> Option<usize> {
        self.floor
    }

    pub fn is_nested(&self) -> bool {
        !self.nests.is_empty()
    }

    pub fn nest(&self) -> Nest {
        self.nests.last().copied().unwrap_or_default()
    }

    pub fn enter_nest(&mut self) {
        if self.is_active() {
            self.nests.push(Nest {
                token: self.tokens.len(),
                delimiters: self.delimiters.len(),
                brackets: self.brackets.len(),
            });
        }
    }

    /// Gives the flags of the nest's node.
    pub fn leave_nest(&mut self) -> Flags {
        match self.nests.pop().map(|nest| self.tokens[nest.token]) {
            Some(Token::Open(node)) => node.flags,
            _ => Flags::empty(),
        }
    }

    /// Replaces the innermost nest's node and keeps its content. Gives false if there is none.
    pub fn dissolve_nest(&mut self, replacement: Token) -> bool {
        self.nests.pop().map(|nest| self.tokens[nest.token] = replacement).is_some()
    }

    /// Whether nothing but whitespace precedes the parser's place on its line of the run.
    pub fn is_at_line_start(&self) -> bool {
        !self.has_content || matches!(self.tokens.last(), Some(Token::Break { .. }))
    }

    pub fn push(&mut self, token: Token) {
        self.has_content = true;
        self.tokens.push(token);
    }

    pub fn push_fixed(&mut self, range: Range<usize>) {
        self.push(Token::Fixed(Str::source(range)));
    }

    pub fn push_text(&mut self, source: &str, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        self.has_content = self.has_content || !is_blank(&source[range.clone()]);
        match self.tokens.last_mut() {
            Some(Token::Text { end, .. }) if *end as usize == range.start => *end = range.end as u32,
            _ => self.tokens.push(Token::Text { start: range.start as u32, end: range.end as u32 }),
        }
    }

    pub fn trim_end(&mut self, source: &str) {
        while let Some(Token::Text { start, end }) = self.tokens.last_mut() {
            *end = *start + source[*start as usize..*end as usize].trim_end_matches([' ', '\t']).len() as u32;
            if start != end {
                break;
            }
            self.tokens.pop();
        }
    }

    pub fn makeup(&self, source: &str) -> Makeup {
        let mut makeup = Makeup::default();
        let (mut depth, mut after_thing, mut after_gap) = (0, false, false);
        for token in &self.tokens {
            match *token {
                Token::Close { .. } => depth -= 1,
                Token::Open(_) if depth > 0 => depth += 1,
                _ if depth > 0 => {}
                Token::Nothing => {}
                Token::Break { .. } => (makeup.has_breaks, after_thing) = (true, false),
                Token::Text { start, end } if is_blank(&source[start as usize..end as usize]) => {
                    after_gap = after_thing
                }
                Token::Text { .. } | Token::Fixed(_) | Token::ForcedBreak => makeup.has_words = true,
                Token::Open(_) | Token::Expression(_) | Token::Constant(_) => {
                    makeup.has_gaps |= std::mem::take(&mut after_gap);
                    after_thing = true;
                    if let Token::Open(node) = token {
                        depth = 1;
                        makeup.has_elements = true;
                        makeup.has_words |= !node.has(Flags::WRITTEN);
                    } else {
                        makeup.has_expressions = true;
                    }
                }
            }
        }
        makeup
    }

    fn break_stays(&self, index: usize) -> bool {
        let before = self.tokens[..index].iter().rev().find_map(|token| token.as_neighbour(true));
        let after = self.tokens[index + 1..].iter().find_map(|token| token.as_neighbour(false));
        use Neighbour::{Object, Word};
        matches!((before, after), (Some(Word), Some(Word | Object)) | (Some(Object), Some(Word)))
    }
}

impl Parser<'_> {
    /// Adds to the run if one is being read, and else to the tree.
    pub(super) fn emit(&mut self, token: Token) {
        if self.run.is_active() { self.run.push(token) } else { self.build(token) }
    }

    fn build(&mut self, token: Token) {
        match token {
            Token::Open(node) => self.tree.open(node),
            Token::Close { end, is_cut: false, .. } => self.tree.close(end as usize),
            Token::Close { end, is_cut: true, .. } => self.tree.abandon(end as usize),
            Token::Constant(text) => self.tree.text(text),
            Token::Expression(code) => self.tree.expression(code),
            _ => unreachable!("text is joined before it is built"),
        }
    }

    /// Gives the run's tokens to the tree, with neighbouring text joined.
    pub(super) fn flush_run(&mut self, keeps_outer_text: bool) {
        let mut text = Str::default();
        let mut depth = 0;
        for index in 0..self.run.tokens.len() {
            let token = self.run.tokens[index];
            let piece = match token {
                Token::Nothing => continue,
                Token::Text { .. } if depth == 0 && !keeps_outer_text => continue,
                Token::Text { start, end } => Str::source(start as usize..end as usize),
                Token::Fixed(fixed) => fixed,
                Token::ForcedBreak => self.tree.keep("\n"),
                Token::Break { at, has_blank_line } => {
                    let newline = at as usize..at as usize + 1;
                    if !self.run.break_stays(index) {
                        self.note(Rule::ElementWhitespace, newline);
                        continue;
                    }
                    self.note(Rule::MarkdownLineBreak, newline.clone());
                    if has_blank_line {
                        text = self.tree.join(self.text, text, Str::source(newline.clone()));
                    }
                    Str::source(newline)
                }
                _ => {
                    depth += i32::from(matches!(token, Token::Open(_)))
                        - i32::from(matches!(token, Token::Close { .. }));
                    self.flush_text(std::mem::take(&mut text));
                    self.build(token);
                    continue;
                }
            };
            text = self.tree.join(self.text, text, piece);
        }
        self.flush_text(text);
    }

    fn flush_text(&mut self, text: Str) {
        if !text.is_empty() {
            self.tree.text(text);
        }
    }
}
