//! Reading ChatGPT conversations, in each form that people hold them.
//!
//! That is one conversation's JSON, an export's `conversations.json`, a HAR file, an SSE log, or what
//! `dil replay` prints. An export is read one conversation at a time, so its size does not matter.

mod export;
mod har;
mod json;
mod message;
mod stream_log;
mod tree;

use std::io::Read;

use anyhow::{Result, bail};

pub use self::export::{export_files, is_export_page};
pub use self::message::Message;
use self::stream_log::StreamLog;

/// The most bytes of JSON in one conversation of an export, or in one entry of a HAR file.
pub const CONVERSATION_BYTES: usize = 256 << 20;

/// A conversation, or as much of one as the input holds.
#[derive(Debug, Default)]
pub struct Conversation {
    /// Its title, if the input has it.
    pub title: Option<String>,
    /// Its id, if it is whole and the input has it.
    pub id: Option<String>,
    /// Whether the input has its tree of messages, and not only some that were streamed.
    pub is_whole: bool,
    /// The user's language, if the input has it.
    pub language: Option<String>,
    /// The messages of the current branch, in order.
    pub messages: Vec<Message>,
    /// The messages that were regenerated or edited away, oldest first.
    pub other_branches: Vec<Message>,
    /// What the input lacks, a sentence each.
    pub notes: Vec<String>,
    /// What the input has but could not be read, a sentence each.
    pub faults: Vec<String>,
}

/// Whether a streamed message's states on the way are kept, in [`Message::revisions`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Revisions {
    Keep,
    Drop,
}

/// Gives each conversation in the input to `each`, and stops at its first error.
pub fn read(input: impl Read, mut each: impl FnMut(Conversation) -> Result<()>) -> Result<()> {
    read_any(input, Revisions::Drop, &mut each)
}

/// Like [`read`], and keeps the states that each streamed message went through.
pub fn read_with_revisions(input: impl Read, mut each: impl FnMut(Conversation) -> Result<()>) -> Result<()> {
    read_any(input, Revisions::Keep, &mut each)
}

/// Whether a file that begins with these bytes is for [`read`], and not a DIL source.
pub fn looks_like(start: &[u8]) -> bool {
    let start = content(start);
    let object = start.strip_prefix(b"[").unwrap_or(start).trim_ascii_start();
    let key = object.strip_prefix(b"{").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"\""));
    let after_key = key.and_then(|key| key.splitn(2, |&byte| byte == b'"').nth(1));
    after_key.is_some_and(|rest| rest.trim_ascii_start().starts_with(b":"))
        || [&b"event: delta"[..], b"data: {\"", b": ping - "].iter().any(|opening| start.starts_with(opening))
}

fn read_any(
    mut input: impl Read,
    revisions: Revisions,
    each: &mut dyn FnMut(Conversation) -> Result<()>,
) -> Result<()> {
    let mut start = Vec::new();
    input.by_ref().take(4096).read_to_end(&mut start)?;
    match content(&start) {
        [] if start.len() < 4096 => bail!("the input is empty"),
        [b'P', b'K', 3, 4, ..] => bail!("this is a ZIP archive: unzip it, and give its conversations.json"),
        [b'[' | b'{', ..] => json::read(without_byte_order_mark(&start).chain(input), revisions, each),
        _ => {
            let mut log = StreamLog::new(0, revisions);
            log.read(start.chain(input))?;
            if log.is_empty() {
                bail!("this is not a conversation's JSON, an export, a HAR file or an SSE log");
            }
            each(log.into_conversation())
        }
    }
}

fn content(start: &[u8]) -> &[u8] {
    without_byte_order_mark(start).trim_ascii_start()
}

fn without_byte_order_mark(start: &[u8]) -> &[u8] {
    start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start)
}
