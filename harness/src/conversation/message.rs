//! One message of a conversation.

use serde_json::{Map, Value};

/// A message, as ChatGPT's API and exports have it.
#[derive(Debug, Default)]
pub struct Message {
    /// Its id.
    pub id: String,
    /// `user`, `assistant`, `system` or `tool`.
    pub role: String,
    /// Its text, which is the DIL source where it has a compiled form, and the transcript where it was spoken.
    pub text: String,
    /// What it holds beside text, such as `image` or `file: notes.pdf`.
    pub enclosures: Vec<String>,
    /// Its `metadata`, as found.
    pub metadata: Map<String, Value>,
    /// Whether its text is complete.
    pub is_finished: bool,
    /// Whether ChatGPT shows it as a turn of the conversation.
    pub is_visible: bool,
    /// Its states while it was streamed, each a line of a capture's `revisions.jsonl`.
    pub revisions: Vec<String>,
    pub(super) create_time: f64,
}

impl Message {
    /// The keys of `model_dil_v2` that production leaves out when they are empty.
    pub const OPTIONAL_FIELDS: [&str; 4] =
        ["recoveryDiagnostics", "appDirectiveSequenceActive", "requiredComponents", "clientDefinedWidgets"];

    pub(super) fn new(mut message: Value) -> Self {
        let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let parts = message["content"]["parts"].as_array().into_iter().flatten();
        let texts = parts.filter_map(|part| part.as_str().or(part["text"].as_str()));
        let text = texts.collect::<Vec<_>>().join("\n");
        let enclosures = enclosures(&message, !text.is_empty());
        let role = string(&message["author"]["role"]);
        let is_visible = matches!(&*role, "user" | "assistant")
            && !(text.is_empty() && enclosures.is_empty())
            && message["recipient"].as_str().is_none_or(|recipient| recipient == "all")
            && message["metadata"]["is_visually_hidden_from_conversation"] != true;
        Self {
            id: string(&message["id"]),
            role,
            text,
            enclosures,
            is_finished: is_finished(&message),
            is_visible,
            revisions: Vec::new(),
            create_time: message["create_time"].as_f64().unwrap_or_default(),
            metadata: match message.get_mut("metadata").map(Value::take) {
                Some(Value::Object(metadata)) => metadata,
                _ => Map::new(),
            },
        }
    }

    /// Its `model_dil_v2`, if it was compiled.
    pub fn dil(&self) -> Option<&Map<String, Value>> {
        self.metadata.get("model_dil_v2")?.as_object()
    }
}

/// An uploaded image is both a part and an attachment, and is named once. A recording is left to its transcript.
fn enclosures(message: &Value, has_text: bool) -> Vec<String> {
    let mut files: Vec<_> = message["metadata"]["attachments"].as_array().into_iter().flatten().collect();
    let named = |kind: &str, file: Option<&Value>| match file.and_then(|file| file["name"].as_str()) {
        Some(name) => format!("{kind}: {name}"),
        None => kind.to_owned(),
    };
    let mut found = Vec::new();
    for part in message["content"]["parts"].as_array().into_iter().flatten() {
        let kind = part["content_type"].as_str().unwrap_or_default();
        if kind == "image_asset_pointer" {
            let id = part["asset_pointer"].as_str().and_then(|pointer| pointer.rsplit('/').next());
            let at = id.and_then(|id| files.iter().position(|file| file["id"] == id));
            found.push(named("image", at.map(|at| files.remove(at))));
        } else if kind.contains("audio") && kind.ends_with("asset_pointer") && !has_text {
            found.push("audio".to_owned());
        }
    }
    found.extend(files.into_iter().map(|file| named("file", Some(file))));
    found
}

pub(super) fn is_finished(message: &Value) -> bool {
    message["status"] != "in_progress"
}
