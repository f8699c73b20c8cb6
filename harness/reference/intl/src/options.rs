//! An options bag, read with JavaScript's conversions.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use crate::{Error, Result};

/// The value of one option.
#[derive(Clone, Debug)]
pub enum Value {
    /// `null`, which is a value: only a missing option takes the default.
    Null,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(Cow<'static, str>),
    /// A list of strings, such as the resolved `pluralCategories`.
    List(Vec<&'static str>),
}

impl Value {
    fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "null".into(),
            Self::Bool(flag) => flag.to_string().into(),
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::List(items) => items.join(",").into(),
        }
    }

    fn number(&self) -> f64 {
        match self {
            Self::Null => 0.0,
            Self::Bool(flag) => f64::from(*flag),
            Self::Number(number) => *number,
            _ => match self.text().trim() {
                "" => 0.0,
                text => text.parse().unwrap_or(f64::NAN),
            },
        }
    }

    pub(crate) fn is_truthy(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(flag) => *flag,
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::Text(text) => !text.is_empty(),
            Self::List(_) => true,
        }
    }
}

/// Numbers compare by their bits, so that options can be the key of a cache.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Number(number) => number.to_bits().hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(items) => items.hash(state),
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<i16> for Value {
    fn from(number: i16) -> Self {
        Self::Number(number.into())
    }
}

impl From<&'static str> for Value {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

/// Options under their JavaScript names, in order. A name that a formatter does not know is ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options(Vec<(Cow<'static, str>, Value)>);

impl Options {
    /// No options.
    pub fn new() -> Self {
        Self::default()
    }

    /// These options and one more.
    #[must_use]
    pub fn with(mut self, name: impl Into<Cow<'static, str>>, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    /// Sets an option, in place of any value that it had.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: impl Into<Value>) {
        let name = name.into();
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, slot)) => *slot = value.into(),
            None => self.0.push((name, value.into())),
        }
    }

    /// The value of an option.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find_map(|(known, value)| (known == name).then_some(value))
    }

    /// Every name and value, in the order that they were set.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), value))
    }

    pub(crate) fn text(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name).map(Value::text)
    }

    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(Value::is_truthy)
    }

    /// An option that must be one of `allowed`.
    pub(crate) fn choice(&self, name: &str, allowed: &[&'static str]) -> Result<Option<&'static str>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        match allowed.iter().find(|choice| **choice == text) {
            Some(choice) => Ok(Some(choice)),
            None => Err(Error::Range(format!("{name} must be one of {}, not {text}", allowed.join(", ")))),
        }
    }

    /// An option that must be one of `allowed`, of which the first is the default.
    pub(crate) fn choice_or_first(&self, name: &str, allowed: &[&'static str]) -> Result<&'static str> {
        Ok(self.choice(name, allowed)?.unwrap_or(allowed[0]))
    }

    /// A numeric option within bounds, rounded down.
    pub(crate) fn integer(&self, name: &str, least: i16, most: i16) -> Result<Option<i16>> {
        let Some(number) = self.get(name).map(Value::number) else { return Ok(None) };
        if (f64::from(least)..=f64::from(most)).contains(&number) {
            Ok(Some(number as i16))
        } else {
            Err(Error::Range(format!("{name} value is out of range: it must be from {least} to {most}")))
        }
    }
}
