//! Opening and closing tags, and whether each is part of the run that it is met in.

use dil_catalog::{Component, Content, Kind};

use super::attribute::{Attributes, Fault};
use super::frame::{FrameKind, Scope};
use super::inline::{Ending, Host};
use super::run::Token;
use super::{END, Parser};
use crate::rule::Rule;
use crate::text::{byte_set, is_whitespace};
use crate::tree::{Flags, Node, NodeKind, PropValue, Str};
use crate::vocabulary::{Role, Tag};
use crate::{Action, Code, Diagnostic, WidgetKind};

const NAME: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");

/// An opening tag, as far as its name.
#[derive(Clone, Copy)]
pub(super) struct Opening<'a> {
    pub start: usize,
    pub name: &'a str,
    pub known: Option<(Tag, &'a Component)>,
    pub role: Role,
    pub content: Content,
    /// Whether it is `svg` or inside one.
    pub is_svg: bool,
}

fn is_html_void(name: &str) -> bool {
    matches!(name, "area" | "base" | "br" | "embed" | "hr" | "img" | "meta" | "source" | "track" | "wbr")
}

/// Whether an unknown tag that is never closed is more likely prose, as in `List<string>` and `x<y and y>z`.
pub(super) fn reads_as_prose(tag: &str) -> bool {
    const HTML: &str = "a abbr b big center cite del div em font h1 h2 h3 h4 h5 h6 i ins kbd li mark ol p pre q s small \
                        span strong sub sup td th tr u ul";
    let inside = tag.trim_matches(['<', '>']);
    !inside.contains('=') && !HTML.split(' ').any(|name| name == inside)
}

