//! Properties of a whole stream, which an `encode` case names in `holds`.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::encode::SOURCE;
use super::oracle::{Delta, Documents, Event};
use crate::verdict::Difference;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Property {
    Envelope,
    Markers,
    Padding,
    Inheritance,
    Unbatched,
    FirstText,
    Finish,
    LateData,
}

type Outcome = Result<(), Difference>;

impl Property {
    pub(super) fn check(self, chunks: &[String], events: &[Event], deltas: &[Delta]) -> Outcome {
        match self {
            Self::Envelope => envelope(events),
            Self::Markers => markers(events, deltas),
            Self::Padding => padding(events),
            Self::Inheritance => inheritance(deltas),
            Self::Unbatched => deltas.iter().try_for_each(|delta| {
                let holds = delta.edit.operation != "patch" || delta.edit.items().len() > 1;
                require_at(holds, "a lone change is sent in a batch", delta.number)
            }),
            Self::FirstText => first_text(chunks, deltas),
            Self::Finish => finish(deltas),
            Self::LateData => late_data(deltas),
        }
    }
}

fn require(holds: bool, cause: &str) -> Outcome {
    if holds { Ok(()) } else { Err(Difference::new("frames", cause)) }
}

fn require_at(holds: bool, cause: &str, event: usize) -> Outcome {
    require(holds, cause).map_err(|difference| difference.at(format_args!("event {event}")))
}

fn envelope(events: &[Event]) -> Outcome {
    let is = |event: Option<&Event>, name, data| {
        event.is_some_and(|event| event.name == name && event.data == data)
    };
    require(
        is(events.first(), "delta_encoding", "\"v1\""),
        "the stream does not open with `delta_encoding`",
    )?;
    require(is(events.last(), "", "[DONE]"), "the stream does not end with `[DONE]`")
}

fn markers(events: &[Event], deltas: &[Delta]) -> Outcome {
    let find = |key, value| {
        let is_it =
            |event: &Event| serde_json::from_str::<Value>(&event.data).is_ok_and(|frame| frame[key] == value);
        events.iter().position(|event| event.name.is_empty() && is_it(event)).map(|index| index + 1)
    };
    let number = |delta: &Delta| delta.number;
    let last_text = deltas.iter().rfind(|delta| delta.edit.items().iter().any(|edit| edit.path == SOURCE));
    let is_first = find("event", "first").is_some_and(|marker| Some(marker) < deltas.first().map(number));
    require(is_first, "no marker comes before the message")?;
    require(find("marker", "last_token") > last_text.map(number), "no `last_token` marker follows the text")?;
    let is_complete = find("type", "message_stream_complete") > deltas.last().map(number);
    require(is_complete, "no `message_stream_complete` follows the edits")
}

fn padding(events: &[Event]) -> Outcome {
    for (number, Event { name, data }) in (1..).zip(events) {
        let json = data.trim_end_matches(' ');
        let length = if name == "delta" { json.len().next_multiple_of(8) } else { json.len() };
        require_at(data.bytes().all(|byte| (b' '..=b'~').contains(&byte)), "a frame is not ASCII", number)?;
        require_at(data.len() == length, "a frame is not padded as production pads it", number)?;
        let unescaped = json.replace("\\\\", "").replace("\\\"", "");
        let is_compact =
            unescaped.split('"').step_by(2).all(|outside_strings| !outside_strings.contains(' '));
        require_at(is_compact, "a frame's JSON is not compact", number)?;
    }
    Ok(())
}

fn inheritance(deltas: &[Delta]) -> Outcome {
    for (before, delta) in deltas.iter().zip(deltas.iter().skip(1)) {
        let needed = [
            ("p", delta.edit.path != before.edit.path),
            ("o", delta.edit.operation != before.edit.operation),
            ("v", delta.edit.operation != "remove"),
            ("c", delta.channel != before.channel),
        ];
        let needed: Vec<_> =
            needed.into_iter().filter(|(_, is_needed)| *is_needed).map(|(key, _)| key).collect();
        require_at(
            delta.keys == needed,
            "an edit repeats a key that it inherits, or has its keys out of order",
            delta.number,
        )
        .map_err(|difference| difference.between(needed.join(", "), delta.keys.join(", ")))?;
    }
    Ok(())
}

fn first_text(chunks: &[String], deltas: &[Delta]) -> Outcome {
    let message = deltas.first().map_or(&Value::Null, |delta| &delta.edit.value["message"]);
    let has_text = message["content"]["parts"][0].as_str() == chunks.first().map(String::as_str);
    require(
        has_text && message["metadata"]["model_dil_v2"].is_object(),
        "the new message lacks its first text, compiled",
    )?;
    require(message["status"] == "in_progress", "the new message is not `in_progress`")
}

fn finish(deltas: &[Delta]) -> Outcome {
    let edits: Vec<_> = deltas
        .iter()
        .flat_map(|delta| delta.edit.items())
        .filter(|edit| edit.operation == "replace")
        .collect();
    let is_finished = edits.windows(2).any(|pair| {
        (pair[0].path == "/message/status" && pair[0].value == "finished_successfully")
            && (pair[1].path == "/message/end_turn" && pair[1].value.is_boolean())
    });
    require(is_finished, "the end does not replace `status` and then `end_turn`")
}

fn late_data(deltas: &[Delta]) -> Outcome {
    let mut documents = Documents::default();
    let mut is_loading = HashMap::new();
    for delta in deltas {
        let dil = &documents.apply(delta)?["message"]["metadata"]["model_dil_v2"];
        let results = dil["appData"]["opGenui"]["componentResults"].as_object();
        let is_listed =
            dil["requiredComponents"].is_null() || results.is_some_and(|results| !results.is_empty());
        require_at(is_listed, "a component is in the program, but not in `componentResults`", delta.number)?;
        for (id, result) in results.into_iter().flatten() {
            let loads = result["state"]["is_loading"] == true || result["status"] == "pending";
            let is_new = is_loading.insert(id.clone(), loads).is_none();
            require_at(loads || !is_new, "a component does not begin as loading", delta.number)?;
        }
    }
    require(!is_loading.is_empty(), "no component reaches `componentResults`")?;
    require(!is_loading.values().any(|&loads| loads), "a component is still loading at the end")
}
