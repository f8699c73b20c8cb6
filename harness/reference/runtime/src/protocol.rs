//! What a pool and its workers say to each other. Both ends are one build, so it has no version.
//!
//! A frame is JSON and three texts that are too long to be worth escaping, each after its length.

use std::io::{self, Read, Write};
use std::time::Duration;

use dil_reconciler::{FunctionId, NodeId, Op, Str, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Action, GuestError, Limits, Message, Options, Snapshot};

/// The texts or bytes beside a frame's JSON. An empty one is absent.
pub(crate) type Parts<T> = [T; 3];

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub session: u64,
    pub deadline: Duration,
    pub command: Command,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Command {
    /// Sets the element types of every later session. It has no reply.
    Types(Vec<Str>),
    /// Has a realm ready for a session that will open. It has no reply.
    Prepare(Setting),
    /// Gives the session a realm. The first part is what the kernel receives at once.
    Open(Box<Opening>),
    /// The parts are code, constants and app data. Data that is absent, and code unless `has_code`, is as before.
    Load { has_code: bool },
    /// The first part is the arguments.
    Trigger { id: FunctionId, by_user: bool },
    /// The first part is what the kernel receives.
    Receive,
    /// Fires the ticks that are due by this time.
    Advance(i64),
    /// Frees the session's realm. It has no reply.
    Close,
}

/// All that a realm is made with. Its limits are imposed later.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub locale: String,
    pub time_zone: String,
}

impl From<&Options> for Setting {
    fn from(options: &Options) -> Self {
        Self { locale: options.locale.clone(), time_zone: options.time_zone.clone() }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub limits: Limits,
    pub setting: Setting,
    /// What the host already shows, so that its nodes survive a restart.
    pub tree: Vec<Op>,
    pub last_node_id: NodeId,
    pub last_function_id: FunctionId,
    /// False if the worker has granted one like it, so that the first input need not wait.
    pub wants_reply: bool,
}

/// Its parts are the batch's descriptor, the kernel's [`Report`], and the batch's strings, joined.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reply {
    /// Set if the realm has been thrown away. Nothing else then counts.
    pub fatal: Option<GuestError>,
    /// Whether the program that was loaded has rendered, and so is now the last good one.
    pub accepted: bool,
    /// In bytes.
    pub string_lengths: Vec<usize>,
    pub types: Vec<Str>,
    pub last_function_id: FunctionId,
    pub errors: Vec<GuestError>,
}

/// What the kernel's `report` gives.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    pub state: Snapshot,
    pub dropped: Vec<String>,
    pub actions: Vec<Action>,
    pub messages: Vec<Message>,
    pub errors: Vec<GuestError>,
    /// In milliseconds, if it changed. Zero for no timer.
    pub interval: Option<u64>,
}

/// How long parsing a program may take, on top of the deadline. No guest code runs in that time.
pub(crate) fn parsing_allowance(bytes: usize) -> Duration {
    Duration::from_micros(bytes as u64)
}

/// A batch's strings as a [`Reply`] has them: joined, and their lengths.
pub(crate) fn join(attached: &[Value]) -> (String, Vec<usize>) {
    let strings = attached.iter().map(|value| value.as_str().expect("the encoder attaches no other"));
    let lengths: Vec<_> = strings.clone().map(str::len).collect();
    let mut joined = String::with_capacity(lengths.iter().sum());
    joined.extend(strings);
    (joined, lengths)
}

/// Undoes [`join`].
pub(crate) fn split(joined: &[u8], lengths: &[usize]) -> io::Result<Vec<Value>> {
    let mut rest = simdutf8::basic::from_utf8(joined).map_err(io::Error::other)?;
    let mut strings = Vec::with_capacity(lengths.len());
    for &length in lengths {
        let string;
        (string, rest) =
            rest.split_at_checked(length).ok_or_else(|| io::Error::other("its strings are cut short"))?;
        strings.push(string.into());
    }
    Ok(strings)
}

const HEADER: usize = 4 * size_of::<u64>();

/// Writes a frame with one call, so that the reader wakes once.
pub(crate) fn write(out: &mut impl Write, json: &impl Serialize, parts: Parts<&[u8]>) -> io::Result<()> {
    let mut frame = Vec::with_capacity(1024 + parts.iter().map(|part| part.len()).sum::<usize>());
    frame.resize(HEADER, 0);
    serde_json::to_writer(&mut frame, json)?;
    let lengths = [frame.len() - HEADER, parts[0].len(), parts[1].len(), parts[2].len()];
    frame[..HEADER].copy_from_slice(lengths.map(|length| (length as u64).to_le_bytes()).as_flattened());
    parts.iter().for_each(|part| frame.extend_from_slice(part));
    out.write_all(&frame)?;
    out.flush()
}

/// Reads a frame whose pieces have at most `most` bytes each.
pub(crate) fn read<T: DeserializeOwned>(
    input: &mut impl Read,
    most: usize,
) -> io::Result<(T, Parts<Vec<u8>>)> {
    let mut lengths = [[0; 8]; 4];
    input.read_exact(lengths.as_flattened_mut())?;
    let mut piece = |index: usize| {
        let length =
            usize::try_from(u64::from_le_bytes(lengths[index])).ok().filter(|&length| length <= most);
        let mut bytes =
            vec![0; length.ok_or_else(|| io::Error::other("it sent something other than a frame"))?];
        input.read_exact(&mut bytes).map(|()| bytes)
    };
    Ok((serde_json::from_slice(&piece(0)?)?, [piece(1)?, piece(2)?, piece(3)?]))
}
