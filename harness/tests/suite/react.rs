//! The React adapter, which is the runtime's independent oracle.

use crate::support::dil;

const ADAPTER: &str = "node harness/adapters/react/adapter.js";

#[test]
#[ignore = "needs Node, and `npm ci` in harness/adapters/react"]
fn it_disagrees_with_the_reference_only_as_its_readme_explains() {
    let baseline = "harness/adapters/react/known-failures.json";
    dil([
        "test",
        "--adapter",
        ADAPTER,
        "--stage",
        "run",
        "--strict",
        "--minimise",
        "0",
        "--baseline",
        baseline,
    ])
    .expect(0);

    let known: serde_json::Value = serde_json::from_str(&std::fs::read_to_string(baseline).unwrap()).unwrap();
    let readme = include_str!("../../adapters/react/README.md");
    for case in known["implementations"]["react"].as_object().unwrap().keys() {
        assert!(readme.contains(&format!("`{case}`")), "the README does not explain {case}");
    }
}

#[test]
#[ignore = "needs Node, and `npm ci` in harness/adapters/react"]
fn it_times_itself() {
    let source = "corpus/realistic/mortgage-calculator.dil.md";
    let printed = dil(["bench", "--rounds", "1", "--no-score", "--adapter", ADAPTER, source]).expect(0);
    let row = |label| printed.out.lines().find(|line| line.trim_start().starts_with(label)).unwrap();
    assert_eq!(row("tick covers").split_whitespace().skip(2).collect::<Vec<_>>(), ["compile+run", "run"]);
    assert_eq!(row("interaction").matches('s').count(), 2, "{}", printed.out);
    assert!(!printed.out.contains("react *"));
}
