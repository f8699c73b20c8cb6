//! The sizes past which something is shown more plainly. Nothing is refused or lost.

/// The most bytes of TeX that are typeset. More is shown as code.
pub const MATH_BYTES: usize = 8 << 10;
/// The most bytes of code that are highlighted.
pub const HIGHLIGHTED_BYTES: usize = 128 << 10;
/// The most rows of a chart that have dots and tooltips.
pub const CHART_TOOLTIP_ROWS: usize = 400;
/// How deep Markdown that is read at run time nests. Deeper content joins the level above.
pub const MARKDOWN_NESTING: usize = 64;
