//! The adapters that ship: the reference on the protocol, and the starters.

use serde_json::Value;

use crate::support::{DIL, dil, small_corpus, test_in, write};

#[test]
fn the_committed_schema_is_current() {
    let schema = dil(["adapter", "--schema"]).expect(0).out;
    let is_current = schema == include_str!("../../../docs/adapter.schema.json");
    assert!(is_current, "run: cargo run -- adapter --schema > docs/adapter.schema.json");
}

/// CI does the same for the whole suite.
#[test]
fn the_reference_gives_the_same_results_through_the_protocol() {
    let results = |options: &[&str]| {
        // Shards are dealt in turn, so this one has a few cases of every area and kind.
        let mut report = dil(["test", "--shard", "1/12", "--format", "json"]).args(options).expect(0).json();
        report["results"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|result| result["micros"] = Value::Null);
        report["results"].take()
    };
    assert_eq!(results(&["--adapter", &shell_words::join([DIL, "adapter"])]), results(&[]));
}

#[test]
fn the_user_s_catalog_reaches_an_adapter() {
    let folder = small_corpus();
    write(folder.path().join("own.json"), r#"{"components": {"gauge": {"kind": "native"}}}"#);
    write(folder.path().join("corpus/text/plain.dil.md"), "<gauge/>");
    dil(["test", "--corpus", "corpus", "--accept", "--catalog", "own.json"]).within(&folder).expect(0);
    let judge = || test_in(&folder).args(["--adapter", &shell_words::join([DIL, "adapter"])]);
    judge().args(["--catalog", "own.json"]).expect(0);
    judge().expect(1).says("unknown_component");
}

#[test]
fn the_guide_s_exchange_is_real() {
    let guide = include_str!("../../../docs/adapters.md");
    let lines = |mark| guide.lines().filter_map(move |line| line.strip_prefix(mark));
    let printed = dil(["adapter"]).stdin(lines("→ ").collect::<Vec<_>>().join("\n")).expect(0);
    assert_eq!(printed.out.lines().count(), lines("← ").count());
    for (shown, real) in lines("← ").zip(printed.out.lines()) {
        let [shown, real] = [shown, real].map(|line| serde_json::from_str::<Value>(line).unwrap());
        assert_eq!(shown["id"], real["id"]);
        assert!(
            shown["result"].as_object().unwrap().keys().all(|key| real["result"].get(key).is_some()),
            "{real}"
        );
    }
}

fn starter_gets_a_score_and_a_small_failure(program: &str, file: &str) {
    let folder = small_corpus();
    let command =
        shell_words::join([program, &format!("{}/harness/adapters/{file}", env!("CARGO_MANIFEST_DIR"))]);
    let report = test_in(&folder).args(["--adapter", &command, "--format", "json"]).expect(1).json();
    let score = &report["implementations"][0];
    assert_eq!(score["levels"]["observed"], serde_json::json!({"passed": 1, "unsupported": 0, "total": 2}));
    assert_eq!(score["rungs"]["observed"]["tree"], 1);
    assert_eq!(score["causes"][0]["cases"], serde_json::json!(["text/bold"]));
    let smallest = score["causes"][0]["minimised"]["input"].as_str().unwrap();
    assert!(smallest.contains('*') && smallest.len() < 20, "{smallest:?}");
}

#[test]
#[ignore = "needs Node"]
fn the_node_starter_works() {
    starter_gets_a_score_and_a_small_failure("node", "node/adapter.mjs");
}

#[test]
#[ignore = "needs Python"]
fn the_python_starter_works() {
    starter_gets_a_score_and_a_small_failure("python3", "python/adapter.py");
}
