//! The operators that a plan evaluates, each as a function that every realm has ready.

/// Each with how tightly it binds, and before any that it starts with.
pub(super) const BINARY: [(&str, u8); 15] = [
    ("||", 1),
    ("&&", 2),
    ("===", 3),
    ("!==", 3),
    ("==", 3),
    ("!=", 3),
    ("<=", 4),
    (">=", 4),
    ("<", 4),
    (">", 4),
    ("+", 5),
    ("-", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];
/// The indexes of `!a` and `a[b]`, which follow those.
pub(super) const NOT: usize = BINARY.len();
pub(super) const INDEX: usize = NOT + 1;

/// An array of the functions.
pub(in crate::worker) fn script() -> String {
    let binary: String = BINARY.iter().map(|(operator, _)| format!("(a,b)=>a{operator}b,")).collect();
    format!("[{binary}a=>!a,(a,b)=>a[b]]")
}
