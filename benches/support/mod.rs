//! What the criterion benchmarks, the table of ratios and the snapshot of costs share.
#![allow(dead_code, reason = "each of the three uses a part")]

pub mod heap;
pub mod inputs;
pub mod rows;
pub mod runtimes;
pub mod work;
