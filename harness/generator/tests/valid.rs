//! What the generator promises of its sources.

use dil_compiler::Compiler;
use dil_generator::{Dice, Generator, Rules, Shape};

fn assert_valid(source: &str) {
    let diagnostics = Compiler::default().compile(source).expect("within the limits").diagnostics;
    assert!(diagnostics.is_empty(), "{diagnostics:?} in:\n{source}");
}

#[test]
fn every_shape_is_valid_and_about_the_wanted_size() {
    for shape in Shape::ALL {
        for rules in [Rules::Observed, Rules::Reported, Rules::Chosen] {
            for (seed, bytes) in (0..20).map(|seed| (seed, 3000)).chain([(0, 1), (1, 100_000)]) {
                let source = Generator::new(shape, bytes).with_rules(rules).seeded(seed);
                assert!((bytes..bytes + 3000).contains(&source.len()), "{shape:?} {bytes}: {}", source.len());
                assert_valid(&source);
            }
        }
    }
}

#[test]
fn dice_that_run_out_end_the_source_validly() {
    let mut supply = Dice::seeded(1);
    for shape in Shape::ALL {
        for length in 0..60 {
            let bytes: Vec<u8> = (0..length).map(|_| supply.below(256) as u8).collect();
            let source =
                Generator::new(shape, 1 << 20).with_rules(Rules::Chosen).write(&mut Dice::new(&bytes));
            assert!(source.len() < 5000, "{shape:?}: {} bytes", source.len());
            assert_valid(&source);
        }
    }
}
