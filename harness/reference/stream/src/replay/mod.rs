//! From a stream's bytes to its documents.

mod channel;
mod delta;
mod offsets;
mod patch;
mod report;
mod sse;

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

pub use self::channel::Channel;
use self::delta::{Delta, Payload};
pub use self::report::{Fault, Gap, ReplayError};
use self::sse::{Decoder, Ending, Event};
use crate::parse_json;
use crate::protocol::Operation;

/// Rebuilds a stream's documents, one event at a time.
///
/// ```
/// use dil_stream::Replayer;
///
/// let mut replayer = Replayer::new();
/// replayer.push(b"event: delta_encoding\ndata: \"v1\"\n\nevent: delta\ndata: {\"v\":{\"text\":\"T\"}}\n\n")?;
/// replayer.push(b"event: delta\ndata: {\"p\":\"/text\",\"o\":\"app")?;
/// replayer.push(b"end\",\"v\":\"ea\"}\n\ndata: [DONE]\n\n")?;
/// replayer.finish()?;
/// assert!(replayer.gaps().is_empty());
/// assert_eq!(replayer.into_documents(), [serde_json::json!({"text": "Tea"})]);
/// # Ok::<(), dil_stream::ReplayError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Replayer {
    decoder: Decoder,
    state: State,
}

/// What one event did.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Step {
    /// It opened a stream.
    Opened,
    /// It edited the document at this index of [`Replayer::channels`].
    Edited(usize),
    /// It is a control frame, with this data.
    Control(Value),
    /// It is `[DONE]`.
    Done,
    /// Nothing: it has an unknown name, repeats an event already seen, or is in a [`Gap`].
    Ignored,
}

#[derive(Debug, Clone, Default)]
struct State {
    channels: Vec<Channel>,
    /// The index in `channels` of each `c` of the current stream.
    indices: HashMap<Option<u64>, usize>,
    inherited: Inherited,
    /// Whether the current stream's `delta_encoding` event was seen.
    has_start: bool,
    is_done: bool,
    seen: u64,
    /// How many of the coming events were seen on an earlier connection.
    repeats: u64,
    gaps: Vec<Gap>,
    /// The edits that each partial document could not take, by index.
    lost_edits: HashMap<usize, usize>,
    cut_event: Option<u64>,
}

/// The last top-level edit's keys. One is `None` when it was last given before the input began.
#[derive(Debug, Clone, Default)]
struct Inherited {
    channel: Option<u64>,
    path: Option<String>,
    operation: Option<Operation>,
    /// The index in `channels` that `channel` names, once it has a document.
    index: Option<usize>,
}

impl Replayer {
    /// A replayer for a stream from its first event, or from an unknown one.
    pub fn new() -> Self {
        Self::default()
    }

    /// A replayer for input that begins after this many events, so that it numbers them as the server does.
    pub fn starting_after(events: u64) -> Self {
        Self { state: State { seen: events, ..State::default() }, ..Self::default() }
    }

    /// Takes the next bytes, cut anywhere. After an error the rest of `bytes` is unread: use [`Self::step`] to
    /// go on past a bad event.
    pub fn push(&mut self, mut bytes: &[u8]) -> Result<(), ReplayError> {
        while self.step(&mut bytes)?.is_some() {}
        Ok(())
    }

    /// Reads `input` to the end of the next event and applies it, so that the caller can see every state.
    /// Gives `None` once `input` is empty. A refused event is counted and changes nothing else.
    pub fn step(&mut self, input: &mut &[u8]) -> Result<Option<Step>, ReplayError> {
        match self.decoder.advance(input) {
            Ok(false) => Ok(None),
            Ok(true) => self.state.take(&self.decoder.event()).map(Some),
            Err(fault) => Err(ReplayError { event: self.state.seen.saturating_add(1), fault }),
        }
    }

