//! The checks: a module for each kind of case, and the two lists that name them.

pub mod compile;
pub mod run;
pub mod sandbox;
pub mod stream;

use crate::case::{CaseFile, Check, Derived, Source};

/// Reads a case of one kind.
pub type Loader = fn(&CaseFile) -> anyhow::Result<Box<dyn Check>>;

/// Every value that a case's `kind` may have.
#[rustfmt::skip]
pub const KINDS: &[(&str, Loader)] = &[
    ("compile", compile::load),
    ("encode", stream::load_encode),
    ("replay", stream::load_replay),
    ("scenario", run::scenario::load),
    ("sandbox", sandbox::load),
];

/// What makes more cases from each compiler case's source, and from each capture's.
#[rustfmt::skip]
pub const DERIVED: &[fn(&Source) -> Vec<Derived>] = &[
    stream::derive,
    run::survival::derive,
    run::operations::derive,
];
