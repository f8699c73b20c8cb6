//! What judging a case gives.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Why a case did not pass.
#[derive(Debug, Clone, PartialEq)]
pub enum Fault {
    /// The answer is wrong.
    Wrong(Box<Difference>),
    /// The implementation does not claim to do this.
    Unsupported(String),
    /// It answered with an error.
    Rejected(String),
    /// It died, or did not keep to the protocol.
    Crash(String),
    /// It did not answer in time.
    Timeout(String),
    /// It was not asked, because it had been restarted too often.
    NotRun(String),
}

/// How an answer is wrong.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Difference {
    /// The check that found it, such as `state-survival`.
    pub check: String,
    /// What is wrong, in words that hold nothing particular to the case: failures are grouped by it.
    pub cause: String,
    /// Where in this case: a step, a prefix, a node.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub place: String,
    /// What was due.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub expected: String,
    /// What was given.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub actual: String,
}

/// How a case ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The answer is right, at the pass mark or above.
    Pass,
    /// See [`Fault::Wrong`].
    Fail,
    /// See [`Fault::Unsupported`].
    Unsupported,
    /// See [`Fault::Rejected`].
    Rejected,
    /// See [`Fault::Crash`].
    Crash,
    /// See [`Fault::Timeout`].
    Timeout,
    /// See [`Fault::NotRun`].
    NotRun,
}

/// How close a compiler's output is to what is due, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Rung {
    /// The same visible text
    Text,
    /// The same tree, in every branch and after each control is used
    Tree,
    /// The same syntax tree
    Syntax,
    /// The same bytes
    Bytes,
}

/// How many operations a case's steps took, and how many they needed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operations {
    /// What the implementation sent.
    pub count: usize,
    /// The least that would do.
    pub minimum: usize,
}

impl Difference {
    /// A difference with no detail yet.
    pub fn new(check: &str, cause: impl Display) -> Self {
        Self { check: check.to_owned(), cause: cause.to_string(), ..Self::default() }
    }

    /// Says where it is. An outer place is added after an inner one, and stands before it.
    pub fn at(mut self, place: impl Display) -> Self {
        self.place =
            if self.place.is_empty() { place.to_string() } else { format!("{place}, {}", self.place) };
        self
    }

    /// Adds the two texts. They may be long: reports show where they part.
    pub fn between(mut self, expected: impl Display, actual: impl Display) -> Self {
        self.expected = expected.to_string();
        self.actual = actual.to_string();
        self
    }

    /// Adds the first place where two JSON values differ, and what each has there. Key order is ignored.
    pub fn between_json(self, expected: &Value, actual: &Value) -> Self {
        let mut path = String::new();
        let (expected, actual) = first_difference(expected, actual, &mut path);
        let show = |value: Option<&Value>| value.map_or("(nothing)".to_owned(), Value::to_string);
        let difference = match (expected, actual) {
            (Some(Value::String(expected)), Some(Value::String(actual))) => self.between(expected, actual),
            _ => self.between(show(expected), show(actual)),
        };
        if path.is_empty() { difference } else { difference.at(path) }
    }
}

/// Descends to the first values that differ, and writes the way there to `path`.
fn first_difference<'a>(
    expected: &'a Value,
    actual: &'a Value,
    path: &mut String,
) -> (Option<&'a Value>, Option<&'a Value>) {
    let found = match (expected, actual) {
        (Value::Object(left), Value::Object(right)) => (left.keys().chain(right.keys()))
            .map(|key| (key.clone(), left.get(key), right.get(key)))
            .find(|(_, left, right)| left != right),
        (Value::Array(left), Value::Array(right)) => (0..left.len().max(right.len()))
            .find(|&index| left.get(index) != right.get(index))
            .map(|index| (index.to_string(), left.get(index), right.get(index))),
        _ => None,
    };
    let Some((key, left, right)) = found else { return (Some(expected), Some(actual)) };
    path.push('/');
    path.push_str(&key);
    left.zip(right).map_or((left, right), |(left, right)| first_difference(left, right, path))
}

impl Fault {
    /// The implementation does not declare this stage or feature.
    pub fn lacks(what: impl Display) -> Self {
        Self::Unsupported(format!("`{what}` is not declared"))
    }

    /// How a case with this fault ends.
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Wrong(_) => Outcome::Fail,
            Self::Unsupported(_) => Outcome::Unsupported,
            Self::Rejected(_) => Outcome::Rejected,
            Self::Crash(_) => Outcome::Crash,
            Self::Timeout(_) => Outcome::Timeout,
            Self::NotRun(_) => Outcome::NotRun,
        }
    }

    /// The fault as a log records it. Only the first line of a message is its cause, and failures are grouped by it.
    pub fn into_difference(self) -> Difference {
        let is_rejected = matches!(self, Self::Rejected(_));
        let (check, message) = match self {
            Self::Wrong(difference) => return *difference,
            other => (other.outcome().to_string(), other.to_string()),
        };
        let (cause, detail) = message.trim().split_once('\n').unwrap_or((message.trim(), ""));
        // The numbers in an implementation's own message are mostly positions, which differ from case to case.
        let general = if is_rejected { without_numbers(cause) } else { cause.to_owned() };
        Difference::new(&check, &general).between("", if general == cause { detail } else { message.trim() })
    }

    /// Says where a wrong answer is. See [`Difference::at`].
    pub fn at(self, place: impl Display) -> Self {
        match self {
            Self::Wrong(difference) => difference.at(place).into(),
            other => other,
        }
    }
}

/// The text with `N` for each number that is not part of a name.
fn without_numbers(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let is_in_word = |character: &char| character.is_ascii_alphanumeric() || *character == '_';
    let runs = characters.chunk_by(|left, right| is_in_word(left) == is_in_word(right));
    runs.flat_map(|run| if run.iter().all(char::is_ascii_digit) { &['N'][..] } else { run }).collect()
}

impl From<Difference> for Fault {
    fn from(difference: Difference) -> Self {
        Self::Wrong(Box::new(difference))
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Wrong(difference) => formatter.write_str(&difference.cause),
            Self::Unsupported(message)
            | Self::Rejected(message)
            | Self::Crash(message)
            | Self::Timeout(message)
            | Self::NotRun(message) => formatter.write_str(message),
        }
    }
}

impl Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl Display for Rung {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
