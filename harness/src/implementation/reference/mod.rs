//! The reference crates, as an [`Implementation`].

use super::Implementation;
use crate::protocol::{self, Feature, Identity, Stage};

/// The reference implementation, in this process.
pub struct Reference {
    identity: Identity,
}

const STAGES: &[Stage] = &[Stage::Compile, Stage::Stream];
const FEATURES: &[Feature] = &[Feature::Fallback, Feature::Diagnostics, Feature::Metadata];

impl Default for Reference {
    fn default() -> Self {
        let identity = Identity {
            protocol: protocol::VERSION,
            name: "reference".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            language: "Rust".to_owned(),
            stages: STAGES.to_vec(),
            features: FEATURES.to_vec(),
        };
        Self { identity }
    }
}

impl Implementation for Reference {
    fn identity(&self) -> &Identity {
        &self.identity
    }
}
