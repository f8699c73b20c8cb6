//! What must hold of the reference for every input.
//!
//! Each module's `check` takes any bytes, and panics if a property fails. The fuzz target of the same name, the
//! seeded tests and the kept findings all call it.

pub mod compiler;
pub mod grammar;
pub mod host;
pub mod readers;
pub mod runtime;
pub mod stream;
pub mod text;
pub mod tree;
pub mod worker;

use std::sync::LazyLock;

use dil_generator::Dice;

/// Prints a generated source if `DIL_FUZZ_SHOW` is set, since a panic in the reference does not.
fn shown(source: String) -> String {
    static IS_WANTED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("DIL_FUZZ_SHOW").is_some());
    if *IS_WANTED {
        eprintln!("source: {source:?}");
    }
    source
}

/// The two ways in which a target reads its input.
enum Input<'a> {
    /// After a zero byte: the choices that build something well-formed.
    Dice(Dice<'a>),
    /// Otherwise: what a user might give it.
    Raw(&'a [u8]),
}

impl<'a> Input<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        bytes.strip_prefix(&[0]).map_or(Self::Raw(bytes), |choices| Self::Dice(Dice::new(choices)))
    }
}
