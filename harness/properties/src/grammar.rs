//! Generated DIL compiles cleanly. Whole or mangled, its program parses and any chunking equals a fresh compile.

use dil_compiler::Compiler;
use dil_generator::{Dice, Generator, Rules, Shape, mangle, wild};

use crate::{compiler, shown};

/// Reads the bytes as the generator's choices.
pub fn check(input: &[u8]) {
    let mut dice = Dice::new(input);
    let mut cuts = Dice::seeded(dice.below(1 << 16) as u64);
    let source = any_source(&mut dice);
    compiler::compiles(&source);
    let longest = cuts.pick(&[4, 12, 60]);
    let ends = chunk_ends(&source, longest, &mut cuts);
    let one_in = ends.len() / 12 + 1;
    compiler::chunks_like_fresh(&source, ends, |_| cuts.one_in(one_in));
}

/// A source that is valid, mangled or wild.
pub(crate) fn any_source(dice: &mut Dice<'_>) -> String {
    match dice.below(4) {
        0 => valid_source(dice),
        1 => shown(wild(dice, 80)),
        _ => {
            // The generator may use up the dice, so the slips are drawn first.
            let slips: Vec<u8> = (0..24).map(|_| dice.below(256) as u8).collect();
            shown(mangle(&valid_source(dice), &mut Dice::new(&slips)))
        }
    }
}

/// A source that compiles without a diagnostic.
pub(crate) fn valid_source(dice: &mut Dice<'_>) -> String {
    let shape = if dice.one_in(4) { dice.pick(&Shape::ALL) } else { Shape::Mixed };
    let source = shown(Generator::new(shape, dice.within(1..=1500)).with_rules(Rules::Chosen).write(dice));
    let diagnostics = Compiler::default().compile(&source).expect("it is within the limits").diagnostics;
    assert!(diagnostics.is_empty(), "a valid source has {diagnostics:?}: {source:?}");
    source
}

/// Where chunks of up to `longest` bytes end, but for the last.
pub(crate) fn chunk_ends(source: &str, longest: usize, dice: &mut Dice<'_>) -> Vec<usize> {
    let next = |&end: &usize| Some(source.ceil_char_boundary(end + dice.within(1..=longest)));
    std::iter::successors(Some(0), next).take_while(|&end| end < source.len()).collect()
}
