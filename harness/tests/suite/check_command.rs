//! `dil check`, `dil catalog` and `dil completions`.

use std::path::PathBuf;

use serde_json::json;

use crate::support::{dil, write};

/// Each finding as `code line:column source`, and its message and help.
fn findings(source: &str) -> Vec<(String, String)> {
    let printed = dil(["check", "-", "--json"]).stdin(source).expect(1).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let finding = |each: &serde_json::Value| {
        let place =
            format!("{} {}:{} {}", text(&each["code"]), each["line"], each["column"], text(&each["source"]));
        (place, format!("{} {}", text(&each["message"]), text(&each["help"])))
    };
    printed["findings"].as_array().unwrap().iter().map(finding).collect()
}

fn sources(folder: &str) -> Vec<PathBuf> {
    let files =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.to_string_lossy().ends_with(".dil.md")).collect()
}

#[test]
fn each_kind_of_fault_is_found_at_its_place() {
    let state = "{@body const [n,setN] = DIL.useState(0)}\n";
    let cases = [
        ("<slidr/>".to_owned(), "unknown_component 1:1 <slidr/>", "did you mean `slider`?"),
        ("é <divider colour=\"subtle\"/>".into(), "unknown_prop 1:12 colour", "did you mean `color`?"),
        ("<row gap=\"1\"/>".into(), "invalid_literal 1:6 gap", "gap={2}"),
        ("<row justify=\"space-between\"/>".into(), "unknown_value 1:6 justify", "did you mean `between`?"),
        ("<box gap=\"lg\" background=\"tomato\"/>".into(), "unknown_value 1:6 gap", "a number in braces"),
        ("{#if false}<icon name=\"no-such\"/>{/if}".into(), "unknown_icon 1:18 name", "Lucide"),
        (
            "<icon name={1 ? \"no-such\" : \"x\"}/>".into(),
            "unknown_icon 1:17 \"no-such\"",
            "nothing is drawn",
        ),
        ("<box>\n<text>a</text>".into(), "unclosed_block 1:1 <box>", "add `</box>`"),
        (
            "{@body const total = 1}\n{#if false}{typeof x + totl}{/if}".into(),
            "undeclared_name 2:24 totl",
            "did you mean `total`?",
        ),
        ("{@body const t = () => setTimeout(t)}".into(), "undeclared_name 1:24 setTimeout", "DIL.useNow"),
        (
            "{@body const a = null}\n<text size={\"s\"+\"m\"} color={a.tint}>x</text>".into(),
            "expression_throws 2:29 a.tint",
            "on the first render",
        ),
        (
            "{@body const a = null}\n{@body const b = a.c}".into(),
            "expression_throws 2:8 const b = a.c",
            "TypeError",
        ),
        (
            format!("{state}<slider max={{3}} value={{n}} onChange={{setN}}/>{{[\"a\"][n].length}}"),
            "expression_throws 2:45 [\"a\"][n].length",
            "onChange of slider[0] with [3]",
        ),
        (
            format!("{state}<button onClick={{()=>n.a.b}}>x</button>"),
            "handler_throws 2:18 ()=>n.a.b",
            "onClick of button[0]",
        ),
        (
            "{@body const [s] = DIL.useState(new Set())}".into(),
            "state_not_saved 1:8 const [s] = DIL.useState(new Set())",
            "not JSON",
        ),
        (
            format!("{state}<button onClick={{()=>setN(Array(200).fill(0))}}>x</button>"),
            "state_not_saved 1:8 const [n,setN] = DIL.useState(0)",
            "at most 128",
        ),
        (
            format!("```html\n{}```", "<row><badge>a</badge></row>\n".repeat(10)),
            "fenced_interface 1:1 ```html",
            "remove the fence",
        ),
    ];
    for (source, place, words) in cases {
        let found = findings(&source);
        assert!(
            matches!(&found[..], [(at, said)] if at == place && said.contains(words)),
            "{source:?}: {found:?}"
        );
    }
}

