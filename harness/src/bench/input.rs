//! What is timed: a file, or generated sources of one shape and size.

use dil_generator::{Generator, Shape};

/// A source, or a recipe for a new one in each round.
#[derive(Debug, Clone)]
pub enum Input {
    /// The same text in each round.
    File {
        /// Its name in results.
        name: String,
        /// The source.
        text: String,
    },
    /// Sources of this shape and about this many bytes.
    Generated(Shape, usize),
}

impl Input {
    /// Its name in results, such as `prose 25 KB`.
    pub fn name(&self) -> String {
        match self {
            Self::File { name, .. } => name.clone(),
            Self::Generated(shape, bytes) => format!("{} {}", shape.name(), size_in_words(*bytes)),
        }
    }

    /// The source for a seed.
    pub fn text(&self, seed: u64) -> String {
        match self {
            Self::File { text, .. } => text.clone(),
            Self::Generated(shape, bytes) => Generator::new(*shape, *bytes).seeded(seed),
        }
    }

    pub(super) fn shape(&self) -> Option<Shape> {
        if let Self::Generated(shape, _) = self { Some(*shape) } else { None }
    }
}

/// A size in decimal units.
///
/// ```
/// assert_eq!([200, 2_500, 25_000, 2_500_000].map(dil::bench::size_in_words), ["200 B", "2.5 KB", "25 KB", "2.5 MB"]);
/// ```
pub fn size_in_words(bytes: usize) -> String {
    let (unit, name) = match bytes {
        ..1_000 => (1.0, "B"),
        1_000..1_000_000 => (1e3, "KB"),
        _ => (1e6, "MB"),
    };
    format!("{} {name}", (bytes as f64 / unit * 10.0).round() / 10.0)
}
