//! JSX inside an expression, compiled to calls.

use oxc_ast::ast::{self, JSXAttributeItem, JSXAttributeValue, JSXChild, JSXElementName};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::rewrite::Rewriter;
use crate::text::{decode_entities, push_quoted};

impl<'a> Rewriter<'a, '_> {
    pub fn jsx(
        &mut self,
        span: Span,
        opening: Option<&ast::JSXOpeningElement<'a>>,
        children: &[JSXChild<'a>],
    ) {
        self.has_jsx = true;
        // `return<box/>` needs no space, but its call does.
        let follows_word = self.text[..span.start as usize].ends_with(|c: char| c.is_ascii_alphabetic());
        self.insert(span.start, "");
        self.out.push_str(if follows_word && !self.out.ends_with(',') {
            " __dil.jsx("
        } else {
            "__dil.jsx("
        });
        match opening {
            Some(opening) => self.opening_tag(opening),
            None => self.out.push_str("__dil.Fragment,null"),
        }
        for child in children {
            match child {
                JSXChild::Text(text) => self.child_text(&text.value),
                JSXChild::Element(element) => {
                    self.nested(",", element.span, |this| this.visit_jsx_element(element))
                }
                JSXChild::Fragment(fragment) => {
                    self.nested(",", fragment.span, |this| this.visit_jsx_fragment(fragment))
                }
                JSXChild::Spread(spread) => self.embedded(",...", &spread.expression),
                JSXChild::ExpressionContainer(container) => {
                    if let Some(expression) = container.expression.as_expression() {
                        self.embedded(",", expression);
                    }
                }
            }
        }
        self.out.push(')');
        self.skip_to(span.end);
    }

    fn opening_tag(&mut self, opening: &ast::JSXOpeningElement<'a>) {
        let name = opening.name.span().source_text(self.text);
        match opening.name {
            JSXElementName::Identifier(_) | JSXElementName::NamespacedName(_) => {
                push_quoted(&mut self.out, name)
            }
            _ => {
                // JSX takes names that JavaScript does not, such as `A-b` and `class.x`.
                self.audit.needs_checking |= !name.starts_with(|c: char| c.is_ascii_uppercase());
                if name.contains('-') {
                    self.audit.refuse("A component's name cannot hold a hyphen");
                }
                self.out.push_str(name);
            }
        }
        self.out.push_str(if opening.attributes.is_empty() { ",null" } else { ",{" });
        for attribute in &opening.attributes {
            match attribute {
                JSXAttributeItem::SpreadAttribute(spread) => self.embedded("...", &spread.argument),
                JSXAttributeItem::Attribute(attribute) => self.attribute(attribute),
            }
            self.out.push(',');
        }
        if !opening.attributes.is_empty() {
            self.out.pop();
            self.out.push('}');
        }
    }

    fn attribute(&mut self, attribute: &ast::JSXAttribute<'a>) {
        let name = attribute.name.span().source_text(self.text);
        self.audit.needs_checking |= name == "__proto__";
        push_quoted(&mut self.out, name);
        self.out.push(':');
        match &attribute.value {
            None => self.out.push_str("true"),
            Some(JSXAttributeValue::StringLiteral(string)) => {
                push_quoted(&mut self.out, &decode_entities(&string.value))
            }
            Some(JSXAttributeValue::Element(element)) => {
                self.nested("", element.span, |this| this.visit_jsx_element(element))
            }
            Some(JSXAttributeValue::Fragment(fragment)) => {
                self.nested("", fragment.span, |this| this.visit_jsx_fragment(fragment));
            }
            Some(JSXAttributeValue::ExpressionContainer(container)) => {
                match container.expression.as_expression() {
                    Some(expression) => self.embedded("", expression),
                    None => self.out.push_str("undefined"),
                }
            }
        }
    }

    fn embedded(&mut self, lead: &str, expression: &ast::Expression<'a>) {
        self.nested(lead, expression.span(), |this| this.operand(expression));
    }

    fn nested(&mut self, lead: &str, span: Span, visit: impl FnOnce(&mut Self)) {
        self.out.push_str(lead);
        self.skip_to(span.start);
        visit(self);
        self.insert(span.end, "");
    }

    /// JSX trims each line where it meets a line break, and joins what is left with spaces.
    fn child_text(&mut self, written: &str) {
        const SPACES: [char; 2] = [' ', '\t'];
        let last = written.matches('\n').count();
        let lines = written.split('\n').enumerate().map(|(index, line)| {
            let line = if index > 0 { line.trim_start_matches(SPACES) } else { line };
            if index < last { line.trim_end_matches(SPACES) } else { line }
        });
        let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        if !text.is_empty() {
            self.out.push(',');
            push_quoted(&mut self.out, &decode_entities(&text));
        }
    }
}
