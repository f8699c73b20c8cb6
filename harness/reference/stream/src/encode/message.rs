//! The document that a stream begins with, and the control frames round it.

use std::time::SystemTime;

use dil_compiler::Output;
use serde_json::{Value, json};

use super::Options;

/// A message in progress, with the source so far and its compiled form.
pub(super) fn document(options: &Options, source: &str, output: &Output) -> Value {
    let created = options.started_at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let mut document = json!({
        "message": {
            "id": options.message_id,
            "author": {"role": "assistant", "name": null, "metadata": {}},
            "create_time": created.as_secs_f64(),
            "update_time": null,
            "content": {"content_type": "text", "parts": [source]},
            "status": "in_progress",
            "end_turn": null,
            "weight": 1.0,
            "metadata": {"citations": [], "view_state": {}},
            "recipient": "all",
            "channel": if options.ends_turn { "final" } else { "commentary" },
        },
        "conversation_id": options.conversation_id,
        "error": null,
        "error_code": null,
    });
    let metadata = &mut document["message"]["metadata"];
    for (key, value) in options.metadata.iter().filter(|(key, _)| *key != "genui_components") {
        metadata[key] = value.clone();
    }
    metadata["content_references"] = json!(output.widgets);
    metadata["model_dil_v2"] = json!(output.model_dil_v2());
    if !output.components.is_empty() {
        metadata["genui_components"] = json!(output.components);
    }
    document
}

pub(super) fn marker(options: &Options, marker: &str, event: &str) -> Value {
    json!({
        "type": "message_marker",
        "conversation_id": options.conversation_id,
        "message_id": options.message_id,
        "marker": marker,
        "event": event,
    })
}

pub(super) fn stream_complete(options: &Options) -> Value {
    json!({"type": "message_stream_complete", "conversation_id": options.conversation_id})
}
