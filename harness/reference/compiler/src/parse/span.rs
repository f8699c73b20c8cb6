//! Code spans and inline math: the inline constructs in which tags and braces are text.

use std::borrow::Cow;

use super::inline::Host;
use super::run::Token;
use super::{END, Parser};
use crate::rule::Rule;
use crate::tree::{Flags, PropValue, Str};
use crate::vocabulary::Role;

/// A longer run of backticks is text. Each length can cost one vain search of the paragraph.
const LONGEST_TICKS: usize = 32;

/// What a search makes of a byte that may start a closing mark.
enum Mark {
    /// The mark ends at this offset.
    Closes(usize),
    /// The search goes on from this offset.
    Skip(usize),
    GiveUp,
}

/// The content of a span, with its lines joined by spaces.
struct Span<'a> {
    content: Cow<'a, str>,
    /// Past its closing mark, unless a partial source ended first.
    end: Option<usize>,
}

impl<'a> Parser<'a> {
    pub(super) fn code_span(&mut self, host: Host) {
        let start = self.at;
        let ticks = |at| self.skip(at, |byte| byte == b'`');
        let body = ticks(start);
        if self.is_open_end(body) {
            return self.hold_back(Rule::CutInline);
        }
        let closes = |at| match ticks(at) {
            end if end - at == body - start => Mark::Closes(end),
            end => Mark::Skip(end),
        };
        let span = if body - start <= LONGEST_TICKS { self.search(host, body, b'`', closes) } else { None };
        let Some(Span { content, end }) = span else {
            self.at = body;
            return self.run.push_fixed(start..body);
        };

        self.at = end.unwrap_or(self.bytes.len());
        let mut code = content.as_ref();
        if end.is_none() {
            self.note(Rule::CutInline, start..self.at);
            code = code.trim_end_matches('`');
        }
        let padded = code.strip_prefix(' ').and_then(|code| code.strip_suffix(' '));
        let padding = usize::from(padded.is_some_and(|inner| inner.bytes().any(|byte| byte != b' ')));
        code = &code[padding..code.len() - padding];
        let code = match content {
            _ if host == Host::Cell && code.contains("\\|") => self.tree.keep(&code.replace("\\|", "|")),
            Cow::Borrowed(_) => Str::source(body + padding..body + padding + code.len()),
            Cow::Owned(_) => self.tree.keep(code),
        };
        self.run.push(Token::Open(self.markdown(Role::Code, start)));
        self.run.push(Token::Fixed(code));
        self.run.push(Token::close(self.at));
    }

    /// The groups of a TeX command that stands outside math, as in `$\frac{a}{b}$`, are text and no expressions.
    pub(super) fn tex_command(&mut self) {
        let start = self.at;
        let name_end = self.skip(start + 1, |byte| byte.is_ascii_alphabetic());
        let (mut at, mut depth) = (name_end, 0);
        loop {
            match self.peek(at) {
                b'{' if !self.starts_directive(at) => depth += 1,
                b'}' if depth > 0 => depth -= 1,
                b'{' | b'<' | b'\n' | END => break,
                _ if depth == 0 => break,
                _ => {}
            }
            at += 1;
        }
        if at > name_end {
            self.note(Rule::MarkdownMathForms, start..at);
        }
        self.at = at;
        self.run.push_text(self.text, start..at);
    }

    /// Reads `\(…\)`, or `\[…\]` or `$$…$$` round what looks like TeX. Gives false if it is none of them.
    pub(super) fn inline_math(&mut self, host: Host) -> bool {
        let start = self.at;
        let open = self.bytes[start + 1];
        let close = match open {
            b'(' => b')',
            b'[' => b']',
            _ => open,
        };
        let closes = |at: usize| match self.peek(at + 1) {
            next if next == close => Mark::Closes(at + 2),
            next if next == open => Mark::GiveUp,
            b'\\' => Mark::Skip(at + 2),
            _ => Mark::Skip(at + 1),
        };
        let Some(Span { content, end }) = self.search(host, start + 2, self.bytes[start], closes) else {
            return false;
        };
        let tex = content.trim();
        let has_command =
            || tex.as_bytes().windows(2).any(|pair| pair[0] == b'\\' && pair[1].is_ascii_alphabetic());
        let is_tex = tex.contains(['^', '=']) || tex.contains("_{") || has_command();
        // `$$` also rates a restaurant's prices.
        if open != b'(' && !is_tex
            || open == b'$' && (tex.contains("</") || tex.contains("=\"") || tex.contains("={"))
        {
            return false;
        }
        let Some(end) = end else {
            self.hold_back(Rule::CutInline);
            return true;
        };
        if tex.is_empty() {
            return false;
        }
        self.at = end;
        self.note(Rule::MarkdownMathForms, start..end);
        let value = PropValue::Pooled(self.tree.keep(tex));
        let props = self.tree.add_props([("value", value)]);
        self.run
            .push(Token::Open(self.markdown(Role::Math, start).with_props(props).with_flags(Flags::JOINS)));
        self.run.push(Token::close(end));
        true
    }

    fn search(&self, host: Host, from: usize, lead: u8, judge: impl Fn(usize) -> Mark) -> Option<Span<'a>> {
        let mut earlier_lines = String::new();
        let (mut line, mut at) = (from, from);
        let end = loop {
            at = self.found(at, memchr::memchr2(lead, b'\n', &self.bytes[at..]));
            match self.peek(at) {
                END if self.finished => return None,
                END => break None,
                b'\n' if matches!(host, Host::Paragraph | Host::Element) && self.is_open_end(at + 1) => {
                    break None;
                }
                b'\n' => {
                    earlier_lines.extend([self.slice(line..at), " "]);
                    line = self.next_line(host, at)?;
                    at = line;
                }
                _ => match judge(at) {
                    Mark::Closes(end) => break Some(end),
                    Mark::Skip(next) => at = next,
                    Mark::GiveUp => return None,
                },
            }
        };
        let last_line = self.slice(line..at);
        let content = if line == from { last_line.into() } else { (earlier_lines + last_line).into() };
        Some(Span { content, end })
    }
}
