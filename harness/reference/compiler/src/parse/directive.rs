//! `{@body}`, `{#if}`, `{#each}`, `{:else}` and their closers.

use std::ops::Range;

use super::frame::{FrameKind, Scope};
use super::inline::{Ending, Host};
use super::run::Token;
use super::{END, Parser};
use crate::limits::DECLARATIONS;
use crate::rule::Rule;
use crate::script::{self, Braced, Declared, Goal, Shape, Statements};
use crate::text::is_whitespace;
use crate::tree::{Flags, Node, NodeKind, PropValue, Props};
use crate::vocabulary::Role;
use crate::{Action, Code, Diagnostic, LimitError, locate};

/// A directive whose JavaScript has been read.
enum Header<T> {
    Valid(T),
    /// It has been reported, and its braces are balanced.
    Invalid,
    /// It has been reported, and is to be ignored.
    Lost,
}

fn node(kind: NodeKind, at: usize) -> Node {
    Node::new(kind, Role::Container, at).with_flags(Flags::WRITTEN)
}

impl Parser<'_> {
    pub(super) fn starts_directive(&self, open: usize) -> bool {
        match self.peek(open + 1) {
            b'@' | b'#' | b':' => self.peek(open + 2).is_ascii_alphabetic(),
            // Anything else is a comment or a regular expression.
            b'/' => {
                let end = self.skip(open + 2, |byte| byte.is_ascii_lowercase());
                end > open + 2 && matches!(self.peek(self.skip_spaces(end)), b'}' | b'\n' | b'<' | END)
            }
            _ => false,
        }
    }

    pub(super) fn directive(&mut self, host: Host) -> Option<Ending> {
        let start = self.at;
        let rest = self.skip(start + 2, |byte| byte.is_ascii_alphanumeric());
        if self.peek(self.skip(rest, is_whitespace)) == END {
            self.cut_braces(start, None);
            return None;
        }
        match self.slice(start + 1..rest) {
            "@body" => self.body(host, rest),
            "#if" => self.open_block(host, "if", rest),
            "#each" => self.open_block(host, "each", rest),
            ":else" | ":elseif" => self.else_branch(host, start + "{:else".len()),
            "/if" => self.close_block(host, "if", rest),
            "/each" => self.close_block(host, "each", rest),
            _ => {
                match self.script(rest, Goal::Expression, |_, _, _| Ok(())) {
                    Braced::Valid { end, .. }
                    | Braced::Invalid { end, .. }
                    | Braced::Unclosed { resume: end, .. } => {
                        self.at = end;
                        let unknown =
                            Diagnostic::new(Code::UnknownDirective, Action::OmittedNode, start..end);
                        self.report(Rule::ValidateUnknownForms, unknown);
                    }
                    Braced::Cut => self.cut_braces(start, None),
                }
                None
            }
        }
    }

    /// Moves past a directive's JavaScript, and reports what is wrong with it.
    fn header<T>(&mut self, braced: Braced<T>, directive: &'static str) -> Header<T> {
        let start = self.at;
        let is_body = directive == "body";
        let (header, end, fault) = match braced {
            Braced::Valid { value, end } => (Header::Valid(value), end, None),
            Braced::Invalid { reason, end } if is_body => (
                Header::Invalid,
                end,
                Some((Rule::BodyInvalid, Code::InvalidStatement, Action::OmittedStatement, reason)),
            ),
            Braced::Invalid { reason, end } => (
                Header::Invalid,
                end,
                Some((Rule::ExpressionInvalid, Code::InvalidExpression, Action::OmittedNode, reason)),
            ),
            Braced::Unclosed { reason, resume } => (
                Header::Lost,
                resume,
                Some((
                    Rule::RepairMissingBrace,
                    Code::UnterminatedBracedValue,
                    Action::RecoveredParse,
                    reason,
                )),
            ),
            Braced::Cut => {
                self.cut_braces(start, is_body.then_some(directive));
                return Header::Lost;
            }
        };
        self.at = end;
        if let Some((rule, code, action, reason)) = fault {
            self.report(
                rule,
                Diagnostic::new(code, action, start..end).in_directive(Some(directive)).because(reason),
            );
        }
        header
    }

    fn body(&mut self, host: Host, from: usize) -> Option<Ending> {
        let start = self.at;
        let ending = (host == Host::Paragraph && !self.run.is_nested()).then(|| self.give_way(host, false));
        if ending == Some(Ending::Before) {
            return ending;
        }
        let braced = self.script(from, Goal::Statements, |engine, text, is_declared| {
            engine.statements_at(from, text, is_declared)
        });
        if matches!(braced, Braced::Cut) && !self.finished && self.is_resumable {
            self.engine.read_ahead(from, &self.text[from..]);
        }
        if let Header::Valid(statements) = self.header(braced, "body") {
            self.hoist(statements, from, start..self.at);
        }
        ending
    }

    fn hoist(&mut self, statements: Statements, from: usize, span: Range<usize>) {
        let is_taken = |(name, how): &&(Box<str>, Declared)| match self.tree.declared.get(name) {
            Some(earlier) => (*earlier, *how) != (Declared::Hoisted, Declared::Hoisted),
            None => self.vocabulary.is_reserved(name),
        };
        if let Some((name, _)) = statements.declared.iter().find(is_taken) {
            let duplicate = Diagnostic::new(Code::DuplicateDeclaration, Action::OmittedStatement, span);
            let reason = format!("`{name}` is already declared");
            return self.report(Rule::BodyDuplicate, duplicate.in_directive(Some("body")).because(reason));
        }

        let code = statements.code.text(&self.text[from..]);
        if !code.is_empty() {
            if self.tree.marks_scripts {
                self.tree.statements.push_str(&locate::mark(
                    &(from + statements.code.span.start..from + statements.code.span.end),
                ));
            }
            self.tree.statements.extend([code, "\n"]);
        }
        self.adopt_uses(&statements.code, span.clone());
        if self.tree.notes.is_some() {
            let is_repeat = statements.declared.iter().any(|(name, _)| self.tree.declared.contains_key(name));
            let has_comment = self.slice(from + statements.code.span.end..span.end).contains('/');
            let extra = [
                (Rule::BodyHoist, true),
                (Rule::BodyNested, !self.frames.is_empty()),
                (Rule::BodyDuplicate, is_repeat),
                (Rule::ElementComment, has_comment),
            ];
            let rules = extra
                .into_iter()
                .filter_map(|(rule, applies)| applies.then_some(rule))
                .chain(statements.rules);
            rules.for_each(|rule| self.note(rule, span.clone()));
        }
        self.tree.declared.extend(statements.declared);
        if self.tree.declared.len() > DECLARATIONS {
            self.fail(LimitError::Declarations);
        }
        self.tree.directive();
    }

    fn open_block(&mut self, host: Host, directive: &'static str, from: usize) -> Option<Ending> {
        let start = self.at;
        let may_leave = !self.run.is_nested()
            && (host == Host::Paragraph || host == Host::Element && self.scope().in_svg);
        let starts_line = self.run.is_at_line_start();
        if may_leave && starts_line && self.run.has_content {
            return Some(self.give_way(host, false));
        }
        let before = self.tree.extent();
        let (mut kind, branch) = match directive {
            "if" => (
                NodeKind::If,
                self.condition(from).map(|props| node(NodeKind::Branch, start).with_props(props)),
            ),
            _ => (NodeKind::Each, self.loop_header(from)),
        };
        let branch = branch?;
        if kind == NodeKind::Each && branch.kind != NodeKind::Loop {
            kind = NodeKind::Omitted;
        }

        let end = self.at;
        let mut ending = None;
        if may_leave && (starts_line || host == Host::Element || self.ends_line(end)) {
            self.at = start;
            ending = Some(self.give_way(host, false));
            if ending == Some(Ending::Before) {
                self.tree.truncate(&before);
                return ending;
            }
            self.at = end;
        }
        let joins = self.run.is_active() && host != Host::Element;
        if joins {
            self.note(Rule::BlockInParagraph, start..end);
        }
        let block = node(kind, start).with_flags(if joins { Flags::JOINS } else { Flags::empty() });
        let scope: Scope = self.scope();
        self.run.content_start = end;
        self.open_written(FrameKind::Block { directive, has_else: false }, block, scope);
        self.emit(Token::Open(branch));
        ending
    }

    /// The props of a branch with the condition at `from`. An invalid one is false.
    fn condition(&mut self, from: usize) -> Option<Props> {
        let braced = match self.expression(from + usize::from(self.peek(from) == b' ')) {
            Braced::Valid { value, end } if matches!(value.shape, Shape::Empty) => {
                Braced::Invalid { reason: "Expected a condition".to_owned(), end }
            }
            braced => braced,
        };
        let code = match self.header(braced, "if") {
            Header::Valid(condition) => condition.code,
            Header::Invalid => self.tree.keep("false"),
            Header::Lost => return None,
        };
        Some(self.tree.add_props([("", PropValue::Computed(code))]))
    }

    /// The loop's node, or a plain branch if its header is invalid.
    fn loop_header(&mut self, from: usize) -> Option<Node> {
        let start = self.at;
        let vocabulary = self.vocabulary;
        let is_reserved = |name: &str| vocabulary.is_reserved(name);
        let braced = self.script(from, Goal::Expression, |engine, text, is_declared| {
            script::loop_header(engine, text, is_declared, &is_reserved)
        });
        let header = match self.header(braced, "each") {
            Header::Valid(header) => header,
            Header::Invalid => return Some(node(NodeKind::Branch, start)),
            Header::Lost => return None,
        };
        if header.parameters.len() > 1 {
            self.note(Rule::BlockEachIndex, start..self.at);
        }
        if header.key.is_some() || header.parameters.iter().any(|name| !script::is_plain_name(name)) {
            self.note(Rule::BlockEachForms, start..self.at);
        }
        let list_span = from + header.list.span.start..from + header.list.span.end;
        let list = self.adopt(header.list, from);
        let list = self.marked(list, list_span);
        let parameters = self.tree.keep(&header.parameters.join(","));
        let key = header.key.map(|(key, offset)| {
            let key = self.adopt(key, from + offset);
            self.marked(key, from + offset..self.at - 1)
        });
        let props = [list, parameters].into_iter().chain(key).map(|code| ("", PropValue::Computed(code)));
        Some(node(NodeKind::Loop, start).with_props(self.tree.add_props(props)))
    }

    fn else_branch(&mut self, host: Host, rest: usize) -> Option<Ending> {
        let start = self.at;
        let word = self.skip(rest, is_whitespace);
        let has_condition = self.peek_is(word, "if") && !self.peek(word + 2).is_ascii_alphanumeric();
        let level = self.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Block { .. }));
        let block = level.and_then(|level| match self.frames[level].kind {
            FrameKind::Block { directive, has_else: false } if directive == "if" || !has_condition => {
                Some((level, directive))
            }
            _ => None,
        });
        let ending = block.and_then(|(level, ..)| self.leave_run_for(level, host));
        if ending == Some(Ending::Before) {
            return ending;
        }

        let props = if has_condition {
            self.condition(word + 2)
        } else {
            self.bare_directive_end(rest).map(|()| Props::default())
        };
        let Some(props) = props else { return ending };
        let Some((level, directive)) = block else {
            self.report_stray(start);
            return None;
        };

        if has_condition && word == rest {
            self.note(Rule::RepairMisspelling, start..self.at);
        }
        self.note(if directive == "if" { Rule::BlockElse } else { Rule::BlockEachForms }, start..self.at);
        self.close_frames_to(level + 1, start);
        self.end_nest_content(false);
        self.frames[level].kind = FrameKind::Block { directive, has_else: !has_condition };
        self.run.content_start = self.at;
        self.emit(Token::close_branch(start));
        self.emit(Token::Open(node(NodeKind::Branch, start).with_props(props)));
        ending
    }

    fn close_block(&mut self, host: Host, closed: &str, rest: usize) -> Option<Ending> {
        let start = self.at;
        let is_it = |kind| matches!(kind, FrameKind::Block { directive, .. } if directive == closed);
        let level = self.frames.iter().rposition(|frame| is_it(frame.kind));
        let ending = level.and_then(|level| self.leave_run_for(level, host));
        if ending == Some(Ending::Before) || self.bare_directive_end(rest).is_none() {
            return ending;
        }
        match level {
            Some(level) => {
                self.close_frames_to(level + 1, start);
                self.close_frame(self.at);
                self.run.object_end = self.at;
            }
            None => self.report_stray(start),
        }
        ending
    }

    /// Moves past the `}` of a directive that holds no JavaScript. Gives nothing if the source ends first.
    fn bare_directive_end(&mut self, rest: usize) -> Option<()> {
        let start = self.at;
        let stop = self.skip(rest, |byte| !b"}{<\n".contains(&byte));
        if self.peek(stop) == END {
            self.cut_braces(start, None);
            return None;
        }
        let is_closed = self.bytes[stop] == b'}';
        self.at = stop + usize::from(is_closed);
        if !is_closed {
            self.report(
                Rule::RepairMissingBrace,
                Diagnostic::recovered(Code::UnterminatedBracedValue, start..stop),
            );
        } else if self.skip_spaces(rest) < stop {
            self.report(
                Rule::ValidateUnknownForms,
                Diagnostic::recovered(Code::UnknownDirective, start..self.at),
            );
        }
        Some(())
    }

    fn report_stray(&mut self, start: usize) {
        self.report(
            Rule::RepairStrayClose,
            Diagnostic::new(Code::UnmatchedClose, Action::OmittedNode, start..self.at),
        );
    }
}
