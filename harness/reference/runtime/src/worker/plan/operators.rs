//! The operators that a plan evaluates, each as a function that every realm has ready.

use super::engine::{self, Value};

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
/// The indexes of `!a`, `a[b]`, `[...a]` and `a.flat()`, which follow those.
pub(super) const NOT: usize = BINARY.len();
pub(super) const INDEX: usize = NOT + 1;
pub(super) const SPREAD: usize = INDEX + 1;
pub(super) const FLATTEN: usize = SPREAD + 1;
/// The index of a function that gives a loop's function the outer loops' parameters as its third argument.
pub(super) const ENCLOSE: usize = FLATTEN + 1;
/// The index of a function of `DIL` that does what nearly every program starts with.
pub(super) const MODEL_DATA: usize = ENCLOSE + 1;
pub(super) const READ_MODEL_DATA: &str = "DIL.useAppData((appData)=>appData.opGenui?.modelDataBindings??{})";

/// An array of the functions.
pub(in crate::worker) fn script() -> String {
    let binary: String = BINARY.iter().map(|(operator, _)| format!("(a,b)=>a{operator}b,")).collect();
    format!(
        "[{binary}a=>!a,(a,b)=>a[b],a=>[...a],a=>a.flat(),(f,...c)=>(a,b)=>f(a,b,c),DIL=>{READ_MODEL_DATA}]"
    )
}

/// The result, where Rust's is JavaScript's. Calling the engine would cost several times as much.
pub(super) fn shortcut(operator: usize, left: &Value, right: &Value) -> Option<Value> {
    let flag = |flag| Some(Value::new_bool(left.ctx().clone(), flag));
    let number = |number| Some(Value::new_number(left.ctx().clone(), number));
    if operator == NOT {
        return flag(!engine::is_truthy(left));
    }
    match (BINARY.get(operator)?.0, left.as_number().zip(right.as_number())) {
        ("===", _) => flag(left.strict_eq(right)),
        ("!==", _) => flag(!left.strict_eq(right)),
        ("<=", Some((a, b))) => flag(a <= b),
        (">=", Some((a, b))) => flag(a >= b),
        ("<", Some((a, b))) => flag(a < b),
        (">", Some((a, b))) => flag(a > b),
        ("+", Some((a, b))) => number(a + b),
        ("-", Some((a, b))) => number(a - b),
        ("*", Some((a, b))) => number(a * b),
        ("/", Some((a, b))) => number(a / b),
        _ => None,
    }
}
