//! Faults that users of similar tools have reported, each on a small input, through the commands.

use dil::checks::compile::tree;
use dil_compiler::Compiler;
use serde_json::{Value, json};

use crate::support::{dil, write};

/// The frame of each prefix, as if more may follow, and last that of the finished source.
fn frames(source: &str) -> Vec<Value> {
    let prefixes = (1..=source.len()).map(|end| json!({"partialSource": &source[..end]}));
    let steps: Value = prefixes.chain([json!({"source": source})]).collect();
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("steps.json"), steps.to_string());
    let printed = dil(["render", "-", "--script", "steps.json"]).within(&folder).stdin("").expect(0);
    printed.json().as_array().unwrap()[1..].to_vec()
}

fn frame(source: &str) -> Value {
    dil(["render", "-"]).stdin(source).expect(0).json()[0].take()
}

fn text(nodes: &Value) -> String {
    let of_node = |node: &Value| node.as_str().map_or_else(|| text(&node["children"]), str::to_owned);
    nodes.as_array().into_iter().flatten().map(of_node).collect()
}

fn find(frame: &Value, kind: &str) -> Vec<Value> {
    let mut found = Vec::new();
    tree::walk(frame["tree"].as_array().unwrap(), &mut Vec::new(), &mut |node, _| {
        found.extend((node["type"] == kind).then(|| node.clone()));
    });
    found
}

#[test]
fn no_prefix_shows_a_tag_as_text() {
    let source = "Packing list\n<box gap={2}><row><icon name=\"luggage\"/> **Passport**</row></box>";
    let frames = frames(source);
    let fallbacks =
        (1..=source.len()).map(|end| Compiler::default().compile_partial(&source[..end]).unwrap().fallback);
    for shown in frames.iter().map(|frame| text(&frame["tree"])).chain(fallbacks) {
        assert!(!shown.contains(['<', '=', '{']), "{shown:?}");
    }
    assert!(text(&frames[source.len()]["tree"]).ends_with("Passport"));
}

#[test]
fn the_fallback_s_escapes_do_not_reach_the_reader() {
    let source = "Well done! **Score**: 9";
    let fallback = Compiler::default().compile(source).unwrap().fallback;
    let read = pulldown_cmark::Parser::new(&fallback).filter_map(|event| match event {
        pulldown_cmark::Event::Text(text) => Some(text.into_string()),
        _ => None,
    });
    assert_eq!(read.collect::<String>(), "Well done! Score: 9");
    assert_eq!(text(&frame(source)["tree"]), "Well done! Score: 9");
}

#[test]
fn foreign_code_is_not_an_expression() {
    let frame = frame("<text>Try <code>if ok { n := 1 }</code></text>\n<text>Next step</text>");
    assert_eq!(text(&frame["tree"]), "Try if ok { n := 1 }Next step");
    assert_eq!(frame["errors"], json!([]));
}

#[test]
fn a_missing_brace_does_not_swallow_the_rest() {
    let source = "Before.\n{@body const rates = {low:1,high:2}\n<text>After.</text>";
    let frames = frames(source);
    assert!(frames["Before.".len()..].iter().all(|frame| text(&frame["tree"]).starts_with("Before.")));
    assert_eq!(text(&frames[source.len()]["tree"]), "Before.After.");
    for output in [Compiler::default().compile_partial(source), Compiler::default().compile(source)] {
        assert_eq!(output.unwrap().diagnostics[0].line, 2);
    }
}

#[test]
fn undeclared_state_costs_only_its_control() {
    let frame = frame("<slider value={level} onChange={setLevel}/>\n<text>Still here</text>");
    assert_eq!(frame["tree"], json!([{"type": "text", "props": {}, "children": ["Still here"]}]));
    assert!(frame["errors"][0]["message"].as_str().unwrap().contains("level"), "{frame}");
}

#[test]
fn a_function_declared_twice_is_the_later_under_every_chunking() {
    let source =
        "{@body function f(){return \"old\"}}\n{@body function f(){return \"new\"}}\n<text>{f()}</text>";
    assert_eq!(text(&frames(source)[source.len()]["tree"]), "new");
    assert_eq!(text(&frame(source)["tree"]), "new");
    let whole = Compiler::default().compile(source).unwrap();
    for size in 1..=source.len() {
        let mut session = Compiler::default().session();
        for chunk in source.as_bytes().chunks(size) {
            session.push(str::from_utf8(chunk).unwrap()).unwrap();
        }
        session.finish().unwrap();
        assert_eq!(session.output(), &whole, "in chunks of {size}");
    }
}

#[test]
fn emphasis_is_not_counted_inside_code() {
    let source = "Match `src/**/a.ts` and `__main__` here.";
    for (frame, end) in frames(source).iter().zip(1..) {
        assert!(find(frame, "bold").is_empty() && find(frame, "italic").is_empty(), "{frame}");
        let spans: Vec<_> = find(frame, "code").iter().map(|span| text(&span["children"])).collect();
        let closed = source[..end.min(source.len())].matches('`').count() / 2;
        assert_eq!(spans[..closed], ["src/**/a.ts", "__main__"][..closed]);
    }
}

#[test]
fn math_and_arithmetic_are_not_emphasis() {
    let frame = frame(r"The best value is \(x^{*}\), and 12*4 is 48.");
    let math = json!({"type": "math", "props": {"value": "x^{*}"}, "children": []});
    assert_eq!(frame["tree"][0]["children"], json!(["The best value is ", math, ", and 12*4 is 48."]));
}

#[test]
fn an_inherited_patch_is_applied() {
    let edits = [
        r#"{"p":"","o":"add","v":{"text":"a"}}"#,
        r#"{"p":"","o":"patch","v":[{"p":"/text","o":"append","v":"b"}]}"#,
        r#"{"v":[{"p":"/text","o":"append","v":"c"}]}"#,
    ];
    let events: String = edits.iter().map(|edit| format!("event: delta\ndata: {edit}\n\n")).collect();
    let log = format!("event: delta_encoding\ndata: \"v1\"\n\n{events}data: [DONE]\n\n");
    assert_eq!(dil(["replay", "-"]).stdin(log).expect(0).json(), json!([{"text": "abc"}]));
}

#[test]
fn no_citation_marker_is_left_in_markdown() {
    let source = "Tea is old.<Cite ref=\"turn0search1\"/> So is rice.";
    let markdown = dil(["render", "-", "--format", "markdown"]).stdin(source).expect(0).out;
    assert!(markdown.starts_with("Tea is old.") && markdown.ends_with(" So is rice.\n"), "{markdown:?}");
    assert!(!markdown.contains(|each| ('\u{e000}'..='\u{f8ff}').contains(&each)), "{markdown:?}");
}
