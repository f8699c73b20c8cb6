use std::fmt;

use serde::{Deserialize, Serialize};

/// The values that a prop takes, written as `number|string`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct PropType(Vec<Alternative>);

/// One side of a `|` in a [`PropType`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Alternative {
    /// Any string.
    String,
    /// Any number.
    Number,
    /// `true` or `false`.
    Boolean,
    /// Any array.
    Array,
    /// Any object.
    Object,
    /// A handler.
    Function,
    /// An element, written as JSX.
    Element,
    /// Pixels, or a CSS length.
    Dimension,
    /// Quarters of a rem, or a CSS length.
    Spacing,
    /// A spacing, or one for each of `top`, `right`, `bottom`, `left`, `x` and `y`.
    Padding,
    /// A boolean, pixels, a CSS border, `{size, color, style}`, or one of those for each side.
    Border,
    /// `{light, dark}`.
    Themed,
    /// A CSS colour.
    CssColor,
    /// An array of `{value, label, disabled, description}`.
    Options,
    /// A member of the named token set.
    Token(String),
}

const NAMED: [(&str, Alternative); 14] = [
    ("string", Alternative::String),
    ("number", Alternative::Number),
    ("boolean", Alternative::Boolean),
    ("array", Alternative::Array),
    ("object", Alternative::Object),
    ("function", Alternative::Function),
    ("element", Alternative::Element),
    ("dimension", Alternative::Dimension),
    ("spacing", Alternative::Spacing),
    ("padding", Alternative::Padding),
    ("border", Alternative::Border),
    ("themed", Alternative::Themed),
    ("cssColor", Alternative::CssColor),
    ("options", Alternative::Options),
];

/// As much of a literal value as decides its type.
#[derive(Debug, Clone, Copy)]
pub enum Literal<'a> {
    /// `null`, which every prop takes.
    Null,
    /// `true`, `false` or a bare attribute.
    Boolean,
    /// A number.
    Number,
    /// A string.
    String(&'a str),
    /// An array.
    Array,
    /// An object.
    Object,
}

impl PropType {
    /// Its alternatives, as written.
    pub fn alternatives(&self) -> &[Alternative] {
        &self.0
    }

    /// Whether a literal has one of these types.
    ///
    /// Any string passes as a token: the sets are known only in part, and the host ignores a stranger.
    #[inline]
    pub fn admits(&self, literal: Literal<'_>) -> bool {
        use Alternative as A;
        self.0.iter().any(|alternative| match literal {
            Literal::Null => true,
            Literal::Boolean => matches!(alternative, A::Boolean | A::Border),
            Literal::Number => {
                matches!(alternative, A::Number | A::Dimension | A::Spacing | A::Padding | A::Border)
            }
            Literal::String(text) => match alternative {
                // A number with no unit is no CSS length, unless it is zero.
                A::Spacing | A::Padding => !text.parse::<f64>().is_ok_and(|number| number != 0.0),
                _ => matches!(
                    alternative,
                    A::String | A::Dimension | A::Border | A::CssColor | A::Token(_) | A::Element
                ),
            },
            Literal::Array => matches!(alternative, A::Array | A::Options),
            Literal::Object => matches!(alternative, A::Object | A::Padding | A::Border | A::Themed),
        })
    }
}

impl From<String> for PropType {
    fn from(written: String) -> Self {
        let alternative = |name: &str| match NAMED.iter().find(|(known, _)| *known == name) {
            Some((_, named)) => named.clone(),
            None => Alternative::Token(name.to_owned()),
        };
        Self(written.split('|').map(|name| alternative(name.trim())).collect())
    }
}

impl From<PropType> for String {
    fn from(accepts: PropType) -> Self {
        accepts.to_string()
    }
}

impl fmt::Display for Alternative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Token(set) => set,
            named => NAMED.iter().find(|(_, known)| known == named).map_or("", |(name, _)| name),
        })
    }
}

impl fmt::Display for PropType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Alternative::to_string).collect::<Vec<_>>().join("|"))
    }
}
