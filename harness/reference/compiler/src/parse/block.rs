//! Markdown's blocks, where a container or the message holds them.

use dil_catalog::Content;

use super::frame::FrameKind;
use super::inline::{Ending, Host};
use super::line::{Line, Start};
use super::{END, Parser};
use crate::rule::Rule;
use crate::text::is_space;
use crate::tree::{Flags, Node, PropValue};
use crate::vocabulary::Role;

impl Parser<'_> {
    pub(super) fn block_line(&mut self) {
        let line_start = self.at;
        let mut line = self.line(line_start);
        let is_in_tag = matches!(self.innermost(), Some(FrameKind::Tag { .. } | FrameKind::Block { .. }));
        if is_in_tag && self.tag_between_runs(line.first) {
            return self.note(Rule::ElementWhitespace, line_start..self.at);
        }
        self.close_frames_to(line.continued, line_start);
        let mut start = self.block_start(&line);
        if self.table_line(&line, start) {
            return;
        }
        while self.failure.is_none() {
            if let Some(FrameKind::List { mark: open }) = self.innermost()
                && start != Start::Blank
                && !matches!(start, Start::Item { mark, .. } if mark == open)
            {
                self.close_frame(line_start);
            }
            if line.first > line_start && self.scope().in_element {
                self.note(Rule::ElementWhitespace, line_start..self.bytes.len().min(line.first + 1));
            }
            self.at = line.first;
            match start {
                Start::Quote => {
                    self.open_container(FrameKind::Quote, self.markdown(Role::Quote, line.first), None);
                    line = self.past_quote_mark(line);
                }
                Start::Item { .. } if self.is_first_line_of_list() => {
                    self.note(Rule::CutFirstItem, self.at..self.bytes.len());
                    return self.paragraph(None);
                }
                Start::Item { mark, number, end } => {
                    line = self.open_item(line, mark, number, end);
                    if self.task(line.first) {
                        return;
                    }
                }
                Start::Blank => return self.at = self.after_newline(line.first),
                Start::Heading { level } => return self.heading(level),
                Start::Divider => {
                    self.at = self.after_newline(self.line_end(line.first));
                    return self.tree.leaf(self.markdown(Role::Divider, line.first), self.at);
                }
                Start::Fence { mark, length } => return self.open_fence(&line, mark, length),
                Start::Indented => return self.open_indented_code(&line),
                Start::Math => return self.math_block(),
                Start::Text => return self.text_line(),
            }
            start = self.block_start(&line);
        }
    }

    /// What follows a tag or directive on its line. No Markdown block starts there.
    pub(super) fn rest_of_line(&mut self) {
        if !self.tag_between_runs(self.at) {
            self.paragraph(None);
        }
    }

    fn text_line(&mut self) {
        if let Some(head) = self.table_head(self.at) {
            self.open_table(head);
        } else if self.bytes[self.at] != b'[' || self.link_definition().is_none() {
            self.paragraph(None);
        }
    }

    fn is_first_line_of_list(&self) -> bool {
        !self.finished
            && !self.frames.iter().any(|frame| matches!(frame.kind, FrameKind::List { .. }))
            && self.peek(self.line_end(self.at)) == END
    }

    fn open_item(&mut self, line: Line, mark: u8, number: Option<u32>, end: usize) -> Line {
        let at = line.first;
        if !matches!(self.innermost(), Some(FrameKind::List { .. })) {
            let marker =
                PropValue::String(self.tree.keep(if number.is_some() { "number" } else { "bullet" }));
            let start =
                number.filter(|&number| number != 1).map(|number| self.tree.keep(&number.to_string()));
            if start.is_some() || matches!(self.innermost(), Some(FrameKind::Item { .. })) {
                self.note(Rule::MarkdownListForms, at..end);
            }
            let start = start.map(|start| ("start", PropValue::Number(start)));
            let props = self.tree.add_props([("marker", marker)].into_iter().chain(start));
            self.open_container(
                FrameKind::List { mark },
                self.markdown(Role::List, at).with_props(props),
                None,
            );
        }
        let (rest, width) = self.past_item_mark(line, end);
        self.open_container(FrameKind::Item { width: width as u32 }, self.markdown(Role::Item, at), None);
        rest
    }

    /// Reads an item's first paragraph as a checkbox, if it starts with one.
    fn task(&mut self, at: usize) -> bool {
        let is_task = self.peek(at) == b'['
            && matches!(self.peek(at + 1), b' ' | b'x' | b'X')
            && self.peek(at + 2) == b']'
            && is_space(self.peek(at + 3));
        if is_task {
            self.note(Rule::MarkdownListForms, at..at + 3);
            let checked = PropValue::Boolean(self.bytes[at + 1] != b' ');
            let props = self.tree.add_props([("checked", checked), ("disabled", PropValue::Boolean(true))]);
            self.at = self.skip_spaces(at + 3);
            self.paragraph(Some(self.markdown(Role::Checkbox, at).with_props(props)));
        }
        is_task
    }

    fn heading(&mut self, level: usize) {
        let start = self.at;
        let line_end = self.line_end(start);
        self.at = self.skip_spaces(start + level);
        let content = self.slice(self.at..line_end).trim_end_matches([' ', '\t']);
        let without_hashes = content.trim_end_matches('#');
        let has_closing =
            without_hashes != content && without_hashes.bytes().next_back().is_none_or(is_space);
        let length = match has_closing {
            true => without_hashes.trim_end_matches([' ', '\t']).len(),
            false if self.is_open_end(line_end) => line_end - self.at,
            false => content.len(),
        };
        let stop = self.at + length;
        let ending = self.read_run(Host::Heading { stop });
        if ending != Ending::Before && self.at <= line_end {
            self.at = self.after_newline(line_end);
        }
        if self.cut.is_some() && !self.run.has_content {
            self.note(Rule::CutHeading, start..self.at);
        }
        self.heading_of_run(start, level, level > 3 || has_closing);
    }

    /// Gives the run to the tree as a heading.
    fn heading_of_run(&mut self, at: usize, level: usize, is_unusual: bool) {
        self.note(if is_unusual { Rule::MarkdownOtherHeadings } else { Rule::MarkdownHeading }, at..self.at);
        let size = PropValue::String(self.tree.keep(["xl", "lg", "md", "sm", "xs", "xs"][level - 1]));
        let props = self.tree.add_props([("size", size)]);
        self.wrap_run(self.markdown(Role::Title, at).with_props(props));
    }

    pub(super) fn wrap_run(&mut self, node: Node) {
        self.tree.open(node);
        self.flush_run(true);
        self.tree.close(self.at);
    }

    /// Reads a paragraph, or the tag or directive that stands in its place.
    pub(super) fn paragraph(&mut self, in_place_of_text: Option<Node>) {
        let start = self.at;
        let ending = self.read_run(Host::Paragraph);
        if ending == Ending::Replaced || !self.run.has_content && in_place_of_text.is_none() {
            return;
        }
        if let Ending::Underline(level) = ending {
            return self.heading_of_run(start, level, true);
        }
        if let Some(node) = in_place_of_text {
            return self.wrap_run(node);
        }

        let (span, makeup) = (start..self.at, self.run.makeup(self.text));
        let holder = self.frames.last().copied();
        let is_in_item = matches!(self.innermost(), Some(FrameKind::Item { .. }));
        let on_opening_line = holder
            .filter(|frame| frame.scope.content == Content::Item && frame.body as usize > self.line_start);
        if on_opening_line.is_some() {
            self.note(Rule::ElementItemContent, span.clone());
        } else if holder.is_some_and(|frame| frame.scope.base > 0) {
            self.note(Rule::ElementLooseMarkdown, span.clone());
        }
        if !makeup.has_words
            && !makeup.has_gaps
            && !(is_in_item && (makeup.has_elements || makeup.has_expressions))
        {
            if makeup.has_expressions {
                self.note(Rule::ExpressionAlone, span);
            }
            self.flush_run(false);
        } else if on_opening_line.is_some()
            && !makeup.has_elements
            && !makeup.has_breaks
            && ending != Ending::Line
        {
            self.flush_run(true);
        } else {
            let is_plain = !makeup.has_elements && !makeup.has_expressions;
            self.wrap_run(self.markdown(Role::Text, start).with_flags(if is_plain {
                Flags::PLAIN
            } else {
                Flags::empty()
            }));
        }
    }
}
