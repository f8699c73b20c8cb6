//! Links, images, link definitions and web addresses.

use std::ops::Range;

use super::emphasis::is_cjk;
use super::inline::Host;
use super::run::Token;
use super::{END, Parser};
use crate::LimitError;
use crate::limits::{EXPANSION_BYTES, NESTING};
use crate::rule::Rule;
use crate::text::{decode_entities, is_whitespace, unescape};
use crate::tree::{Flags, PropValue, Str};
use crate::vocabulary::Role;

/// CommonMark allows a label 999 characters.
const LABEL_BYTES: usize = 4 * 999;
const DESTINATION_PARENTHESES: usize = 32;

/// A `[` or `![` that may open a link.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bracket {
    /// The offset of the `[`.
    at: usize,
    token: usize,
    delimiters: usize,
    is_image: bool,
}

struct Target {
    url: String,
    end: usize,
    /// Whether it is the plain `(destination)` that captures show.
    is_plain: bool,
}

impl Parser<'_> {
    pub(super) fn open_bracket(&mut self) {
        let at = self.at;
        let is_image = self.take_back(at.saturating_sub(1), "!");
        let (token, delimiters) = (self.run.tokens.len(), self.run.delimiters.len());
        self.run.brackets.push(Bracket { at, token, delimiters, is_image });
        self.run.push_fixed(at - usize::from(is_image)..at + 1);
        self.at += 1;
    }

    /// Removes `text` from the end of the run's plain text, if it stands at `from`, up to the parser's place.
    fn take_back(&mut self, from: usize, text: &str) -> bool {
        let Some(Token::Text { start, end }) = self.run.tokens.last_mut() else { return false };
        let is_there = *end as usize == self.at
            && *start as usize <= from
            && &self.bytes[from..self.at] == text.as_bytes();
        if is_there {
            *end = from as u32;
            self.run.tokens.pop_if(|token| matches!(token, Token::Text { start, end } if start == end));
        }
        is_there
    }

    pub(super) fn close_bracket(&mut self, host: Host) {
        if self.run.brackets.len() == self.run.nest().brackets {
            return self.plain_byte();
        }
        let bracket = self.run.brackets.pop().expect("the nest has a bracket");
        let depth = self.run.brackets.len();
        let is_spent = !bracket.is_image && depth < self.run.spent_brackets;
        self.run.spent_brackets = self.run.spent_brackets.min(depth);
        if is_spent {
            return self.plain_byte();
        }

        let mut target = None;
        if self.peek(self.at + 1) == b'(' {
            let was_provisional = self.is_provisional.replace(false);
            target = self.inline_target(host, self.at + 2);
            let ran_out = self.is_provisional.replace(was_provisional || self.is_provisional.get());
            if target.is_none() && ran_out && !self.finished {
                self.run.tokens[bracket.token] = Token::Nothing;
                return self.hold_back(Rule::CutInline);
            }
        }
        let Some(target) = target.or_else(|| self.reference_target(host, &bracket)) else {
            return self.plain_byte();
        };

        self.resolve_emphasis(bracket.delimiters, false);
        let start = bracket.at - usize::from(bracket.is_image);
        if !target.is_plain {
            self.note(Rule::MarkdownLinkForms, start..target.end);
        }
        if bracket.is_image {
            self.image(start, bracket.token, &target.url);
        } else {
            self.run.tokens[bracket.token] = self.link(start, &target.url);
            self.run.spent_brackets = depth;
        }
        self.at = target.end;
        self.run.push(Token::close(self.at));
    }

    fn link(&mut self, at: usize, url: &str) -> Token {
        let url = PropValue::String(self.tree.keep(url));
        let props = self.tree.add_props([("url", url)]);
        Token::Open(self.markdown(Role::Link, at).with_props(props).with_flags(Flags::GUARDED))
    }

    /// Replaces the tokens from `first` with an image that has their text as its `alt`.
    fn image(&mut self, at: usize, first: usize, url: &str) {
        if self.run.brackets.len() > NESTING {
            self.fail(LimitError::Nesting);
        }
        let mut alt = String::new();
        for token in &self.run.tokens[first + 1..] {
            alt.push_str(match *token {
                Token::Text { start, end } => self.slice(start as usize..end as usize),
                Token::Fixed(text) | Token::Constant(text) => self.str(text),
                Token::Break { .. } => " ",
                Token::Open(node) if node.role == Role::Image && !node.has(Flags::WRITTEN) => {
                    let PropValue::String(inner) = self.tree.props_of(&node)[1].value else { continue };
                    self.str(inner)
                }
                _ => continue,
            });
        }
        let props =
            [("src", url), ("alt", &alt)].map(|(name, text)| (name, PropValue::String(self.tree.keep(text))));
        let props = self.tree.add_props(props);
        self.run.tokens.truncate(first);
        self.run.push(Token::Open(self.markdown(Role::Image, at).with_props(props).with_flags(Flags::JOINS)));
    }

    /// `destination "title")`
    fn inline_target(&self, host: Host, from: usize) -> Option<Target> {
        let start = self.skip_link_space(host, from)?;
        let (url, url_end) =
            if self.peek(start) == b')' { (start..start, start) } else { self.destination(start)? };
        let mut at = self.skip_link_space(host, url_end)?;
        if at > url_end && self.peek(at) != b')' {
            at = self.skip_link_space(host, self.title(host, at)?)?;
        }
        let is_plain = url == (from..at);
        (self.peek(at) == b')').then(|| Target {
            url: unescape(self.slice(url)).into_owned(),
            end: at + 1,
            is_plain,
        })
    }

    /// `[label]`, `[]` or nothing, after the link's text.
    fn reference_target(&mut self, host: Host, bracket: &Bracket) -> Option<Target> {
        let (mut label, mut end) = (bracket.at + 1..self.at, self.at + 1);
        if self.peek(end) == b'['
            && let Some(close) = self.label(host, end)
        {
            if close > end + 1 {
                label = end + 1..close;
            }
            end = close + 1;
        }
        let has_any = !self.tree.definitions.is_empty() || !self.foresight.definitions.is_empty();
        let key = (has_any && label.len() <= LABEL_BYTES).then(|| normalise(self.slice(label)));
        let earlier = key.as_ref().and_then(|key| self.tree.definitions.get(key));
        if earlier.is_none() {
            self.tree.summary.definitions_at_miss.get_or_insert(self.tree.definitions.len());
        }
        let url = earlier.or_else(|| self.foresight.definitions.get(key.as_ref()?))?;
        self.tree.summary.expansion += url.len();
        (self.tree.summary.expansion <= EXPANSION_BYTES).then(|| Target {
            url: url.clone(),
            end,
            is_plain: false,
        })
    }

    /// Reads `[label]: destination "title"` at the start of a paragraph, if it is there.
    pub(super) fn link_definition(&mut self) -> Option<()> {
        let (start, host) = (self.at, Host::Paragraph);
        let close = self.label(host, start).filter(|&close| self.peek(close + 1) == b':')?;
        let key = Some(normalise(self.slice(start + 1..close))).filter(|key| !key.is_empty())?;
        let (url, url_end) = self.destination(self.skip_link_space(host, close + 2)?)?;
        let title = self
            .skip_link_space(host, url_end)
            .filter(|&at| at > url_end)
            .and_then(|at| self.title(host, at));
        let end = title.into_iter().chain([url_end]).find(|&end| self.ends_line(end))?;
        if !self.is_open_end(self.line_end(url_end)) {
            self.tree.definitions.entry(key).or_insert_with(|| unescape(&self.text[url]).into_owned());
        }
        self.at = self.after_newline(self.line_end(end));
        self.note(Rule::MarkdownLinkForms, start..end);
        Some(())
    }

    fn skip_link_space(&self, host: Host, at: usize) -> Option<usize> {
        let at = self.skip_spaces(at);
        if self.peek(at) != b'\n' {
            return Some(at);
        }
        // A destination in angle brackets may start a line.
        let first = self.line(at + 1).first;
        if host == Host::Paragraph && self.peek(first) == b'<' {
            Some(first)
        } else {
            self.next_line(host, at)
        }
    }

    /// The offset of the `]` of the label that opens at `open`.
    fn label(&self, host: Host, open: usize) -> Option<usize> {
        self.closing_mark(host, open + 1, b']', b'[').filter(|close| close - open <= LABEL_BYTES)
    }

    /// The offset past a title.
    fn title(&self, host: Host, open: usize) -> Option<usize> {
        let close = match self.peek(open) {
            quote @ (b'"' | b'\'') => self.closing_mark(host, open + 1, quote, END),
            b'(' => self.closing_mark(host, open + 1, b')', b'('),
            _ => None,
        };
        close.map(|close| close + 1)
    }

    fn closing_mark(&self, host: Host, mut at: usize, close: u8, forbidden: u8) -> Option<usize> {
        loop {
            at = match self.peek(at) {
                byte if byte == close => return Some(at),
                byte if byte == forbidden || byte == END => return None,
                b'\n' => self.next_line(host, at)?,
                b'\\' if self.peek(at + 1).is_ascii_punctuation() => at + 2,
                _ => at + 1,
            };
        }
    }

    /// The range of a destination's text, and the offset past it.
    fn destination(&self, start: usize) -> Option<(Range<usize>, usize)> {
        if self.peek(start) == b'<' {
            let close = self.closing_mark(Host::Cell, start + 1, b'>', b'<')?;
            return Some((start + 1..close, close + 1));
        }
        let (mut at, mut depth) = (start, 0);
        loop {
            match self.peek(at) {
                b'\\' if self.peek(at + 1).is_ascii_punctuation() => at += 1,
                b'(' if depth == DESTINATION_PARENTHESES => return None,
                b'(' => depth += 1,
                b')' if depth > 0 => depth -= 1,
                // No address holds a `<`, and a tag there must stay a tag.
                b')' | b'<' | ..=b' ' => return (depth == 0 && at > start).then_some((start..at, at)),
                _ => {}
            }
            at += 1;
        }
    }

    /// Reads `<scheme:…>` or `<name@host>`, if it is there.
    pub(super) fn autolink(&mut self) -> Option<()> {
        let start = self.at;
        let close = self.skip(start + 1, |byte| byte > b' ' && byte != b'<' && byte != b'>');
        let address =
            Some(self.slice(start + 1..close)).filter(|_| matches!(self.peek(close), b'>' | END))?;
        let is_made_of = |text: &str, extra: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
        };
        let is_uri = address.split_once(':').is_some_and(|(scheme, _)| {
            (2..=32).contains(&scheme.len())
                && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && is_made_of(scheme, "+.-")
        });
        let is_mail = address.split_once('@').is_some_and(|(name, host)| {
            is_made_of(name, ".!#$%&'*+/=?^_`{|}~-") && host.split('.').all(|label| is_made_of(label, "-"))
        });
        if self.peek(close) == END {
            return (is_uri || address.contains('@')).then(|| self.cut_tag(start));
        }
        let scheme = if is_uri { "" } else { is_mail.then_some("mailto:")? };
        self.at = close + 1;
        self.link_to_itself(start, scheme, address);
        Some(())
    }

    /// At a `:` or `.`, reads the bare web address that it is part of, if any.
    pub(super) fn web_address(&mut self) {
        let mark = self.at;
        let leads: &[&str] = if self.bytes[mark] == b'.' { &["www"] } else { &["https", "http"] };
        let Some(lead) = leads.iter().find(|lead| self.bytes[..mark].ends_with(lead.as_bytes())) else {
            return self.plain_byte();
        };
        let start = mark - lead.len();
        let (separator, scheme) = if *lead == "www" { (".", "http://") } else { ("://", "") };
        let follows_word = self.bytes[..start]
            .last()
            .is_some_and(|&byte| byte.is_ascii_alphanumeric() || b"/.@<".contains(&byte));
        if follows_word
            || self.scope().in_element
            || !self.run.brackets.is_empty()
            || !self.peek_is(mark, separator)
        {
            return self.plain_byte();
        }

        let body = mark + separator.len();
        let ends = |c: char| c.is_whitespace() || "<>{`|\\\"“”".contains(c) || is_cjk(c);
        let stop = self.found(body, self.text[body..].find(ends));
        let end = body + without_trailing_punctuation(self.slice(body..stop)).len();
        let is_growing = self.is_open_end(stop);
        if is_growing {
            self.note(Rule::CutInline, start..stop);
        }
        if is_growing
            || self.peek(stop) == b'{'
            || !self.peek(body).is_ascii_alphanumeric()
            || !self.take_back(start, lead)
        {
            self.at = end;
            return self.run.push_text(self.text, mark..end);
        }
        self.at = end;
        self.link_to_itself(start, scheme, &decode_entities(self.slice(start..end)));
    }

    fn link_to_itself(&mut self, start: usize, scheme: &str, address: &str) {
        self.note(Rule::MarkdownLinkForms, start..self.at);
        let link = self.link(start, &[scheme, address].concat());
        let text: Str = self.tree.keep(address);
        self.run.tokens.extend([link, Token::Fixed(text)]);
        self.run.push(Token::close(self.at));
    }
}

fn without_trailing_punctuation(mut address: &str) -> &str {
    let mut unopened = address.matches(')').count().saturating_sub(address.matches('(').count());
    loop {
        address = address.trim_end_matches(['?', '!', '.', ',', ':', ';', '*', '_', '~', '\'', ']']);
        match address.strip_suffix(')') {
            Some(rest) if unopened > 0 => (address, unopened) = (rest, unopened - 1),
            _ => return address,
        }
    }
}

/// Labels match without regard to case or to the kind and length of whitespace.
fn normalise(label: &str) -> String {
    let words = label.split(|c| u8::try_from(c).is_ok_and(is_whitespace)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase().to_uppercase()
}
