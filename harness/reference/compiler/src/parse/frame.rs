//! What is open: Markdown's containers, tags, blocks and widgets, on one stack.

use dil_catalog::Content;

use super::run::Token;
use super::tag::reads_as_prose;
use super::{END, Parser};
use crate::limits::NESTING;
use crate::rule::Rule;
use crate::tree::{Node, Str};
use crate::vocabulary::Role;
use crate::{Action, Code, Diagnostic, LimitError};

#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub kind: FrameKind,
    /// Where it starts, and where its content does.
    pub at: u32,
    pub body: u32,
    pub scope: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Quote,
    /// `mark` is the bullet, or the `.` or `)` after the number.
    List {
        mark: u8,
    },
    /// `width` is how far its content is indented.
    Item {
        width: u32,
    },
    Table,
    Fence {
        mark: u8,
        length: u32,
        indent: u32,
    },
    Indented,
    Tag {
        name: Str,
        role: Role,
        is_known: bool,
    },
    /// A tag whose content goes to a widget.
    Raw {
        name: Str,
        indent: u32,
    },
    /// An `{#if}` or `{#each}`. It has two open nodes: the block and its current branch.
    Block {
        directive: &'static str,
        has_else: bool,
    },
}

/// How a frame's content is read.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scope {
    pub content: Content,
    pub in_svg: bool,
    pub in_element: bool,
    /// The number of frames up to the innermost tag or block. Lines need not continue the containers among them.
    pub base: u16,
    /// How many quotes there are among those frames, and in all.
    pub outer_quotes: u16,
    pub quotes: u16,
    /// How many quotes and items, tags included, put a prefix on each line of the fallback.
    pub prefixes: u16,
    /// Where a line may be a table row: each column's alignment, as `l`, `c` or `r`.
    pub columns: Option<Str>,
}

impl Scope {
    const ROOT: Self = Self {
        content: Content::Flow,
        in_svg: false,
        in_element: false,
        base: 0,
        outer_quotes: 0,
        quotes: 0,
        prefixes: 0,
        columns: None,
    };
}

impl Frame {
    /// Whether the source must close it itself.
    fn needs_closing(&self) -> bool {
        matches!(self.kind, FrameKind::Tag { .. } | FrameKind::Raw { .. } | FrameKind::Block { .. })
    }

