//! What the compiler says when it drops or repairs something.

use std::ops::Range;

use serde::Serialize;

/// An entry of `recoveryDiagnostics`. Its JSON form has production's fields only.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What is wrong.
    pub code: Code,
    /// What the compiler did about it.
    pub action: Action,
    /// The line, from 1.
    pub line: u32,
    /// The column in code points, from 1.
    pub column: u32,
    /// `body`, `if` or `each`, where a directive is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directive: Option<&'static str>,
    /// The tag at fault, or the one whose prop is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    /// The prop at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prop: Option<String>,
    /// The bytes at fault, in [`crate::Session::source`].
    #[serde(skip)]
    pub span: Range<usize>,
    /// Why JavaScript was refused, in words.
    #[serde(skip)]
    pub reason: Option<String>,
}

/// What a [`Diagnostic`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// A `{` has no `}`.
    UnterminatedBracedValue,
    /// A tag has no `>`.
    UnterminatedTag,
    /// An element or block is not closed.
    UnclosedBlock,
    /// Display math is still open.
    IncompleteSource,
    /// The catalog has no such tag.
    UnknownComponent,
    /// The component has no such prop.
    UnknownProp,
    /// A literal has the wrong type for its prop.
    InvalidLiteral,
    /// Braces do not hold a JavaScript expression.
    InvalidExpression,
    /// A `{@body}` does not hold JavaScript statements.
    InvalidStatement,
    /// A `{@body}` declares a name that is taken.
    DuplicateDeclaration,
    /// A `{@…}`, `{#…}`, `{:…}` or `{/…}` is not one of DIL's.
    UnknownDirective,
    /// A closing tag, `{:else}` or `{/…}` belongs to nothing that is open.
    UnmatchedClose,
    /// A table row has more cells than the header.
    ExcessCell,
}

/// What the compiler did about a [`Diagnostic`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// It dropped what was unfinished, or closed what was open.
    RecoveredParse,
    /// It dropped an element, expression or block.
    OmittedNode,
    /// It dropped a prop.
    OmittedProp,
    /// It dropped a `{@body}`.
    OmittedStatement,
    /// It kept the source as text.
    KeptAsText,
}

impl Diagnostic {
    /// One with no line and column yet.
    pub(crate) fn new(code: Code, action: Action, span: Range<usize>) -> Self {
        Self {
            code,
            action,
            line: 0,
            column: 0,
            directive: None,
            component: None,
            prop: None,
            span,
            reason: None,
        }
    }

    pub(crate) fn recovered(code: Code, span: Range<usize>) -> Self {
        Self::new(code, Action::RecoveredParse, span)
    }

    pub(crate) fn in_directive(self, directive: Option<&'static str>) -> Self {
        Self { directive, ..self }
    }

    pub(crate) fn in_component(self, name: &str) -> Self {
        Self { component: Some(name.to_owned()), ..self }
    }

    pub(crate) fn because(self, reason: String) -> Self {
        Self { reason: Some(reason), ..self }
    }
}
