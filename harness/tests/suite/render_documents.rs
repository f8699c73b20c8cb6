//! `dil render --format html` and `--format markdown`.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{Printed, dil, write};

pub fn render(input: impl Into<Vec<u8>>, format: &str, more: &[&str]) -> Printed {
    dil(["render", "-", "--format", format]).args(more).stdin(input).expect(0)
}

fn body(page: &str) -> &str {
    page.split_once("<body>").unwrap().1
}

/// An assistant's message as production stores it, from our compiler's output.
pub fn message(source: &str) -> Value {
    let compiled = dil(["compile", "-"]).stdin(source).expect(0).json();
    let mut message = turn("assistant", source);
    message["metadata"] = json!({"model_dil_v2": compiled});
    message
}

pub fn turn(role: &str, text: &str) -> Value {
    json!({"id": "m", "author": {"role": role}, "content": {"content_type": "text", "parts": [text]}})
}

#[test]
fn every_example_of_the_drawing_rules_gives_what_it_says() {
    let mut events = Parser::new(include_str!("../../../docs/spec/host.md"));
    let (mut source, mut page, mut checked) = (String::new(), String::new(), 0);
    while let Some(event) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) = event else { continue };
        let Some(Event::Text(block)) = events.next() else { panic!("an empty block after {source}") };
        match &*kind {
            "source" => (source, page) = (block.to_string(), render(&*block, "html", &[]).out),
            "markdown" => assert_eq!(render(&*source, "markdown", &[]).out, *block),
            "html" | "absent" => {
                for piece in block.lines() {
                    assert_eq!(body(&page).contains(piece), &*kind == "html", "{piece} in {}", body(&page));
                }
            }
            other => panic!("a block of {other}"),
        }
        checked += 1;
    }
    assert!(checked > 30);
}

#[test]
fn every_realistic_source_renders_without_a_warning() {
    let files = std::fs::read_dir("corpus/realistic").unwrap().map(|file| file.unwrap().path());
    for path in files.filter(|path| path.extension().unwrap() == "md") {
        let printed = dil(["render", "--format", "html"]).args([&path]).expect(0);
        assert_eq!(printed.err, "", "{path:?}");
        assert!(!body(&printed.out).contains("d-widget\""), "{path:?} has a component that is not drawn");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_capture_folder_gives_what_its_source_gives_with_its_saved_state() {
    for folder in std::fs::read_dir("../shared/captures").unwrap().map(|folder| folder.unwrap().path()) {
        let metadata: Value =
            serde_json::from_slice(&std::fs::read(folder.join("metadata.json")).unwrap()).unwrap();
        let state = metadata.get("view_state").unwrap_or(&json!({})).to_string();
        let markdown = || dil(["render", "--format", "markdown"]);
        let stored = markdown().args([&folder]).expect(0);
        let fresh =
            markdown().args([folder.join("source.dil.md")]).args(["--state", "-"]).stdin(state).expect(0);
        assert_eq!(stored.out, fresh.out, "{folder:?}");
        assert!(!stored.err.contains("warning"), "{}", stored.err);
    }
}

#[test]
fn an_export_follows_its_branch_with_saved_state_and_resolved_data() {
    let mut answer = message(
        "{@body const [n] = DIL.useState(1)}\n\nCups: {n}<Cite ref=\"turn0search0\"/>\n\n```sh\nbrew\n```",
    );
    answer["metadata"]["view_state"] = json!({"root": {"n": 7}});
    let results =
        answer["metadata"]["model_dil_v2"]["appData"]["opGenui"]["componentResults"].as_object_mut();
    results.unwrap().values_mut().next().unwrap()["state"] =
        json!({"sources": [{"url": "https://www.example.com/tea"}]});
    let export = json!([{"title": "Tea <time>", "current_node": "d", "mapping": {
        "a": {"message": turn("user", "How many <b>cups</b>?"), "children": ["b", "c"]},
        "b": {"message": turn("assistant", "Regenerated away"), "parent": "a"},
        "c": {"message": answer, "parent": "a", "children": ["d"]},
        "d": {"message": turn("assistant", "**Enjoy**\u{e200}cite\u{e202}turn0search0\u{e201}"), "parent": "c"},
    }}])
    .to_string();

    assert_eq!(
        render(&*export, "markdown", &[]).out,
        "# Tea \\<time>\n\n---\n\n**User**\n\nHow many \\<b>cups\\</b>?\n\n---\n\n**Assistant**\n\n\
         Cups: 7 ([example.com](https://www.example.com/tea))\n\n```sh\nbrew\n```\n\n---\n\n**Assistant**\n\n**Enjoy**\n"
    );
    render(&*export, "html", &["--conversation", "tea"])
        .says("<title>Tea &lt;time&gt;</title>")
        .says("How many &lt;b&gt;cups")
        .says(">Enjoy</strong>");
    dil(["render", "-", "--format", "html", "--conversation", "rice"])
        .stdin(export)
        .expect(2)
        .says("no conversation");
}

#[test]
fn a_program_that_fails_gives_its_fallback_without_markers() {
    let mut answer = message("See [the guide](https://example.com/guide).<Cite ref=\"turn0search0\"/>");
    answer["metadata"]["model_dil_v2"]["code"] = "throw new Error('broken')".into();
    let printed = render(answer.to_string(), "markdown", &[]);
    assert_eq!(
        printed.says("its fallback is shown").says("broken").out,
        "See [the guide](https://example.com/guide).\n"
    );
    render(json!({"message": answer}).to_string(), "html", &[]).says(r#"href="https://example.com/guide""#);
}

#[test]
fn the_options_make_output_repeatable_and_a_script_moves_it_on() {
    let source = "{@body const [n,setN] = DIL.useState(1)}\n<slider value={n} onChange={setN}/>\n\n\
        {(n*1000.5).toLocaleString()} at {new Date().getHours()}";
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("steps.json");
    write(&script, r#"[{"event":{"type":"slider","nth":0,"prop":"onChange","args":[3]}}]"#);
    let options =
        ["--now", "2026-10-05T00:30:00Z", "--timezone", "Asia/Tokyo", "--locale", "de-DE", "--script"];
    let printed = render(source, "markdown", &[&options[..], &[script.to_str().unwrap()]].concat());
    assert_eq!(printed.out, "[**3** (0 … 100)]\n\n3.001,5 at 9\n");
}

#[test]
fn a_page_has_a_script_only_for_frames_and_fetches_only_when_asked() {
    let image = "![a](https://example.com/a.png)";
    let page = render(image, "html", &[]).out;
    assert!(page.contains("script-src 'none'") && !page.contains("<script") && !page.contains("<img"));
    render(image, "html", &["--remote"])
        .says(r#"src="https://example.com/a.png""#)
        .says("img-src data: blob: https:");
    let fragment = render(image, "html", &["--fragment", "--theme", "dark"]).out;
    assert!(
        fragment.starts_with("<style>")
            && fragment.contains(r#"<div class="dil" dir="auto" data-theme="dark">"#)
    );
    dil(["render", "-", "--fragment"]).expect(2).says("need --format html");
}
