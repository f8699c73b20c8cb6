//! ChatGPT's data export: its turns, its files, and the commands that it is given to.

use serde_json::{Value, json};

use crate::render_documents::{message, render, turn};
use crate::support::{dil, write};

fn conversation(title: Option<&str>, id: &str, messages: &[Value]) -> Value {
    let node = |(at, message): (usize, &Value)| {
        (at.to_string(), json!({"message": message, "parent": at.checked_sub(1).map(|at| at.to_string())}))
    };
    let mapping: serde_json::Map<_, _> = messages.iter().enumerate().map(node).collect();
    json!({"title": title, "conversation_id": id, "current_node": (messages.len() - 1).to_string(), "mapping": mapping})
}

fn saying(title: Option<&str>, id: &str, text: &str) -> Value {
    conversation(title, id, &[turn("assistant", text)])
}

fn markdown(input: Value) -> String {
    render(input.to_string(), "markdown", &[]).out
}

#[test]
fn a_plain_answer_has_math_outside_its_code() {
    let answer = turn(
        "assistant",
        "So \\(a_1*b_1*c\\) and\n\\[\nx \\\\[2pt]\n= y\n\\]\nnot `\\(z\\)` or \\(this.\n\n> \\[\n> q\n> \\]\n\n$$r$$",
    );
    assert_eq!(
        markdown(answer.clone()),
        "So $a_1*b_1*c$ and\n\n$$\nx \\\\[2pt]\n= y\n$$\n\nnot `\\(z\\)` or (this.\n\n> $$\n> q\n> $$\n\n$$\nr\n$$\n"
    );
    render(answer.to_string(), "html", &[]).says("<msub><mi>a</mi><mn>1</mn></msub>");
}

#[test]
fn an_address_that_is_no_link_is_kept() {
    let answer = turn("assistant", "[Write](mailto:a@b.example) to <c@d.example>, [here](#top)");
    assert_eq!(markdown(answer), "Write (mailto:a@b.example) to c@d.example, here\n");
}

#[test]
fn a_line_break_in_a_plain_table_is_kept() {
    let table = "| a |\n| --- |\n| b<br>c |\n";
    assert_eq!(markdown(turn("assistant", table)), table);
}

#[test]
fn turns_that_are_spoken_or_hold_files_are_shown() {
    let with = |parts: Value, attachments: Value| json!({"author": {"role": "user"}, "content": {"parts": parts}, "metadata": {"attachments": attachments}});
    let image = json!({"content_type": "image_asset_pointer", "asset_pointer": "sediment://one"});
    let audio = json!({"content_type": "audio_asset_pointer"});
    let turns = [
        with(json!([{"content_type": "audio_transcription", "text": "Hello"}, audio]), json!([])),
        with(json!([audio]), json!([])),
        with(json!([image]), json!([])),
        with(
            json!([image, "Compare"]),
            json!([{"id": "one", "name": "a.png"}, {"id": "two", "name": "<b>.pdf"}]),
        ),
    ];
    let export = conversation(Some("T"), "c", &turns);
    assert_eq!(
        markdown(export.clone()).split("\n---\n\n**User**\n\n").collect::<Vec<_>>(),
        ["# T\n", "Hello\n", "[audio]\n", "[image]\n", "[image: a.png]\n\n[file: \\<b>.pdf]\n\nCompare\n"]
    );
    render(export.to_string(), "html", &[]).says("[image]").says("[file: &lt;b&gt;.pdf]");
}

#[test]
fn no_turn_reaches_into_the_next() {
    let turns = [
        turn("user", "# one\n<script>\n\n*two*"),
        turn("assistant", "<!-- open\n\n"),
        turn("user", "```\nif a:\n    b"),
        turn("assistant", "```py\ndef f():"),
    ];
    assert_eq!(
        markdown(conversation(Some("T"), "c", &turns)),
        "# T\n\n---\n\n**User**\n\n\\# one  \n\\<script>\n\n\\*two\\*\n\n---\n\n**Assistant**\n\n\\<!-- open\n\n\
         ---\n\n**User**\n\n````text\n```\nif a:\n    b\n````\n\n---\n\n**Assistant**\n\n```py\ndef f():\n```\n"
    );
}

