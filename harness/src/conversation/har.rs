//! The conversations in a HAR file: those that were fetched, and those that were streamed.

use std::collections::HashMap;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::stream_log::StreamLog;
use super::tree::Item;
use super::{Conversation, Revisions};

/// One exchange. Bodies stay unparsed, since most belong to other requests and need not be text.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a HAR entry")]
pub(super) struct Entry {
    request: Request,
    response: Response,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    url: String,
    headers: Vec<Header>,
    post_data: Option<Body>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    name: String,
    value: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    content: Body,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Body {
    mime_type: Option<String>,
    text: Option<Box<RawValue>>,
    encoding: Option<String>,
}

impl Body {
    fn bytes(&self) -> Result<Vec<u8>> {
        let text: String =
            self.text.as_ref().map_or(Ok(String::new()), |text| serde_json::from_str(text.get()))?;
        Ok(if self.encoding.as_deref() == Some("base64") {
            BASE64_STANDARD.decode(text)?
        } else {
            text.into()
        })
    }
}

pub(super) struct Har {
    revisions: Revisions,
    entries: usize,
    language: Option<String>,
    streams: Vec<StreamLog>,
    /// Each with its request's URL.
    fetched: Vec<(String, Conversation)>,
    /// What could not be read, and belongs to no conversation.
    unread: Conversation,
}

impl Har {
    pub fn new(revisions: Revisions) -> Self {
        let (streams, fetched, unread) = Default::default();
        Self { revisions, entries: 0, language: None, streams, fetched, unread }
    }

    pub fn take(&mut self, entry: Entry) {
        self.entries += 1;
        if let Err(error) = self.read(&entry) {
            self.unread.faults.push(format!("entry {} was left out: {error}", self.entries));
        }
    }

    fn read(&mut self, Entry { request, response }: &Entry) -> Result<()> {
        let url = request.url.split('?').next().unwrap_or_default();
        if !url.contains("/conversation") {
            return Ok(());
        }
        if let Some(header) =
            request.headers.iter().find(|header| header.name.eq_ignore_ascii_case("oai-language"))
        {
            let value =
                header.value.as_ref().and_then(|value| serde_json::from_str::<String>(value.get()).ok());
            self.language = value.filter(|tag| is_language_tag(tag));
        }
        let is_stream = response.content.mime_type.as_ref().is_some_and(|kind| kind.contains("event-stream"));
        let body = response.content.bytes()?;
        if is_stream && body.is_empty() {
            let note = format!("entry {} is a stream whose body the browser did not save", self.entries);
            self.unread.notes.push(note);
        } else if is_stream || body.starts_with(b"event:") || body.starts_with(b"data:") {
            let asked =
                request.post_data.as_ref().and_then(|data| serde_json::from_slice(&data.bytes().ok()?).ok());
            self.stream_for(&asked.unwrap_or_default()).read(&body[..])?;
        } else if memchr::memmem::find(&body, b"\"mapping\"").is_some() {
            let item: Item = serde_json::from_slice(&body)?;
            if item.mapping.is_some() {
                self.fetched.retain(|(earlier, _)| earlier != url);
                self.fetched.push((url.to_owned(), item.into_conversation()?));
            }
        }
        Ok(())
    }

    /// A request with an `offset` resumes its conversation's last stream, if the file has that stream up to there.
    fn stream_for(&mut self, request: &Value) -> &mut StreamLog {
        let offset = request["offset"].as_u64().unwrap_or(0);
        let earlier =
            self.streams.iter().rposition(|log| log.is_of_conversation(&request["conversation_id"]));
        let resumed = earlier.filter(|&index| offset > 0 && self.streams[index].resume(offset));
        let index = resumed.unwrap_or_else(|| {
            self.streams.push(StreamLog::new(offset, self.revisions));
            self.streams.len() - 1
        });
        &mut self.streams[index]
    }

    /// A message that was streamed and then fetched is given once: as fetched, with the stream's revisions.
    pub fn into_conversations(self) -> Vec<Conversation> {
        let mut conversations: Vec<_> =
            self.fetched.into_iter().map(|(_, conversation)| conversation).collect();
        let mut streamed: Vec<_> = self.streams.into_iter().map(StreamLog::into_conversation).collect();
        let mut fetched: HashMap<_, _> = conversations
            .iter_mut()
            .flat_map(|conversation| conversation.messages.iter_mut().chain(&mut conversation.other_branches))
            .map(|message| (message.id.clone(), message))
            .collect();
        for conversation in &mut streamed {
            conversation.messages.retain_mut(|message| match fetched.get_mut(&message.id) {
                Some(later) if later.text.starts_with(&message.text) && later.dil().is_some() => {
                    later.revisions = std::mem::take(&mut message.revisions);
                    false
                }
                _ => true,
            });
        }
        conversations.append(&mut streamed);
        conversations.iter_mut().for_each(|conversation| conversation.language.clone_from(&self.language));
        if !self.unread.notes.is_empty() || !self.unread.faults.is_empty() {
            conversations.push(self.unread);
        }
        conversations
    }
}

/// Strict, since this is the one thing that is taken from a header.
fn is_language_tag(tag: &str) -> bool {
    tag.len() <= 12
        && tag.split('-').all(|part| {
            (2..=4).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
        })
}
