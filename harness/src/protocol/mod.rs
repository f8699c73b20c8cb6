//! What the harness asks of an implementation, and what it gets back.
//!
//! These types are the adapter protocol's JSON (docs/adapters.md). A request never holds an expected result.

mod compile;
mod hello;
mod run;
mod shape;
mod stream;
mod time;
mod wire;

pub use compile::*;
pub use hello::*;
pub use run::*;
pub(crate) use shape::read_shape;
pub use stream::*;
pub use time::*;
pub use wire::*;

/// The protocol's version. New optional fields, methods and features do not change it.
pub const VERSION: u32 = 1;

/// For leaving a field out of the JSON.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
