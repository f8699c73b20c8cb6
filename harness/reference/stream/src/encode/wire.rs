//! Frames: inheritance, escaping, padding, and the history that a resume is served from.

use std::collections::VecDeque;
use std::io::Write;
use std::time::SystemTime;

use serde_json::Value;

use super::Encoding;
use super::batch::TopLevel;
use crate::protocol::Operation;

/// Why a stream cannot be resumed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ResumeError {
    /// The history no longer holds the next event.
    #[error("the history is gone: the stream can resume after event {earliest} at the earliest")]
    Expired {
        /// The least number that a resume can name.
        earliest: u64,
    },
    /// The client names more events than there are.
    #[error("only {sent} events have been sent")]
    Ahead {
        /// The number of events sent.
        sent: u64,
    },
}

#[derive(Debug)]
pub(super) struct Wire {
    encoding: Encoding,
    /// The frames since the last [`Self::begin`]: always UTF-8.
    out: Vec<u8>,
    /// The last edit's path and operation. The first edit has none, and states everything.
    inherited: Option<(Vec<u8>, Operation)>,
    channel: u64,
    sent: u64,
    history: VecDeque<u8>,
    event_lengths: VecDeque<usize>,
    history_bytes: usize,
}

impl Wire {
    pub fn new(encoding: Encoding, channel: u64, history_bytes: usize) -> Self {
        let (history, event_lengths) = Default::default();
        Self {
            encoding,
            out: Vec::new(),
            inherited: None,
            channel,
            sent: 0,
            history,
            event_lengths,
            history_bytes,
        }
    }

    /// Drops the frames that the caller has had.
    pub fn begin(&mut self) {
        self.out.clear();
    }

    pub fn frames(&self) -> &str {
        str::from_utf8(&self.out).expect("frames are made of UTF-8")
    }

    pub fn events_sent(&self) -> u64 {
        self.sent
    }

    pub fn open(&mut self) {
        self.event(|wire| wire.out.extend_from_slice(b"event: delta_encoding\ndata: \"v1\""));
    }

    pub fn done(&mut self) {
        self.event(|wire| wire.out.extend_from_slice(b"data: [DONE]"));
    }

    pub fn control(&mut self, frame: &Value) {
        self.event(|wire| {
            wire.out.extend_from_slice(b"data: ");
            wire.json(frame.to_string().as_bytes());
        });
    }

    pub fn heartbeat(&mut self, time: SystemTime) {
        let time = humantime::format_rfc3339_micros(time.max(SystemTime::UNIX_EPOCH)).to_string();
        _ = write!(self.out, ": ping - {}\r\n\r\n", time.replace('T', " ").replace('Z', "+00:00"));
    }

    pub fn delta(&mut self, edit: &TopLevel) {
        self.event(|wire| {
            wire.out.extend_from_slice(b"event: delta\ndata: ");
            let start = wire.out.len();
            wire.edit(edit);
            if wire.encoding == Encoding::Production {
                wire.out.resize(start + (wire.out.len() - start).next_multiple_of(8), b' ');
            }
        });
    }

    fn edit(&mut self, edit: &TopLevel) {
        let is_first = self.inherited.is_none();
        let (mut path, operation) = self.inherited.take().unwrap_or((Vec::new(), edit.operation));
        self.out.push(b'{');
        if is_first || path != edit.path {
            self.out.extend_from_slice(br#""p":""#);
            self.json(edit.path);
            self.out.extend_from_slice(br#"","#);
            edit.path.clone_into(&mut path);
        }
        if is_first || operation != edit.operation || edit.value.is_empty() {
            self.out.extend_from_slice(br#""o":""#);
            self.out.extend_from_slice(edit.operation.name().as_bytes());
            self.out.extend_from_slice(br#"","#);
        }
        if !edit.value.is_empty() {
            let is_batch = edit.operation == Operation::Patch;
            self.out.extend_from_slice(if is_batch { br#""v":["# } else { br#""v":"# });
            self.json(edit.value);
            self.out.extend_from_slice(if is_batch { b"]," } else { b"," });
        }
        if is_first {
            _ = write!(self.out, r#""c":{},"#, self.channel);
        }
        self.out.pop();
        self.out.push(b'}');
        self.inherited = Some((path, edit.operation));
    }

    /// Writes a piece of JSON. Production escapes all that is not printable ASCII, which only a string can hold.
    fn json(&mut self, mut text: &[u8]) {
        const DELETE: u8 = 0x7F;
        while self.encoding == Encoding::Production
            && let Some(start) = text.iter().position(|&byte| byte >= DELETE)
        {
            let (plain, rest) = text.split_at(start);
            let escaped;
            (escaped, text) =
                rest.split_at(rest.iter().position(|&byte| byte < DELETE).unwrap_or(rest.len()));
            self.out.extend_from_slice(plain);
            for unit in String::from_utf8_lossy(escaped).encode_utf16() {
                let digit = |shift: u16| b"0123456789abcdef"[usize::from((unit >> shift) & 0xF)];
                self.out.extend_from_slice(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
            }
        }
        self.out.extend_from_slice(text);
    }

    fn event(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        write(self);
        self.out.extend_from_slice(b"\n\n");
        self.sent += 1;

        let event = &self.out[start..];
        while self.history.len() + event.len() > self.history_bytes {
            let Some(oldest) = self.event_lengths.pop_front() else { return };
            self.history.drain(..oldest);
        }
        self.history.extend(event);
        self.event_lengths.push_back(event.len());
    }

    pub fn resume(&self, after: u64) -> Result<String, ResumeError> {
        let earliest = self.sent - self.event_lengths.len() as u64;
        if after > self.sent {
            return Err(ResumeError::Ahead { sent: self.sent });
        }
        let skipped = after.checked_sub(earliest).ok_or(ResumeError::Expired { earliest })?;
        let start: usize = self.event_lengths.iter().take(skipped as usize).sum();
        Ok(String::from_utf8(self.history.range(start..).copied().collect()).expect("events are UTF-8"))
    }
}
