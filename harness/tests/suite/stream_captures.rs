//! The patch stream against production's: ../shared/streams, and the witnesses of docs/spec/stream.md.

use std::fs;
use std::time::Duration;

use dil::checks::stream::oracle::{self, Delta, Edit, Event};
use dil_compiler::{Compiler, Phrases};
use dil_stream::{Cadence, Chunking, Encoder, Encoding, Fixtures, Gap, Options, Replayer, Simulation, Step};
use serde_json::{Value, json};

const SOURCE: &str = "/message/content/parts/0";
const DIL: &str = "/message/metadata/model_dil_v2";

fn shared(path: &str) -> String {
    fs::read_to_string(format!("{}/../shared/{path}", env!("CARGO_MANIFEST_DIR")))
        .expect("../shared has the file")
}

fn deltas(stream: &str) -> Vec<Delta> {
    oracle::deltas(&oracle::events(stream), "patch").unwrap()
}

fn encoder(encoding: Encoding, ends_turn: bool) -> Encoder {
    let mut options = Options::new(encoding, Cadence::IMMEDIATE);
    options.ends_turn = ends_turn;
    Encoder::new(&Compiler::default().with_phrases(Phrases::for_language("zh-CN")), options)
}

fn appended_source(delta: &Delta) -> String {
    delta
        .edit
        .items()
        .iter()
        .filter(|edit| edit.path == SOURCE)
        .filter_map(|edit| edit.value.as_str())
        .collect()
}

/// What the encoder sends for this opening text, and then for the text of each captured edit.
fn encode_like(mut encoder: Encoder, opening: &str, captured: &[Delta], is_finished: bool) -> Vec<Delta> {
    encoder.push(opening.as_bytes()).unwrap();
    let mut stream = String::new();
    for delta in captured {
        stream += encoder.poll(Duration::ZERO);
        encoder.push(appended_source(delta).as_bytes()).unwrap();
    }
    stream += if is_finished { encoder.close() } else { encoder.poll(Duration::ZERO) };
    deltas(&stream)
}

