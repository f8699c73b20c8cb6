//! Expressions in braces.

use std::ops::Range;

use dil_catalog::Content;
use serde_json::Value;

use super::Parser;
use super::inline::{Ending, Host};
use super::run::Token;
use crate::limits::UNCLOSED_BRACES;
use crate::rule::Rule;
use crate::script::{
    self, Braced, Engine, Goal, IsDeclared, Refusal, Rewritten, Shape, is_number, is_plain_name,
};
use crate::text::byte_set;
use crate::tree::Str;
use crate::{Action, Code, Diagnostic, LimitError, locate};

const PATH: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.");

pub(super) struct Operand {
    pub code: Str,
    pub shape: Shape,
    pub has_jsx: bool,
}

impl<'a> Parser<'a> {
    /// Reads JavaScript from `from` to its closing brace. The offsets that it gives are the source's.
    pub(super) fn script<T>(
        &mut self,
        from: usize,
        goal: Goal,
        mut compile: impl FnMut(&mut Engine, &'a str, IsDeclared<'_>) -> Result<T, Refusal>,
    ) -> Braced<T> {
        let is_declared = |name: &str| self.tree.declared.contains_key(name);
        let compile = |engine: &mut Engine, text| compile(engine, text, &is_declared);
        let reading = match script::read(self.engine, &self.text[from..], goal, self.finished, compile) {
            Ok(reading) => reading,
            Err(limit) => {
                self.fail(limit);
                return Braced::Cut;
            }
        };
        if reading.is_provisional {
            self.saw_end();
        }
        match reading.braced {
            Braced::Valid { value, end } => Braced::Valid { value, end: from + end },
            Braced::Invalid { reason, end } => Braced::Invalid { reason, end: from + end },
            Braced::Unclosed { reason, resume } => {
                self.unclosed_braces += 1;
                if self.unclosed_braces > UNCLOSED_BRACES {
                    self.fail(LimitError::UnclosedBraces);
                }
                // If its line has no end yet, more of the line may come.
                self.peek(from + resume);
                // The newline stays, so that the next line is read as one.
                let resume = from + resume;
                Braced::Unclosed { reason, resume: resume - usize::from(self.bytes[resume - 1] == b'\n') }
            }
            Braced::Cut => Braced::Cut,
        }
    }

    /// Takes compiled code that was read from `from`.
    pub(super) fn adopt(&mut self, code: Rewritten, from: usize) -> Str {
        let span = from + code.span.start..from + code.span.end;
        self.adopt_uses(&code, span.clone());
        code.changed.map_or(Str::source(span), |changed| self.tree.keep(&changed))
    }

    /// The code with a comment that names its place, if the caller wants that.
    pub(super) fn marked(&mut self, code: Str, span: Range<usize>) -> Str {
        if !self.tree.marks_scripts {
            return code;
        }
        let mark = self.tree.keep(&locate::mark(&span));
        self.tree.join(self.text, mark, code)
    }

    pub(super) fn adopt_uses(&mut self, code: &Rewritten, span: Range<usize>) {
        self.tree.summary.deepest_script = self.tree.summary.deepest_script.max(13 * code.depth as u32);
        if code.has_jsx {
            self.note(Rule::ExpressionJsx, span.clone());
        }
        for binding in &code.bindings {
            self.note(Rule::ExpressionBinding, span.clone());
            self.tree.bindings.insert(binding.clone());
        }
    }

    pub(super) fn expression(&mut self, from: usize) -> Braced<Operand> {
        self.unmarked_expression(from).map(|operand, end| match operand.shape {
            Shape::Computed | Shape::OpensUrl(_) => {
                Operand { code: self.marked(operand.code, from..end - 1), ..operand }
            }
            _ => operand,
        })
    }

    fn unmarked_expression(&mut self, from: usize) -> Braced<Operand> {
        if let Some((shape, close)) = self.simple_expression(from) {
            return Braced::Valid {
                value: Operand { code: Str::source(from..close), shape, has_jsx: false },
                end: close + 1,
            };
        }
        let braced = self.script(from, Goal::Expression, Engine::expression);
        braced.map(|expression, end| {
            let after = from + expression.code.span.end..end - 1;
            if self.slice(from..from + expression.code.span.start).contains('/')
                || self.slice(after).contains('/')
            {
                self.note(Rule::ElementComment, from..end);
            }
            let has_jsx = expression.code.has_jsx;
            Operand { code: self.adopt(expression.code, from), shape: expression.shape, has_jsx }
        })
    }