#[test]
fn a_finding_is_an_excerpt_in_which_the_source_stays_text() {
    let printed = dil(["check", "-"]).stdin("Fine.\r\n\r\n\u{1b}[2J <slidr/>").expect(1);
    printed
        .says("error[unknown_component]")
        .says("3 | \\u{1b}[2J <slidr/>")
        .says("^^^^^^^^")
        .says("1 finding in 1 file");
    assert!(!printed.out.contains('\u{1b}'));
}

#[test]
fn a_file_that_cannot_be_read_does_not_hide_the_others() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("a.dil.md"), "<slidr/>");
    dil(["check", "missing.dil.md", "a.dil.md"])
        .within(&folder)
        .expect(2)
        .says("missing.dil.md")
        .says("a.dil.md:1:1");
}

#[test]
fn tool_results_are_checked_once_they_are_given() {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path().join("data.json"),
        json!({"opGenui": {"modelDataBindings": {"turn1item0": {}}}}).to_string(),
    );
    let source = "{turn1item0.price.amount}";
    dil(["check", "-"]).stdin(source).expect(0).says("--app-data");
    dil(["check", "-", "--app-data", "data.json"])
        .within(&folder)
        .stdin(source)
        .expect(1)
        .says("expression_throws");
}

#[test]
fn realistic_sources_and_the_prompts_example_are_clean() {
    dil(["check", "harness/src/commands/catalog/example.dil.md"])
        .args(sources("corpus/realistic"))
        .expect(0)
        .says("0 findings");
}

#[test]
#[ignore = "needs ../shared"]
fn captures_raise_only_what_production_reported() {
    for source in sources("../shared/captures") {
        let metadata: serde_json::Value =
            serde_json::from_slice(&std::fs::read(source.with_file_name("metadata.json")).unwrap()).unwrap();
        let reported = metadata["recoveryDiagnostics"].as_array().cloned().unwrap_or_default();
        let printed = dil(["check", "--json"]).args([&source]).expect(i32::from(!reported.is_empty())).json();
        let places = |list: &[serde_json::Value]| {
            Vec::from_iter(list.iter().map(|each| json!([each["code"], each["line"], each["column"]])))
        };
        assert_eq!(
            places(printed["findings"].as_array().unwrap()),
            places(&reported),
            "{}",
            source.display()
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn other_models_faults_are_explained() {
    for source in sources("../shared/messy-sources") {
        dil(["check"]).args([source]).expect(1).says("help:");
    }
}

#[test]
fn the_catalog_is_printed_in_each_form() {
    assert_eq!(dil(["catalog"]).expect(0).json()["components"]["slider"]["props"]["min"], "number");
    dil(["catalog", "slider"])
        .expect(0)
        .says("onChange")
        .says("(default 100)")
        .says("sliderStyle: continuous, stepped");
    dil(["catalog", "slidr"]).expect(2).says("did you mean `slider`?");
    dil(["catalog", "--list"]).expect(0).says("Cite\teager");
    assert_eq!(dil(["catalog", "--schema"]).expect(0).json()["title"], "DIL catalog");
}

#[test]
fn the_prompt_follows_the_catalog() {
    let folder = tempfile::tempdir().unwrap();
    let gauge =
        json!({"kind": "native", "description": "A dial.", "content": "none", "props": {"mood": "mood"}});
    write(
        folder.path().join("ours.json"),
        json!({"extends": false, "tokens": {"mood": ["calm"]}, "components": {"gauge": gauge}}).to_string(),
    );
    let ours = dil(["catalog", "--prompt", "--catalog", "ours.json"]).within(&folder).expect(0);
    ours.says("- `<gauge/>` A dial. Props: mood: mood.").says("- mood: calm");
    assert!(!ours.out.contains("<slider") && !ours.out.contains("<box"));
    dil(["catalog", "--prompt"]).expect(0).says("- `<slider/>`").says("## Example");
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        dil(["completions", shell]).expect(0).says("replay");
    }
}
