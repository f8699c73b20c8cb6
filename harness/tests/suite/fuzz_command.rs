//! `dil fuzz`.

use crate::support::{DIL, Dil, dil};

fn fuzz(adapter: &[&str]) -> Dil {
    dil(["fuzz", "--adapter", &shell_words::join(adapter)])
}

/// The reference, with `sed` between it and the harness.
#[cfg(unix)]
fn fuzz_edited(script: &str) -> Dil {
    fuzz(&["sh", "-c", r#""$0" adapter | sed -u "$1""#, DIL, script])
}

#[test]
fn the_reference_does_not_differ_from_itself() {
    let options = ["--seed", "1", "--count", "4", "--strict", "--require", "bytes", "--json"];
    let tally = fuzz(&[DIL, "adapter"]).args(options).expect(0).json();
    assert_eq!(tally["sources"], 4);
    assert!(tally["checks"].as_u64() >= Some(12), "{tally}");
    assert_eq!(tally["differences"], serde_json::json!([]));
}

#[test]
#[cfg(unix)]
fn a_difference_is_minimised_and_its_seed_finds_it_again() {
    let wrong = r#"s/jsx(\\"bold\\"/jsx(\\"italic\\"/g"#;
    let tally = fuzz_edited(wrong).args(["--seed", "1", "--count", "6", "--json"]).expect(1).json();
    let differences = tally["differences"].as_array().unwrap();
    let found = differences.iter().find(|found| found["stage"] == "compile").unwrap();
    let smallest = found["input"].as_str().unwrap();
    assert!(smallest.contains("**") && smallest.len() < 20, "{tally:#}");

    let again = fuzz_edited(wrong).args(["--seed", &found["seed"].to_string(), "--count", "1"]).expect(1);
    again.says(&format!("smallest│ {smallest}")).says(&format!("--seed {} --count 1", found["seed"]));
}

#[test]
#[cfg(unix)]
fn a_chosen_rule_is_held_against_an_adapter_only_if_asked() {
    // Only a `chosen` rule declares with `let` or `var`.
    let wrong = r#"s/\([{n]\)\(let\|var\) /\1\2  /g"#;
    let options = ["--seed", "1", "--count", "8", "--require", "bytes"];
    fuzz_edited(wrong).args(options).expect(0).says("0 differences");
    fuzz_edited(wrong).args(options).args(["--strict"]).expect(1).says("the program's bytes differ");
}

#[test]
fn an_adapter_that_cannot_start_is_bad_usage() {
    fuzz(&["no-such-adapter"]).expect(2).says("cannot start the adapter");
}
