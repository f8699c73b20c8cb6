//! Reading what the user names: a file, or `-` for standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::conversation;

/// The most that is read into memory, and what to call it in a message.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    /// In bytes of UTF-8.
    pub bytes: usize,
    /// Completes "the limit for …".
    pub of: &'static str,
}

/// The limit for a DIL source.
pub const SOURCE: Limit = Limit { bytes: dil_compiler::limits::SOURCE_BYTES, of: "a source" };
/// The limit for any other file that is read whole: a catalog, a script, a baseline, a file of a case or capture.
pub const DOCUMENT: Limit = Limit { bytes: 256 << 20, of: "a file that is read whole" };

/// What to call the input in a message.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// Whether the path stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Opens the input as a stream. A byte order mark is dropped, and UTF-16 that has one becomes UTF-8.
/// Other bytes, and line ends, are left as they are. It waits for the first bytes.
pub fn open(path: &Path) -> Result<impl BufRead + Send + use<>> {
    let bytes: Box<dyn Read + Send> = if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        ensure!(!path.is_dir(), "{} is a folder, not a file", name(path));
        Box::new(File::open(path).with_context(|| format!("cannot read {}", name(path)))?)
    };
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut reader = BufReader::with_capacity(1 << 16, decoded);
    let start = reader.fill_buf().with_context(|| format!("cannot read {}", name(path)))?;
    // The decoder's first read gives only the three bytes that could be a byte order mark.
    ensure!(
        !start.starts_with(b"PK\x03"),
        "{} is a ZIP archive: if it is ChatGPT's export, unzip it, and give its conversations.json",
        name(path)
    );
    // Such text is often valid UTF-8, with a NUL beside every letter.
    ensure!(
        !matches!(start, [1..=255, 0, ..] | [0, 1..=255, ..]),
        "{} seems to be UTF-16 with no byte order mark, or UTF-32: save it as UTF-8",
        name(path)
    );
    Ok(reader)
}

/// Reads the whole input as text, with LF line ends.
pub fn read_text(path: &Path, limit: Limit) -> Result<String> {
    read_to_end(open(path)?, &name(path), limit)
}

/// Reads a DIL source.
pub fn read_source(path: &Path) -> Result<String> {
    read_text(path, SOURCE)
}

/// The source that a path names: itself, or the one in a capture folder.
pub fn source_path(path: &Path) -> Result<PathBuf> {
    if is_stdin(path) || !path.is_dir() {
        return Ok(path.to_owned());
    }
    let source = path.join("source.dil.md");
    match (source.exists(), conversation::export_files(path)?.first()) {
        (true, _) => Ok(source),
        (false, Some(export)) => bail!(not_a_source(export)),
        (false, None) => bail!("{} is a folder with no source.dil.md or conversations.json", name(path)),
    }
}

/// Opens the input, and says from its start whether it is conversations rather than a source.
pub fn open_either(path: &Path) -> Result<(impl Read + use<>, bool)> {
    let (mut rest, mut start) = (open(path)?, Vec::new());
    rest.by_ref()
        .take(4096)
        .read_to_end(&mut start)
        .with_context(|| format!("cannot read {}", name(path)))?;
    ensure!(
        !conversation::is_export_page(&start),
        "{} is the web page of a ChatGPT export: give the conversations.json beside it",
        name(path)
    );
    let is_conversation = conversation::looks_like(&start);
    Ok((io::Cursor::new(start).chain(rest), is_conversation))
}

/// Reads a source that is to be run. Any text compiles, so conversations are refused here.
pub fn read_source_only(path: &Path) -> Result<String> {
    let (reader, is_conversation) = open_either(path)?;
    ensure!(!is_conversation, not_a_source(path));
    read_to_end(reader, &name(path), SOURCE)
}

fn not_a_source(path: &Path) -> String {
    let file = path.to_string_lossy();
    let file = shell_words::quote(&file);
    format!(
        "{} holds ChatGPT's messages, and is not a DIL source: read them with `dil render {file} --format markdown` \
         (or `html`), or take their sources out with `dil import {file} --out DIR`",
        name(path)
    )
}

/// Reads a JSON file.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path, DOCUMENT)?;
    ensure!(!text.trim().is_empty(), "{} is empty", name(path));
    dil_stream::parse_json(&text).with_context(|| format!("cannot read {}", name(path)))
}

/// Reads the rest of what [`open`] gave as text, with LF line ends.
pub fn read_to_end(reader: impl Read, name: &str, limit: Limit) -> Result<String> {
    let mut bytes = Vec::new();
    reader
        .take(limit.bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= limit.bytes,
        "{name} is larger than {} MiB, the limit for {}",
        limit.bytes >> 20,
        limit.of
    );
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        anyhow!("{name} is not UTF-8 (line {line}): save it as UTF-8, or as UTF-16 with a byte order mark")
    })?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}
