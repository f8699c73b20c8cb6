//! From a model's bytes to a stream's frames.

mod batch;
mod constants;
mod late_data;
mod lists;
mod message;
mod mirror;
mod options;
mod text;
mod wire;

use std::mem;
use std::time::Duration;

use dil_compiler::{Changes, Compiler, LimitError, Output, Session};
use serde_json::{Map, Value, json};

use self::batch::Batch;
use self::late_data::LateData;
pub use self::late_data::Request;
use self::mirror::{Dirty, Mirror};
pub use self::options::{Cadence, Encoding, Options};
pub use self::wire::ResumeError;
use self::wire::Wire;
use crate::Answer;
use crate::protocol::SOURCE_PATH;

/// Streams one message. It is `Send`, does no I/O and reads no clock: the caller gives it bytes, answers and
/// the time, and writes what it returns to the connection.
///
/// ```
/// use std::time::Duration;
/// use dil_stream::{Encoder, Options};
///
/// let mut encoder = Encoder::new(&dil_compiler::Compiler::default(), Options::default());
/// encoder.push(b"Tea is old.<Cite ref=\"turn0search1\"/>")?;
/// assert!(encoder.poll(Duration::ZERO).contains(r#""is_loading":true"#));
///
/// for request in encoder.take_requests() {
///     encoder.resolve(&request, Ok(serde_json::json!({"sources": []})));
/// }
/// encoder.finish()?;
/// assert_eq!(encoder.poll(Duration::from_millis(100)), "");
/// assert!(encoder.poll(Duration::from_millis(300)).contains(r#""is_loading":false"#));
/// assert!(encoder.is_settled());
/// assert!(encoder.close().ends_with("data: [DONE]\n\n"));
/// # Ok::<(), dil_stream::EncodeError>(())
/// ```
pub struct Encoder {
    options: Options,
    session: Session,
    /// The start of a character whose other bytes have not come.
    split_character: Vec<u8>,
    phase: Phase,
    /// How much of the source has been compiled. Text that broke a limit is past this, and is never sent.
    source_compiled: usize,
    /// How much of the source the client has, once it has the message.
    source_sent: Option<usize>,
    dirty: Dirty,
    mirror: Mirror,
    late_data: LateData,
    controls: Vec<Value>,
    batch: Batch,
    wire: Wire,
    /// The earliest time for the next update.
    next_update: Duration,
    /// The earliest time for the next update that changes the program.
    next_program: Duration,
    last_heartbeat: Duration,
}

#[derive(Debug, PartialEq, Eq)]
enum Phase {
    Writing,
    /// The source has ended, and the client has not been told. It was given up if there is a reason.
    Ending {
        reason: Option<String>,
    },
    /// Only late data can follow.
    Ended,
    Closed,
}

/// Why an [`Encoder`] refused text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// The source is past one of the compiler's limits. The message is aborted with this as its reason.
    #[error(transparent)]
    Limit(#[from] LimitError),
    /// The source has been finished or aborted.
    #[error("the source has already ended")]
    Ended,
}

impl Encoder {
    /// An encoder that has sent nothing.
    pub fn new(compiler: &Compiler, options: Options) -> Self {
        let mut session = compiler.session();
        // Even a message that is aborted at its first bytes has a program.
        _ = session.push("");
        Self {
            session,
            split_character: Vec::new(),
            phase: Phase::Writing,
            source_compiled: 0,
            source_sent: None,
            dirty: Dirty::everything(),
            mirror: Mirror::new(options.encoding),
            late_data: LateData::default(),
            controls: Vec::new(),
            batch: Batch::default(),
            wire: Wire::new(options.encoding, options.channel, options.history_bytes),
            next_update: Duration::ZERO,
            next_program: Duration::ZERO,
            last_heartbeat: Duration::ZERO,
            options,
        }
    }

