//! Literals and plain names.

use oxc_ast::ast::{self, ObjectPropertyKind, PropertyKey, UnaryOperator};
use serde_json::Value;

use super::Shape;

pub(super) fn shape(expression: &ast::Expression<'_>) -> Shape {
    match value(expression) {
        Some(value) => Shape::Literal(value),
        None => opened_url(expression).map_or(Shape::Computed, |url| Shape::OpensUrl(url.to_owned())),
    }
}

/// The JSON that means the same as the expression, if there is any.
fn value(expression: &ast::Expression<'_>) -> Option<Value> {
    use ast::Expression as E;
    Some(match expression {
        E::NullLiteral(_) => Value::Null,
        E::BooleanLiteral(boolean) => boolean.value.into(),
        E::StringLiteral(string) if !string.lone_surrogates => string.value.as_str().into(),
        E::NumericLiteral(literal) => number(literal.value)?,
        E::UnaryExpression(unary) if unary.operator == UnaryOperator::UnaryNegation => {
            match &unary.argument {
                E::NumericLiteral(literal) => number(-literal.value)?,
                _ => return None,
            }
        }
        E::ArrayExpression(array) => {
            array.elements.iter().map(|item| value(item.as_expression()?)).collect::<Option<_>>()?
        }
        E::ObjectExpression(object) => {
            Value::Object(object.properties.iter().map(entry).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn entry(property: &ObjectPropertyKind<'_>) -> Option<(String, Value)> {
    let ObjectPropertyKind::ObjectProperty(property) = property else { return None };
    let key = match &property.key {
        PropertyKey::StaticIdentifier(name) => name.name.as_str(),
        PropertyKey::StringLiteral(string) if !string.lone_surrogates => string.value.as_str(),
        _ => return None,
    };
    let value = value(&property.value).filter(|_| key != "__proto__")?;
    Some((key.to_owned(), value))
}

fn number(value: f64) -> Option<Value> {
    const SAFE_INTEGER: f64 = (1u64 << 53) as f64;
    if value.fract() == 0.0 && value.abs() < SAFE_INTEGER {
        return Some((value as i64).into());
    }
    serde_json::Number::from_f64(value).map(Value::Number)
}

/// The address in `() => GenUI.openUrl("…")`, with or without braces round the call.
fn opened_url<'a>(expression: &'a ast::Expression<'_>) -> Option<&'a str> {
    let ast::Expression::ArrowFunctionExpression(arrow) = expression else { return None };
    let body = match &arrow.body {
        ast::ArrowFunctionBody::FunctionBody(body) => match body.statements.as_slice() {
            [ast::Statement::ExpressionStatement(only)] => &only.expression,
            _ => return None,
        },
        concise => concise.as_expression()?,
    };
    let ast::Expression::CallExpression(call) = body else { return None };
    match call.arguments.as_slice() {
        [ast::Argument::StringLiteral(url)] if call.callee.is_specific_member_access("GenUI", "openUrl") => {
            Some(&url.value)
        }
        _ => None,
    }
}

/// Whether this is a decimal number as JSON would write it, without an exponent.
pub(crate) fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let digits = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (1..16).contains(&digits)
        && (digits == 1 || unsigned[0] != b'0')
        && match &unsigned[digits..] {
            [] => true,
            [b'.', fraction @ ..] => {
                (1..16).contains(&fraction.len()) && fraction.iter().all(u8::is_ascii_digit)
            }
            _ => false,
        }
}

/// Whether this is an ASCII name that any variable can have, and no tool result has.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
    name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && name.bytes().all(is_part)
        && !oxc_syntax::keyword::is_reserved_keyword(name)
        && !is_restricted_name(name)
        && !is_tool_result(name)
}

/// Names that parse as identifiers, but that strict mode forbids in some or all places.
pub(super) fn is_restricted_name(name: &str) -> bool {
    matches!(
        name,
        "arguments"
            | "await"
            | "eval"
            | "implements"
            | "interface"
            | "let"
            | "package"
            | "private"
            | "protected"
            | "public"
            | "static"
            | "yield"
    )
}

/// `turn`, digits, small letters, digits.
pub(super) fn is_tool_result(name: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    name.strip_prefix("turn").is_some_and(|rest| {
        let kind = rest.trim_matches(is_digit);
        rest.starts_with(is_digit)
            && rest.ends_with(is_digit)
            && !kind.is_empty()
            && kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    })
}
