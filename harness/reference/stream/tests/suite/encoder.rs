use std::time::Duration;

use dil_compiler::Compiler;
use dil_stream::{
    Cadence, Chunking, EncodeError, Encoder, Encoding, Fixtures, Options, ResumeError, Simulation,
};
use proptest::prelude::*;
use serde_json::json;

use crate::Link;

/// Pieces that between them make every field of the message appear, change and go.
const PIECES: &[&str] = &[
    "Tea ",
    "茶🍵 and a sentence that is long enough for a cut in it to be worth sending ",
    "**",
    "\n",
    "\n\n",
    "- ",
    "`",
    "\\[",
    "<box gap={1}>",
    "</box>",
    "<text>",
    "</text>",
    "<blink>",
    "<icon fill=\"x\"/>",
    "{#if a}",
    "{:else}",
    "{/if}",
    "{@body const [a,setA] = DIL.useState(1)}",
    "{a}",
    "{turn1product0.title}",
    "\n```js\n",
    "\n```\n",
    "<Cite ref=\"turn0search1\"/>",
    "<Chart content={a}/>",
    "<CodeBlock>",
    "</CodeBlock>",
    "| a | b |\n|---|---|\n",
    "[x][y]",
    "\n\n[y]: https://example.com\n",
    "https://example.org/",
    "<select options={[\"a\"]}/>",
    "\r",
];

fn encodings() -> impl Strategy<Value = Encoding> {
    prop::sample::select(vec![Encoding::Production, Encoding::Compact])
}

proptest! {
    #[test]
    fn the_client_always_has_the_compilers_output(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 1..24),
        encoding in encodings(),
        seed: u64,
        pushes_per_update in 1_usize..4,
    ) {
        let source = pieces.concat();
        let mut link = Link::new(encoding);
        let check = |link: &Link| {
            let Some(channel) = link.replayer.channels().first() else { return };
            let (metadata, output) = (&channel.document()["message"]["metadata"], link.encoder.output());
            assert_eq!(metadata["model_dil_v2"], json!(output.model_dil_v2()));
            assert_eq!(metadata["content_references"], json!(output.widgets));
            assert_eq!(metadata["genui_components"], json!(output)["genui_components"]);
        };
        for update in (Chunking::Random { seed }).cut(&source).chunks(pushes_per_update) {
            update.iter().for_each(|chunk| link.encoder.push(chunk).unwrap());
            link.flush();
            check(&link);
        }
        link.encoder.finish().unwrap();
        link.flush();
        check(&link);
        prop_assert_eq!(&link.message()["content"]["parts"][0], &source.replace("\r\n", "\n").replace('\r', "\n"));
    }
}

#[test]
fn an_encoder_can_move_between_threads() {
    let mut link = Link::new(Encoding::Compact);
    link.write("Te");
    let mut link = std::thread::spawn(move || link).join().unwrap();
    link.write("a");
    assert_eq!(link.dil()["constants"]["0"], "Tea");
}

#[test]
fn bytes_that_are_not_text_become_replacement_characters() {
    let mut link = Link::new(Encoding::Production);
    for bytes in [&b"a\xF0\x9F"[..], b"\x8D", b"\xB5\xFFb\xE8", b"c\xE8\x8C"] {
        link.write(bytes);
    }
    link.close();
    assert_eq!(link.message()["content"]["parts"][0], "a🍵\u{fffd}b\u{fffd}c\u{fffd}");
}

#[test]
fn production_pace_spaces_updates_and_programs() {
    let source = "A sentence that only grows, and so changes no program at all. ".repeat(100)
        + &"\n\nShort.".repeat(100);
    let encoder = Encoder::new(&Compiler::default(), Options::default());
    let bursts: Vec<_> =
        Simulation::new("4".parse::<Chunking>().unwrap().cut(&source), encoder, Fixtures::default())
            .map(Result::unwrap)
            .collect();
    let gaps = |wanted: &str| -> Vec<_> {
        let times: Vec<_> =
            bursts.iter().filter(|burst| burst.text.contains(wanted)).map(|burst| burst.at).collect();
        times.windows(2).map(|pair| (pair[1] - pair[0]).as_millis()).collect()
    };
    assert_eq!(gaps("event: delta\n").iter().min(), Some(&230));
    assert_eq!(gaps("event: delta\n").iter().max(), Some(&290));
    assert_eq!(gaps("DIL.render").iter().min(), Some(&290));
    let heartbeat = bursts.iter().find(|burst| burst.text.starts_with(':')).unwrap();
    assert!(heartbeat.text.starts_with(": ping - 1970-01-01 00:00:15.000000+00:00\r\n\r\n"));
}

