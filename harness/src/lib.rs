//! The DIL conformance harness, and the `dil` command.
//!
//! ```text
//! corpus + golden ─► cases ─► an implementation (the reference, or an adapter) ─► checks ─► run log ─► reports
//! ```

pub mod bench;
pub mod case;
pub mod checks;
pub mod commands;
pub mod conversation;
pub mod fuzz;
pub mod implementation;
pub mod import;
pub mod input;
pub mod lint;
pub mod player;
pub mod preview;
pub mod protocol;
pub mod report;
pub mod run;
pub mod spec;
pub mod terminal;
pub mod trial;
pub mod verdict;
