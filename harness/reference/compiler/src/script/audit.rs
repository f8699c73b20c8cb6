//! Decides whether parsing alone has shown code to be valid.
//!
//! oxc finds the errors that need scopes or strict mode in a second pass, which costs twice the first. Most of
//! what models write cannot have any. Whatever is not listed here as harmless gets that pass.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{FunctionType, UnaryOperator, VariableDeclarationKind};
use oxc_regular_expression::{LiteralParser, Options};

use super::Refusal;
use super::literal::{is_restricted_name, is_tool_result};
use crate::limits::{LimitError, SCRIPT_DEPTH};

/// V8 refuses a call with more.
const ARGUMENTS: usize = 65_000;

#[derive(Default)]
pub(super) struct Audit<'a> {
    /// The names bound so far, but for those of arrow functions that have ended.
    bound: Vec<&'a str>,
    /// How many names were bound at the start of each open arrow function.
    arrows: Vec<usize>,
    depth: usize,
    pub deepest: usize,
    pub needs_checking: bool,
    pub refusal: Option<Refusal>,
}

impl<'a> Audit<'a> {
    pub fn binds(&self, name: &str) -> bool {
        self.bound.contains(&name)
    }

    /// Whether a name that is still bound would otherwise be a tool's result.
    pub fn binds_tool_result(&self) -> bool {
        self.bound.iter().any(|name| is_tool_result(name))
    }

    #[inline(always)]
    pub fn enter(&mut self, kind: AstKind<'a>) {
        use AstKind as K;
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        if self.depth > SCRIPT_DEPTH {
            self.refusal = Some(Refusal::Limit(LimitError::ScriptDepth));
        }
        self.needs_checking |= match kind {
            K::BindingIdentifier(id) => {
                let name = id.name.as_str();
                // Past a few names, looking through them costs more than the second pass.
                let is_doubtful = self.bound.len() > 64 || self.binds(name) || is_restricted_name(name);
                self.bound.push(name);
                is_doubtful
            }
            K::ArrowFunctionExpression(_) => {
                self.arrows.push(self.bound.len());
                false
            }
            K::IdentifierReference(id) => is_restricted_name(&id.name),
            K::IdentifierName(id) => id.name == "__proto__",
            K::StringLiteral(string) => {
                string.value == "__proto__"
                    || string
                        .raw
                        .is_some_and(|raw| raw.len() != string.value.len() + 2 && has_digit_escape(&raw))
            }
            K::NumericLiteral(number) => {
                number.raw.is_some_and(|raw| matches!(raw.as_bytes(), [b'0', b'0'..=b'9', ..]))
            }
            K::UnaryExpression(unary) => unary.operator == UnaryOperator::Delete,
            K::Function(function) => function.r#type != FunctionType::FunctionExpression && self.depth > 1,
            K::ObjectProperty(property) => property.kind.is_accessor(),
            K::VariableDeclarator(declarator) => declarator.init.is_none(),
            K::VariableDeclaration(declaration) => {
                if matches!(
                    declaration.kind,
                    VariableDeclarationKind::Using | VariableDeclarationKind::AwaitUsing
                ) {
                    self.refuse("`using` is not supported");
                }
                false
            }
            K::RegExpLiteral(literal) => {
                self.check_pattern(&literal.regex.pattern.text, &literal.regex.flags.to_inline_string())
            }
            K::CallExpression(call) => self.check_arguments(call.arguments.len()),
            K::NewExpression(call) => self.check_arguments(call.arguments.len()),
            K::JSXElement(element) => self.check_arguments(element.children.len()),
            K::JSXFragment(fragment) => self.check_arguments(fragment.children.len()),
            K::ImportExpression(import) if import.phase.is_none() => false,
            K::ImportExpression(_) | K::ImportMeta(_) | K::Decorator(_) | K::AccessorProperty(_) => {
                self.refuse("Modules and decorators are not supported");
                false
            }
            K::ArrayExpression(_)
            | K::ArrayPattern(_)
            | K::AssignmentExpression(_)
            | K::AssignmentPattern(_)
            | K::BinaryExpression(_)
            | K::BindingProperty(_)
            | K::BindingRestElement(_)
            | K::BlockStatement(_)
            | K::BooleanLiteral(_)
            | K::ChainExpression(_)
            | K::ComputedMemberExpression(_)
            | K::ConditionalExpression(_)
            | K::EmptyStatement(_)
            | K::ExpressionStatement(_)
            | K::ForStatement(_)
            | K::FormalParameter(_)
            | K::FormalParameters(_)
            | K::FunctionBody(_)
            | K::IfStatement(_)
            | K::LogicalExpression(_)
            | K::NullLiteral(_)
            | K::ObjectExpression(_)
            | K::ObjectPattern(_)
            | K::ParenthesizedExpression(_)
            | K::ReturnStatement(_)
            | K::SequenceExpression(_)
            | K::SpreadElement(_)
            | K::StaticMemberExpression(_)
            | K::TemplateElement(_)
            | K::TemplateLiteral(_)
            | K::UpdateExpression(_) => false,
            _ => true,
        };
    }

    #[inline(always)]
    pub fn leave(&mut self, kind: AstKind<'a>) {
        self.depth -= 1;
        if let AstKind::ArrowFunctionExpression(_) = kind {
            self.bound.truncate(self.arrows.pop().unwrap_or_default());
        }
    }

    /// oxc's parser of patterns recurses too, with far larger frames, so it is run apart.
    fn check_pattern(&mut self, pattern: &str, flags: &str) -> bool {
        const STACK_FOR_A_GROUP: usize = 32 << 10;
        let groups = pattern.matches(['(', '[']).count();
        if groups > SCRIPT_DEPTH {
            self.refusal = Some(Refusal::Limit(LimitError::ScriptDepth));
            return false;
        }
        let parse = || {
            LiteralParser::new(&Allocator::default(), pattern, Some(flags), Options::default()).parse().err()
        };
        let needed = (groups + 2) * STACK_FOR_A_GROUP;
        if let Some(error) = stacker::maybe_grow(needed, needed, parse) {
            self.refuse(&error.message);
        }
        false
    }

    fn check_arguments(&mut self, count: usize) -> bool {
        if count > ARGUMENTS {
            self.refuse("Too many arguments");
        }
        false
    }

    pub fn refuse(&mut self, reason: &str) {
        self.refusal.get_or_insert_with(|| Refusal::Syntax(reason.to_owned()));
    }
}

/// Strict mode forbids octal escapes.
fn has_digit_escape(raw: &str) -> bool {
    raw.as_bytes().windows(2).any(|pair| pair[0] == b'\\' && pair[1].is_ascii_digit())
}
