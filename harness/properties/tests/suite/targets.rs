//! Each fuzz target, on its seeds, its kept findings and a seeded sample of inputs.

use std::fs;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn try_target(name: &str, check: fn(&[u8]), cases: u32) {
    crate::use_worker();
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz");
    assert!(fuzz.join(format!("fuzz_targets/{name}.rs")).exists(), "{name} is not a fuzz target");
    for folder in
        ["seeds", "findings"].map(|kind| fuzz.join(kind).join(name)).iter().filter(|path| path.exists())
    {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            println!("{}", path.display());
            check(&fs::read(path).unwrap());
        }
    }

    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let inputs = (proptest::bool::weighted(0.9), vec(any::<u8>(), 0..400));
    let outcome = TestRunner::new(config).run(&inputs, |(are_dice, bytes)| {
        check(&[&[0][..usize::from(are_dice)], &bytes].concat());
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

macro_rules! targets {
    ($($name:ident: $cases:literal,)*) => {$(
        #[test]
        fn $name() {
            try_target(stringify!($name), dil_properties::$name::check, $cases);
        }
    )*};
}

targets! {
    text: 50,
    grammar: 300,
    stream: 150,
    tree: 1000,
    runtime: 100,
    host: 1500,
    readers: 400,
}
