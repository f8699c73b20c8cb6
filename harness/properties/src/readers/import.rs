//! Conversations, exports, HAR files and SSE logs.

use std::sync::LazyLock;

use dil::conversation::{self, Conversation};
use dil::import::{NewCapture, Saved};
use dil_compiler::Compiler;
use dil_generator::Dice;
use dil_stream::{Cadence, Chunking, Encoder, Encoding, Fixtures, Options, Replayer, Simulation};
use serde_json::{Value, json};

const SOURCE: &str = "Tea 茶<Cite ref=\"turn0search1\"/>\n\n```\nx\n```";

/// A file of each form. An SSE log is a string.
static FILES: LazyLock<[Value; 5]> = LazyLock::new(|| {
    let encoder = Encoder::new(&Compiler::default(), Options::new(Encoding::Compact, Cadence::IMMEDIATE));
    let chunks = "20".parse::<Chunking>().expect("it is a number").cut(SOURCE);
    let log: String =
        Simulation::new(chunks, encoder, Fixtures::default()).flatten().map(|burst| burst.text).collect();
    let mut replayer = Replayer::new();
    replayer.push(log.as_bytes()).expect("our own stream replays");
    let documents = replayer.into_documents();

    let question = json!({"id": "q", "author": {"role": "user"}, "content": {"parts": ["Tea?"]}});
    let answer = json!({"parent": "q", "message": documents[0]["message"]});
    let mapping = json!({"q": {"parent": null, "message": question}, "old": answer, "new": answer});
    let conversation = json!({"title": "Tea", "current_node": "new", "mapping": mapping});
    let entry = |path: &str, asked: Value, kind: &str, text: &str| {
        let headers = json!([{"name": "OAI-Language", "value": "zh-CN"}]);
        let url = format!("https://example.com/backend-api/{path}");
        let request = json!({"url": url, "headers": headers, "postData": {"text": asked.to_string()}});
        json!({"request": request, "response": {"content": {"mimeType": kind, "text": text}}})
    };
    let first: String = log.split_inclusive("\n\n").take(3).collect();
    let resume = json!({"conversation_id": documents[0]["conversation_id"], "offset": 3});
    let entries = [
        entry("f/conversation", json!({}), "text/event-stream", &first),
        entry("f/conversation/resume", resume, "text/event-stream", &log[first.len()..]),
        entry("conversation/1", Value::Null, "application/json", &conversation.to_string()),
    ];
    [json!([conversation]), conversation, json!({"log": {"entries": entries}}), documents.into(), log.into()]
});

pub(super) fn check_damaged(dice: &mut Dice<'_>) {
    let mut file = dice.pick(&*FILES);
    for _ in 0..dice.below(5) {
        super::damage(&mut file, dice);
    }
    check_file(file.as_str().map_or_else(|| format!("{file:#}"), str::to_owned).as_bytes());
}

/// A file reads the same in small pieces and as Windows saves it, and its captures stay in their folder.
pub(super) fn check_file(file: &[u8]) {
    let conversations = read(file);
    let expected = messages(&conversations);
    assert_eq!(messages(&read(Trickle(file))), expected, "{}", file.escape_ascii());
    if !file.contains(&b'\r') && !file.starts_with("\u{feff}".as_bytes()) {
        let lines: Vec<_> = file.split(|&byte| byte == b'\n').collect();
        let saved = ["\u{feff}".as_bytes(), &lines.join(&b"\r\n"[..])].concat();
        assert_eq!(messages(&read(&saved[..])), expected, "CRLF and a BOM matter: {}", file.escape_ascii());
    }

    for Conversation { title, language, messages, .. } in &conversations {
        let Some(capture) = messages.iter().find_map(|message| NewCapture::of(message, language.as_deref()))
        else {
            continue;
        };
        let folder = tempfile::tempdir().expect("there is a place for temporary files");
        let saved =
            capture.save(folder.path(), title.as_deref(), "a file").expect("a capture can be written");
        assert!(matches!(saved, Saved::Written(path) if path.parent() == Some(folder.path())), "{title:?}");
        // A damaged capture may be refused.
        drop(dil::case::load_folder(folder.path(), &Compiler::default()));
    }
}

/// The conversations before any error.
fn read(file: impl std::io::Read) -> Vec<Conversation> {
    let mut all = Vec::new();
    let _ = conversation::read_with_revisions(file, |conversation| {
        all.push(conversation);
        Ok(())
    });
    all
}

fn messages(conversations: &[Conversation]) -> Vec<Value> {
    let all = conversations.iter().flat_map(|each| each.messages.iter().chain(&each.other_branches));
    all.map(|message| json!([message.id, message.text, message.metadata, message.revisions])).collect()
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl std::io::Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(61);
        self.0.read(&mut buffer[..length])
    }
}
