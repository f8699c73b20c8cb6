//! Blocks whose lines are not DIL: fences, indented code, `CodeBlock`, `AppBlock` and display math.

use std::ops::Range;

use super::frame::FrameKind;
use super::line::Line;
use super::{END, Parser};
use crate::rule::Rule;
use crate::text::{is_blank, is_whitespace, unescape};
use crate::tree::{Flags, Node, NodeKind, PropValue, Props, Str};
use crate::vocabulary::Role;
use crate::{Code, Diagnostic, WidgetKind};

pub(super) enum Math {
    Closed {
        tex: String,
        end: usize,
        is_usual: bool,
    },
    /// A partial source ends inside it.
    Open,
}

impl Parser<'_> {
    pub(super) fn open_fence(&mut self, line: &Line, mark: u8, length: usize) {
        let line_end = self.line_end(line.first);
        let language = self.slice(line.first + length..line_end).split_ascii_whitespace().next();
        let language = language.map(|word| ("language", PropValue::String(self.tree.keep(&unescape(word)))));
        let props = self.tree.add_props(language);
        self.open_code(FrameKind::Fence { mark, length: length as u32, indent: line.indent() as u32 }, props);
        self.at = self.after_newline(line_end);
    }

    pub(super) fn open_indented_code(&mut self, line: &Line) {
        self.note(Rule::WidgetOtherSlots, line.first..line.first + 1);
        self.open_code(FrameKind::Indented, Props::default());
        self.take_line(self.past_indent(line, 4));
    }

    fn open_code(&mut self, kind: FrameKind, props: Props) {
        let node = Node::new(NodeKind::Widget(WidgetKind::CodeBlock, None), Role::CodeBlock, self.at);
        self.open_container(kind, node.with_props(props), None);
    }

    pub(super) fn raw_line(&mut self, starts_line: bool) {
        match self.innermost() {
            Some(FrameKind::Raw { name, indent }) => self.tag_line(name, indent as usize, starts_line),
            Some(FrameKind::Fence { mark, length, indent }) => {
                self.fence_line(mark, length as usize, indent as usize)
            }
            _ => self.indented_lines(),
        }
    }

    fn add_line(&mut self, line: Range<usize>) {
        self.tree.line(self.text, Str::source(line));
    }

    fn take_line(&mut self, from: usize) {
        let end = self.line_end(from);
        self.add_line(from..end);
        self.at = self.after_newline(end);
    }

    fn fence_line(&mut self, mark: u8, length: usize, indent: usize) {
        let line = self.line(self.at);
        if line.continued < self.frames.len() {
            return self.close_frame(self.at);
        }
        let marks_end = self.skip(line.first, |byte| byte == mark);
        let rest = self.skip_spaces(marks_end);
        let is_followed_by_tag = self.scope().in_element && self.peek_is(rest, "</");
        if marks_end - line.first >= length
            && !self.is_code_indent(&line)
            && (self.ends_line(rest) || is_followed_by_tag)
        {
            self.at = rest;
            self.close_frame(marks_end);
        } else if self.is_open_end(marks_end) {
            self.at = marks_end;
        } else {
            self.take_line(self.past_indent(&line, indent));
        }
    }

    /// Blank lines belong to indented code only if more of it follows them.
    fn indented_lines(&mut self) {
        let mut lines = vec![self.line(self.at)];
        while let Some(&blank) =
            lines.last().filter(|line| line.continued == self.frames.len() && self.peek(line.first) == b'\n')
        {
            lines.push(self.line(blank.first + 1));
        }
        let last = lines[lines.len() - 1];
        if self.is_open_end(last.first) {
            self.at = last.first;
        } else if last.continued < self.frames.len() || last.indent() < 4 || self.peek(last.first) == END {
            self.close_frame(self.at);
        } else {
            lines.iter().for_each(|line| self.take_line(self.past_indent(line, 4)));
        }
    }

    /// A line of a `CodeBlock` or `AppBlock`. The parts of lines beside its tags count only if they hold something.
    fn tag_line(&mut self, name: Str, indent: usize, starts_line: bool) {
        let from = if starts_line { self.past_indent(&self.line(self.at), indent) } else { self.at };
        let mut at = from;
        let closing_end = loop {
            at = self.found(at, memchr::memchr2(b'<', b'\n', &self.bytes[at..]));
            if self.peek(at) != b'<' {
                break None;
            }
            let name = self.str(name);
            let written = self.bytes[at..]
                .iter()
                .zip(b"</".iter().chain(name.as_bytes()))
                .take_while(|(a, b)| a == b)
                .count();
            let is_whole = written == name.len() + 2;
            let end = if is_whole { self.skip(at + written, is_whitespace) } else { at + written };
            match self.peek(end) {
                b'>' if is_whole => break Some(end + 1),
                END => break None,
                _ => at += 1,
            }
        };

        let ends_line = self.peek(at) == b'\n';
        if !is_blank(self.slice(from..at)) || starts_line && ends_line {
            self.add_line(from..at);
        } else if ends_line {
            self.tree.flag_innermost(Flags::BREAK_FIRST);
        }
        self.at = closing_end.unwrap_or(if ends_line { at + 1 } else { self.bytes.len() });
        if closing_end.is_some() {
            self.close_frame(self.at);
        }
    }

    /// The display math that starts at `first`, if any.
    pub(super) fn display_math(&self, first: usize) -> Option<Math> {
        let (open, close) =
            [("\\[", "\\]"), ("$$", "$$")].into_iter().find(|(open, _)| self.peek_is(first, open))?;
        let mut end = self.line_end(first);
        let rest = self.slice(first + 2..end).trim();
        if !rest.is_empty() {
            return match rest.split_once(close) {
                Some((tex, "")) if !is_blank(tex) => Some(Math::Closed {
                    tex: tex.trim().to_owned(),
                    end: self.after_newline(end),
                    is_usual: false,
                }),
                None if open == "\\[" && self.is_open_end(end) => Some(Math::Open),
                _ => None,
            };
        }

        let mut tex = String::new();
        loop {
            let line = self.line(self.after_newline(end));
            if self.is_open_end(line.first) {
                return Some(Math::Open);
            }
            end = self.line_end(line.first);
            let text = self.slice(line.first..end).trim_end();
            if let Some(last) = text.strip_suffix(close) {
                let is_usual = open == "\\[" && last.is_empty();
                tex.push_str(last);
                return Some(Math::Closed {
                    tex: tex.trim().to_owned(),
                    end: self.after_newline(end),
                    is_usual,
                });
            }
            if text.is_empty() || text == open {
                return None;
            }
            // The lines keep their indentation, but for that of Markdown's containers.
            tex.extend([self.slice(self.past_indent(&line, 0)..end), "\n"]);
        }
    }

    pub(super) fn math_block(&mut self) {
        let start = self.at;
        let Some(Math::Closed { tex, end, is_usual }) = self.display_math(start) else {
            return self.cut_off(Diagnostic::recovered(Code::IncompleteSource, start..self.bytes.len()));
        };
        self.at = end;
        self.note(if is_usual { Rule::MarkdownDisplayMath } else { Rule::MarkdownMathForms }, start..end);
        let value = PropValue::Pooled(self.tree.keep(&tex));
        let props = self.tree.add_props([("block", PropValue::Boolean(true)), ("value", value)]);
        self.tree.leaf(self.markdown(Role::Math, start).with_props(props), end);
    }
}
