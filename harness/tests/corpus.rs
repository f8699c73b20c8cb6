//! One test for each case in corpus/: the reference passes it and those derived from it, and its golden is current.

use std::path::Path;

use dil::case::{self, Folder};
use dil::implementation::Reference;
use dil::report::terminal::plain;
use dil::run::with_deep_stack;
use dil::trial::{Settings, Trial};
use dil::verdict::Fault;
use dil_compiler::Compiler;

fn reference() -> Reference {
    let mut reference = Reference::new(Compiler::default());
    reference.dil = env!("CARGO_BIN_EXE_dil").into();
    reference
}

fn case(path: &Path) -> datatest_stable::Result<()> {
    let id = path.strip_prefix("corpus")?.with_extension("").to_string_lossy().replace('\\', "/");
    let cases = case::load_case(&Folder::Disk("corpus".into()), &id, &Compiler::default())?;
    with_deep_stack(|| {
        let (mut subject, mut stand_in) = (reference(), reference());
        for case in &cases {
            let id = &case.info.id;
            let fail = |fault: Fault| -> ! {
                panic!("{id}: {}rerun: cargo run -- test --case {id}", plain(&fault.into_difference()))
            };
            let mut trial = Trial::new(&mut subject, &mut stand_in, Settings::default());
            case.check.judge(&mut trial).unwrap_or_else(|fault| fail(fault));

            let Some(path) = &case.golden_path else { continue };
            let golden = case.check.golden(&mut trial).unwrap_or_else(|fault| fail(fault));
            assert!(
                golden == std::fs::read_to_string(path).ok(),
                "{} is out of date: cargo run -- test --corpus corpus --accept --case {id}",
                path.display()
            );
        }
    });
    Ok(())
}

datatest_stable::harness! {
    { test = case, root = "corpus", pattern = r"\.toml$" },
}
