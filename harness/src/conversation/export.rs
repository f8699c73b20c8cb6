//! The files of ChatGPT's data export.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// An unzipped export's `conversations.json`, or the numbered files that it is split into, in order.
pub fn export_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let holds_conversations = |path: &PathBuf| {
        let number = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_prefix("conversations")?.strip_suffix(".json"));
        number.is_some_and(|number| number.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()))
    };
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(holds_conversations).collect();
    files.sort();
    Ok(files)
}

/// Whether a file that begins with these bytes is an export's `chat.html`.
pub fn is_export_page(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start.trim_ascii_start()).to_ascii_lowercase();
    (start.starts_with("<html") || start.starts_with("<!doctype"))
        && start.contains("<title>chatgpt data export")
}
