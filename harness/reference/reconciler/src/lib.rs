//! Trees to operations, the operations' binary form, and operations back to a tree.
//!
//! ```text
//! Node ─► Reconciler ─► Op ─► Encoder ─► Batch ─► decode ─► Op ─► Tree
//! ```
//!
//! ```
//! use dil_reconciler::{Element, Encoder, Key, Node, Reconciler, Tree};
//!
//! let list = |items: [&str; 3]| items.map(|item| Element::new("text").key(Key::of(item)).child(item).into());
//! let (mut reconciler, mut encoder, mut tree) = (Reconciler::default(), Encoder::default(), Tree::default());
//! tree.apply(&reconciler.diff(list(["a", "b", "c"]).into()))?;
//!
//! let ops = reconciler.diff(list(["b", "c", "a"]).into());
//! assert_eq!(ops.len(), 1);
//! tree.apply(&encoder.encode(&ops).decode()?)?;
//! assert_eq!(tree.root().text_content(), "bca");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apply;
mod diff;
mod handlers;
mod moves;
mod node;
mod op;
mod tree;
mod value;
mod wire;

pub use apply::ApplyError;
pub use diff::Reconciler;
pub use node::{Element, Key, Node};
pub use op::{NodeId, Op, ROOT};
pub use tree::{NodeRef, Tree};
pub use value::{FunctionId, Props, Str, Value, ValueElement};
pub use wire::{Batch, DecodeError, Encoder};

/// How deep the nodes of a [`Tree`] may nest.
pub const MAX_TREE_DEPTH: usize = 2048;
/// How deep a decoded [`Value`] may nest.
pub const MAX_VALUE_DEPTH: usize = 100;

/// Goes one level into a tree, on a new stack if this one is nearly spent. The reserve is enough for the deepest value.
fn descend<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 4 << 20, work)
}