    /// A number, a boolean, a name or a path of names is valid on sight. Gives its shape and its closing brace.
    fn simple_expression(&self, from: usize) -> Option<(Shape, usize)> {
        let close = self.skip(from, |byte| PATH[byte as usize]);
        let text = Some(self.slice(from..close)).filter(|_| self.peek(close) == b'}')?;
        let is_path = || {
            let mut names = text.split('.');
            text.len() < 128
                && names.next().is_some_and(is_plain_name)
                && names.all(|name| name.bytes().next().is_some_and(|first| !first.is_ascii_digit()))
        };
        let shape = match text {
            "true" | "false" => Shape::Literal(Value::Bool(text == "true")),
            _ if is_number(text) => Shape::Number,
            _ => is_path().then_some(Shape::Computed)?,
        };
        Some((shape, close))
    }

    pub(super) fn brace(&mut self, host: Host) -> Option<Ending> {
        let start = self.at;
        if self.starts_directive(start) {
            return self.directive(host);
        }
        let before = self.tree.extent();
        match self.expression(start + 1) {
            Braced::Valid { value: Operand { code, shape, has_jsx }, end } => {
                let stands_alone = has_jsx && host == Host::Paragraph && !self.run.is_nested();
                if stands_alone && self.run.is_at_line_start() && self.ends_line(end) {
                    let ending = self.give_way(host, false);
                    if ending == Ending::Before {
                        self.tree.truncate(&before);
                    } else {
                        self.note(Rule::ExpressionAlone, start..end);
                        self.at = end;
                        self.emit(Token::Expression(code));
                    }
                    return Some(ending);
                }
                (self.at, self.run.object_end) = (end, end);
                self.child(code, shape, start..end);
            }
            Braced::Invalid { reason, end } => self.invalid_child(start..end, reason),
            Braced::Unclosed { reason, .. } => {
                let diagnostic =
                    Diagnostic::new(Code::UnterminatedBracedValue, Action::KeptAsText, start..start + 1);
                self.report(Rule::RepairMissingBrace, diagnostic.because(reason));
                self.plain_byte();
            }
            Braced::Cut => self.cut_braces(start, None),
        }
        None
    }

    pub(super) fn cut_braces(&mut self, start: usize, directive: Option<&'static str>) {
        let span = start..self.bytes.len();
        self.cut_off(Diagnostic::recovered(Code::UnterminatedBracedValue, span).in_directive(directive));
    }

    fn child(&mut self, code: Str, shape: Shape, span: Range<usize>) {
        match shape {
            Shape::Empty => self.note(Rule::ElementComment, span),
            Shape::Literal(Value::String(text)) => {
                self.note(Rule::ConstantsStringChild, span);
                let text = self.tree.keep(&text);
                self.run.push(Token::Constant(text));
            }
            _ => self.run.push(Token::Expression(code)),
        }
    }

    /// Prose and foreign code stay as text. What spans lines or holds a tag is a broken expression.
    fn invalid_child(&mut self, span: Range<usize>, reason: String) {
        let written = self.slice(span.clone());
        let holds_tag = written
            .as_bytes()
            .windows(2)
            .any(|pair| pair[0] == b'<' && (pair[1].is_ascii_alphabetic() || pair[1] == b'/'));
        let is_text = !holds_tag && !written.contains('\n');
        if is_text {
            let text = if self.scope().content == Content::Plain {
                crate::text::decode_entities(written)
            } else {
                written.into()
            };
            let text = self.tree.keep(&text);
            self.run.push(Token::Fixed(text));
        }
        self.at = span.end;
        let action = if is_text { Action::KeptAsText } else { Action::OmittedNode };
        self.report(
            Rule::ExpressionInvalid,
            Diagnostic::new(Code::InvalidExpression, action, span).because(reason),
        );
    }
}
