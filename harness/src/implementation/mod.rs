//! What is judged: the reference, or an adapter, behind one interface.

mod adapter;
mod reference;
mod serve;

pub use adapter::{Adapter, Launch, REPLY_BYTES, Restarts, read_reply};
pub use reference::Reference;
pub use serve::serve;

use crate::protocol::{
    CompileRequest, Compiled, EncodeRequest, Encoded, Feature, Identity, PushRequest, Ran, ReplayRequest,
    Replayed, RunRequest, Stage, TimeRequest, Timed,
};
use crate::verdict::Fault;

/// An implementation of some stages of DIL. Each thread of a run has its own.
pub trait Implementation: Send {
    /// Who it is, and what it does.
    fn identity(&self) -> &Identity;

    /// Compiles a source.
    fn compile(&mut self, _request: &CompileRequest) -> Result<Compiled, Fault> {
        Err(Fault::lacks(Stage::Compile))
    }

    /// Takes the next chunk of a source.
    fn push(&mut self, _request: &PushRequest) -> Result<Compiled, Fault> {
        Err(Fault::lacks(Stage::Stream))
    }

    /// Writes a patch stream.
    fn encode(&mut self, _request: &EncodeRequest) -> Result<Encoded, Fault> {
        Err(Fault::lacks(Stage::Encode))
    }

    /// Applies a patch stream.
    fn replay(&mut self, _request: &ReplayRequest) -> Result<Replayed, Fault> {
        Err(Fault::lacks(Stage::Replay))
    }

    /// Runs a scenario.
    fn run(&mut self, _request: &RunRequest) -> Result<Ran, Fault> {
        Err(Fault::lacks(Stage::Run))
    }

    /// Does work and times it.
    fn time(&mut self, _request: &TimeRequest) -> Result<Timed, Fault> {
        Err(Fault::lacks(Feature::Timing))
    }

    /// The process that it runs in, if it has one of its own that is alive.
    fn process_id(&self) -> Option<u32> {
        None
    }

    /// What it has logged since the last call. It is shown beside a failure, and never judged.
    fn take_log(&mut self) -> String {
        String::new()
    }
}
