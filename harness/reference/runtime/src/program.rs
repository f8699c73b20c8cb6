//! A compiled program and its data.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::{Map, Value};

/// A compiled program and its data. It is cheap to clone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program {
    pub(crate) code: Arc<str>,
    /// JSON, with each value on a line of its own, so that the worker can find one without parsing any.
    pub(crate) constants: Arc<str>,
    /// JSON.
    pub(crate) app_data: Arc<str>,
}

impl Program {
    /// A program with no data. `code` is the body of a strict function of `DIL`, `__dil`, `GenUI` and the catalog's
    /// host components.
    pub fn new(code: impl Into<Arc<str>>) -> Self {
        Self { code: code.into(), constants: "{}".into(), app_data: "{}".into() }
    }

    /// Sets what `DIL.useConstants()` returns.
    pub fn with_constants(self, constants: &Map<String, Value>) -> Self {
        Self { constants: one_to_a_line(constants), ..self }
    }

    /// Sets the constants from a list, as the compiler gives them: the key of each is its index.
    pub fn with_constant_list(self, constants: &[Value]) -> Self {
        Self { constants: one_to_a_line(constants.iter().enumerate()), ..self }
    }

    /// Sets what `DIL.useAppData()` returns.
    pub fn with_app_data(self, app_data: &Value) -> Self {
        Self { app_data: app_data.to_string().into(), ..self }
    }

    /// The code.
    pub fn code(&self) -> &str {
        &self.code
    }
}

fn one_to_a_line<'a>(entries: impl IntoIterator<Item = (impl Serialize, &'a Value)>) -> Arc<str> {
    let mut json = Vec::with_capacity(4096);
    let mut serializer = serde_json::Serializer::with_formatter(&mut json, OuterLines { depth: 0 });
    serializer.collect_map(entries).expect("JSON can be written");
    simdutf8::basic::from_utf8(&json).expect("JSON is UTF-8").into()
}

/// Puts a line break before and after each of the outermost object's values.
struct OuterLines {
    depth: usize,
}

impl Formatter for OuterLines {
    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(if self.depth == 1 { b":\n" } else { b":" })
    }

    fn end_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 0 { b"\n" } else { b"" })
    }
}
