//! The replayer takes any bytes, cut anywhere, and what is encoded replays to the same message.

use std::time::Duration;

use dil_compiler::Compiler;
use dil_stream::{Cadence, Chunking, Encoder, Encoding, Fixtures, Options, Replayer, Simulation, Step};
use serde_json::{Value, json};

use crate::Input;
use crate::grammar::any_source;

/// Streams a generated source, or reads raw bytes as a log.
pub fn check(input: &[u8]) {
    match Input::new(input) {
        Input::Raw(log) => {
            let whole = replay(log, log.len());
            assert_eq!(whole, replay(log, 1 + log.len() % 7), "the cuts matter: {}", log.escape_ascii());
        }
        Input::Dice(mut dice) => {
            let seed = dice.below(256) as u64;
            let (update, program) = dice.pick(&[(0, 0), (230, 290), (20, 100)]);
            let cadence =
                Cadence { update: Duration::from_millis(update), program: Duration::from_millis(program) };
            round_trips(&any_source(&mut dice), Chunking::Random { seed }, cadence);
        }
    }
}

/// What each event did, what is missing, and the documents.
fn replay(log: &[u8], chunk: usize) -> (Vec<String>, Vec<Value>) {
    let documents = |replayer: &Replayer| replayer.clone().into_documents();
    let (mut replayer, mut story, mut before) = (Replayer::new(), Vec::new(), Vec::new());
    for mut rest in log.chunks(chunk.max(1)) {
        while let Some(step) = replayer.step(&mut rest).transpose() {
            let after = documents(&replayer);
            if !matches!(step, Ok(Step::Edited(_))) {
                assert_eq!(before, after, "{step:?} changed a document: {}", log.escape_ascii());
            }
            before = after;
            story.push(step.map_or_else(|error| error.to_string(), |step| format!("{step:?}")));
        }
    }
    story.push(format!("{:?}", replayer.finish()));
    story.extend(replayer.gaps().iter().map(ToString::to_string));
    (story, replayer.into_documents())
}

/// In both encodings, the client's message is after each update what its source compiles to, and ends the same.
pub fn round_trips(source: &str, chunking: Chunking, cadence: Cadence) {
    let compiler = Compiler::default();
    let [production, compact] = [Encoding::Production, Encoding::Compact].map(|encoding| {
        let encoder = Encoder::new(&compiler, Options::new(encoding, cadence));
        let mut replayer = Replayer::new();
        for burst in Simulation::new(chunking.cut(source), encoder, Fixtures::default()) {
            let Ok(burst) = burst else { return None };
            assert_eq!(replayer.push(burst.text.as_bytes()), Ok(()), "{encoding:?}: {source:?}");
            if let Some(channel) = replayer.channels().first() {
                assert_matches_its_source(&channel.document()["message"], &compiler);
            }
        }
        assert_eq!(replayer.gaps(), [], "{encoding:?}: {source:?}");
        replayer.into_documents().pop()
    });
    assert_eq!(production, compact, "the encodings differ: {source:?}");
    if let Some(document) = production {
        assert_eq!(document["message"]["status"], "finished_successfully");
        let text = document["message"]["content"]["parts"][0].as_str().expect("a message has text");
        let unmarked = source.strip_prefix('\u{feff}').unwrap_or(source);
        assert_eq!(text, unmarked.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{fffd}"));
    }
}

fn assert_matches_its_source(message: &Value, compiler: &Compiler) {
    let text = message["content"]["parts"][0].as_str().expect("a message has text");
    let is_partial = message["status"] == "in_progress";
    if is_partial && text.is_empty() || message["status"] == "finished_partial_completion" {
        return;
    }
    // The text has lost its byte order mark, so one that it starts with is content.
    let marked = format!("\u{feff}{text}");
    let fresh = if is_partial { compiler.compile_partial(&marked) } else { compiler.compile(&marked) };
    let fresh = json!(fresh.expect("the encoder compiled it"));
    let (metadata, model) = (&message["metadata"], &message["metadata"]["model_dil_v2"]);
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    for field in ["code", "constants", "fallbackMarkdown"] {
        assert_eq!(model[field], fresh[field], "{field} of {text:?}");
    }
    for field in ["requiredComponents", "recoveryDiagnostics"] {
        assert_eq!(list(&model[field]), list(&fresh[field]), "{field} of {text:?}");
    }
    for field in ["genui_components", "content_references"] {
        assert_eq!(list(&metadata[field]), list(&fresh[field]), "{field} of {text:?}");
    }
}
