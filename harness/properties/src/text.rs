//! Any text compiles to a program that parses, and every chunking equals a fresh compile.

use crate::compiler;

/// About how many prefixes are compiled afresh. A text that is no longer has all of them compared.
const COMPARISONS: usize = 48;

/// Reads the bytes as a source.
pub fn check(input: &[u8]) {
    let source = &*String::from_utf8_lossy(input);
    compiler::compiles(source);
    let boundaries = || source.char_indices().map(|(at, _)| at);
    let stride = source.len() / COMPARISONS + 1;
    compiler::chunks_like_fresh(source, boundaries(), |end| end % stride == 0);
    compiler::chunks_like_fresh(source, boundaries().step_by(2 + source.len() % 11), |_| false);
}
