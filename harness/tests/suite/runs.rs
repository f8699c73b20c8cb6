//! `dil test`, `dil report` and `dil diff`: choosing cases, goldens, baselines, shards and reports.

use std::fs;

use tempfile::TempDir;

use crate::support::{DIL, dil, edit, small_corpus, test_in, write};

fn break_golden(folder: &TempDir, new: &str) {
    edit(folder.path().join("golden/text/bold.json"), r#""strong""#, &serde_json::json!(new).to_string());
}

#[test]
fn filters_choose_cases_and_choosing_none_is_an_error() {
    let folder = small_corpus();
    let chosen = |filters: &[&str]| {
        let report = test_in(&folder).args(filters).args(["--format", "json"]).expect(0).json();
        report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case["id"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(chosen(&["text"]), ["text/bold", "text/plain"]);
    assert_eq!(chosen(&["pl*", "--case", "blank/ours"]), ["blank/ours", "text/plain"]);
    assert_eq!(chosen(&["--skip", "text", "--evidence", "reported"]), ["blank/empty"]);
    assert_eq!(chosen(&["--rule", "markdown.*"]), ["text/bold"]);
    test_in(&folder).args(["text", "tex"]).expect(2).says("no case matches `tex`");
    test_in(&folder).args(["text", "--evidence", "chosen"]).expect(2).says("no case meets");
}

#[test]
fn a_case_that_fails_its_own_expectation_gets_no_golden() {
    let folder = small_corpus();
    let case = folder.path().join("corpus/text/new");
    write(case.with_extension("dil.md"), "Tea");
    let with = |rule, program| format!("about = 'A case.'\nrules = ['{rule}']\nexpect.program = '{program}'");
    let accept = || dil(["test", "--corpus", "corpus/text", "--accept"]).within(&folder);

    write(case.with_extension("toml"), with("program.shape", r#"J("text",null,K("Coffee"))"#));
    accept().expect(1).says("REFUSED text/new").says(r#"K("Tea")"#);
    test_in(&folder).expect(1).says("has no golden");

    write(case.with_extension("toml"), with("program.shap", ""));
    accept().expect(2).says("no rule `program.shap`");

    write(case.with_extension("toml"), with("program.shape", r#"J("text",null,K("Tea"))"#));
    accept().expect(0).says("1 written, 2 unchanged");
    test_in(&folder).expect(0);
}

#[test]
fn the_rerun_command_survives_the_shell() {
    let folder = small_corpus();
    break_golden(&folder, "weak");
    let odd = "it's $(here)";
    fs::create_dir(folder.path().join(odd)).unwrap();
    for part in ["corpus", "golden"] {
        fs::rename(folder.path().join(part), folder.path().join(odd).join(part)).unwrap();
    }
    let printed =
        dil(["test", "--stage", "compile", "--corpus", &format!("{odd}/corpus")]).within(&folder).expect(1);
    let rerun = printed.out.lines().find_map(|line| line.strip_prefix("  rerun")).unwrap();
    dil(&shell_words::split(rerun).unwrap()[1..]).within(&folder).expect(1).says("reference: 1 fail");
}

#[test]
fn a_baseline_excuses_exactly_what_it_records() {
    let folder = small_corpus();
    let run = |option: &str| dil(["test", "--corpus", "corpus", option, "known.json"]).within(&folder);
    let known = folder.path().join("known.json");
    edit(folder.path().join("golden/text/plain.json"), "return ", "return  ");
    run("--write-baseline").expect(0);
    let recorded = fs::read_to_string(&known).unwrap();
    assert!(recorded.contains(r#""text/plain": "fail at syntax""#), "{recorded}");
    run("--baseline").expect(0).says("every result is as the baseline records it");

    // A part of the cases neither finds the others stale nor drops them.
    run("--baseline").args(["blank"]).expect(0);
    run("--write-baseline").args(["blank"]).expect(0);
    assert_eq!(fs::read_to_string(&known).unwrap(), recorded);

    let changes = [
        ("fail at syntax", "fail at bytes", "lowered rung  text/plain"),
        ("text/plain", "text/gone", "no such case  text/gone"),
        ("text/plain", "text/bold", "new pass      text/bold"),
        ("text/plain", "text/bold", "new failure   text/plain"),
    ];
    for (old, new, message) in changes {
        write(&known, format!("\u{feff}{}", recorded.replace(old, new).replace('\n', "\r\n")));
        run("--baseline").expect(1).says(message);
    }

    write(&known, "notes that are not a baseline");
    run("--write-baseline").expect(2).says("cannot read known.json");
}

#[test]
fn shards_merge_into_the_whole_run_and_a_part_is_refused() {
    let folder = small_corpus();
    break_golden(&folder, "weak");
    let whole = test_in(&folder).args(["--log", "whole.jsonl", "--format", "markdown"]).expect(1);
    test_in(&folder).args(["--shard", "1/2", "--log", "1.jsonl"]).expect(1);
    test_in(&folder).args(["--shard", "2/2", "--log", "2.jsonl"]).expect(0);
    let report = |logs: &[&str]| dil(["report", "--format", "markdown"]).args(logs).within(&folder);

    assert_eq!(report(&["2.jsonl", "1.jsonl", "--report", "out"]).expect(1).out, whole.out);
    assert_eq!(report(&["out"]).expect(1).out, whole.out);
    report(&["1.jsonl"]).expect(2).says("2 of 4 cases");
    report(&["1.jsonl", "1.jsonl"]).expect(2).says("two results");

    let log = fs::read_to_string(folder.path().join("whole.jsonl")).unwrap();
    write(folder.path().join("cut.jsonl"), &log[..log.len() - 20]);
    report(&["cut.jsonl"]).expect(2).says("cut short");
    test_in(&folder).args(["blank", "--log", "other.jsonl"]).expect(0);
    report(&["whole.jsonl", "other.jsonl"]).expect(2).says("other cases");
    test_in(&folder).args(["--shard", "3/2"]).expect(2).says("I from 1 to N");
}

#[test]
fn a_diff_fails_only_for_the_worse() {
    let folder = small_corpus();
    test_in(&folder).args(["--log", "good.jsonl"]).expect(0);
    break_golden(&folder, "weak");
    test_in(&folder).args(["--log", "bad.jsonl"]).expect(1);
    dil(["diff", "good.jsonl", "bad.jsonl"]).within(&folder).expect(1).says("new failure   text/bold");
    dil(["diff", "bad.jsonl", "good.jsonl"]).within(&folder).expect(0).says("new pass      text/bold");
}

#[test]
fn hostile_text_stays_text_in_every_report() {
    let folder = small_corpus();
    break_golden(&folder, "</pre><script>x</script>\u{1b}[2J\u{ffff}\n```\n# ]]>");
    let printed = test_in(&folder).args(["--report", "out"]).expect(1);
    printed.says("</script>\\u{1b}[2J");
    let read = |name: &str| fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    for name in ["index.html", "junit.xml"] {
        let text = read(name);
        assert!(
            text.contains("&lt;script&gt;") && !text.contains("<script") && !text.contains('\u{1b}'),
            "{name}"
        );
    }
    assert!(!read("junit.xml").contains('\u{ffff}'));
    assert!(read("junit.xml").contains(r#"tests="4" failures="1" errors="0""#));
    assert!(read("report.md").contains("````text\n"));
    assert!(read("badge-reference-observed.svg").contains("compile 50%"));
}

#[test]
fn a_diff_marks_what_does_not_bind_and_compares_only_shared_cases() {
    let folder = small_corpus();
    let adapter = shell_words::join([DIL, "adapter"]);
    let log = |name: &str, filter: &str| {
        test_in(&folder).args(["--adapter", &adapter, "--log", name, filter]).expect(0)
    };
    log("all.jsonl", "*");
    edit(folder.path().join("golden/blank/ours.json"), "One", "Uno");
    log("blank.jsonl", "blank");
    log("text.jsonl", "text");

    let printed = dil(["diff", "all.jsonl", "blank.jsonl"]).within(&folder).expect(0);
    assert_eq!(
        printed.says("2 cases only in the earlier run, and 0 only in the later").out,
        "new failure   blank/ours: pass → fail (chosen, does not bind)\n\
         1 change in 2 shared cases, 0 for the worse among those that bind\n"
    );
    dil(["diff", "text.jsonl", "blank.jsonl"]).within(&folder).expect(2).says("no case in common");
}

#[test]
fn a_baseline_of_another_name_is_refused() {
    let folder = small_corpus();
    write(folder.path().join("known.json"), r#"{"version": 1, "implementations": {"other": {}}}"#);
    test_in(&folder)
        .args(["--baseline", "known.json"])
        .expect(2)
        .says("no entry for `reference` (it has `other`)");
    test_in(&folder).args(["--write-baseline", "known.json"]).expect(0);
    test_in(&folder).args(["--baseline", "known.json"]).expect(0);
}

#[test]
fn a_filter_that_nearly_matches_gets_a_hint() {
    let folder = small_corpus();
    let hints = [
        ("markdown.bold", "write --rule 'markdown.bold'"),
        ("--rule markdown", "did you mean --rule 'markdown.*'?"),
        ("--rule markdown.bolt", "did you mean --rule 'markdown.bold'?"),
        ("blnk", "did you mean `blank`?"),
        ("--case text/bolt", "did you mean `text/bold`?"),
        ("--case text", "--case takes a whole id"),
        ("--case capture/one", "with --corpus"),
        ("--adapter node adapter.mjs", r#"--adapter "node adapter.mjs""#),
    ];
    for (arguments, hint) in hints {
        test_in(&folder).args(arguments.split(' ')).expect(2).says(hint);
    }
}

#[test]
fn a_failure_names_its_rules_and_quotes_whitespace() {
    let folder = small_corpus();
    break_golden(&folder, "strong\u{a0}");
    let printed = test_in(&folder).args(["--require", "tree"]).expect(1);
    printed.says("differs in its whitespace").says("rules     markdown.bold (docs/spec/markdown.md)");
    printed.says("expected  \"strong\\u{a0}\"\n").says("got       \"strong\"\n");
}

#[test]
fn a_case_that_passes_alone_shows_its_input_and_rules() {
    let folder = small_corpus();
    let alone = || test_in(&folder).args(["--require", "tree", "--case", "text/plain"]).expect(0);
    alone().says("PASS text/plain").says("input   │ Good morning.").says("rules     program.shape");
    edit(folder.path().join("golden/text/plain.json"), "return ", "void 0;return ");
    alone().says("reaches tree").says("input   │ Good morning.");
}
