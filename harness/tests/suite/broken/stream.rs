//! Broken sessions, encoders and replayers.

use dil::implementation::{Implementation, Reference};
use dil::protocol::{CompileRequest, Encoded, PushRequest, ReplayRequest, Replayed};
use dil::verdict::Fault;
use serde_json::{Value, json};

use super::Flaw;

/// Rewrites each event whose data is a JSON object.
fn change_events(sse: &str, change: fn(&mut Value)) -> String {
    let lines = sse.split_inclusive('\n').map(|line| {
        let event = line.strip_prefix("data: ").and_then(|data| serde_json::from_str::<Value>(data).ok());
        let Some(mut event) = event.filter(Value::is_object) else { return line.to_owned() };
        change(&mut event);
        format!("data: {event}\n")
    });
    lines.collect()
}

fn replay_text(reference: &mut Reference, sse: String) -> Result<Replayed, Fault> {
    reference.replay(&ReplayRequest { chunks: vec![sse], ..ReplayRequest::default() })
}

#[test]
fn session_trims_each_chunk() {
    Flaw::Push(|reference, request| {
        reference.push(&PushRequest { chunk: request.chunk.trim().to_owned(), ..request.clone() })
    })
    .must_be_caught("prefixes/markdown/italic-in-sentence", "prefixes", "")
    .shrinks_to(8);
}

#[test]
fn session_never_finishes() {
    Flaw::Push(|reference, request| reference.push(&PushRequest { is_final: false, ..request.clone() }))
        .must_be_caught("prefixes/cut/", "prefixes", "");
}

#[test]
fn text_in_the_code() {
    Flaw::Output(|compiled| {
        for (key, value) in std::mem::take(&mut compiled.constants) {
            compiled.code = compiled.code.replace(&format!("__dilConstants[\"{key}\"]"), &value.to_string());
        }
    })
    .must_be_caught("stable-code/markdown/", "stable-code", "");
}

#[test]
fn no_state_keys() {
    Flaw::Output(|compiled| compiled.code = compiled.code.replace(",{key:", ",{name:")).must_be_caught(
        "stable-keys/body/",
        "stable-keys",
        "no state has a key",
    );
}

#[test]
fn state_keys_follow_the_length_of_the_source() {
    Flaw::Compile(|reference, request: &CompileRequest| {
        let mut compiled = reference.compile(request)?;
        compiled.code = compiled.code.replace(",{key:\"", &format!(",{{key:\"{}", request.source.len()));
        Ok(compiled)
    })
    .must_be_caught("stable-keys/body/", "stable-keys", "changes or goes");
}

#[test]
fn encoder_never_updates_the_code() {
    Flaw::Encode(|reference, request| {
        let sse = change_events(&reference.encode(request)?.sse, |event| {
            if let Some(edits) = event.get_mut("v").and_then(Value::as_array_mut) {
                edits.retain(|edit| !edit["p"].as_str().is_some_and(|path| path.ends_with("/code")));
            }
        });
        Ok(Encoded { sse })
    })
    .must_be_caught("patches/markdown/", "patches", "not that of compiling");
}

#[test]
fn encoder_holds_everything_back() {
    Flaw::Encode(|reference, request| {
        reference.encode(&dil::protocol::EncodeRequest {
            chunks: vec![request.chunks.concat()],
            ..request.clone()
        })
    })
    .must_be_caught("patches/markdown/", "patches", "a chunk has no update");
}

#[test]
fn encoder_never_says_done() {
    Flaw::Encode(|reference, request| {
        Ok(Encoded { sse: reference.encode(request)?.sse.replace("data: [DONE]\n\n", "") })
    })
    .must_be_caught("encode/", "frames", "");
}

#[test]
fn inheritance_ignored() {
    Flaw::Replay(|reference, request| {
        let sse = change_events(&request.chunks.concat(), |event| {
            if event.get("v").is_some() && event.get("o").is_none() {
                event["o"] = json!("add");
            }
        });
        replay_text(reference, sse)
    })
    .must_be_caught("replay/inherit-append", "replay", "the documents differ");
}

#[test]
fn channels_ignored() {
    Flaw::Replay(|reference, request| {
        replay_text(
            reference,
            change_events(&request.chunks.concat(), |event| drop(event.as_object_mut().unwrap().remove("c"))),
        )
    })
    .must_be_caught("replay/interleaved-channels", "replay", "the documents differ")
    .shrinks_to(200);
}

#[test]
fn append_taken_as_replace() {
    Flaw::Replay(|reference, request| {
        replay_text(reference, request.chunks.concat().replace("\"append\"", "\"replace\""))
    })
    .must_be_caught("replay/append-text", "replay", "the documents differ");
}

#[test]
fn events_must_arrive_whole() {
    Flaw::Replay(|reference, request| {
        replay_text(
            reference,
            request.chunks.iter().filter(|chunk| chunk.contains("data:")).cloned().collect(),
        )
        .or_else(|_| Ok(Replayed::default()))
    })
    .must_be_caught("replay/append-text", "replay", "the documents differ");
}

#[test]
fn malformed_events_swallowed() {
    Flaw::Replay(|reference, request| reference.replay(request).or_else(|_| Ok(Replayed::default())))
        .must_be_caught("replay/", "replay", "a malformed event is accepted");
}

#[test]
fn resumed_connection_ignored() {
    Flaw::Replay(|reference, request| replay_text(reference, request.chunks.concat())).must_be_caught(
        "resume/markdown/",
        "resume",
        "",
    );
}
