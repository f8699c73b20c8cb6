//! `dil stream`, `dil replay` and `dil import`, as a user runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Printed, dil};

const SOURCE: &str = "Tea 茶 is **old**.<Cite ref=\"turn0search1\"/>\n\n```js\nlet a\n```\n\n<text>{turn1product0.title}</text>";

/// A folder to run `dil` in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("a.dil.md", SOURCE);
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Printed {
        dil(arguments.split(' ')).within(&self.0).expect(status)
    }

    fn out(&self, arguments: &str) -> String {
        self.run(arguments, 0).out
    }

    fn json(&self, arguments: &str) -> Value {
        self.run(arguments, 0).json()
    }

    /// The source's stream, which is also written to `a.sse`.
    fn stream(&self, options: &str) -> String {
        let stream = self.out(&format!("stream a.dil.md {options}"));
        self.write("a.sse", &stream);
        stream
    }

    /// The source as a finished message.
    fn message(&self, id: &str, source: &str) -> Value {
        self.write("a.dil.md", source);
        self.stream("--chunk 1000");
        let mut message = self.json("replay a.sse")[0]["message"].take();
        message["id"] = id.into();
        message
    }

    fn import(&self, arguments: &str) -> Vec<PathBuf> {
        self.out(&format!("import {arguments}")).lines().map(|line| self.0.path().join(line)).collect()
    }
}

fn read(capture: &Path, file: &str) -> String {
    fs::read_to_string(capture.join(file)).unwrap()
}

fn events(stream: &str, count: usize) -> String {
    stream.split_inclusive("\n\n").take(count).collect()
}

/// A question, an answer that was regenerated, and the answer that replaced it.
fn conversation(old: &Value, new: &Value) -> Value {
    let question = json!({"id": "q", "author": {"role": "user"}, "content": {"parts": ["SECRET question"]}});
    json!({"title": "../Tea: a history", "current_node": "new", "conversation_id": "SECRET", "mapping": {
        "new": {"parent": "q", "message": new},
        "root": {"parent": null, "message": null},
        "old": {"parent": "q", "message": old},
        "q": {"parent": "root", "message": question},
    }})
}

#[test]
fn every_way_of_streaming_replays_to_the_compiled_source() {
    let folder = Folder::new();
    let compiled = folder.json("compile a.dil.md");
    for options in ["--chunk token", "--chunk 1 --encoding compact", "--chunk random:3 --paced"] {
        folder.stream(options);
        let message = &folder.json("replay a.sse --strict")[0]["message"];
        assert_eq!(message["content"]["parts"][0], SOURCE);
        for field in ["code", "constants", "fallbackMarkdown", "requiredComponents", "clientDefinedWidgets"] {
            assert_eq!(message["metadata"]["model_dil_v2"][field], compiled[field], "{field} with {options}");
        }
    }
}

#[test]
fn realtime_takes_at_least_productions_time() {
    let folder = Folder::new();
    let started = Instant::now();
    let stream = folder.stream("--chunk 4 --realtime");
    let updates = stream.matches("event: delta\n").count() as u32;
    assert!(updates > 1 && started.elapsed() >= Duration::from_millis(230) * (updates - 1));
}

#[test]
fn a_broken_connection_resumes_to_the_same_end() {
    let folder = Folder::new();
    let stream = folder.stream("--chunk 5");
    folder.write("first.sse", &stream[..events(&stream, 9).len() + 30]);
    folder.write("rest.sse", folder.out("stream a.dil.md --chunk 5 --after 9"));
    assert_eq!(folder.json("replay first.sse --resume 9:rest.sse --strict"), folder.json("replay a.sse"));

    let stopped = folder.run("replay first.sse --strict", 1);
    assert_eq!(stopped.out, folder.out("replay a.sse --until 9"));
    assert!(stopped.err.contains("event 10 is cut short") && stopped.err.contains("no [DONE] after event 9"));
    folder.run("stream a.dil.md --chunk 5 --after 9999", 2).says("cannot resume");
}