#[test]
fn history_is_bounded_and_says_where_it_begins() {
    let mut options = Options::new(Encoding::Compact, Cadence::IMMEDIATE);
    options.history_bytes = 2000;
    let mut encoder = Encoder::new(&Compiler::default(), options);
    let mut stream = String::new();
    for _ in 0..100 {
        encoder.push("茶 ".as_bytes()).unwrap();
        stream += encoder.poll(Duration::ZERO);
    }
    let sent = encoder.events_sent();
    let Err(ResumeError::Expired { earliest }) = encoder.resume(0) else { panic!("the start is still held") };
    let held = encoder.resume(earliest).unwrap();
    assert!((1500..=2000).contains(&held.len()));
    assert_eq!(held, stream.split_inclusive("\n\n").skip(earliest as usize).collect::<String>());
    assert_eq!(encoder.resume(sent), Ok(String::new()));
    assert_eq!(encoder.resume(sent + 1), Err(ResumeError::Ahead { sent }));
}

#[test]
fn an_aborted_message_keeps_its_text_and_leaves_nothing_loading() {
    let mut link = Link::new(Encoding::Compact);
    link.write("<AsyncImage query=\"tea\"/>\n\n```\nlet");
    link.encoder.push(b" a").unwrap();
    link.replayer.push(link.encoder.abort("stopped by the user").as_bytes()).unwrap();

    let only = |key: &serde_json::Value| key.as_object().unwrap().values().next().unwrap().clone();
    assert_eq!(link.replayer.gaps(), []);
    assert_eq!(link.replayer.channels()[0].document()["error"], "stopped by the user");
    assert_eq!(link.message()["status"], "finished_partial_completion");
    assert_eq!(link.message()["metadata"]["content_references"][0]["content"], "let a");
    assert_eq!(only(&link.dil()["clientDefinedWidgets"])["isStreaming"], false);
    assert_eq!(only(&link.dil()["appData"]["opGenui"]["componentResults"])["status"], "failed");
    assert!(matches!(link.encoder.push(b"more"), Err(EncodeError::Ended)));
    assert_eq!(link.encoder.close(), "");
}

#[test]
fn a_source_past_a_limit_aborts_with_what_came_before() {
    let mut link = Link::new(Encoding::Production);
    link.write("Tea\n\n");
    assert!(matches!(link.encoder.push("<box>".repeat(1000).as_bytes()), Err(EncodeError::Limit(_))));
    link.close();
    assert_eq!(link.message()["content"]["parts"][0], "Tea\n\n");
    assert_eq!(link.message()["status"], "finished_partial_completion");
}

#[test]
fn compact_bytes_grow_in_step_with_the_source() {
    let bytes = |rows| {
        let source =
            format!("<box>\n{}", "<row><text>Tea 茶</text><badge>{1+1}</badge></row>\n".repeat(rows));
        let encoder = Encoder::new(&Compiler::default(), Options::new(Encoding::Compact, Cadence::IMMEDIATE));
        let bursts =
            Simulation::new("4".parse::<Chunking>().unwrap().cut(&source), encoder, Fixtures::default());
        bursts.map(|burst| burst.unwrap().text.len()).sum::<usize>()
    };
    assert!(bytes(200) < 11 * bytes(20));
}

#[test]
fn a_control_frame_goes_out_unpadded_at_the_next_poll() {
    let mut encoder = Encoder::new(&Compiler::default(), Options::default());
    encoder.control("title_generation", serde_json::Map::from_iter([("title".to_owned(), "茶".into())]));
    assert_eq!(encoder.next_due(), Some(Duration::ZERO));
    let frame = r#"data: {"type":"title_generation","title":"\u8336","conversation_id":"00000000-0000-0000-0000-000000000000"}"#;
    assert_eq!(encoder.poll(Duration::ZERO), format!("event: delta_encoding\ndata: \"v1\"\n\n{frame}\n\n"));
}