    /// Ends the input. A last event with no blank line after it is applied if it is whole, and is otherwise a
    /// [`Gap::CutEvent`].
    pub fn finish(&mut self) -> Result<Option<Step>, ReplayError> {
        match self.decoder.finish() {
            Ending::Clean => return Ok(None),
            Ending::Unterminated if !is_cut(self.decoder.event().data) => {
                return self.state.take(&self.decoder.event()).map(Some);
            }
            Ending::Cut | Ending::Unterminated => {}
        }
        self.state.cut_event = Some(self.state.seen.saturating_add(1));
        Ok(None)
    }

    /// Begins a new connection, whose first event follows the first `after`. Any half-read event is dropped,
    /// inheritance carries on, and events that were already seen are passed over.
    pub fn resume(&mut self, after: u64) -> Result<(), ReplayError> {
        let missing = ReplayError { event: self.state.seen.saturating_add(1), fault: Fault::Skipped(after) };
        self.state.repeats = self.state.seen.checked_sub(after).ok_or(missing)?;
        self.state.cut_event = None;
        self.decoder = Decoder::default();
        Ok(())
    }

    /// The number of the last event, which is what a resume names. Heartbeats are not events.
    pub fn events_seen(&self) -> u64 {
        self.state.seen
    }

    /// The documents so far, in order of creation.
    pub fn channels(&self) -> &[Channel] {
        &self.state.channels
    }

    /// The documents, in order of creation.
    pub fn into_documents(self) -> Vec<Value> {
        self.state.channels.into_iter().map(Channel::into_document).collect()
    }

    /// What is missing from the input so far.
    pub fn gaps(&self) -> Vec<Gap> {
        let state = &self.state;
        let partial = state.channels.iter().enumerate().filter(|(_, channel)| channel.is_partial());
        let mut gaps = state.gaps.clone();
        gaps.extend(partial.map(|(index, _)| Gap::PartialDocument {
            index,
            lost_edits: state.lost_edits.get(&index).copied().unwrap_or(0),
        }));
        gaps.extend(state.cut_event.map(|event| Gap::CutEvent { event }));
        gaps.extend((!state.is_done).then_some(Gap::End { after: state.seen }));
        gaps
    }
}

impl State {
    fn take(&mut self, event: &Event) -> Result<Step, ReplayError> {
        if self.repeats > 0 {
            self.repeats -= 1;
            return Ok(Step::Ignored);
        }
        self.seen = self.seen.saturating_add(1);
        self.interpret(event).map_err(|fault| ReplayError { event: self.seen, fault })
    }

    fn interpret(&mut self, event: &Event) -> Result<Step, Fault> {
        if !matches!(event.name, b"delta" | b"delta_encoding" | b"" | b"message") || event.data.is_empty() {
            return Ok(Step::Ignored);
        }
        let data = str::from_utf8(event.data).map_err(|error| {
            Fault::Malformed(format!("its data is not UTF-8 at byte {}", error.valid_up_to()))
        })?;
        match event.name {
            b"delta_encoding" => self.open(data.trim_matches('"')),
            b"delta" => self.edit(data),
            _ if data == "[DONE]" => {
                self.is_done = true;
                Ok(Step::Done)
            }
            // A log that kept only the `data:` lines still says what each event is.
            _ => match parse_json(data).map_err(malformed)? {
                Value::String(encoding) => self.open(&encoding),
                Value::Object(frame)
                    if !frame.contains_key("type")
                        && (frame.contains_key("v") || frame.contains_key("o")) =>
                {
                    self.edit(data)
                }
                frame => Ok(Step::Control(frame)),
            },
        }
    }

    /// A second stream in one log numbers its channels afresh.
    fn open(&mut self, encoding: &str) -> Result<Step, Fault> {
        if encoding != "v1" {
            return Err(Fault::UnknownEncoding(encoding.to_owned()));
        }
        if !self.is_done && !self.indices.is_empty() {
            self.gaps.push(Gap::End { after: self.seen - 1 });
        }
        self.indices.clear();
        self.inherited = Inherited {
            channel: Some(0),
            path: Some(String::new()),
            operation: Some(Operation::Add),
            index: None,
        };
        (self.has_start, self.is_done) = (true, false);
        Ok(Step::Opened)
    }

