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
/// The indexes of `!a`, `a[b]` and `[...a]`, which follow those.
pub(super) const NOT: usize = BINARY.len();
pub(super) const INDEX: usize = NOT + 1;
pub(super) const SPREAD: usize = INDEX + 1;
/// The index of a function of `DIL` that does what nearly every program starts with.
pub(super) const MODEL_DATA: usize = SPREAD + 1;
pub(super) const READ_MODEL_DATA: &str = "DIL.useAppData((appData)=>appData.opGenui?.modelDataBindings??{})";

/// An array of the functions.
pub(in crate::worker) fn script() -> String {
    let binary: String = BINARY.iter().map(|(operator, _)| format!("(a,b)=>a{operator}b,")).collect();
    format!("[{binary}a=>!a,(a,b)=>a[b],a=>[...a],DIL=>{READ_MODEL_DATA}]")
}
