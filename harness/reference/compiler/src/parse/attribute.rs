//! A tag's props, and their validation against the catalog.

use std::ops::Range;

use dil_catalog::{Content, Kind, Literal};
use serde_json::Value;

use super::braces::Operand;
use super::tag::Opening;
use super::{END, Parser};
use crate::rule::Rule;
use crate::script::{Braced, Shape, is_number, is_plain_name};
use crate::text::{byte_set, is_whitespace};
use crate::tree::{Prop, PropValue, Props, Str};
use crate::vocabulary::Role;
use crate::{Action, Code, Diagnostic};

const NAME: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_:");

#[derive(Default)]
pub(super) struct Attributes {
    pub props: Props,
    /// Past the tag's `>`.
    pub end: usize,
    pub closes_itself: bool,
    pub is_computed: bool,
    pub is_inline: bool,
    /// Whether it is `math` with `block`.
    pub is_block: bool,
}

pub(super) enum Fault {
    NotATag,
    /// It has no `>`, and the source goes on at `resume`.
    Broken {
        resume: usize,
    },
    Cut,
}

impl Parser<'_> {
    /// Reads from the tag's name to its end. Props go to the tree, and faults in them to the diagnostics.
    pub(super) fn attributes(
        &mut self,
        opening: &Opening<'_>,
        may_span_lines: bool,
    ) -> Result<Attributes, Fault> {
        let mut attributes = Attributes::default();
        attributes.props.start = self.tree.props.len() as u32;
        let is_known = opening.known.is_some();
        let mut end = opening.start + 1 + opening.name.len();
        match self.peek(end) {
            b' ' | b'\t' | b'\n' | b'/' | b'>' | END => {}
            b'<' | b'{' if is_known => {}
            _ => return Err(Fault::NotATag),
        }
        loop {
            let at = self.skip(end, is_whitespace);
            let has_break = || self.bytes[end..at].contains(&b'\n');
            if !may_span_lines && has_break() {
                return Err(Fault::NotATag);
            }
            let next = match self.peek(at) {
                END => Err(Fault::Cut),
                b'/' if self.peek(at + 1) == END => Err(Fault::Cut),
                byte @ (b'>' | b'/') if byte == b'>' || self.bytes[at + 1] == b'>' => {
                    attributes.closes_itself = byte == b'/';
                    attributes.end = at + 1 + usize::from(byte == b'/');
                    attributes.props.end = self.tree.props.len() as u32;
                    return Ok(attributes);
                }
                b'<' => Err(Fault::Broken { resume: end }),
                b'{' if self.starts_directive(at) => Err(Fault::Broken { resume: end }),
                b'{' => self.spread_or_shorthand(opening, at, &mut attributes),
                byte if byte.is_ascii_alphabetic() || byte == b'_' => {
                    self.attribute(opening, at, &mut attributes)
                }
                _ if !is_known || has_break() => Err(Fault::Broken { resume: end }),
                _ => Ok(self.junk(opening, at)),
            };
            end =
                next.map_err(
                    |fault| if is_known || matches!(fault, Fault::Cut) { fault } else { Fault::NotATag },
                )?;
        }
    }

    fn junk(&mut self, opening: &Opening<'_>, at: usize) -> usize {
        let end = self.skip(at + 1, |byte| !is_whitespace(byte) && !b"<>/".contains(&byte));
        self.drop_prop(Rule::RepairBrokenTag, Code::UnknownProp, opening, at..end, None);
        end
    }

    /// Reads `name` or `name=value`, and gives the offset past it.
    fn attribute(
        &mut self,
        opening: &Opening<'_>,
        start: usize,
        attributes: &mut Attributes,
    ) -> Result<usize, Fault> {
        let name = start..self.skip(start, |byte| NAME[byte as usize]);
        let equals = if self.peek(name.end) == b'=' { name.end } else { self.skip_spaces(name.end) };
        if self.peek(equals) != b'=' {
            self.note(Rule::ElementBareAttribute, name.clone());
            self.add_prop(opening, name.clone(), PropValue::Boolean(true), attributes);
            return Ok(name.end);
        }
        let at = self.skip_spaces(equals + 1);
        let mut is_usual = at == name.end + 1;
        let (value, end) = match self.peek(at) {
            END => return Err(Fault::Cut),
            quote @ (b'"' | b'\'') => {
                is_usual &= quote == b'"';
                let close = self.closing_quote(at + 1, quote)?;
                (PropValue::String(Str::source(at + 1..close)), close + 1)
            }
            b'{' if self.peek(at + 1).is_ascii_digit() && self.peek(at + 2) == b'}' => {
                (PropValue::Number(Str::source(at + 1..at + 2)), at + 3)
            }
            b'{' => match self.braced_value(opening, name.clone(), at)? {
                (Some(value), end) => {
                    is_usual &= !matches!(value, PropValue::String(_));
                    (value, end)
                }
                (None, end) => return Ok(end),
            },
            _ => {
                let mut end = self.skip(at, |byte| !is_whitespace(byte) && byte != b'>' && byte != b'<');
                end -= usize::from(end > at && self.bytes[end - 1] == b'/' && self.peek(end) == b'>');
                let value = match self.slice(at..end) {
                    word if is_number(word) => PropValue::Number(Str::source(at..end)),
                    word @ ("true" | "false") => PropValue::Boolean(word == "true"),
                    _ => PropValue::String(Str::source(at..end)),
                };
                is_usual &= matches!(value, PropValue::Number(_));
                if is_usual {
                    self.note(Rule::ElementUnquotedNumber, start..end);
                }
                (value, end)
            }
        };
        if !is_usual {
            self.note(Rule::ElementOtherAttributes, start..end);
        }
        self.add_prop(opening, name, value, attributes);
        Ok(end)
    }

    /// A string may span lines, but not run into a line that starts with a tag.
    fn closing_quote(&self, mut at: usize, quote: u8) -> Result<usize, Fault> {
        loop {
            at = self.skip(at, |byte| byte != quote && byte != b'\n');
            match self.peek(at) {
                END => return Err(Fault::Cut),
                b'\n' if self.peek(self.skip_spaces(at + 1)) == b'<' => {
                    return Err(Fault::Broken { resume: at });
                }
                b'\n' => at += 1,
                _ => return Ok(at),
            }
        }
    }

    /// The value in the braces at `open`, unless it is invalid or empty, and the offset past them.
    fn braced_value(
        &mut self,
        opening: &Opening<'_>,
        name: Range<usize>,
        open: usize,
    ) -> Result<(Option<PropValue>, usize), Fault> {
        let (operand, end) = self.prop_expression(opening, name, open + 1)?;
        let Some(Operand { code, shape, .. }) = operand else { return Ok((None, end)) };
        let value = match shape {
            Shape::Empty => return Ok((None, end)),
            Shape::Computed => PropValue::Computed(code),
            Shape::OpensUrl(url) => {
                let url = self.tree.keep(&url);
                self.tree.add_props([("", PropValue::OpenedUrl(url))]);
                PropValue::Computed(code)
            }
            Shape::Literal(Value::Null) => PropValue::Null,
            Shape::Literal(Value::Bool(boolean)) => PropValue::Boolean(boolean),
            Shape::Number | Shape::Literal(Value::Number(_)) => PropValue::Number(code),
            Shape::Literal(Value::String(text)) => PropValue::String(self.tree.keep(&text)),
            Shape::Literal(value) => {
                self.tree.values.push(value);
                PropValue::Json(self.tree.values.len() as u32 - 1)
            }
        };
        Ok((Some(value), end))
    }

    fn prop_expression(
        &mut self,
        opening: &Opening<'_>,
        name: Range<usize>,
        from: usize,
    ) -> Result<(Option<Operand>, usize), Fault> {
        match self.expression(from) {
            Braced::Valid { value, end } => Ok((Some(value), end)),
            Braced::Invalid { reason, end } => {
                self.drop_prop(Rule::ExpressionInvalid, Code::InvalidExpression, opening, name, Some(reason));
                Ok((None, end))
            }
            Braced::Unclosed { resume, .. } => Err(Fault::Broken { resume }),
            Braced::Cut => Err(Fault::Cut),
        }
    }

    /// Reads `{...e}` or `{name}`.
    fn spread_or_shorthand(
        &mut self,
        opening: &Opening<'_>,
        open: usize,
        attributes: &mut Attributes,
    ) -> Result<usize, Fault> {
        let first = self.skip_spaces(open + 1);
        let is_spread = self.peek_is(first, "...");
        if !is_spread && self.peek(self.skip(first, |byte| byte == b'.')) == END {
            return Err(Fault::Cut);
        }
        let (operand, end) =
            self.prop_expression(opening, open..first, if is_spread { first + 3 } else { first })?;
        self.note(Rule::ElementOtherAttributes, open..end);
        let name = first..self.skip(first, |byte| NAME[byte as usize]);
        match operand {
            None | Some(Operand { shape: Shape::Empty, .. }) => {}
            Some(Operand { code, .. }) if is_spread && opening.content != Content::Raw => {
                attributes.is_computed = true;
                self.tree.add_props([("", PropValue::Spread(code))]);
            }
            Some(Operand { code, .. })
                if self.skip_spaces(name.end) == end - 1 && is_plain_name(self.slice(name.clone())) =>
            {
                self.add_prop(opening, name, PropValue::Computed(code), attributes);
            }
            Some(_) => self.drop_prop(Rule::RepairBrokenTag, Code::UnknownProp, opening, open..end, None),
        }
        Ok(end)
    }

    fn add_prop(
        &mut self,
        opening: &Opening<'_>,
        span: Range<usize>,
        mut value: PropValue,
        attributes: &mut Attributes,
    ) {
        let name = self.slice(span.clone());
        let component = opening.known.map(|(_, component)| component);
        let declared = component.and_then(|component| component.props.get(name));
        let is_checked = !opening.is_svg && component.is_some_and(|component| component.kind == Kind::Native);
        let is_computed = matches!(value, PropValue::Computed(_));
        let fault = match declared {
            _ if matches!(name, "__proto__" | "__resolutionId") => {
                Some((Rule::ValidateUnknownProp, Code::UnknownProp))
            }
            _ if is_computed
                && opening.content == Content::Raw
                && (opening.role, name) != (Role::AppBlock, "bind") =>
            {
                Some((Rule::WidgetOtherSlots, Code::InvalidLiteral))
            }
            None if is_checked && name != "key" => Some((Rule::ValidateUnknownProp, Code::UnknownProp)),
            Some(prop)
                if is_checked && self.literal(value).is_some_and(|literal| !prop.accepts.admits(literal)) =>
            {
                Some((Rule::ValidateInvalidLiteral, Code::InvalidLiteral))
            }
            _ => None,
        };
        if let Some((rule, code)) = fault {
            return self.drop_prop(rule, code, opening, span, None);
        }

        match value {
            PropValue::String(text) if opening.is_svg || declared.is_some_and(|prop| prop.is_text) => {
                self.note(
                    if opening.is_svg { Rule::ConstantsSvg } else { Rule::ConstantsTextProp },
                    span.clone(),
                );
                value = PropValue::Pooled(text);
            }
            PropValue::Json(_) => self.note(Rule::ConstantsLiteralProp, span.clone()),
            PropValue::Boolean(true) => {
                attributes.is_inline |= name == "inline";
                attributes.is_block |= name == "block" && opening.role == Role::Math;
            }
            _ => {}
        }
        attributes.is_computed |= is_computed;
        self.tree.props.push(Prop { name: Str::source(span), value });
    }

    fn literal(&self, value: PropValue) -> Option<Literal<'_>> {
        Some(match value {
            PropValue::Null => Literal::Null,
            PropValue::Boolean(_) => Literal::Boolean,
            PropValue::Number(_) => Literal::Number,
            PropValue::String(text) => Literal::String(self.str(text)),
            PropValue::Json(index) if self.tree.values[index as usize].is_array() => Literal::Array,
            PropValue::Json(_) => Literal::Object,
            _ => return None,
        })
    }

    #[cold]
    fn drop_prop(
        &mut self,
        rule: Rule,
        code: Code,
        opening: &Opening<'_>,
        name: Range<usize>,
        reason: Option<String>,
    ) {
        let prop = Some(self.slice(name.clone()).to_owned());
        let diagnostic = Diagnostic::new(code, Action::OmittedProp, name).in_component(opening.name);
        self.report(rule, Diagnostic { prop, reason, ..diagnostic });
    }
}
