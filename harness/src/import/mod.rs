//! Turning a compiled message into a capture folder.

mod scrub;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use crate::conversation::Message;

/// The `captureVersion` of the folders written here.
const VERSION: u32 = 1;

/// The files of one capture.
pub struct NewCapture {
    files: Vec<(&'static str, String)>,
    /// How many credentials and account ids were left out of its data.
    pub scrubbed: usize,
}

/// Where a capture is.
pub enum Saved {
    /// In a new folder.
    Written(PathBuf),
    /// In the folder that an earlier import made of it, which was not touched.
    AlreadyThere,
}

impl NewCapture {
    /// The capture of a message, if it has a program. Of its `metadata`, only what belongs to DIL is taken.
    pub fn of(message: &Message, language: Option<&str>) -> Option<Self> {
        let dil = message.dil()?;
        let code = dil.get("code")?.as_str()?;
        let mut metadata = Map::from_iter([("captureVersion".to_owned(), VERSION.into())]);
        metadata.extend(language.map(|language| ("language".to_owned(), language.into())));
        metadata.extend((!message.is_finished).then(|| ("partial".to_owned(), true.into())));
        let has_own_file = |key: &str| matches!(key, "code" | "constants" | "fallbackMarkdown");
        let beside = ["genui_components", "view_state", "content_references"];
        let fields = dil.iter().filter(|(key, _)| !has_own_file(key));
        for (key, value) in
            fields.chain(message.metadata.iter().filter(|(key, _)| beside.contains(&key.as_str())))
        {
            metadata.entry(key).or_insert_with(|| value.clone());
        }
        for key in Message::OPTIONAL_FIELDS {
            metadata.entry(key).or_insert(Value::Null);
        }
        let mut metadata = Value::Object(metadata);
        let scrubbed = scrub::scrub(&mut metadata);

        let mut files = vec![
            ("source.dil.md", message.text.clone()),
            ("code.js", code.to_owned()),
            ("constants.json", format!("{:#}\n", dil.get("constants").unwrap_or(&json!({})))),
            ("metadata.json", format!("{metadata:#}\n")),
        ];
        files.extend(
            dil.get("fallbackMarkdown").and_then(Value::as_str).map(|text| ("fallback.md", text.to_owned())),
        );
        if !message.revisions.is_empty() {
            files.push(("revisions.jsonl", message.revisions.join("\n") + "\n"));
        }
        Some(Self { files, scrubbed })
    }

    /// Writes the folder inside `parent`, whole or not at all. Its name ends in a hash of its files, so no other
    /// capture has it, and importing twice changes nothing.
    pub fn save(&self, parent: &Path, title: Option<&str>, origin: &str) -> Result<Saved> {
        let hash =
            self.files.iter().fold(Uuid::nil(), |hash, (_, text)| Uuid::new_v5(&hash, text.as_bytes()));
        let folder =
            parent.join(format!("{}-{}", slug(title.unwrap_or_default()), &hash.simple().to_string()[..10]));
        if folder.symlink_metadata().is_ok() {
            return Ok(Saved::AlreadyThere);
        }
        let write = || {
            fs::create_dir_all(parent)?;
            let staging = tempfile::Builder::new().prefix(".import-").tempdir_in(parent)?;
            let staged = staging.path().join("capture");
            fs::create_dir(&staged)?;
            self.files.iter().try_for_each(|(name, text)| fs::write(staged.join(name), text))?;
            fs::write(staged.join("SOURCE.txt"), format!("Imported by `dil import` from {origin}.\n"))?;
            fs::rename(staged, &folder)
        };
        write().with_context(|| format!("cannot write {}", folder.display()))?;
        Ok(Saved::Written(folder))
    }
}

/// The start of a title, as letters and digits with hyphens between words.
fn slug(title: &str) -> String {
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").to_lowercase().chars().take(40).collect();
    if slug.is_empty() { "message".into() } else { slug.trim_end_matches('-').into() }
}
