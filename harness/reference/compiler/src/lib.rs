//! A resumable compiler for DIL.

mod diagnostic;
mod output;

pub use diagnostic::{Action, Code, Diagnostic};
pub use output::{Changes, GenuiComponent, Output, Resolution, Splice, Widget, WidgetKind};
