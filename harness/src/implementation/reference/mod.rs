//! The reference crates, as an [`Implementation`].

mod compile;
mod run;
mod stream;
mod time;

use std::path::PathBuf;

use dil_compiler::Compiler;

use super::Implementation;
use crate::protocol::{
    self, CompileRequest, Compiled, EncodeRequest, Encoded, Feature, Identity, PushRequest, Ran,
    ReplayRequest, Replayed, RunRequest, Stage, TimeRequest, Timed,
};
use crate::verdict::Fault;

/// The reference implementation, in this process.
pub struct Reference {
    /// The compiler, with the run's catalog and language.
    pub compiler: Compiler,
    /// The `dil` binary, which the runtime starts as its worker. By default, the one that is running.
    pub dil: PathBuf,
    identity: Identity,
    session: compile::Open,
    /// The runtime's workers. Unless it is set, one is started at the first run.
    pub pool: Option<dil_runtime::Pool>,
}

const STAGES: &[Stage] =
    &[Stage::Compile, Stage::Stream, Stage::Encode, Stage::Replay, Stage::Run, Stage::Sandbox];
const FEATURES: &[Feature] = &[
    Feature::Fallback,
    Feature::Diagnostics,
    Feature::Metadata,
    Feature::Compact,
    Feature::Resume,
    Feature::Operations,
    Feature::State,
    Feature::Actions,
    Feature::Host,
    Feature::Timing,
];

impl Reference {
    /// The reference, with this compiler.
    pub fn new(compiler: Compiler) -> Self {
        let identity = Identity {
            protocol: protocol::VERSION,
            name: "reference".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            language: "Rust".to_owned(),
            stages: STAGES.to_vec(),
            features: FEATURES.to_vec(),
        };
        let dil = std::env::current_exe().unwrap_or_else(|_| "dil".into());
        Self { compiler, dil, identity, session: None, pool: None }
    }
}

impl Implementation for Reference {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn compile(&mut self, request: &CompileRequest) -> Result<Compiled, Fault> {
        compile::compile(&self.compiler, request)
    }

    fn push(&mut self, request: &PushRequest) -> Result<Compiled, Fault> {
        compile::push(&self.compiler, &mut self.session, request)
    }

    fn run(&mut self, request: &RunRequest) -> Result<Ran, Fault> {
        run::run(self, request)
    }

    fn encode(&mut self, request: &EncodeRequest) -> Result<Encoded, Fault> {
        stream::encode(&self.compiler, request)
    }

    fn replay(&mut self, request: &ReplayRequest) -> Result<Replayed, Fault> {
        stream::replay(request)
    }

    fn time(&mut self, request: &TimeRequest) -> Result<Timed, Fault> {
        time::time(self, request)
    }
}
