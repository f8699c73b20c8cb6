//! DIL's patch stream, with no I/O.

mod json;
pub mod limits;
mod protocol;
mod replay;

pub use json::parse_json;
pub use replay::{Channel, Fault, Gap, ReplayError, Replayer, Step};
