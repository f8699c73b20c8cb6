//! A compiled program and its data.

use std::sync::Arc;

use serde::Serializer;
use serde_json::{Map, Value};

/// A compiled program and its data. It is cheap to clone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program {
    pub(crate) code: Arc<str>,
    /// JSON.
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
        Self { constants: serde_json::to_string(constants).expect("JSON can be written").into(), ..self }
    }

    /// Sets the constants from a list, as the compiler gives them: the key of each is its index.
    pub fn with_constant_list(self, constants: &[Value]) -> Self {
        let mut json = Vec::new();
        serde_json::Serializer::new(&mut json)
            .collect_map(constants.iter().enumerate())
            .expect("JSON can be written");
        Self { constants: str::from_utf8(&json).expect("JSON is UTF-8").into(), ..self }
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
