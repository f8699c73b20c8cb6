//! The messages of a patch stream, and the states that they went through.

use std::io::{self, Read};
use std::mem;

use dil_stream::{Gap, ReplayError, Replayer, Step};
use serde_json::{Value, json};

use super::message::is_finished;
use super::{Conversation, Message, Revisions};

/// Every revision holds a whole program, so a long stream's revisions are thinned to about this size.
const REVISIONS_BYTES: usize = 32 << 20;

pub(super) struct StreamLog {
    replayer: Replayer,
    revisions: Revisions,
    /// One for each of the replayer's channels.
    histories: Vec<History>,
    title: Option<String>,
    has_events: bool,
    /// The event that ended the replay. What follows it could build on edits that were not applied.
    error: Option<ReplayError>,
}

impl StreamLog {
    pub fn new(after: u64, revisions: Revisions) -> Self {
        let replayer = Replayer::starting_after(after);
        Self { replayer, revisions, histories: Vec::new(), title: None, has_events: false, error: None }
    }

    /// Reads one connection's bytes.
    pub fn read(&mut self, mut input: impl Read) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 16];
        while self.error.is_none() {
            let length = input.read(&mut buffer)?;
            if length == 0 {
                let step = self.replayer.finish();
                self.follow(step);
                break;
            }
            let mut bytes = &buffer[..length];
            while !bytes.is_empty() && self.error.is_none() {
                let step = self.replayer.step(&mut bytes);
                self.follow(step);
            }
        }
        Ok(())
    }

    /// Prepares for a connection that resumes after an event, and says whether this log reaches that event.
    pub fn resume(&mut self, after: u64) -> bool {
        self.error.is_none() && self.replayer.resume(after).is_ok()
    }

    pub fn is_of_conversation(&self, id: &Value) -> bool {
        self.replayer.channels().iter().any(|channel| channel.document().get("conversation_id") == Some(id))
    }

    /// Whether the input had no event at all.
    pub fn is_empty(&self) -> bool {
        !self.has_events
    }

    pub fn into_conversation(mut self) -> Conversation {
        let mut conversation = Conversation { title: self.title, ..Conversation::default() };
        conversation
            .faults
            .extend(self.error.as_ref().map(|error| format!("{error}; the stream was read up to there")));
        conversation.notes.extend(self.replayer.gaps().iter().filter_map(|gap| match gap {
            Gap::End { .. } if self.error.is_some() => None,
            Gap::PartialDocument { index, .. } => {
                Some(format!("message {} was left out: its start is missing", index + 1))
            }
            gap => Some(gap.to_string()),
        }));
        let is_whole: Vec<_> = self.replayer.channels().iter().map(|channel| !channel.is_partial()).collect();
        self.histories.resize_with(is_whole.len(), History::default);
        for ((mut document, history), is_whole) in
            self.replayer.into_documents().into_iter().zip(self.histories).zip(is_whole)
        {
            let Some(message) = document.get_mut("message").filter(|_| is_whole) else { continue };
            if history.overwritten > 0 {
                let count = history.overwritten;
                conversation
                    .notes
                    .push(format!("messages that the stream overwrote with another, left out: {count}"));
            }
            if history.thinnings > 0 {
                let stride = history.stride();
                conversation
                    .notes
                    .push(format!("a message has so many revisions that one in {stride} is kept"));
            }
            conversation.messages.push(Message { revisions: history.lines, ..Message::new(message.take()) });
        }
        conversation
    }

    fn follow(&mut self, step: Result<Option<Step>, ReplayError>) {
        self.has_events |= match &step {
            Ok(step) => step.is_some(),
            Err(error) => error.fault != dil_stream::Fault::NotAStream,
        };
        match step {
            Err(error) => self.error = Some(error),
            Ok(Some(Step::Control(frame))) if frame["type"] == "title_generation" => {
                self.title = frame["title"].as_str().map(str::to_owned);
            }
            Ok(Some(Step::Edited(index))) if self.revisions == Revisions::Keep => {
                self.histories.resize_with(self.replayer.channels().len(), History::default);
                self.histories[index].record(&self.replayer.channels()[index].document()["message"]);
            }
            Ok(_) => {}
        }
    }
}

/// A message's last state at each length of its source, or at every second, fourth… length.
#[derive(Default)]
struct History {
    message_id: Value,
    /// How many other messages its channel held before it.
    overwritten: usize,
    lines: Vec<String>,
    bytes: usize,
    source_bytes: usize,
    /// How many lengths have come before the present one.
    ordinal: Option<usize>,
    thinnings: u32,
}

impl History {
    fn stride(&self) -> usize {
        1 << self.thinnings
    }

    fn record(&mut self, message: &Value) {
        if message["id"] != self.message_id {
            let overwritten = self.overwritten + usize::from(!self.message_id.is_null());
            *self = Self { message_id: message["id"].clone(), overwritten, ..Self::default() };
        }
        let dil = &message["metadata"]["model_dil_v2"];
        let Some(source) = message["content"]["parts"][0].as_str() else { return };
        if is_finished(message) || !dil["code"].is_string() {
            return;
        }
        let has_grown = mem::replace(&mut self.source_bytes, source.len()) != source.len();
        let ordinal =
            *self.ordinal.insert(self.ordinal.map_or(0, |ordinal| ordinal + usize::from(has_grown)));
        if !ordinal.is_multiple_of(self.stride()) {
            return;
        }
        let mut revision = json!({"source_chars": source.chars().count(), "code": dil["code"], "constants": dil["constants"]});
        if let Some(fallback) = dil.get("fallbackMarkdown") {
            revision["fallbackMarkdown"] = fallback.clone();
        }
        for key in Message::OPTIONAL_FIELDS {
            revision[key] = dil[key].clone();
        }
        revision["genui_components"] = message["metadata"]["genui_components"].clone();

        let line = revision.to_string();
        self.bytes += line.len();
        self.bytes -= self.lines.drain(ordinal / self.stride()..).map(|earlier| earlier.len()).sum::<usize>();
        self.lines.push(line);
        if self.bytes > REVISIONS_BYTES && self.lines.len() > 1 {
            self.thinnings += 1;
            self.lines = mem::take(&mut self.lines).into_iter().step_by(2).collect();
            self.bytes = self.lines.iter().map(String::len).sum();
        }
    }
}
