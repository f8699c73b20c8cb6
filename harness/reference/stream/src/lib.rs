//! Everything between a model's tokens and a client's message: DIL's patch stream, with no I/O.
//!
//! - [`Encoder`] turns a model's bytes into server-sent events, as ChatGPT does or in far fewer bytes.
//! - [`Replayer`] turns those events back into messages.
//! - [`Simulation`] plays a source through an encoder on a virtual clock, cut by a [`Chunking`], with late
//!   data from a [`Resolver`].
//!
//! ```
//! use dil_compiler::Compiler;
//! use dil_stream::{Chunking, Encoder, Fixtures, Options, Replayer, Simulation};
//!
//! let source = "Tea is **old**.";
//! let encoder = Encoder::new(&Compiler::default(), Options::default());
//! let mut replayer = Replayer::new();
//! for burst in Simulation::new("3".parse::<Chunking>()?.cut(source), encoder, Fixtures::default()) {
//!     replayer.push(burst?.text.as_bytes())?;
//! }
//! let message = &replayer.channels()[0].document()["message"];
//! assert_eq!(message["metadata"]["model_dil_v2"]["constants"]["1"], "old");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chunking;
mod encode;
mod json;
pub mod limits;
mod protocol;
mod replay;
mod resolver;
mod simulation;

pub use chunking::Chunking;
pub use encode::{Cadence, EncodeError, Encoder, Encoding, Options, Request, ResumeError};
pub use json::{json_kind, parse_json};
pub use replay::{Channel, Fault, Gap, ReplayError, Replayer, Step};
pub use resolver::{Answer, Failure, FailureCode, Fixtures, Reply, Resolver, Subject};
pub use simulation::{Burst, Simulation};
