use dil_stream::limits::{EVENT_BYTES, JSON_NESTING};
use dil_stream::{Fault, Gap, Replayer, Step};
use proptest::prelude::*;
use serde_json::{Value, json};

const OPENING: &str = "event: delta_encoding\ndata: \"v1\"\n\n";

fn delta(edit: &Value) -> String {
    format!("event: delta\ndata: {edit}\n\n")
}

fn holding(document: &Value) -> Replayer {
    let mut replayer = Replayer::new();
    replayer.push(format!("{OPENING}{}", delta(&json!({"v": document}))).as_bytes()).unwrap();
    replayer
}

fn replay(text: &str) -> Replayer {
    let mut replayer = Replayer::new();
    replayer.push(text.as_bytes()).unwrap();
    replayer.finish().unwrap();
    replayer
}

fn edits() -> impl Strategy<Value = Value> {
    let segment = prop::sample::select(vec!["/a", "/b", "/s", "/0", "/1", "/-", "/a~1b"]);
    let path = prop::collection::vec(segment, 0..3).prop_map(|segments| segments.concat());
    let operation = prop::sample::select(vec!["add", "replace", "remove", "append", "append", "truncate"]);
    let values =
        vec![json!(0), json!(1), json!(2), json!("x🍵"), json!(["y", "z"]), json!({"a": "é", "s": [1]})];
    (path, operation, prop::sample::select(values)).prop_map(|(p, o, v)| json!({"p": p, "o": o, "v": v}))
}

/// Text that is JSON or nearly so, in the spellings where parsers are known to differ.
fn spellings() -> impl Strategy<Value = String> {
    let number = r"-?[0-9]{1,25}(\.[0-9]{0,25})?([eE][+-]?[0-9]{0,3})?";
    let string = r#""([a-z]{0,40}|é|🍵|\t|\x7f|\\["\\/bfnrtx]|\\u(d83c|DF75|00e9|0000|12)){0,6}""#;
    let leaf = prop_oneof![number, string, "-0|-0\\.0|null|true|nul"];
    leaf.prop_recursive(2, 6, 3, |inner| {
        let filled = (
            prop::sample::select(vec!["[#, #]", "[#,]", "{#:#}", "{\"a\":#,\"b\":1,\"a\":#}"]),
            inner.clone(),
            inner,
        );
        filled.prop_map(|(form, first, second)| form.replacen('#', &first, 1).replacen('#', &second, 1))
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4000))]

    #[test]
    fn a_value_is_read_as_serde_json_reads_it(text in spellings()) {
        let mut replayer = Replayer::new();
        let outcome = replayer.push(format!("{OPENING}event: delta\ndata: {{\"v\":{text}}}\n\n").as_bytes());
        let replayed = outcome.ok().map(|()| replayer.channels()[0].document().to_string());
        prop_assert_eq!(replayed, serde_json::from_str::<Value>(&text).ok().map(|value| value.to_string()));
    }
}

proptest! {
    #[test]
    fn a_batch_applies_whole_or_not_at_all(edits in prop::collection::vec(edits(), 1..8)) {
        let start = json!({"a": {"s": "a🍵c", "b": ["p", "q"]}, "b": ["🍵🍵", {"a": null}], "s": "tea"});
        let mut one_by_one = holding(&start);
        let mut fitting: Vec<_> = edits.into_iter().filter(|edit| one_by_one.push(delta(edit).as_bytes()).is_ok()).collect();

        let mut batched = holding(&start);
        fitting.push(json!({"p": "/nowhere", "o": "truncate", "v": 0}));
        prop_assert!(batched.push(delta(&json!({"o": "patch", "v": fitting})).as_bytes()).is_err(), "the last item fits nothing");
        prop_assert_eq!(batched.channels()[0].document().to_string(), start.to_string());

        fitting.pop();
        batched.push(delta(&json!({"o": "patch", "v": fitting})).as_bytes()).unwrap();
        prop_assert_eq!(batched.into_documents(), one_by_one.into_documents());
    }

    /// The replayer remembers where it last cut each string. One that starts afresh at each edit cannot.
    #[test]
    fn remembered_offsets_never_go_stale(edits in prop::collection::vec(edits(), 1..60)) {
        let mut replayer = holding(&json!({"a": ["é🍵b", "ab茶"], "b": {"s": "茶🍵"}, "s": "🍵tea"}));
        for edit in edits.iter().filter(|edit| edit["p"] != "") {
            let mut fresh = holding(replayer.channels()[0].document());
            prop_assert_eq!(replayer.push(delta(edit).as_bytes()).is_ok(), fresh.push(delta(edit).as_bytes()).is_ok());
            prop_assert_eq!(replayer.channels()[0].document(), fresh.channels()[0].document());
        }
    }

    #[test]
    fn cuts_and_line_ends_change_nothing(size in 1_usize..40, line_end in prop::sample::select(vec!["\n", "\r\n", "\r"])) {
        let stream = format!("\u{feff}{OPENING}: ping\n\n{}{}data: [DONE]", delta(&json!({"v": {"s": "茶"}})), delta(&json!({"p": "/s", "o": "append", "v": "🍵"})));
        let mut replayer = Replayer::new();
        for piece in stream.replace('\n', line_end).as_bytes().chunks(size) {
            replayer.push(piece).unwrap();
        }
        prop_assert_eq!(replayer.finish(), Ok(Some(Step::Done)));
        prop_assert_eq!(replayer.gaps(), []);
        prop_assert_eq!(replayer.into_documents(), [json!({"s": "茶🍵"})]);
    }
}