    fn unclosed(&self) -> Diagnostic {
        let directive =
            if let FrameKind::Block { directive, .. } = self.kind { Some(directive) } else { None };
        Diagnostic::recovered(Code::UnclosedBlock, self.at as usize..self.body as usize)
            .in_directive(directive)
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn scope(&self) -> Scope {
        self.frames.last().map_or(Scope::ROOT, |frame| frame.scope)
    }

    /// The scope inside the first `level` frames.
    pub(super) fn scope_of(&self, level: usize) -> Scope {
        self.frames[..level].last().map_or(Scope::ROOT, |frame| frame.scope)
    }

    pub(super) fn innermost(&self) -> Option<FrameKind> {
        self.frames.last().map(|frame| frame.kind)
    }

    /// Opens one of Markdown's containers or code blocks.
    pub(super) fn open_container(&mut self, kind: FrameKind, node: Node, columns: Option<Str>) {
        let outer = self.scope();
        let quotes = outer.quotes + u16::from(kind == FrameKind::Quote);
        self.push_frame(
            kind,
            node,
            node.at as usize,
            Scope { content: Content::Flow, quotes, columns, ..outer },
        );
    }

    /// Opens a tag or block, whose content starts at the parser's place.
    pub(super) fn open_written(&mut self, kind: FrameKind, node: Node, scope: Scope) {
        let scope = Scope { base: self.frames.len() as u16 + 1, outer_quotes: scope.quotes, ..scope };
        self.run.enter_nest();
        self.push_frame(kind, node, self.at, scope);
    }

    fn push_frame(&mut self, kind: FrameKind, node: Node, body: usize, mut scope: Scope) {
        scope.prefixes += u16::from(matches!(node.role, Role::Quote | Role::Item));
        // A list and its item are one level. The tree counts exactly.
        if self.frames.len() >= 2 * NESTING {
            self.fail(LimitError::Nesting);
        }
        self.frames.push(Frame { kind, at: node.at, body: body as u32, scope });
        self.emit(Token::Open(node));
    }

    /// Closes the innermost frame, as the source asks.
    pub(super) fn close_frame(&mut self, end: usize) {
        self.pop_frame(end, false);
    }

    /// Closes every frame past the first `level`, because something outside them ends.
    #[inline]
    pub(super) fn close_frames_to(&mut self, level: usize, end: usize) {
        while let Some(&frame) = self.frames[level..].last() {
            self.force_closed(frame, end);
        }
    }

    fn force_closed(&mut self, frame: Frame, end: usize) {
        if !self.spare_content_of_unknown_tag() {
            self.pop_frame(end, frame.needs_closing());
            if frame.needs_closing() {
                self.report(Rule::RepairMissingClose, frame.unclosed());
            }
        }
    }

    /// Closes every frame past the first `level`, because the source ends.
    pub(super) fn cut_frames_to(&mut self, level: usize) {
        let end = self.bytes.len();
        while let Some(&frame) = self.frames[level..].last() {
            if self.finished && self.spare_content_of_unknown_tag() {
                continue;
            }
            if frame.needs_closing() {
                self.note_cut(&frame);
                self.cut.get_or_insert_with(|| frame.unclosed());
            }
            let is_code = matches!(frame.kind, FrameKind::Fence { .. } | FrameKind::Indented);
            if is_code && !self.finished {
                self.note(Rule::CutInline, frame.at as usize..end);
            }
            self.pop_frame(end, frame.needs_closing() || is_code);
        }
    }

    pub(super) fn end_source(&mut self) {
        if let Some(chart) = self.cut_chart.take() {
            self.tree.open(chart);
            self.tree.abandon(self.bytes.len());
        }
        self.cut_frames_to(0);
        self.tree.close_root(self.bytes.len());
        if let Some(cut) = self.cut.take() {
            let rule = match cut.code {
                Code::UnterminatedBracedValue => Rule::CutBraces,
                Code::UnterminatedTag => Rule::CutTag,
                Code::IncompleteSource => Rule::CutDisplayMath,
                _ if cut.directive.is_some() => Rule::CutOpenBlock,
                _ => Rule::CutOpenElement,
            };
            self.report(rule, cut);
        }
    }

    fn note_cut(&mut self, frame: &Frame) {
        if self.tree.notes.is_none() {
            return;
        }
        let is_empty = !self.run.is_active() && self.tree.is_at_first_child();
        let rule = match frame.kind {
            FrameKind::Block { directive: "if", .. } if is_empty => Rule::CutEmptyBlock,
            FrameKind::Block { directive: "each", .. } => Rule::CutOpenBlock,
            FrameKind::Raw { .. } => Rule::CutInline,
            FrameKind::Tag { .. } if is_empty => Rule::CutEmptyElement,
            _ => Rule::CutOpenElement,
        };
        self.note(rule, frame.at as usize..frame.body as usize);
    }

    /// An unknown tag that is left open in a run is dropped alone, or is text after all.
    fn spare_content_of_unknown_tag(&mut self) -> bool {
        let Some(&Frame { kind: FrameKind::Tag { is_known: false, .. }, at, body, .. }) = self.frames.last()
        else {
            return false;
        };
        let span = at as usize..body as usize;
        let is_text = reads_as_prose(self.slice(span.clone()));
        if !self.run.dissolve_nest(if is_text {
            Token::Fixed(Str::source(span.clone()))
        } else {
            Token::Nothing
        }) {
            return false;
        }
        let mut since =
            self.tree.diagnostics.iter_mut().rev().take_while(|each| each.span.start >= span.start);
        if let Some(reported) = since.find(|each| is_text && each.span == span) {
            reported.action = Action::KeptAsText;
        }
        self.frames.pop();
        self.note(Rule::ValidateUnknownForms, span);
        true
    }

    fn pop_frame(&mut self, end: usize, is_cut: bool) {
        let frame = self.frames.pop().expect("a frame is open");
        self.end_nest_content(is_cut && self.peek(end) == END);
        let flags = self.run.leave_nest();
        if matches!(frame.kind, FrameKind::Block { .. }) {
            self.emit(Token::close_branch(end));
        }
        self.emit(Token::Close { end: end as u32, is_cut, flags });
    }
}