fn assert_same_edits(ours: &[Delta], captured: &[Delta]) {
    assert_eq!(ours.len(), captured.len());
    for (index, (ours, captured)) in ours.iter().zip(captured).enumerate() {
        let mut edits = captured.edit.items();
        edits.retain(|edit| edit.path != "/message/metadata/can_save");
        assert_eq!(ours.edit.items(), edits, "event {}", captured.number);
        assert_eq!(ours.edit.operation, captured.edit.operation, "event {}", captured.number);
        // The first edit of an excerpt inherits from one that ours does not have.
        assert!(index == 0 || ours.keys == captured.keys, "event {}", captured.number);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_opening_replays_to_the_captured_revisions() {
    let stream = shared("streams/opening.sse");
    let (mut input, mut replayer) = (stream.as_bytes(), Replayer::new());
    let mut states = [Vec::new(), Vec::new(), Vec::new()];
    while let Some(step) = replayer.step(&mut input).unwrap() {
        if let Step::Edited(index) = step {
            states[index].push(replayer.channels()[index].document()["message"].clone());
        }
    }
    assert_eq!(
        replayer.gaps(),
        [Gap::Start, Gap::Unrecoverable { first: 1, last: 3 }, Gap::End { after: 30 }]
    );

    let finished = states[0].pop().unwrap();
    assert_eq!(finished["content"]["parts"][0], shared("captures/plain-text/source.dil.md"));
    assert_eq!(
        finished["metadata"]["model_dil_v2"]["fallbackMarkdown"],
        shared("captures/plain-text/fallback.md")
    );
    for (capture, states, count) in [("plain-text", &states[0], 1), ("billing-dashboard", &states[2], 21)] {
        assert_eq!(states.len(), count);
        let source = shared(&format!("captures/{capture}/source.dil.md"));
        for (state, line) in states.iter().zip(shared(&format!("captures/{capture}/revisions.jsonl")).lines())
        {
            let mut revision: serde_json::Map<String, Value> = serde_json::from_str(line).unwrap();
            let length = revision.remove("source_chars").unwrap().as_u64().unwrap() as usize;
            assert_eq!(state["content"]["parts"][0], source.chars().take(length).collect::<String>());
            assert_eq!(revision.remove("genui_components").unwrap(), state["metadata"]["genui_components"]);
            for (key, value) in revision {
                assert_eq!(state["metadata"]["model_dil_v2"][&key], value, "{key} of {capture} at {length}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_encoder_sends_the_openings_edits() {
    let captured = deltas(&shared("streams/opening.sse"));
    for (channel, is_preamble) in [(11, true), (13, false)] {
        let captured: Vec<_> = captured.iter().filter(|delta| delta.channel == channel).cloned().collect();
        let message = &captured[0].edit.value["message"];
        let opening = message["content"]["parts"][0].as_str().unwrap();
        let ours =
            encode_like(encoder(Encoding::Production, !is_preamble), opening, &captured[1..], is_preamble);
        for path in ["/content", "/status", "/end_turn", "/channel", "/metadata/model_dil_v2"] {
            assert_eq!(ours[0].edit.value["message"].pointer(path), message.pointer(path), "{path}");
        }
        assert_same_edits(&ours[1..], &captured[1..]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_encoder_sends_the_markups_edits() {
    let captured = deltas(&shared("streams/markup.sse"));
    let opening: String = shared("captures/billing-dashboard/source.dil.md").chars().take(4392).collect();
    assert_same_edits(
        &encode_like(encoder(Encoding::Production, true), &opening, &captured, false)[1..],
        &captured,
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_compact_dashboard_is_ten_times_smaller() {
    let source = shared("captures/billing-dashboard/source.dil.md");
    let chunks = "137".parse::<Chunking>().unwrap().cut(&source);
    assert_eq!(chunks.len(), 171);
    let [production, compact] = [Encoding::Production, Encoding::Compact].map(|encoding| {
        let bursts = Simulation::new(chunks.clone(), encoder(encoding, true), Fixtures::default());
        bursts.map(|burst| burst.unwrap().text.len()).sum::<usize>()
    });
    assert!(production >= 10 * compact, "{production} bytes against {compact}");
}

/// The events that a rule names.
struct Witness {
    /// From the end of the event before the first, so with any heartbeat between.
    text: String,
    events: Vec<Event>,
    deltas: Vec<Delta>,
    /// Each delta's edits.
    updates: Vec<Vec<Edit>>,
}

impl Witness {
    fn new(file: &str, first: usize, last: usize) -> Self {
        let stream = shared(&format!("streams/{file}"));
        let deltas: Vec<_> =
            deltas(&stream).into_iter().filter(|delta| (first..=last).contains(&delta.number)).collect();
        Self {
            text: stream.split_inclusive("\n\n").take(last).skip(first - 1).collect(),
            events: oracle::events(&stream)[first - 1..last].to_vec(),
            updates: deltas.iter().map(|delta| delta.edit.items()).collect(),
            deltas,
        }
    }

    /// The values of the edits with this operation whose path ends so.
    fn values(&self, operation: &str, path: &str) -> Vec<&Value> {
        let edits = self.updates.iter().flatten();
        edits
            .filter(|edit| edit.operation == operation && edit.path.ends_with(path))
            .map(|edit| &edit.value)
            .collect()
    }

    fn has(&self, operation: &str, path: &str) -> bool {
        !self.values(operation, path).is_empty()
    }

    fn keys(&self) -> Vec<String> {
        self.deltas.iter().map(|delta| delta.keys.concat()).collect()
    }

    fn fields(&self, update: usize) -> Vec<&str> {
        let mut fields: Vec<_> =
            self.updates[update].iter().map(|edit| edit.path.split('/').nth(4).unwrap_or("")).collect();
        fields.dedup();
        fields
    }

    /// Whether the second of two edits resends the first one's text and more.
    fn resends(&self, key: &str) -> bool {
        let texts: Vec<_> =
            self.values("append", "/constants").iter().filter_map(|value| value[key].as_str()).collect();
        matches!(texts[..], [first, second] if second.len() > first.len() && second.starts_with(first))
    }

    fn shows(&self, rule: &str) -> bool {
        let data = |event: &Event| serde_json::from_str::<Value>(&event.data).unwrap();
        match rule {
            "frame.delta" => self.events.iter().all(|event| event.name == "delta" && data(event).is_object()),
            "frame.control" => {
                self.events.iter().all(|event| event.name.is_empty() && data(event)["type"].is_string())
            }
            "frame.heartbeat" => {
                self.text.starts_with(": ping - ") && self.text.contains("+00:00\r\n\r\nevent: delta\n")
            }
            "frame.padding" => self.events.iter().all(|Event { name, data }| {
                let json = data.trim_end().len();
                data.is_ascii() && data.len() == if name == "delta" { json.next_multiple_of(8) } else { json }
            }),
            "frame.midway" => self.deltas[0].number == 1 && self.keys() == ["v", "v", "v"],
            "edit.inherit" => {
                self.keys() == ["povc", "ov", "ovc", "vc", "ov", "v"] && self.events[3].name.is_empty()
            }
            "edit.channel" => {
                self.deltas.iter().map(|delta| delta.channel).eq([11, 11, 12, 13])
                    && self.values("add", "").len() >= 3
            }
            "edit.patch" => self.keys() == ["ov", "v"] && self.updates.iter().all(|edits| edits.len() > 1),
            "edit.add" => self.deltas[0].edit.operation == "add" && self.has("add", "/can_save"),
            "edit.replace" => self.has("replace", "/code") && self.has("replace", "/0/line"),
            "edit.remove" => self.values("remove", "/directive") == [&Value::Null],
            "edit.append-text" => self.values("append", SOURCE).iter().any(|value| value.is_string()),
            "edit.append-object" => {
                [DIL, "/constants"].iter().all(|path| self.values("append", path)[0].is_object())
            }
            "send.message" => {
                let message = &self.deltas[0].edit.value["message"];
                message["status"] == "in_progress"
                    && message["metadata"]["model_dil_v2"]["fallbackMarkdown"]
                        == message["content"]["parts"][0]
            }
            "send.batch" => {
                self.fields(0) == ["0", "code", "constants", "fallbackMarkdown", "recoveryDiagnostics"]
            }
            "send.lone" => self.deltas.iter().all(|delta| delta.edit.path == SOURCE),
            "send.inherit" => self.keys() == ["pov", "v", "pov", "v"],
            "send.code" => self.has("replace", "/model_dil_v2/code") && !self.fields(1).contains(&"code"),
            "send.constants" => {
                self.resends("4") && self.values("append", "/constants")[0].as_object().unwrap().len() == 2
            }
            "send.fallback" => self.values("append", "/fallbackMarkdown").len() == 2,
            "send.diagnostics" => {
                self.has("replace", "/0/line")
                    && ["add", "remove"].iter().all(|operation| self.has(operation, "/recoveryDiagnostics"))
            }
            "send.new-fields" => {
                self.updates[0]
                    .last()
                    .is_some_and(|edit| edit.path == DIL && edit.value.as_object().unwrap().len() == 2)
                    && self.has("add", "/recoveryDiagnostics")
            }
            "send.finish" => {
                self.values("replace", "/status") == [&json!("finished_successfully")]
                    && self.has("replace", "/end_turn")
            }
            "stream.prefix" => self.holds_each_prefix(),
            "stream.stable-code" => self.fields(0) == ["0", "constants"],
            "stream.stable-keys" => {
                let programs = self.values("replace", "/model_dil_v2/code");
                let keys: Vec<Vec<_>> = programs
                    .iter()
                    .map(|code| {
                        code.as_str()
                            .unwrap()
                            .split("{key:")
                            .skip(1)
                            .map(|rest| rest.split('}').next())
                            .collect()
                    })
                    .collect();
                keys.windows(2).all(|pair| pair[1].starts_with(&pair[0]))
                    && keys.last().unwrap().len() > keys[0].len()
            }
            _ => panic!("nothing verifies the witness of `{rule}`"),
        }
    }

    fn holds_each_prefix(&self) -> bool {
        let mut documents = oracle::Documents::default();
        self.deltas.iter().all(|delta| {
            let message = &documents.apply(delta).unwrap()["message"];
            let output = Compiler::default()
                .compile_partial(message["content"]["parts"][0].as_str().unwrap())
                .unwrap();
            message["metadata"]["model_dil_v2"] == json!(output.model_dil_v2())
        })
    }
}

#[test]
#[ignore = "needs ../shared"]
fn each_witness_shows_its_rule() {
    let mut verified = 0;
    for rule in include_str!("../../../docs/spec/stream.md").split("\n### `").skip(1) {
        let (id, rest) = rule.split_once("`\n\n").unwrap();
        let Some(witness) = rest.lines().next().unwrap().strip_prefix("**observed** in `") else { continue };
        let (file, range) = witness.split_once("` events ").unwrap();
        let (first, last) = range.split_once("..").unwrap();
        assert!(Witness::new(file, first.parse().unwrap(), last.parse().unwrap()).shows(id), "{id}");
        verified += 1;
    }
    assert!(verified > 20);
}
