//! From a program's code to a script whose value is its function.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Types;

/// The function takes `DIL`, `__dil`, `GenUI`, and, under no name, the kernel's reporting guard and `watch`.
///
/// A host component is its own name, as a string, and only those that the code mentions are declared.
pub(super) fn script(code: &str, types: &Types) -> String {
    let mut script = String::with_capacity(code.len() + 256);
    script.push('{');
    for name in capitalised_words(code).filter(|word| types.contains(*word)).collect::<BTreeSet<_>>() {
        write!(script, "const {name}=\"{name}\";").expect("a string can be written");
    }
    // No parentheses round it: QuickJS would read all that they hold twice, to see whether an arrow follows.
    script.push_str("0,function(DIL,__dil,GenUI){");
    if code.contains("__dilSafe") {
        // A function declaration is hoisted, so it can be replaced before its first use.
        script.push_str("try{__dilSafe=arguments[4](__dilSafe)}catch{}");
    }
    script.extend([code, "\n}}"]);
    script
}

pub(super) fn is_in_word(byte: u8) -> bool {
    const IS_IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    IS_IN_WORD[byte as usize]
}

fn capitalised_words(code: &str) -> impl Iterator<Item = &str> {
    let bytes = code.as_bytes();
    let starts = (0..bytes.len())
        .filter(|&at| bytes[at].is_ascii_uppercase() && (at == 0 || !is_in_word(bytes[at - 1])));
    starts.map(|at| &code[at..at + bytes[at..].iter().take_while(|&&byte| is_in_word(byte)).count()])
}