#[test]
fn a_moved_string_is_measured_afresh() {
    let mut replayer = holding(&json!(["茶茶茶", "abcdefg"]));
    for edit in [
        json!({"p": "/0", "o": "truncate", "v": 2}),
        json!({"o": "remove"}),
        json!({"o": "truncate", "v": 3}),
    ] {
        replayer.push(delta(&edit).as_bytes()).unwrap();
    }
    assert_eq!(replayer.into_documents(), [json!(["abc"])]);
}

#[test]
fn a_stream_cut_at_any_byte_keeps_its_whole_events() {
    let last = delta(&json!({"p": "/s", "o": "append", "v": "é\u{1}", "x": [-1.5e30, true]}));
    for length in 1..last.len() - 2 {
        let mut replayer = holding(&json!({"s": "a"}));
        replayer.push(&last.as_bytes()[..length]).unwrap();
        assert_eq!(replayer.finish(), Ok(None), "at {length}");
        assert_eq!(replayer.gaps(), [Gap::CutEvent { event: 3 }, Gap::End { after: 2 }], "at {length}");
        assert_eq!(replayer.into_documents(), [json!({"s": "a"})]);
    }
}

#[test]
fn a_stream_joined_midway_says_what_it_lacks() {
    let message = json!({"message": {"id": "m"}});
    let stream = [json!({"v": "lost"}), json!({"v": ["lost"]}), json!({"v": message, "c": 4})]
        .map(|edit| delta(&edit));
    let replayer = replay(&stream.concat());
    let gaps = [
        Gap::Start,
        Gap::Unrecoverable { first: 1, last: 2 },
        Gap::AssumedAdd { event: 3 },
        Gap::End { after: 3 },
    ];
    assert_eq!(replayer.gaps(), gaps);
    assert_eq!(replayer.into_documents(), [message]);
}

#[test]
fn a_partial_document_holds_nothing_false() {
    let batch = json!({"p": "", "o": "patch", "v": [
        {"p": "/tail", "o": "append", "v": "abc"},
        {"p": "/tail", "o": "truncate", "v": 2},
        {"p": "/tail", "o": "append", "v": "end"},
        {"p": "/list/0/line", "o": "replace", "v": 3},
        {"p": "/whole", "o": "replace", "v": ["abc"]},
        {"p": "/whole/0", "o": "truncate", "v": 2},
    ]});
    let replayer = replay(&format!("{}data: [DONE]\n\n", delta(&batch)));
    assert_eq!(replayer.gaps(), [Gap::Start, Gap::PartialDocument { index: 0, lost_edits: 2 }]);
    assert_eq!(replayer.into_documents(), [json!({"tail": "end", "whole": ["ab"]})]);
}

#[test]
fn reading_can_go_on_past_a_bad_event() {
    let mut replayer = holding(&json!({"s": "a"}));
    let stream = [
        json!({"p": "/s", "o": "append", "v": "b"}),
        json!({"p": "/t", "o": "move", "v": 1}),
        json!({"v": "c"}),
    ];
    let stream = stream.map(|edit| delta(&edit)).concat();
    let mut input = stream.as_bytes();
    assert_eq!(replayer.step(&mut input), Ok(Some(Step::Edited(0))));
    let error = replayer.step(&mut input).unwrap_err().to_string();
    assert!(error.starts_with("event 4: unknown operation \"move\""), "{error}");
    replayer.push(input).unwrap();
    assert_eq!(replayer.into_documents(), [json!({"s": "abc"})]);
}

#[test]
fn a_resume_may_repeat_events_but_not_skip_them() {
    let append = |text| delta(&json!({"p": "/s", "o": "append", "v": text}));
    let mut replayer = holding(&json!({"s": ""}));
    replayer.push(format!("{}event: delta\ndata: {{\"v\":", append("a")).as_bytes()).unwrap();
    assert_eq!(replayer.resume(4).unwrap_err().fault, Fault::Skipped(4));
    replayer.resume(2).unwrap();
    replayer.push((append("a") + &append("b")).as_bytes()).unwrap();
    assert_eq!(replayer.events_seen(), 4);
    assert_eq!(replayer.into_documents(), [json!({"s": "ab"})]);
}

#[test]
fn nesting_up_to_the_limit_fits_a_default_stack() {
    let event = |path: &str, depth| {
        format!(
            "event: delta\ndata: {{\"p\":\"{path}\",\"v\":{}{}}}\n\n",
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    let run = move || {
        let mut replayer = holding(&json!({}));
        replayer.push(event(&"/a".repeat(128), JSON_NESTING - 1).as_bytes()).unwrap();
        assert!(replayer.clone().into_documents()[0].to_string().ends_with("}}}"));
        for (event, limit) in [
            (event("/b", 100_000), "limit of 320 levels"),
            (event(&"/a".repeat(100_000), 1), "limit of 128 segments"),
        ] {
            let error = replayer.push(event.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(limit), "{error}");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn endless_input_is_refused() {
    let refusal = |piece: &[u8]| {
        let mut replayer = Replayer::new();
        (0..=EVENT_BYTES / piece.len()).find_map(|_| replayer.push(piece).err()).map(|error| error.fault)
    };
    let megabyte = "x".repeat(1 << 20);
    assert_eq!(refusal(megabyte.as_bytes()), Some(Fault::TooLarge));
    assert_eq!(refusal(format!("data: {megabyte}\n").as_bytes()), Some(Fault::TooLarge));
    assert_eq!(refusal(b"y\n"), Some(Fault::NotAStream));
    assert_eq!(refusal(b"\n"), Some(Fault::NotAStream));
}