    /// Compiles the model's next bytes. They may end inside a character; what is not UTF-8 becomes U+FFFD.
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        if self.split_character.is_empty()
            && let Ok(text) = str::from_utf8(bytes)
        {
            return self.compile(|session| session.push(text));
        }
        let mut joined = mem::take(&mut self.split_character);
        joined.extend_from_slice(bytes);
        let tail = joined.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        if str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
            self.split_character = joined.split_off(joined.len() - tail.len());
        }
        self.compile(|session| session.push(&String::from_utf8_lossy(&joined)))
    }

    /// Ends the source. The next update marks the message finished, and late data may still follow.
    pub fn finish(&mut self) -> Result<(), EncodeError> {
        if !mem::take(&mut self.split_character).is_empty() {
            self.compile(|session| session.push("\u{fffd}"))?;
        }
        self.compile(Session::finish)?;
        self.phase = Phase::Ending { reason: None };
        Ok(())
    }

    /// The frames that are due at `now`, the time since the stream began. Often there are none.
    #[must_use = "the frames are given once"]
    pub fn poll(&mut self, now: Duration) -> &str {
        if !self.begin_frames() {
            return "";
        }
        if self.heartbeat_due().is_some_and(|due| due <= now) {
            self.last_heartbeat = now;
            self.wire.heartbeat(self.options.started_at + now);
        }
        if self.update_due().is_some_and(|due| due <= now) {
            self.next_update = now.saturating_add(self.options.cadence.update);
            if self.send_update() {
                self.next_program = now.saturating_add(self.options.cadence.program);
            }
        }
        self.wire.frames()
    }

    /// When to poll next if nothing else happens. It may be in the past. `None` means that nothing is waiting.
    pub fn next_due(&self) -> Option<Duration> {
        let control_due = (!self.controls.is_empty()).then_some(Duration::ZERO);
        let due = [control_due, self.update_due(), self.heartbeat_due()];
        due.into_iter().flatten().min().filter(|_| !self.is_closed())
    }

    /// What the updates since the last call need from the server. Each component is now loading on the client.
    pub fn take_requests(&mut self) -> Vec<Request> {
        self.late_data.take_requests()
    }

    /// Answers a request; the next update carries it. An answer is dropped if later text has changed or removed
    /// its component, if it is a second one, or if the stream is closed.
    pub fn resolve(&mut self, request: &Request, answer: Answer) {
        self.late_data.resolve(request, answer);
    }

    /// Queues a control frame of this `type`, such as `title_generation`, for the next poll.
    pub fn control(&mut self, kind: &str, fields: Map<String, Value>) {
        let mut frame = json!({"type": kind});
        fields.into_iter().filter(|(key, _)| key != "type").for_each(|(key, value)| frame[key] = value);
        frame["conversation_id"] = self.options.conversation_id.as_str().into();
        self.controls.push(frame);
    }

    /// Whether the client has the finished message and every answer, so that only [`Self::close`] is left.
    pub fn is_settled(&self) -> bool {
        self.phase == Phase::Ended && self.late_data.is_settled()
    }

    /// Whether `[DONE]` has been sent.
    pub fn is_closed(&self) -> bool {
        self.phase == Phase::Closed
    }

    /// The stream's last frames, at once. The source is finished if it was not, and a component that is still
    /// loading fails, so that no client waits for it.
    #[must_use = "the frames are given once"]
    pub fn close(&mut self) -> &str {
        // Either error leaves the source ended, which is all that is needed here.
        _ = self.finish();
        if !self.begin_frames() {
            return "";
        }
        self.send_update();
        self.late_data.give_up();
        self.send_update();
        self.wire.control(&message::stream_complete(&self.options));
        self.wire.done();
        self.phase = Phase::Closed;
        self.wire.frames()
    }

    /// Like [`Self::close`], for a source that is given up midway. The message keeps what was written, its
    /// status is `finished_partial_completion`, and the document's `error` is the reason.
    #[must_use = "the frames are given once"]
    pub fn abort(&mut self, reason: &str) -> &str {
        if self.phase == Phase::Writing {
            self.give_up(reason.to_owned());
        }
        self.close()
    }

    /// The events that follow the first `after`, for a client that reconnects.
    pub fn resume(&self, after: u64) -> Result<String, ResumeError> {
        self.wire.resume(after)
    }

    /// The number of events sent. Heartbeats are not events.
    pub fn events_sent(&self) -> u64 {
        self.wire.events_sent()
    }

    /// The compiled form of all the text pushed, whether it has been sent or not.
    pub fn output(&self) -> &Output {
        self.session.output()
    }

    fn compile(
        &mut self,
        step: impl FnOnce(&mut Session) -> Result<Changes, LimitError>,
    ) -> Result<(), EncodeError> {
        if self.phase != Phase::Writing {
            return Err(EncodeError::Ended);
        }
        let changes = step(&mut self.session).inspect_err(|error| self.give_up(error.to_string()))?;
        self.dirty.include(&changes);
        self.source_compiled = self.session.source().len();
        Ok(())
    }

    fn give_up(&mut self, reason: String) {
        if let Ok(changes) = self.session.finish() {
            self.dirty.include(&changes);
        }
        self.phase = Phase::Ending { reason: Some(reason) };
    }

    fn heartbeat_due(&self) -> Option<Duration> {
        let period = self.options.heartbeat.filter(|period| !period.is_zero())?;
        self.last_heartbeat.checked_add(period)
    }

    fn update_due(&self) -> Option<Duration> {
        let has_news = self.source_compiled > self.source_sent.unwrap_or(0)
            || self.late_data.has_answers()
            || matches!(self.phase, Phase::Ending { .. });
        let program_due = if self.dirty.has_program() { self.next_program } else { Duration::ZERO };
        has_news.then(|| self.next_update.max(program_due))
    }

    /// Starts the frames of one call, and says whether the stream is still open.
    fn begin_frames(&mut self) -> bool {
        if self.is_closed() {
            return false;
        }
        self.wire.begin();
        if self.wire.events_sent() == 0 {
            self.wire.open();
        }
        self.controls.drain(..).for_each(|frame| self.wire.control(&frame));
        true
    }

    /// Sends all that has changed, and says whether the program has.
    fn send_update(&mut self) -> bool {
        let is_first = self.source_sent.is_none();
        if is_first {
            self.send_message();
        }
        let (batch, source) = (&mut self.batch, &self.session.source()[..self.source_compiled]);
        let sent = self.source_sent.replace(source.len()).unwrap_or(source.len());
        if sent < source.len() {
            batch.at(SOURCE_PATH).append(&source[sent..]);
        }
        let is_last = matches!(self.phase, Phase::Ending { .. });
        if let Phase::Ending { reason } = &self.phase {
            let status =
                if reason.is_some() { "finished_partial_completion" } else { "finished_successfully" };
            batch.at("/message/status").replace(status);
            batch.at("/message/end_turn").replace(&self.options.ends_turn);
            if let Some(reason) = reason {
                batch.at("/error").replace(reason);
            }
            self.phase = Phase::Ended;
        }
        let dirty = mem::take(&mut self.dirty);
        let has_program = self.mirror.update(batch, self.session.output(), &dirty, &mut self.late_data);
        self.late_data.send_answers(batch);
        self.send_batch();
        if is_last {
            self.wire.control(&message::marker(&self.options, "last_token", "last"));
        }
        is_first || has_program
    }

    fn send_message(&mut self) {
        let (source, output) = (&self.session.source()[..self.source_compiled], self.session.output());
        // The mirror and the requests start from what the new message holds, so their edits are not needed.
        self.mirror.update(&mut self.batch, output, &mem::take(&mut self.dirty), &mut self.late_data);
        self.batch.clear();
        self.batch.at("").add(&message::document(&self.options, source, output));

        self.wire.control(&message::marker(&self.options, "user_visible_token", "first"));
        if self.options.ends_turn {
            self.wire.control(&message::marker(&self.options, "final_channel_token", "first"));
        }
        self.send_batch();
    }

    fn send_batch(&mut self) {
        if let Some(edit) = self.batch.top_level() {
            self.wire.delta(&edit);
        }
        self.batch.clear();
    }
}