impl<'a> Parser<'a> {
    pub(super) fn tag_name(&self, at: usize) -> &'a str {
        let end =
            if self.peek(at).is_ascii_alphabetic() { self.skip(at, |byte| NAME[byte as usize]) } else { at };
        self.slice(at..end)
    }

    pub(super) fn angle_bracket(&mut self, host: Host) -> Option<Ending> {
        match self.peek(self.at + 1) {
            b'>' if self.run.is_at_line_start() => self.fragment_tag(2),
            b'/' if self.peek(self.at + 2) == b'>' => self.fragment_tag(3),
            b'/' => return self.closing_tag(host),
            letter if letter.is_ascii_alphabetic() => return self.opening_tag(host),
            b'!' => self.comment(),
            END if !self.finished => self.hold_back(Rule::CutOpenElement),
            _ => self.not_a_tag(),
        }
        None
    }

    /// A Fragment adds no node, so its tags can simply go.
    fn fragment_tag(&mut self, length: usize) {
        self.note(Rule::ElementComment, self.at..self.at + length);
        self.at += length;
    }

    fn not_a_tag(&mut self) {
        if self.scope().content == Content::Plain || self.autolink().is_none() {
            self.plain_byte();
        }
    }

    pub(super) fn cut_tag(&mut self, start: usize) {
        self.cut_off(Diagnostic::recovered(Code::UnterminatedTag, start..self.bytes.len()));
    }

    fn comment(&mut self) {
        let start = self.at;
        let is_begun =
            self.peek_is(start, "<!--") || b"<!--".starts_with(&self.bytes[start..]) && !self.finished;
        if !is_begun {
            return self.not_a_tag();
        }
        let find = |mark: &[u8]| {
            memchr::memmem::find(&self.bytes[start + 2..], mark).map(|offset| start + 2 + offset)
        };
        let end = if self.lacks_comment_end { None } else { find(b"-->") };
        let blank_line = if end.is_none() && self.finished { find(b"\n\n") } else { None };
        self.lacks_comment_end = end.is_none();
        match (end, blank_line) {
            (Some(end), _) => self.at = end + 3,
            (None, Some(blank_line)) => {
                self.at = blank_line;
                self.report(
                    Rule::ElementComment,
                    Diagnostic::recovered(Code::UnterminatedTag, start..blank_line),
                );
            }
            (None, None) => self.cut_tag(start),
        }
        self.note(Rule::ElementComment, start..self.at);
    }

    fn opening(&self, start: usize) -> Opening<'a> {
        let name = self.tag_name(start + 1);
        let in_svg = self.scope().in_svg;
        let known = self.vocabulary.find(name).filter(|(_, component)| in_svg || component.kind != Kind::Svg);
        let (role, content) = match known {
            Some((_, component)) if in_svg && !component.kind.is_capitalised() => {
                (Role::Container, Content::Plain)
            }
            Some((tag, component)) => (self.vocabulary.entry(tag).role, component.content),
            None if is_html_void(name) => (Role::Container, Content::None),
            None => (Role::Container, if in_svg { Content::Plain } else { Content::Flow }),
        };
        Opening { start, name, known, role, content, is_svg: in_svg || role == Role::Svg }
    }

    fn opening_tag(&mut self, host: Host) -> Option<Ending> {
        let start = self.at;
        let opening = self.opening(start);
        let starts_line = self.run.is_at_line_start();
        let joins = opening.known.is_some_and(|(_, component)| component.joins_paragraph);
        // The usual way for a paragraph to end needs no look at the props.
        let is_known_block =
            opening.known.is_some() && !joins && host == Host::Paragraph && !self.run.is_nested();
        let is_whole_name =
            || matches!(self.peek(start + 1 + opening.name.len()), b' ' | b'\n' | b'>' | b'/');
        if is_known_block && starts_line && self.run.has_content && is_whole_name() {
            return Some(self.give_way(host, false));
        }

        let before = self.tree.extent();
        let attributes = match self.attributes(&opening, opening.known.is_some() || starts_line) {
            Ok(attributes) => attributes,
            Err(fault) => {
                self.tree.truncate(&before);
                self.faulty_tag(&opening, fault);
                return None;
            }
        };
        if opening.name == "br" && opening.known.is_none() {
            self.at = attributes.end;
            self.note(Rule::ElementVoid, start..self.at);
            self.run.tokens.push(Token::ForcedBreak);
            return None;
        }

        let joins = joins && !attributes.is_block;
        let is_in_run = self.is_in_run(host, &opening, &attributes, joins);
        if !is_in_run {
            let follows_text = !starts_line && host == Host::Paragraph;
            if self.give_way(host, false) == Ending::Before {
                self.tree.truncate(&before);
                if follows_text && opening.known.is_some_and(|(_, component)| component.kind.is_resolved()) {
                    self.note(Rule::ComponentSibling, start..attributes.end);
                }
                return Some(Ending::Before);
            }
        }
        self.element(&opening, &attributes, joins || is_in_run && host == Host::Paragraph, host);
        (!is_in_run).then_some(Ending::Replaced)
    }

    /// Reads the tag at `at` if it can be no part of a paragraph, without the cost of starting one.
    pub(super) fn tag_between_runs(&mut self, at: usize) -> bool {
        if self.bytes.get(at) != Some(&b'<') {
            return false;
        }
        if self.peek(at + 1) == b'/' {
            return self.close_innermost_tag(at);
        }
        let opening = self.opening(at);
        if opening.known.is_none_or(|(_, component)| component.joins_paragraph) {
            return false;
        }
        let before = self.tree.extent();
        let attributes = self.attributes(&opening, true);
        match &attributes {
            Ok(attributes) => self.element(&opening, attributes, false, Host::Paragraph),
            Err(_) => self.tree.truncate(&before),
        }
        attributes.is_ok()
    }

    fn faulty_tag(&mut self, opening: &Opening<'_>, fault: Fault) {
        let start = opening.start;
        match fault {
            Fault::NotATag => self.not_a_tag(),
            Fault::Broken { resume } => {
                self.at = resume;
                self.report(
                    Rule::RepairBrokenTag,
                    Diagnostic::recovered(Code::UnterminatedTag, start..resume),
                );
            }
            Fault::Cut => {
                self.cut_tag(start);
                if let (Role::Chart, Some((tag, _)), false) = (opening.role, opening.known, self.finished) {
                    self.note(Rule::CutChart, start..self.at);
                    let slot = Node::new(NodeKind::Widget(WidgetKind::Chart, Some(tag)), Role::Chart, start);
                    self.cut_chart = Some(slot.with_flags(Flags::WRITTEN));
                }
            }
        }
    }

    fn is_in_run(&self, host: Host, opening: &Opening<'_>, attributes: &Attributes, joins: bool) -> bool {
        let is_leaf = attributes.closes_itself || opening.content == Content::None;
        let holds_blocks =
            !is_leaf && (matches!(opening.content, Content::Flow | Content::Item) || opening.is_svg);
        let starts_line = self.run.is_at_line_start();
        match host {
            _ if opening.content == Content::Raw => false,
            _ if self.run.is_nested() => true,
            Host::Heading { .. } | Host::Cell => true,
            Host::Element => !self.scope().in_svg && (!holds_blocks || opening.known.is_none()),
            Host::Paragraph if joins => {
                let needs_text = is_leaf
                    && !self.run.has_content
                    && matches!(self.innermost(), Some(FrameKind::Item { .. }));
                !starts_line || needs_text || !self.ends_line(attributes.end)
            }
            Host::Paragraph if starts_line => false,
            Host::Paragraph => {
                opening.known.is_none()
                    || !holds_blocks && (attributes.is_inline || self.run.open_emphasis > 0)
            }
        }
    }

    /// Opens the tag's node, in the run or the tree.
    fn element(&mut self, opening: &Opening<'_>, attributes: &Attributes, joins: bool, host: Host) {
        let span = opening.start..attributes.end;
        self.at = attributes.end;
        let mut node = Node::new(NodeKind::Omitted, opening.role, opening.start).with_props(attributes.props);
        node.flags = Flags::WRITTEN;
        node.flags.set(Flags::JOINS, joins);
        node.flags
            .set(Flags::GUARDED, attributes.is_computed || opening.name.as_bytes()[0].is_ascii_uppercase());
        match opening.known {
            Some((tag, component)) => {
                node.flags
                    .set(Flags::RESOLVES, component.kind.is_resolved() && opening.content != Content::Raw);
                node.kind = match opening.role {
                    Role::CodeBlock => NodeKind::Widget(WidgetKind::CodeBlock, Some(tag)),
                    Role::AppBlock => NodeKind::Widget(WidgetKind::AppBlock, Some(tag)),
                    Role::Chart if !attributes.is_computed => NodeKind::Widget(WidgetKind::Chart, Some(tag)),
                    _ => NodeKind::Element(tag),
                };
                if matches!(opening.role, Role::Cite | Role::Link | Role::Entity) {
                    self.note(Rule::ComponentInline, span.clone());
                } else if self.run.is_active() && host != Host::Element || joins && !self.run.is_active() {
                    self.note(Rule::ElementJoinsParagraph, span.clone());
                }
            }
            None => self.unknown_tag(opening, &mut node),
        }

        if attributes.closes_itself || opening.content == Content::None {
            if !attributes.closes_itself {
                self.note(Rule::ElementVoid, span);
            }
            self.emit(Token::Open(node));
            self.emit(Token::Close { end: self.at as u32, is_cut: false, flags: node.flags });
            self.run.object_end = self.at;
            return;
        }
        let name = Str::source(opening.start + 1..opening.start + 1 + opening.name.len());
        let kind = match opening.content {
            Content::Raw if opening.role == Role::CodeBlock => {
                FrameKind::Raw { name, indent: self.line(self.line_start).indent() as u32 }
            }
            Content::Raw => FrameKind::Raw { name, indent: 0 },
            _ => FrameKind::Tag { name, role: opening.role, is_known: node.kind != NodeKind::Omitted },
        };
        let outer = self.scope();
        let content = if self.run.is_active() && outer.content == Content::Plain {
            Content::Plain
        } else {
            opening.content
        };
        self.run.content_start = self.at;
        self.open_written(
            kind,
            node,
            Scope { content, in_svg: opening.is_svg, in_element: true, columns: None, ..outer },
        );
    }

    fn unknown_tag(&mut self, opening: &Opening<'_>, node: &mut Node) {
        let (name, span) = (opening.name, opening.start..self.at);
        let is_capitalised = name.starts_with(|c: char| c.is_ascii_uppercase());
        if is_capitalised {
            let is_declared = self.tree.declared.contains_key(name);
            if !is_declared {
                self.tree.summary.declared_at_miss.get_or_insert(self.tree.declared.len());
            }
            if is_declared || self.foresight.components.contains(name) {
                let name = Str::source(span.start + 1..span.start + 1 + name.len());
                node.kind = NodeKind::Own;
                node.props.end = self.tree.add_props([("", PropValue::Name(name))]).end;
                return;
            }
        }
        let is_usual = !is_capitalised && self.vocabulary.find(name).is_none();
        let rule = if is_usual { Rule::ValidateUnknownTag } else { Rule::ValidateUnknownForms };
        self.report(
            rule,
            Diagnostic::new(Code::UnknownComponent, Action::OmittedNode, span).in_component(name),
        );
    }

    /// The offset past the closing tag of the innermost frame, if that stands at `at` with no space in it.
    pub(super) fn innermost_closing_tag(&self, at: usize) -> Option<usize> {
        let FrameKind::Tag { name, .. } = self.frames.last()?.kind else { return None };
        let name = &self.bytes[name.range()];
        let rest = self.bytes[at..].strip_prefix(b"</")?.strip_prefix(name)?;
        rest.starts_with(b">").then_some(at + name.len() + 3)
    }

    /// Reads that tag between runs, if it is there.
    pub(super) fn close_innermost_tag(&mut self, at: usize) -> bool {
        let Some(end) = self.innermost_closing_tag(at) else { return false };
        self.at = end;
        self.frames.pop();
        self.tree.close(end);
        true
    }

    fn closing_tag(&mut self, host: Host) -> Option<Ending> {
        let start = self.at;
        let name = self.tag_name(start + 2);
        let name_end = start + 2 + name.len();
        let after = if name.is_empty() { name_end } else { self.skip(name_end, is_whitespace) };
        let is_named = |kind| matches!(kind, FrameKind::Tag { name: open, .. } if self.str(open) == name);
        let level = self.frames.iter().rposition(|frame| is_named(frame.kind));
        let is_whole = self.peek(after) == b'>';
        if self.peek(after) == END {
            self.cut_tag(start);
            return None;
        }
        let known = || self.vocabulary.find(name).map(|(_, component)| component);
        if name.is_empty() || !is_whole && level.is_none() && known().is_none() {
            self.not_a_tag();
            return None;
        }

        let end = if is_whole { after + 1 } else { name_end };
        let Some(level) = level else {
            self.at = end;
            let follows_tag = self.text[..start].trim_ascii_end().ends_with('>');
            if follows_tag
                && known().map_or(is_html_void(name), |component| component.content == Content::None)
            {
                self.note(Rule::ElementVoid, start..end);
            } else {
                let stray = Diagnostic::new(Code::UnmatchedClose, Action::OmittedNode, start..end);
                self.report(Rule::RepairStrayClose, stray.in_component(name));
            }
            return None;
        };
        let ending = self.leave_run_for(level, host);
        if ending != Some(Ending::Before) {
            if !is_whole {
                self.report(Rule::RepairBrokenTag, Diagnostic::recovered(Code::UnterminatedTag, start..end));
            }
            self.close_frames_to(level + 1, start);
            self.close_frame(end);
            (self.at, self.run.object_end) = (end, end);
        }
        ending
    }

    /// Gives way if the frame at `level`, which is about to close or branch, is outside the run.
    pub(super) fn leave_run_for(&mut self, level: usize, host: Host) -> Option<Ending> {
        self.run.floor().is_some_and(|floor| level < floor).then(|| self.give_way(host, true))
    }
}
