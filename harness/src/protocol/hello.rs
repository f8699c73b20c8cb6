//! The handshake.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The first request that a process gets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HelloRequest {
    /// The newest version of the protocol that the harness speaks.
    pub protocol: u32,
    /// The catalog to use, whole, if the user gave one. See the catalog's own schema.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub catalog: Option<serde_json::Value>,
}

/// Who an implementation is, and what it does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    /// The version of the protocol that it speaks.
    pub protocol: u32,
    /// Its name in reports and baselines.
    pub name: String,
    /// Its own version.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// The programming language that it is written in.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub language: String,
    /// The stages that it implements.
    pub stages: Vec<Stage>,
    /// The optional outputs and inputs that it has.
    #[serde(default)]
    pub features: Vec<Feature>,
}

/// A part of the system that can be implemented alone.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// A source to a program: `compile`.
    Compile,
    /// A source in chunks to a program at each: `push`.
    Stream,
    /// A source in chunks to a patch stream: `encode`.
    Encode,
    /// A patch stream to its documents: `replay`.
    Replay,
    /// Programs and events to trees: `run`, with `program` steps.
    Run,
    /// Sources and events to trees, with no program between: `run`, with `source` steps.
    #[value(skip)]
    Render,
    /// `run`, for programs that are hostile.
    Sandbox,
}

/// An optional output or input. What is not declared is neither compared nor sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    /// It gives `fallbackMarkdown`.
    Fallback,
    /// It gives `recoveryDiagnostics`.
    Diagnostics,
    /// It gives `requiredComponents`, `appData`, `clientDefinedWidgets`, `appDirectiveSequenceActive` and
    /// `genui_components`.
    Metadata,
    /// Its `encode` takes the `compact` encoding.
    Compact,
    /// Its `replay` takes `resumed` connections.
    Resume,
    /// Its frames have `ops`.
    Operations,
    /// Its frames have `state`, and it takes saved state.
    State,
    /// Its frames have `actions`.
    Actions,
    /// It takes `advance`, `appData` and `environment` steps, and joins host components to their data.
    Host,
    /// It wants each event's `path`.
    Paths,
    /// It answers `time`.
    Timing,
}

impl Identity {
    /// Whether it declares the stage.
    pub fn does(&self, stage: Stage) -> bool {
        self.stages.contains(&stage)
    }

    /// Whether a stage's score is its own to show: it declares the stage, or `render`, which stands for two.
    pub fn claims(&self, stage: Stage) -> bool {
        self.does(stage) || (self.does(Stage::Render) && matches!(stage, Stage::Compile | Stage::Run))
    }

    /// Whether it declares the feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
