//! Prints the table of speed targets, each a ratio from samples that were taken by turns.
//!
//! ```text
//! cargo bench --bench ratios                    All of it, in about a minute
//! cargo bench --bench ratios -- compile tick    The rows whose work has one of these words
//! ```

mod growth;
mod processes;
mod responses;
#[path = "../support/mod.rs"]
mod support;
mod table;

use dil::bench::Input;
use dil_generator::Shape;
use support::{heap, inputs};
use table::Table;

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

fn main() {
    // Cargo and criterion's users pass options, none of which means anything here.
    let mut table = Table::new(std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect());
    responses::measure(
        &mut table,
        &[inputs::response(), Input::Generated(Shape::Dashboard, inputs::TYPICAL)],
    );
    growth::measure(&mut table);
    processes::measure(&mut table);
    table.conclude();
}
