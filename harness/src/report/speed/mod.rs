//! A benchmark's results, for a terminal and for the HTML page.

mod figures;
mod html;
mod plot;
mod terminal;

pub(super) use html::section;
pub use terminal::write;