    fn edit(&mut self, data: &str) -> Result<Step, Fault> {
        let mut delta = Delta::parse(data, self.inherited.operation).map_err(malformed)?;
        let is_assumed = self.assume_add(&mut delta);
        let number = delta.channel.or(self.inherited.channel);
        let path = delta.path.as_deref().or(self.inherited.path.as_deref());
        let operation = delta.operation.or(self.inherited.operation);
        let known = if number == self.inherited.channel { self.inherited.index } else { None };
        let mut index = known.or_else(|| self.indices.get(&number).copied());

        let mut step = Step::Ignored;
        if let (Some(path), Some(operation)) = (path, operation) {
            let mut edits = Vec::new();
            delta::flatten(Cow::Borrowed(path), operation, delta.payload, &mut edits)?;
            let (edited, lost) = match index {
                Some(index) => (index, self.channels[index].apply(edits)?),
                None => {
                    let mut channel = Channel::new(number, !self.has_start);
                    let lost = channel.apply(edits)?;
                    self.indices.insert(number, self.channels.len());
                    self.channels.push(channel);
                    (self.channels.len() - 1, lost)
                }
            };
            if lost > 0 {
                *self.lost_edits.entry(edited).or_default() += lost;
            }
            (index, step) = (Some(edited), Step::Edited(edited));
        }
        if !self.has_start {
            self.note_gaps(step == Step::Ignored, is_assumed);
        }
        if let Some(path) = delta.path {
            (*path).clone_into(self.inherited.path.get_or_insert_default());
        }
        (self.inherited.channel, self.inherited.operation, self.inherited.index) = (number, operation, index);
        self.is_done = false;
        Ok(step)
    }

    /// Only an `add` at the root carries a whole message, so such an edit can be read without what it inherits.
    fn assume_add(&self, delta: &mut Delta) -> bool {
        let path = delta.path.as_deref().or(self.inherited.path.as_deref());
        let operation = delta.operation.or(self.inherited.operation);
        let is_assumed = matches!((path, operation), (None | Some(""), None) | (None, Some(Operation::Add)))
            && matches!(&delta.payload, Some(Payload::Value(value)) if value["message"]["id"].is_string());
        if is_assumed {
            (delta.path, delta.operation) = (Some(Cow::Borrowed("")), Some(Operation::Add));
        }
        is_assumed
    }

    fn note_gaps(&mut self, is_unrecoverable: bool, is_assumed: bool) {
        if self.gaps.is_empty() {
            self.gaps.push(Gap::Start);
        }
        match self.gaps.last_mut() {
            Some(Gap::Unrecoverable { last, .. }) if is_unrecoverable && *last + 1 == self.seen => *last += 1,
            _ if is_unrecoverable => self.gaps.push(Gap::Unrecoverable { first: self.seen, last: self.seen }),
            _ if is_assumed => self.gaps.push(Gap::AssumedAdd { event: self.seen }),
            _ => {}
        }
    }
}

/// Whether an event's data is only the start of something.
fn is_cut(data: &[u8]) -> bool {
    match str::from_utf8(data) {
        Err(error) => error.error_len().is_none(),
        Ok("[DONE]") => false,
        Ok(text) => {
            "[DONE]".starts_with(text) || parse_json::<Value>(text).is_err_and(|error| error.is_eof())
        }
    }
}

fn malformed(error: serde_json::Error) -> Fault {
    let subject = if error.is_data() { "" } else { "its data is not JSON: " };
    Fault::Malformed(format!("{subject}{}", shortened(&error.to_string(), 200)))
}

/// Text from the stream, made safe and short for a message.
fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text, 120))
}

fn shortened(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
    }
}
