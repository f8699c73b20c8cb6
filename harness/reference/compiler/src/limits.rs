//! The sizes past which a source is refused. Below them, its program loads in V8 and QuickJS.

/// Bytes in a source.
pub const SOURCE_BYTES: usize = 8 << 20;
/// Levels of elements and blocks, Markdown's included, or of brackets in JavaScript.
pub const NESTING: usize = 256;
/// Bytes in one expression or directive. oxc is given a stack in proportion to them.
pub const SCRIPT_BYTES: usize = 256 << 10;
/// Levels in the syntax tree of one expression or statement.
pub const SCRIPT_DEPTH: usize = 800;
/// How deeply the program may nest, in calls. V8 parses about 1,380 on Node's default stack.
///
/// An element is 1, a guarded one 4.2, an `{#if}` 1.6 and 0.6 more for each earlier branch, an `{#each}` 9.6, and a
/// level of the source's deepest JavaScript 1.3.
pub const PROGRAM_DEPTH: usize = 1250;
/// Bytes of output that repeat something: the cells that fill short rows, the addresses of reference links, and the
/// prefixes of deep quotes and lists in the fallback.
pub const EXPANSION_BYTES: usize = 64 << 20;
/// Names that `{@body}` directives declare. QuickJS takes 65,535 in a function.
pub const DECLARATIONS: usize = 60_000;
/// Links, code fences, other widgets and resolved components. Each has records beside the program, of up to 3 KB.
pub const RECORDS: usize = 200_000;
/// Opening braces that are never closed. Each costs a search.
pub const UNCLOSED_BRACES: usize = 1000;

/// The limit that a source is past.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// See [`SOURCE_BYTES`].
    #[error("the source is over the size limit of {} MiB", SOURCE_BYTES >> 20)]
    SourceBytes,
    /// See [`NESTING`].
    #[error("the source is over the nesting limit of {NESTING} levels")]
    Nesting,
    /// See [`SCRIPT_BYTES`].
    #[error("an expression or statement is over the size limit of {} KiB", SCRIPT_BYTES >> 10)]
    ScriptBytes,
    /// See [`SCRIPT_DEPTH`].
    #[error("an expression or statement is over the nesting limit of {SCRIPT_DEPTH} levels of syntax")]
    ScriptDepth,
    /// See [`PROGRAM_DEPTH`].
    #[error(
        "the program would be over the nesting limit of {PROGRAM_DEPTH} calls: use fewer nested loops or branches"
    )]
    ProgramDepth,
    /// See [`EXPANSION_BYTES`].
    #[error("short table rows, reference links or deep quotes are over the expansion limit of {} MiB", EXPANSION_BYTES >> 20)]
    ExpansionBytes,
    /// See [`DECLARATIONS`].
    #[error("the source is over the limit of {DECLARATIONS} declared names")]
    Declarations,
    /// See [`RECORDS`].
    #[error("the source is over the limit of {RECORDS} links, code blocks and resolved components")]
    Records,
    /// See [`UNCLOSED_BRACES`].
    #[error("the source is over the limit of {UNCLOSED_BRACES} unclosed braces")]
    UnclosedBraces,
}