#[test]
fn states_are_printed_for_every_edit() {
    let folder = Folder::new();
    folder.write("a.dil.md", "abc");
    folder.stream("--chunk 1");
    let states = folder.out("replay a.sse --states");
    let states = states.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let texts: Vec<_> =
        states.filter_map(|state| state.pointer("/document/message/content/parts/0").cloned()).collect();
    assert_eq!(texts, ["a", "ab", "abc", "abc"]);
}

#[test]
fn a_malformed_event_is_named_and_what_came_before_is_printed() {
    let folder = Folder::new();
    let stream = folder.stream("--chunk 5");
    let batch = r#"{"p":"","o":"patch","v":[{"p":"/message/id","o":"remove"},{"p":"/message/content/parts/4000000000","o":"add","v":""}]}"#;
    folder.write("bad.sse", format!("{}event: delta\ndata: {batch}\n\n", events(&stream, 6)));
    let ran = folder.run("replay bad.sse", 2);
    assert_eq!(ran.out, folder.out("replay a.sse --until 6"));
    assert!(ran.err.contains("event 7") && ran.err.contains("past the end"), "{}", ran.err);
}

#[test]
fn a_log_saved_on_windows_replays_and_imports_the_same() {
    let folder = Folder::new();
    let saved = format!("\u{feff}{}", folder.stream("--chunk 9 --encoding compact").replace('\n', "\r\n"));
    folder.write("utf8.sse", saved.trim_end());
    folder.write("utf16.sse", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(folder.import("a.sse --out out").len(), 1);
    for name in ["utf8.sse", "utf16.sse"] {
        assert_eq!(folder.out(&format!("replay {name} --strict")), folder.out("replay a.sse"));
        assert_eq!(
            folder.import(&format!("{name} --out out")),
            [] as [PathBuf; 0],
            "the capture is already there"
        );
    }
}

#[test]
fn what_is_no_stream_or_conversation_is_refused() {
    let folder = Folder::new();
    for (name, content) in [
        ("empty", ""),
        ("cut.json", "[{\"mapping\":"),
        ("other.json", "{\"a\":1}"),
        ("export.zip", "PK\u{3}\u{4}"),
    ] {
        folder.write(name, content);
    }
    for name in ["a.dil.md", "empty", "cut.json", "other.json", "export.zip", "missing", "."] {
        for command in [format!("replay {name}"), format!("import {name} --out out")] {
            let ran = folder.run(&command, 2);
            assert_eq!(ran.out, "", "{command}");
            assert!(ran.err.contains(name), "{command}: {}", ran.err);
        }
    }
    assert!(!folder.0.path().join("out").exists());
}

#[test]
fn an_imported_stream_is_ground_truth_with_revisions_and_data() {
    let folder = Folder::new();
    folder.write("data.json", r#"{"tool_results": {"turn1product0": {"title": "Pot"}}}"#);
    let stream = folder.stream("--chunk 20 --data data.json");
    let capture = &folder.import("a.sse --out out")[0];
    assert_eq!(read(capture, "source.dil.md"), SOURCE);
    assert_eq!(read(capture, "revisions.jsonl").lines().count(), SOURCE.chars().count().div_ceil(20));
    let metadata: Value = serde_json::from_str(&read(capture, "metadata.json")).unwrap();
    assert_eq!(metadata["appData"]["opGenui"]["modelDataBindings"]["turn1product0"]["title"], "Pot");
    assert_eq!(metadata["content_references"][0]["content"], "let a");
    assert!(metadata["appData"].to_string().contains("Placeholder source"));

    folder.write("stopped.sse", events(&stream, 6));
    assert!(read(&folder.import("stopped.sse --out out")[0], "metadata.json").contains("\"partial\": true"));
    folder.run("test --corpus out", 0);
    fs::write(capture.join("constants.json"), r#"{"0": "Rice"}"#).unwrap();
    folder.run("test --corpus out", 1);
}

#[test]
fn an_export_gives_every_answer_and_nothing_private() {
    let folder = Folder::new();
    let (old, mut new) = (folder.message("SECRET-1", "Old."), folder.message("SECRET-2", "New."));
    new["metadata"]["request_id"] = "SECRET".into();
    new["metadata"]["content_references"] = json!([{"url": "https://example.com/f?id=1&sig=SECRET", "access_token": "SECRET", "owner": {"account_id": "SECRET"}}]);
    folder.write(
        "export.json",
        json!([conversation(&old, &new), {"title": "Empty", "mapping": {}}]).to_string(),
    );

    let captures = folder.import("export.json --out out");
    assert_eq!(
        captures.iter().map(|capture| read(capture, "source.dil.md")).collect::<Vec<_>>(),
        ["New.", "Old."]
    );
    assert!(captures[0].file_name().unwrap().to_str().unwrap().starts_with("tea-a-history-"));
    assert!(read(&captures[0], "metadata.json").contains("https://example.com/f?id=1\""));
    for entry in walkdir::WalkDir::new(folder.0.path().join("out")).into_iter().map(Result::unwrap) {
        assert!(
            !entry.path().is_file() || !fs::read_to_string(entry.path()).unwrap().contains("SECRET"),
            "{entry:?}"
        );
    }
    assert_eq!(folder.import("export.json --out current --current-branch").len(), 1);

    fs::write(captures[0].join("code.js"), "edited").unwrap();
    assert!(folder.import("export.json --out out").is_empty());
    assert_eq!(read(&captures[0], "code.js"), "edited");
}

#[test]
fn one_unreadable_message_costs_only_itself() {
    let folder = Folder::new();
    let conversation = conversation(&folder.message("1", "Old."), &folder.message("2", "New."));
    folder.write("broken.json", conversation.to_string().replace("Old.", "\\ud83c"));
    let ran = folder.run("import broken.json --out out", 2);
    assert_eq!(ran.out.lines().count(), 1);
    assert!(ran.err.contains("message \"old\" was left out"), "{}", ran.err);
}

#[test]
fn a_har_file_joins_a_resumed_stream_with_its_conversation() {
    let folder = Folder::new();
    let old = folder.message("old", "Old.");
    folder.write("a.dil.md", SOURCE);
    let stream = folder.stream("--chunk 20");
    let document = &folder.json("replay a.sse")[0];
    let entry = |path: &str, asked: Value, content: Value| {
        let headers =
            json!([{"name": "Authorization", "value": "SECRET"}, {"name": "OAI-Language", "value": "zh-CN"}]);
        let request = json!({"url": format!("https://example.com/{path}"), "headers": headers, "postData": {"text": asked.to_string()}});
        json!({"request": request, "response": {"content": content}})
    };
    let (first, kind) = (events(&stream, 5), "text/event-stream");
    let resume = json!({"conversation_id": document["conversation_id"], "offset": 5});
    let entries = [
        entry("logo.png", Value::Null, json!({"text": "?", "encoding": "base64"})),
        entry("f/conversation", json!({}), json!({"mimeType": kind, "text": first})),
        entry(
            "f/conversation/resume",
            resume,
            json!({"mimeType": kind, "text": BASE64_STANDARD.encode(&stream[first.len()..]), "encoding": "base64"}),
        ),
        entry(
            "conversation/1",
            Value::Null,
            json!({"text": conversation(&old, &document["message"]).to_string()}),
        ),
    ];
    folder.write("a.har", json!({"log": {"version": "1.2", "entries": entries}}).to_string());

    let captures = folder.import("a.har --out out");
    assert_eq!(captures.len(), 2);
    assert_eq!(
        read(&captures[0], "revisions.jsonl"),
        read(&folder.import("a.sse --out log")[0], "revisions.jsonl")
    );
    assert!(read(&captures[0], "metadata.json").contains("\"language\": \"zh-CN\""));
}

#[test]
fn a_constant_as_deep_as_a_source_allows_survives_import() {
    let folder = Folder::new();
    folder.write("a.dil.md", format!("<select options={{{}{}}}/>", "[".repeat(250), "]".repeat(250)));
    folder.stream("--chunk 300");
    folder.import("a.sse --out out");
    folder.run("test --corpus out", 0);
}
