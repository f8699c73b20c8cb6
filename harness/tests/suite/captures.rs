//! A capture matches within its three allowances, and no further.

use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{dil, edit, test_in, write};

const SOURCE: &str = r#"Prices<Cite ref="turn0view1"/> and more<Cite ref="turn0view2"/>

<segmented-control options={[{label:"Day",value:"d"}]}/>
<Chart content={spec}/>
A quote:
<StockChart ticker="ACME"/>

The end."#;

/// A capture of our own compiler, changed in each way that production's would differ.
fn capture() -> (TempDir, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let mut text = dil(["compile", "-", "--language", "zh"]).stdin(SOURCE).expect(0).out;
    let own: serde_json::Value = serde_json::from_str(&text).unwrap();
    let mut ids = Vec::new();
    for (id, number) in own["appData"]["opGenui"]["componentResults"].as_object().unwrap().keys().zip(1..) {
        ids.push(format!("abcdef00-0000-4000-8000-{number:012}"));
        text = text.replace(id, &ids[number - 1]);
    }
    let output: serde_json::Value = serde_json::from_str(&text).unwrap();
    let shim = dil_compiler::Compiler::default().library("Chart").unwrap().to_owned();
    let code =
        output["code"].as_str().unwrap().replace(&shim, "function DilChartContentPropShim(a){return a}");
    let fallback =
        output["fallbackMarkdown"].as_str().unwrap().replace("The end.", "| ACME | 12 |\n\nThe end.");
    let mut revision = dil(["compile", "-", "--partial"]).stdin(&SOURCE[..9]).expect(0).json();
    revision["source_chars"] = 9.into();

    let files = [
        ("source.dil.md", SOURCE.to_owned()),
        ("code.js", code),
        ("constants.json", output["constants"].to_string()),
        ("fallback.md", fallback),
        (
            "metadata.json",
            json!({"genui_components": output["genui_components"], "recoveryDiagnostics": null}).to_string(),
        ),
        ("revisions.jsonl", revision.to_string()),
    ];
    for (name, contents) in files {
        write(file(&folder, name), contents);
    }
    (folder, ids)
}

fn file(folder: impl AsRef<Path>, name: &str) -> std::path::PathBuf {
    folder.as_ref().join("corpus/shop").join(name)
}

#[test]
fn the_allowances_are_made_and_stated() {
    let (folder, _) = capture();
    let printed = test_in(&folder).expect(0);
    printed.says("reference: 2 pass").says("one-to-one renaming").says("chart shim").says("resolved data");
    assert!(!printed.out.contains("tree_range"));

    edit(file(&folder, "metadata.json"), r#""tree_range":["#, r#""tree_range":[9"#);
    test_in(&folder).expect(0).says("Known difference: `tree_range`");
}

#[test]
fn nothing_else_may_differ() {
    let ids = capture().1;
    let changes = [
        ("code.js", "body:0", "body:1", "the program's bytes differ"),
        ("code.js", "function DilChartContentPropShim", "function Shim", "the program's bytes differ"),
        ("constants.json", "Prices", "Price", "`constants` differs"),
        ("constants.json", &ids[0], &ids[1], "`constants` differs"),
        ("fallback.md", "- Day", "- Night", "the fallback differs"),
        ("fallback.md", "The end.", "The end!", "the fallback differs"),
        ("fallback.md", "不可用。", "不可用。\nMore.", "the fallback differs"),
        ("metadata.json", &ids[0], &ids[1], "`genui_components` differs"),
        ("metadata.json", r#""start_index":6"#, r#""start_index":7"#, "`genui_components` differs"),
        ("metadata.json", "null", r#"[{"code":"unknown_prop"}]"#, "`recoveryDiagnostics` differs"),
        ("revisions.jsonl", "unterminated_tag", "unclosed_block", "FAIL revision/shop/9"),
    ];
    let (folder, _) = capture();
    for (name, old, new, message) in changes {
        let path = file(&folder, name);
        let original = std::fs::read(&path).unwrap();
        edit(&path, old, new);
        test_in(&folder).args(["--minimise", "0"]).expect(1).says(message);
        write(&path, original);
    }
}

#[test]
fn a_formatted_program_is_compared_by_its_syntax_tree() {
    let (folder, _) = capture();
    let formatted = file(&folder, "code.formatted.js");
    std::fs::rename(file(&folder, "code.js"), &formatted).unwrap();
    edit(&formatted, r#"{"key":"body:0"}"#, "{\r\n  key: ('body:0'),\r\n}");
    edit(&formatted, "()=>(spec)", "(() => spec)");
    test_in(&folder).expect(0).says("was reformatted");

    edit(&formatted, "appData.opGenui?.model", "appData.opGenui.model");
    test_in(&folder).expect(1).says("syntax tree differs");
}

#[test]
fn a_broken_capture_is_refused_by_name() {
    let (folder, _) = capture();
    edit(file(&folder, "revisions.jsonl"), r#""source_chars":9"#, r#""source_chars":9999"#);
    test_in(&folder).expect(2).says("revisions.jsonl, line 1: source_chars is past the end");
    std::fs::remove_file(file(&folder, "code.js")).unwrap();
    test_in(&folder).expect(2).says("neither code.js nor code.formatted.js");
}
