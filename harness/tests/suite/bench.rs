//! `dil bench`. These check what it reports, and never how fast anything is.

use serde_json::{Value, json};

use crate::support::{dil, edit, write};

const SOURCE: &str = "{@body const [seats, setSeats] = DIL.useState(8)}\n\
    ## Team <plan>\n\n<slider min={1} max={20} value={seats} onChange={setSeats}/>\n\n{seats} seats\n";
const QUICK: [&str; 4] = ["bench", "--rounds", "1", "--no-score"];
const NODE_STARTER: &str = "node harness/adapters/node/adapter.mjs";

fn is_positive(figure: &Value) -> bool {
    figure.as_f64().is_some_and(|figure| figure > 0.0)
}

#[test]
fn the_reference_has_every_figure_for_a_file() {
    let printed = dil(QUICK).args(["--json", "-"]).stdin(SOURCE).expect(0).json();
    let [result] = &printed["results"].as_array().unwrap()[..] else {
        panic!("one result is due: {printed}")
    };
    assert_eq!((&result["implementation"], &result["bytes"]), (&json!("reference"), &json!(SOURCE.len())));
    let figures = "compile_us token_stream_ms first_render_us interaction_us tick_p50_us tick_p99_us tick_worst_us \
        cadence_share encode_ms bytes_sent replay_ms";
    for name in figures.split_whitespace() {
        assert!(is_positive(&result[name]), "{name} of {result}");
    }
    assert_eq!(is_positive(&result["peak_memory_bytes"]), cfg!(target_os = "linux"));
    assert_eq!(result["tick_stages"], json!(["compile", "run"]));
}

#[test]
fn generated_sizes_give_growth_and_the_page_plots_it() {
    let folder = tempfile::tempdir().unwrap();
    let printed =
        dil(QUICK).args(["--json", "--shape", "markup", "--size", "400,4000", "--seed", "5"]).expect(0);
    assert!(is_positive(&printed.json()["growth"][0]["compile"]), "{}", printed.out);

    write(folder.path().join("speed.json"), printed.out.replace("\"reference\"", "\"<script>\""));
    dil(["test", "markdown/list-start", "--log", "run.jsonl"]).within(&folder).expect(0);
    dil(["report", "run.jsonl", "--bench", "speed.json", "--report", "out"]).within(&folder).expect(0);
    // The folder's log keeps the benchmark.
    let page = dil(["report", "out", "--format", "html"]).within(&folder).expect(0);
    page.says("markup 4 KB").says("markup: token by token").says(">290 ms</text>").says("&lt;script&gt;");
    assert!(!page.out.contains("<script>"));
}

#[test]
fn bad_usage_is_refused() {
    dil(["bench", "no-such-file.dil.md"]).expect(2).says("no-such-file.dil.md");
    dil(["bench", "--adapter", "node", "adapter.mjs"]).expect(2).says("needs quotes");
    dil(["bench", "--size", "0"]).expect(2).says("--size");
    dil(["bench", "--shape", "prose,prose"]).expect(2).says("given twice");
    dil(["bench", "--adapter", "no-such-program"]).expect(2).says("cannot start the adapter");
}

#[test]
#[ignore = "needs Node"]
fn an_adapter_is_timed_by_round_trips_and_only_if_it_is_right() {
    let time = |source: &str, options: &[&str], status| {
        let command = dil(QUICK).args(["--json", "--adapter", NODE_STARTER, "-"]).args(options);
        command.stdin(source).expect(status).json()["results"][1].take()
    };
    let right = time("Two plain\n\nparagraphs.", &[], 0);
    assert!(is_positive(&right["compile_us"]) && is_positive(&right["tick_p99_us"]), "{right}");
    assert_eq!((&right["self_timed"], &right["tick_stages"]), (&json!(false), &json!(["compile"])));
    assert!(right["interaction_us"].is_null());

    let wrong = time(SOURCE, &[], 1);
    assert!(wrong["compile_us"].is_null() && wrong["tick_p99_us"].is_null(), "{wrong}");
    let problem = &wrong["problems"][0];
    assert_eq!(
        (&problem["work"], &problem["cause"]),
        (&json!("compile"), &json!("the visible text differs"))
    );
    assert!(is_positive(&time(SOURCE, &["--allow-wrong"], 1)["compile_us"]));
}

#[test]
#[ignore = "needs Node"]
fn a_file_is_timed_whatever_becomes_of_the_warm_up_and_problems_are_told_once() {
    let folder = tempfile::tempdir().unwrap();
    let adapter = folder.path().join("adapter.mjs");
    std::fs::copy("harness/adapters/node/adapter.mjs", &adapter).unwrap();
    edit(
        adapter,
        "  const paragraphs",
        "  if (source.includes('{')) throw Error('a brace');\n  const paragraphs",
    );
    let time =
        |source: &str| dil(QUICK).args(["--adapter", "node adapter.mjs", "-"]).within(&folder).stdin(source);

    assert!(is_positive(&time("Plain.").args(["--json"]).expect(0).json()["results"][1]["compile_us"]));
    let refused = time("{1}").expect(1);
    refused.says("node-starter (compile, ticks, token by token): Error: a brace\n");
    assert!(refused.out.matches("a brace").count() == 1 && !refused.out.contains("\\n"), "{}", refused.out);
    time("**Bold**").expect(1).says("expected  Bold\n").says("got       **Bold**\n").says("--allow-wrong");
}
