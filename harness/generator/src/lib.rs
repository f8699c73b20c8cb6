//! Generates DIL of a wanted size and shape, for fuzzers, property tests and benchmarks.
//!
//! A [`Generator`] writes valid sources: they compile without a diagnostic and run without an error. [`mangle`]
//! breaks one as a model might, and [`wild`] heaps up pieces of syntax. All draw on [`Dice`], which a seed or a
//! fuzzer's bytes drive.
//!
//! ```
//! use dil_generator::{Generator, Shape};
//!
//! let generator = Generator::new(Shape::Dashboard, 10_000);
//! let source = generator.seeded(7);
//! assert!(source.len() >= 10_000 && source.contains("DIL.useState"));
//! assert_eq!(source, generator.seeded(7));
//! ```

mod controls;
mod dice;
mod markdown;
mod markup;
mod script;
mod wild;
mod words;
mod writer;

pub use dice::Dice;
pub use wild::{FRAGMENTS, mangle, wild};
use writer::Writer;

/// What a source mostly consists of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// English Markdown: headings, paragraphs, lists, quotes, tables and fences.
    Prose,
    /// The same in Chinese.
    Cjk,
    /// Nested components with literal props.
    Markup,
    /// `{@body}` directives, and a little text that shows their results.
    Statements,
    /// One long Markdown table.
    Table,
    /// One long paragraph, on one line.
    Paragraph,
    /// State, derived data, tabs, controls, tables and charts: a fifth statements, the rest markup.
    Dashboard,
    /// Small pieces of all the others in any order, which is the best shape for finding faults.
    Mixed,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 8] = [
        Self::Prose,
        Self::Cjk,
        Self::Markup,
        Self::Statements,
        Self::Table,
        Self::Paragraph,
        Self::Dashboard,
        Self::Mixed,
    ];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Prose => "prose",
            Self::Cjk => "cjk",
            Self::Markup => "markup",
            Self::Statements => "statements",
            Self::Table => "table",
            Self::Paragraph => "paragraph",
            Self::Dashboard => "dashboard",
            Self::Mixed => "mixed",
        }
    }
}

/// The weakest level of the specification whose rules a source may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rules {
    /// Only what a production capture shows.
    Observed,
    /// Also what is reported of production: all that binds other implementations.
    Reported,
    /// Also what only the reference has chosen.
    Chosen,
}

/// A recipe for valid sources.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Generator {
    shape: Shape,
    bytes: usize,
    rules: Rules,
}

impl Generator {
    /// Sources of at least `bytes`, and little more, that use only [`Rules::Observed`].
    pub fn new(shape: Shape, bytes: usize) -> Self {
        Self { shape, bytes, rules: Rules::Observed }
    }

    /// The same recipe with other rules allowed.
    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// The source for a seed.
    pub fn seeded(self, seed: u64) -> String {
        self.write(&mut Dice::seeded(seed))
    }

    /// A source. It ends early if the dice run out.
    pub fn write(self, dice: &mut Dice<'_>) -> String {
        Writer::new(dice, self.rules, self.bytes).source(self.shape)
    }
}