#[test]
fn only_conversations_have_headings_of_the_first_rank() {
    let export = json!([
        saying(Some("1 + 1"), "a", "# One\n\n## Two"),
        conversation(None, "b", &[message("# Three")]),
        saying(Some(" "), "c", "### Four"),
    ]);
    assert_eq!(
        markdown(export),
        "# 1 + 1\n\n## One\n\n### Two\n\n# Untitled\n\n## Three\n\n# Untitled\n\n### Four\n"
    );
}

#[test]
fn an_answer_with_directives_and_no_program_is_compiled() {
    let printed = |text: &str| render(turn("assistant", text).to_string(), "markdown", &[]);
    assert_eq!(printed("{@body const n = 2}\n\nCups: {n * 2}").says("no stored program").out, "Cups: 4\n");
    printed("<box>Tea</box>").says("may be DIL");
    let about_svelte = printed("Use {name}:\n\n```svelte\n{#if a}\n</box>\n```");
    assert_eq!((about_svelte.out.starts_with("Use {name}:"), &*about_svelte.err), (true, ""));
}

#[test]
fn a_conversation_is_picked_by_its_id() {
    let export =
        json!([saying(Some("Tea"), "id-1", "Green"), saying(Some("Tea"), "id-2", "Black")]).to_string();
    let pick = |text| dil(["render", "-", "--format", "markdown", "--conversation", text]).stdin(&*export);
    let one = pick("id-2").expect(0);
    assert_eq!((&*one.out, &*one.err), ("# Tea\n\nBlack\n", ""));
    pick("tea").expect(0).says("Green").says("Black").says("id-1  \"Tea\"");
    pick("rice").expect(2).says("no conversation").says("id-2  \"Tea\"");
}

#[test]
fn each_form_of_an_export_is_read_or_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| write(folder.path().join(name), text);
    file("whole/conversations.json", &json!([saying(Some("A"), "a", "One")]).to_string());
    file("whole/shared_conversations.json", "[{}]");
    file("whole/chat.html", "<html>\n<head>\n<title>ChatGPT Data Export</title></head></html>");
    file("split/conversations-000.json", &json!([saying(Some("A"), "a", "One")]).to_string());
    file("split/conversations-001.json", &json!([saying(Some("B"), "b", "Two")]).to_string());
    file("export.zip", "PK\u{3}\u{4}");
    let read = |path| dil(["render", path, "--format", "markdown"]).within(&folder);
    assert_eq!(read("whole").expect(0).out, "# A\n\nOne\n");
    assert_eq!(read("split").expect(0).out, "# A\n\nOne\n\n# B\n\nTwo\n");
    read("export.zip").expect(2).says("unzip it");
    read("whole/chat.html").expect(2).says("conversations.json beside it");
    read(".").expect(2).says("no source.dil.md or conversations.json");
    for command in ["render", "check", "preview"] {
        for path in ["whole", "whole/conversations.json"] {
            dil([command, path])
                .within(&folder)
                .expect(2)
                .says("is not a DIL source")
                .says("--format markdown");
        }
    }
}

#[test]
fn a_capture_folder_stands_for_its_source() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("capture/source.dil.md"), "{missing}");
    dil(["check", "capture"]).within(&folder).expect(1).says("source.dil.md:1");
    dil(["render", "capture"]).within(&folder).expect(0);
}

#[test]
fn a_split_export_is_imported_from_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    for (number, text) in ["One", "Two"].into_iter().enumerate() {
        let export = json!([conversation(Some(text), text, &[message(text)])]);
        write(folder.path().join(format!("export/conversations-00{number}.json")), export.to_string());
    }
    dil(["import", "export", "--out", "captures"]).within(&folder).expect(0).says("captures written: 2");
}
