//! What the generator promises that takes the specification or the runtime to check.

use dil::spec::{Evidence, Spec};
use dil_compiler::Compiler;
use dil_generator::{Generator, Rules, Shape};

#[test]
fn a_source_uses_no_weaker_rule_than_is_allowed() {
    let mut misplaced = std::collections::BTreeSet::new();
    for (rules, weakest) in [(Rules::Observed, Evidence::Observed), (Rules::Reported, Evidence::Reported)] {
        for (shape, seed) in Shape::ALL.into_iter().flat_map(|shape| (0..10).map(move |seed| (shape, seed))) {
            let source = Generator::new(shape, 4000).with_rules(rules).seeded(seed);
            for used in Compiler::default().explain(&source, true).unwrap() {
                if Spec::builtin().rules[used.rule].evidence > weakest {
                    let place: String =
                        source.chars().skip(used.span.start).take(used.span.len().min(12)).collect();
                    misplaced.insert((used.rule, place));
                }
            }
        }
    }
    assert!(misplaced.is_empty(), "{misplaced:?}");
}

#[test]
fn every_shape_runs_without_an_error() {
    for shape in Shape::ALL {
        let source = Generator::new(shape, 60_000).with_rules(Rules::Chosen).seeded(1);
        let (tree, errors) = crate::limits::run(&Compiler::default().compile(&source).unwrap());
        assert_eq!(errors, [], "{shape:?}");
        assert_ne!(tree.root().text_content(), "", "{shape:?}");
    }
}
