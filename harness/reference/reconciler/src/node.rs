//! What a render gives: the tree that is wanted.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde_json::Value as Json;

use crate::{Props, Str, Value};

/// Tells a node from its siblings, across renders. A node without one is known by its index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(pub u64);

impl Key {
    /// The key for any value. Should two values ever give one key, the tree is still right: they count as
    /// duplicates.
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// A node that is wanted.
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// Text, with its key.
    Text(Str, Option<Key>),
    /// An element.
    Element(Element),
    /// An element that may be given again, with the key that counts for it here. The same `Arc` in the same place
    /// costs nothing to diff.
    Shared(Arc<Element>, Option<Key>),
}

/// An element that is wanted.
#[derive(Debug, Clone, PartialEq)]
pub struct Element {
    /// The component's name.
    pub type_name: Str,
    /// Its identity among its siblings.
    pub key: Option<Key>,
    /// Its props. One that is undefined is absent.
    pub props: Props,
    /// Its children.
    pub children: Vec<Node>,
}

impl Element {
    /// An element with no key, props or children.
    pub fn new(type_name: impl Into<Str>) -> Self {
        Self { type_name: type_name.into(), key: None, props: Vec::new(), children: Vec::new() }
    }

    /// Sets the key.
    pub fn key(mut self, key: Key) -> Self {
        self.key = Some(key);
        self
    }

    /// Sets a prop.
    pub fn prop(mut self, name: &str, value: impl Into<Value>) -> Self {
        match self.props.iter_mut().find(|(each, _)| **each == *name) {
            Some((_, old)) => *old = value.into(),
            None => self.props.push((name.into(), value.into())),
        }
        self
    }

    /// Adds a child.
    pub fn child(mut self, child: impl Into<Node>) -> Self {
        self.children.push(child.into());
        self
    }
}

impl Node {
    /// Reads a string or a `{type, props, children}`, which is how a [`crate::Tree`] is written.
    pub fn from_json(json: &Json) -> Option<Self> {
        if let Json::String(text) = json {
            return Some(text.as_str().into());
        }
        let mut element = Element::new(json.get("type")?.as_str()?);
        for (name, value) in json.get("props").and_then(Json::as_object).into_iter().flatten() {
            element.props.push((name.as_str().into(), value.into()));
        }
        for child in json.get("children").and_then(Json::as_array).into_iter().flatten() {
            element.children.push(Self::from_json(child)?);
        }
        Some(element.into())
    }

    pub(crate) fn key(&self) -> Option<Key> {
        match self {
            Self::Text(_, key) | Self::Shared(_, key) => *key,
            Self::Element(element) => element.key,
        }
    }

    pub(crate) fn type_name(&self) -> Option<&Str> {
        match self {
            Self::Text(..) => None,
            Self::Element(element) => Some(&element.type_name),
            Self::Shared(element, _) => Some(&element.type_name),
        }
    }
}

impl From<Element> for Node {
    fn from(element: Element) -> Self {
        Self::Element(element)
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Self::Text(text.into(), None)
    }
}

impl From<String> for Node {
    fn from(text: String) -> Self {
        Self::Text(text.into(), None)
    }
}
