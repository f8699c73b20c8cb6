//! The benchmark: how much of production's cadence an implementation uses. See docs/benchmarks.md.
//!
//! ```text
//! inputs ─► a workload for each round ─► each implementation in turn ─► checked samples ─► results
//! ```

mod check;
mod input;
pub mod interactions;
mod measure;
mod memory;
mod results;
mod samples;
mod stopwatch;
pub mod workload;

use std::time::Duration;

pub use input::{Input, size_in_words};
pub use measure::{Contender, Plan};
pub use results::{Conformance, Growth, Measurement, Problem, Results, Ticks, Work, duration_in_words};
pub use samples::Samples;

/// The time between two of production's recompiles.
pub const CADENCE: Duration = Duration::from_millis(290);
/// The code points that arrive in one tick. It cuts a source of 23,422 into 171 chunks.
pub const TICK_CHARACTERS: usize = 137;
