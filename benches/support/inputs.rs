//! The sources.

use std::fs;
use std::path::Path;

use dil::bench::Input;
use dil_generator::Shape;

pub const SHAPES: [Shape; 7] = [
    Shape::Dashboard,
    Shape::Prose,
    Shape::Cjk,
    Shape::Markup,
    Shape::Statements,
    Shape::Table,
    Shape::Paragraph,
];
pub const SIZES: [usize; 5] = [200, 6_000, TYPICAL, 250_000, 2_500_000];
/// The size of a long response.
pub const TYPICAL: usize = 25_000;

pub const OPERATIONS_DASHBOARD: &str = include_str!("../../corpus/realistic/operations-dashboard.dil.md");

/// A real response: the file or shape that `DIL_SOURCE` names, or the longest capture, or the corpus's longest.
pub fn response() -> Input {
    let file = |name: &str, text| Input::File { name: name.to_owned(), text };
    if let Ok(name) = std::env::var("DIL_SOURCE") {
        return match Shape::ALL.into_iter().find(|shape| shape.name() == name) {
            Some(shape) => Input::Generated(shape, TYPICAL),
            None => file(
                "DIL_SOURCE",
                dil::input::read_source(Path::new(&name)).expect("DIL_SOURCE names a source"),
            ),
        };
    }
    match fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../shared/captures/billing-dashboard/source.dil.md"
    )) {
        Ok(text) => file("billing-dashboard", text),
        Err(_) => file("operations-dashboard", OPERATIONS_DASHBOARD.to_owned()),
    }
}

/// The response, then every shape at every size.
pub fn all() -> Vec<Input> {
    let generated = SHAPES.into_iter().flat_map(|shape| SIZES.map(|bytes| Input::Generated(shape, bytes)));
    let response = Some(response()).filter(|input| matches!(input, Input::File { .. }));
    response.into_iter().chain(generated).collect()
}

/// The source's statements, then `opening`, then its markup this many times.
pub fn with_markup_repeated(source: &str, opening: &str, times: usize) -> String {
    let last_statement = source.rfind("{@body").unwrap_or(0);
    let (statements, markup) =
        source.split_at(source[last_statement..].find("\n<").map_or(0, |end| last_statement + end));
    format!("{statements}\n{opening}{}", format!("{markup}\n").repeat(times))
}

/// One `{@body}` that declares a long list.
pub fn one_statement(bytes: usize) -> String {
    let rows = (0..bytes / 40).map(|row| format!("{{id:{row:5},label:\"Row\",cost:rate*{row:5}}},\n"));
    format!("{{@body const rate = 2}}\n{{@body const rows = [{}]}}\n", rows.collect::<String>())
}

/// Statements and markup by turns, so that each statement changes the middle of the program.
pub fn interleaved(bytes: usize) -> String {
    (0..bytes / 80)
        .map(|row| format!("{{@body const total{row:05} = {row:5} * 2}}\n<text size=\"sm\">Total: {{total{row:05}}}</text>\n"))
        .collect()
}
