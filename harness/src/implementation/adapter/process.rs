//! One adapter process: its pipes, its deadline and its end.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::group;
use crate::verdict::Fault;

/// The longest reply.
pub const REPLY_BYTES: usize = 64 << 20;
/// How much of the end of standard error is kept for one case.
const LOG_BYTES: usize = 8 << 10;
/// How long a process has to end by itself, and its pipes to drain.
const GRACE: Duration = Duration::from_millis(250);

/// The end of what a process has written to standard error.
pub(super) type Log = Arc<Mutex<VecDeque<u8>>>;

/// Each pipe has a thread, so that a process which neither reads nor writes cannot block the harness.
pub(super) struct Process {
    child: Child,
    requests: Option<Sender<Vec<u8>>>,
    replies: Receiver<Vec<u8>>,
    logger: JoinHandle<()>,
}

impl Process {
    pub(super) fn spawn(mut command: Command, log: Log) -> io::Result<Self> {
        let mut child =
            group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let mut stdin = child.stdin.take().expect("it is piped");
        let mut stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut stderr = child.stderr.take().expect("it is piped");

        let (requests, unsent) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || unsent.iter().try_for_each(|line| stdin.write_all(&line)));

        // With no room in the channel, a flood holds one line of memory at most.
        let (lines, replies) = mpsc::sync_channel(0);
        thread::spawn(move || {
            loop {
                let mut line = Vec::new();
                let length = stdout.by_ref().take(REPLY_BYTES as u64 + 1).read_until(b'\n', &mut line);
                if !length.is_ok_and(|length| length > 0) || lines.send(line).is_err() {
                    break;
                }
            }
        });

        let logger = thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stderr.read(&mut buffer) {
                let mut log = log.lock().expect("no holder panics");
                log.extend(&buffer[..length]);
                let excess = log.len().saturating_sub(LOG_BYTES);
                log.drain(..excess);
            }
        });
        Ok(Self { child, requests: Some(requests), replies, logger })
    }

    /// Sends a line, and waits for the next one that is not blank.
    pub(super) fn exchange(&mut self, request: Vec<u8>, timeout: Duration) -> Result<Vec<u8>, Fault> {
        // If the pipe is closed the process has died, which the wait below reports.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
        let started = Instant::now();
        loop {
            let Some(left) = timeout.checked_sub(started.elapsed()) else {
                return Err(Fault::Timeout(format!("no reply within {} s", timeout.as_secs_f64())));
            };
            match self.replies.recv_timeout(left.min(GRACE)) {
                Ok(line) if line.len() > REPLY_BYTES => {
                    return Err(Fault::Crash(format!(
                        "a reply is over the limit of {} MiB",
                        REPLY_BYTES >> 20
                    )));
                }
                Ok(line) if line.trim_ascii().is_empty() => {}
                Ok(line) => return Ok(line),
                // A child of its own may keep the pipe open after it has gone.
                Err(RecvTimeoutError::Timeout) if !self.has_exited() => {}
                Err(_) => return Err(self.death()),
            }
        }
    }

    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn death(&mut self) -> Fault {
        wait_briefly(|| self.has_exited());
        Fault::Crash(match self.child.try_wait() {
            Ok(Some(status)) => format!("the process ended ({status})"),
            _ => "the process closed its standard output".to_owned(),
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The end of its input is how a process is asked to stop.
        self.requests = None;
        wait_briefly(|| self.has_exited());
        group::kill(&mut self.child);
        wait_briefly(|| self.logger.is_finished());
    }
}

fn wait_briefly(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() && started.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(1));
    }
}
