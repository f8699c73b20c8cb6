//! Reads a run: a paragraph, a heading, a table cell, or the text of an element.

use dil_catalog::Content;

use super::frame::FrameKind;
use super::line::Continuation;
use super::run::Token;
use super::{END, Parser};
use crate::rule::Rule;
use crate::text::{self, LONGEST_ENTITY, byte_set};
use crate::tree::Str;
use crate::vocabulary::Role;

/// What a run is the content of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Host {
    Paragraph,
    /// `stop` is where its closing hashes or its line end.
    Heading {
        stop: usize,
    },
    Cell,
    /// An element whose content is inline or plain.
    Element,
}

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// Its line did. A paragraph has taken the newline.
    Line,
    /// A line of `=` or `-` made the paragraph a heading of this level.
    Underline(usize),
    /// A `|`, which has been taken, ended the cell.
    Pipe,
    /// A tag or directive comes next that is not part of it.
    Before,
    /// It was empty, and a tag or directive that is not part of it has been read in its place.
    Replaced,
    /// The source did.
    Source,
}

const SPECIAL: [bool; 256] = byte_set(b"\n<{&\\`*_~[]|:.$");

impl Parser<'_> {
    /// The text of an element that holds no blocks.
    pub(super) fn element_text(&mut self) {
        let start = self.at;
        if self.close_innermost_tag(start) || self.plain_element_text() {
            return;
        }
        if self.read_run(Host::Element) == Ending::Replaced {
            return;
        }
        let scope = self.scope();
        if self.run.has_content && !scope.in_svg {
            let is_plain = scope.content == Content::Plain;
            self.note(
                if is_plain { Rule::ElementPlainContent } else { Rule::ElementInlineContent },
                start..self.at,
            );
        }
        if self.is_numbered_text() {
            self.note(Rule::ElementNumberedText, start..self.at);
            self.tree.open(self.markdown(Role::Text, start));
            self.flush_run(true);
            self.tree.close(self.at);
        } else {
            self.flush_run(true);
        }
        self.close_innermost_tag(self.at);
    }

    /// Reads the commonest content, words and then the closing tag, without making tokens of it.
    fn plain_element_text(&mut self) -> bool {
        let start = self.at;
        if self.bytes[start] <= b'9' || self.scope().content != Content::Inline {
            return false;
        }
        let end = self.skip(start, |byte| !SPECIAL[byte as usize] || byte == b'.' || byte == b':');
        if end == start || self.innermost_closing_tag(end).is_none() {
            return false;
        }
        self.note(Rule::ElementInlineContent, start..end);
        self.tree.text(Str::source(start..end));
        self.close_innermost_tag(end)
    }

    fn is_numbered_text(&self) -> bool {
        let Some(&Token::Text { start, end }) =
            self.run.tokens.iter().find(|token| !matches!(token, Token::Break { .. }))
        else {
            return false;
        };
        let text = &self.bytes[start as usize..end as usize];
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits > 0
            && text[digits..].starts_with(b". ")
            && matches!(self.innermost(), Some(FrameKind::Tag { role: Role::Text, .. }))
            && self.tree.is_at_first_child()
    }

    /// Reads tokens into the run, and resolves their emphasis.
    pub(super) fn read_run(&mut self, host: Host) -> Ending {
        let floor = self.frames.len();
        self.run.begin(floor, self.at);
        let stop = if let Host::Heading { stop } = host { stop } else { self.bytes.len() };
        let ending = loop {
            if self.at >= stop || self.failure.is_some() {
                break if self.peek(self.at) == END { Ending::Source } else { Ending::Line };
            }
            let plain = self.bytes[self.at..stop].iter().position(|&byte| SPECIAL[byte as usize]);
            let special = plain.map_or(stop, |length| self.at + length);
            self.run.push_text(self.text, self.at..special);
            self.at = special;
            if special < stop
                && let Some(ending) = self.special(host)
            {
                break ending;
            }
        };
        if ending == Ending::Replaced {
            return ending;
        }

        let is_last = ending == Ending::Source
            || host == Host::Paragraph && ending == Ending::Line && self.peek(self.at) == END;
        if host == Host::Cell
            || ending == Ending::Source && self.finished && self.cut.is_none() && host != Host::Element
        {
            self.run.trim_end(self.text);
        }
        if is_last {
            self.cut_frames_to(floor);
        } else {
            self.close_frames_to(floor, self.at);
        }
        self.end_nest_content(is_last);
        self.run.end();
        ending
    }

    /// Resolves the emphasis of the run or its innermost nest, and forgets its brackets.
    pub(super) fn end_nest_content(&mut self, is_last: bool) {
        if self.run.is_active() {
            let nest = self.run.nest();
            self.resolve_emphasis(nest.delimiters, is_last && !self.finished);
            self.run.brackets.truncate(nest.brackets);
            self.run.spent_brackets = self.run.spent_brackets.min(nest.brackets);
        }
    }

    fn special(&mut self, host: Host) -> Option<Ending> {
        let byte = self.bytes[self.at];
        match byte {
            b'\n' => return self.newline(host),
            b'<' => return self.angle_bracket(host),
            b'{' => return self.brace(host),
            b'|' if host == Host::Cell => {
                self.at += 1;
                return Some(Ending::Pipe);
            }
            b'&' => self.entity(),
            _ if self.scope().content == Content::Plain => self.plain_byte(),
            b'\\' => self.backslash(host),
            b'`' => self.code_span(host),
            b'$' if self.peek(self.at + 1) == b'$' && self.inline_math(host) => {}
            b'*' | b'_' | b'~' => self.delimiter_run(),
            b'[' => self.open_bracket(),
            b']' => self.close_bracket(host),
            b':' | b'.' if host != Host::Element => self.web_address(),
            _ => self.plain_byte(),
        }
        None
    }

    pub(super) fn plain_byte(&mut self) {
        self.run.push_text(self.text, self.at..self.at + 1);
        self.at += 1;
    }

    /// Leaves out the rest of a partial source, which may yet become markup.
    pub(super) fn hold_back(&mut self, rule: Rule) {
        self.saw_end();
        self.note(rule, self.at..self.bytes.len());
        self.at = self.bytes.len();
    }

    fn newline(&mut self, host: Host) -> Option<Ending> {
        self.run.trim_end(self.text);
        let newline = self.at;
        let mut has_blank_line = false;
        match host {
            Host::Heading { .. } | Host::Cell => return Some(Ending::Line),
            Host::Paragraph if !self.run.has_content => {
                self.at += 1;
                return Some(Ending::Line);
            }
            Host::Paragraph => match self.continuation(newline) {
                Continuation::Text(first) => self.at = first,
                Continuation::Underline { level, end } => {
                    self.at = end;
                    return Some(Ending::Underline(level));
                }
                Continuation::None => {
                    self.at += 1;
                    return Some(Ending::Line);
                }
            },
            Host::Element => loop {
                self.at = self.line(self.at + 1).first;
                if self.peek(self.at) != b'\n' {
                    break;
                }
                has_blank_line = true;
            },
        }
        self.run.last_line = newline + 1;
        if !matches!(self.run.tokens.last(), Some(Token::Break { .. })) {
            self.run.tokens.push(Token::Break { at: newline as u32, has_blank_line });
        }
        None
    }

    /// Ends the run before the tag or directive at the parser's place, or gives way to it if the run is empty.
    ///
    /// [`Ending::Replaced`] means that the caller goes on to build the tag or directive, outside the run.
    pub(super) fn give_way(&mut self, host: Host, is_closing: bool) -> Ending {
        let keeps_spaces = host == Host::Element && is_closing && !self.scope().in_svg;
        let has_spaces = || self.run.tokens.iter().any(|token| matches!(token, Token::Text { .. }));
        if !(matches!(host, Host::Heading { .. } | Host::Cell)
            || self.run.has_content
            || keeps_spaces && has_spaces())
        {
            self.run.end();
            return Ending::Replaced;
        }
        // The next unit must see the line's start, to know which containers go on.
        if host == Host::Paragraph && matches!(self.run.tokens.last(), Some(Token::Break { .. })) {
            self.at = self.run.last_line;
        }
        Ending::Before
    }

    fn entity(&mut self) {
        let start = self.at;
        if self.bytes.len() - start <= LONGEST_ENTITY {
            self.skip(start + 1, |byte| byte.is_ascii_alphanumeric() || byte == b'#');
        }
        let Some((value, length)) = text::entity(&self.text[start..]) else { return self.plain_byte() };
        self.at += length;
        let is_plain = self.scope().content == Content::Plain;
        self.note(if is_plain { Rule::ElementPlainContent } else { Rule::MarkdownEscape }, start..self.at);
        let value = self.tree.keep(&value);
        self.run.push(Token::Fixed(value));
    }

    fn backslash(&mut self, host: Host) {
        let start = self.at;
        match self.peek(start + 1) {
            END if !self.finished => self.hold_back(Rule::CutInline),
            b'(' | b'[' if self.inline_math(host) => {}
            b'\n' if self.next_line(host, start + 1).is_some() => self.at += 1,
            letter if letter.is_ascii_alphabetic() => self.tex_command(),
            next if next.is_ascii_punctuation() => {
                self.at += 2;
                self.note(Rule::MarkdownEscape, start..self.at);
                self.run.push(Token::Fixed(Str::source(start + 1..self.at)));
            }
            _ => self.plain_byte(),
        }
    }

    /// Where a code span, link or formula goes on after a newline, if it can.
    pub(super) fn next_line(&self, host: Host, newline: usize) -> Option<usize> {
        let first = match host {
            Host::Paragraph => match self.continuation(newline) {
                Continuation::Text(first) => first,
                _ => return None,
            },
            Host::Element => self.line(newline + 1).first,
            Host::Heading { .. } | Host::Cell => return None,
        };
        (!matches!(self.peek(first), b'<' | b'\n' | END)).then_some(first)
    }
}
