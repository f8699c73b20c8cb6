use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Map, PropType};

/// Something that a tag can name.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Component {
    /// The tag name.
    pub name: String,
    /// Who draws it.
    pub kind: Kind,
    /// What it is for.
    pub description: Option<String>,
    /// How text between its tags is read.
    pub content: Content,
    /// Whether the tag is part of a paragraph that shares its line.
    pub joins_paragraph: bool,
    /// Its props. The list is complete for native components only.
    pub props: Map<Prop>,
    /// The definition of a [`Kind::Composite`].
    pub composite: Option<Composite>,
}

/// Who draws a component.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The host, from its design system.
    Native,
    /// The host, inside `svg`. It takes any attribute.
    Svg,
    /// The host, from data that the server resolves. ChatGPT's client always has it.
    Eager,
    /// Like [`Kind::Eager`], but ChatGPT's client loads it on demand.
    Lazy,
    /// The program: it is written in DIL, and compiled into each program that uses it.
    Composite,
}

impl Kind {
    /// Whether the server resolves it, so that it has a resolution id and is a required component.
    pub fn is_resolved(self) -> bool {
        matches!(self, Self::Eager | Self::Lazy)
    }

    /// Whether its name starts with a capital, so that a program refers to it by an identifier.
    pub fn is_capitalised(self) -> bool {
        !matches!(self, Self::Native | Self::Svg)
    }
}

/// How text between a component's tags is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    /// As Markdown blocks.
    Flow,
    /// As Markdown blocks, but plain text on the opening tag's line is a direct child.
    Item,
    /// As inline Markdown.
    Inline,
    /// As text, tags and expressions, without Markdown.
    Plain,
    /// Not at all: it goes to a widget as written.
    Raw,
    /// It has no children.
    None,
}

/// A prop of a component.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Prop {
    /// The values that it takes.
    pub accepts: PropType,
    /// Whether it holds visible text, which the compiler moves to the constants.
    pub is_text: bool,
    /// The value that the host, or a composite, assumes without it.
    pub default: Option<Value>,
}

/// A component that is written in DIL.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Composite {
    /// The name of its function in a program.
    pub function: String,
    /// Its DIL, in which its props and `children` are variables.
    pub source: String,
}
