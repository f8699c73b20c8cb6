//! The values that props hold, and their JSON form.

use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

/// Text that is cheap to clone.
pub type Str = Arc<str>;
/// Names a function that stays with the program.
pub type FunctionId = u32;
/// Named values in the order written. No name occurs twice.
pub type Props = Vec<(Str, Value)>;

/// A prop's value.
///
/// Equality is deep, ignores the order of an object's keys, and holds for two NaNs. In JSON, a function is
/// `{"$fn":ID}`, a messenger is `{"$messenger":ID}`, and `undefined` and non-finite numbers are written as
/// `JSON.stringify` writes them.
#[derive(Debug, Clone, Default)]
pub enum Value {
    /// No value. Setting a prop to it removes the prop.
    #[default]
    Undefined,
    /// `null`.
    Null,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    String(Str),
    /// An array.
    Array(Vec<Value>),
    /// A plain object.
    Object(Props),
    /// A handler.
    Function(FunctionId),
    /// An element inside an array or object. A prop that is itself an element becomes a child.
    Element(Box<ValueElement>),
    /// The children of a fragment inside an array or object.
    Fragment(Box<Value>),
    /// The id of a messenger's channel.
    Messenger(Str),
}

/// See [`Value::Element`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ValueElement {
    /// The component's name.
    #[serde(rename = "type")]
    pub type_name: Str,
    /// An object.
    pub props: Value,
    /// An array.
    pub children: Value,
}

impl Value {
    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The value of a number.
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The value of a boolean.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The items of an array.
    pub fn as_array(&self) -> Option<&[Value]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// The entries of an object.
    pub fn as_object(&self) -> Option<&[(Str, Value)]> {
        if let Self::Object(entries) = self { Some(entries) } else { None }
    }

    /// The id of a function.
    pub fn as_function(&self) -> Option<FunctionId> {
        if let Self::Function(id) = self { Some(*id) } else { None }
    }

    /// An object's entry.
    pub fn get(&self, name: &str) -> Option<&Value> {
        find(self.as_object()?, name)
    }

    /// Whether JavaScript takes it as true.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Undefined | Self::Null => false,
            Self::Bool(flag) => *flag,
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::String(text) => !text.is_empty(),
            _ => true,
        }
    }

    /// Whether it is [`Value::Undefined`].
    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Undefined)
    }

    /// Its JSON form.
    pub fn to_json(&self) -> Json {
        serde_json::to_value(self).expect("every key is a string")
    }
}

pub(crate) fn find<'a>(entries: &'a [(Str, Value)], name: &str) -> Option<&'a Value> {
    entries.iter().find(|(each, _)| **each == *name).map(|(_, value)| value)
}

pub(crate) fn same_text(left: &Str, right: &Str) -> bool {
    Arc::ptr_eq(left, right) || left == right
}

/// Finds entries by name: at once while the order is as expected, and through an index if a long list is not.
pub(crate) struct Lookup<'a> {
    entries: &'a [(Str, Value)],
    index: Option<std::collections::HashMap<&'a str, &'a Value>>,
}

impl<'a> Lookup<'a> {
    pub fn new(entries: &'a [(Str, Value)]) -> Self {
        Self { entries, index: None }
    }

    pub fn get(&mut self, name: &Str, likely_place: usize) -> Option<&'a Value> {
        match self.entries.get(likely_place) {
            Some((each, value)) if same_text(each, name) => Some(value),
            _ if self.entries.len() <= 16 => find(self.entries, name),
            _ => {
                let index = || self.entries.iter().map(|(name, value)| (&**name, value)).collect();
                self.index.get_or_insert_with(index).get(&**name).copied()
            }
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Undefined, Self::Undefined) | (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right || (left.is_nan() && right.is_nan()),
            (Self::String(left), Self::String(right)) | (Self::Messenger(left), Self::Messenger(right)) => {
                same_text(left, right)
            }
            (Self::Array(left), Self::Array(right)) => left == right,
            (Self::Object(left), Self::Object(right)) => {
                let mut lookup = Lookup::new(right);
                left.len() == right.len()
                    && left.iter().enumerate().all(|(at, (name, value))| lookup.get(name, at) == Some(value))
            }
            (Self::Function(left), Self::Function(right)) => left == right,
            (Self::Element(left), Self::Element(right)) => left == right,
            (Self::Fragment(left), Self::Fragment(right)) => left == right,
            _ => false,
        }
    }
}

/// Serialises entries as an object.
pub(crate) struct Entries<'a>(pub &'a [(Str, Value)]);

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let defined = self.0.iter().filter(|(_, value)| !value.is_undefined());
        serializer.collect_map(defined.map(|(name, value)| (name, value)))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn tagged<S: Serializer>(out: S, tag: &str, value: &impl Serialize) -> Result<S::Ok, S::Error> {
            let mut map = out.serialize_map(Some(1))?;
            map.serialize_entry(tag, value)?;
            map.end()
        }
        const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
        match self {
            Self::Undefined | Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => {
                serializer.serialize_i64(*number as i64)
            }
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) => items.serialize(serializer),
            Self::Object(entries) => Entries(entries).serialize(serializer),
            Self::Function(id) => tagged(serializer, "$fn", id),
            Self::Element(element) => element.serialize(serializer),
            Self::Fragment(children) => children.serialize(serializer),
            Self::Messenger(channel) => tagged(serializer, "$messenger", channel),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Json::deserialize(deserializer).map(|json| Self::from(&json))
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => Self::Number(number.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::Array(items.iter().map(Self::from).collect()),
            Json::Object(entries) => {
                let only = |tag| entries.get(tag).filter(|_| entries.len() == 1);
                if let Some(id) = only("$fn").and_then(|id| id.as_u64()?.try_into().ok()) {
                    Self::Function(id)
                } else if let Some(Json::String(channel)) = only("$messenger") {
                    Self::Messenger(channel.as_str().into())
                } else {
                    Self::Object(
                        entries.iter().map(|(name, value)| (name.as_str().into(), value.into())).collect(),
                    )
                }
            }
        }
    }
}

macro_rules! convert {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
convert!(bool => Bool, f64 => Number, i32 => Number, u32 => Number, &str => String, String => String, Str => String);
