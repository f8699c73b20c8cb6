//! Another implementation, behind the adapter protocol and under supervision.

mod group;
mod process;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
pub use process::REPLY_BYTES;
use process::{Log, Process};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Implementation;
use crate::checks::compile::tree;
use crate::protocol::{
    self, Action, Call, CompileRequest, Compiled, EncodeRequest, Encoded, Feature, HelloRequest, Identity,
    PushRequest, Ran, ReplayRequest, Replayed, Reply, Request, RunRequest, TimeRequest, Timed,
};
use crate::verdict::Fault;

/// Starting up may take this many times as long as a reply.
const HANDSHAKE_TIMEOUTS: u32 = 3;

/// How to start an adapter.
#[derive(Debug, Clone)]
pub struct Launch {
    /// The command line. It is split as a shell would split it, but no shell runs.
    pub command: String,
    /// How long a reply may take.
    pub timeout: Duration,
    /// The user's catalog, for the handshake.
    pub catalog: Option<Value>,
}

/// How many more restarts the processes of one adapter may have between them.
#[derive(Debug, Clone)]
pub struct Restarts(Arc<AtomicUsize>);

impl Restarts {
    /// A fresh budget.
    pub fn new(count: usize) -> Self {
        Self(Arc::new(AtomicUsize::new(count)))
    }

    fn take(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }
}

/// A supervised adapter. When a request gets no proper reply its process is replaced, so that a late one cannot
/// reach the next case.
pub struct Adapter {
    launch: Launch,
    identity: Identity,
    restarts: Restarts,
    process: Option<Process>,
    has_started: bool,
    last_id: u64,
    log: Log,
}

impl Launch {
    /// Starts the adapter once, to learn who it is, and so that a command that cannot start is reported once.
    pub fn identify(&self) -> anyhow::Result<Identity> {
        let mut adapter = Adapter::new(self.clone(), Identity::default(), Restarts::new(0));
        let explain = |fault| match fault {
            Fault::Timeout(message) => format!("{message} (it must flush standard output after each reply)"),
            other => other.to_string(),
        };
        let identity =
            adapter.start().map_err(explain).map_err(|fault| match adapter.take_log().trim_end() {
                "" => anyhow!("{fault}"),
                log => anyhow!("{fault}. Its standard error:\n{log}"),
            });
        let checked = identity.and_then(|identity| {
            let (theirs, ours) = (identity.protocol, protocol::VERSION);
            ensure!(theirs == ours, "it speaks version {theirs} of the protocol, and this dil speaks {ours}");
            ensure!(!identity.name.trim().is_empty(), "its name is empty");
            ensure!(!identity.stages.is_empty(), "it declares no stage");
            Ok(identity)
        });
        checked.with_context(|| format!("cannot start the adapter `{}`", self.command))
    }

    fn spawn(&self, log: &Log) -> anyhow::Result<Process> {
        let words = shell_words::split(&self.command)?;
        let (program, arguments) = words.split_first().context("the command is empty")?;
        let spawn = |program: PathBuf| {
            let mut command = Command::new(program);
            command.args(arguments);
            Process::spawn(command, Arc::clone(log))
        };
        match spawn(program.into()) {
            // Under `cargo run`, this binary is not on the path.
            Err(error) if error.kind() == ErrorKind::NotFound && program == "dil" => {
                spawn(std::env::current_exe()?)
            }
            spawned => spawned,
        }
        .with_context(|| program.clone())
    }
}

impl Adapter {
    /// An adapter whose process starts at its first request.
    pub fn new(launch: Launch, identity: Identity, restarts: Restarts) -> Self {
        Self {
            launch,
            identity,
            restarts,
            process: None,
            has_started: false,
            last_id: 0,
            log: Log::default(),
        }
    }

    /// Sends a request, and gives its result.
    fn call<T: DeserializeOwned>(&mut self, call: Call) -> Result<T, Fault> {
        if self.process.is_none() {
            if self.has_started && !self.restarts.take() {
                return Err(Fault::NotRun(
                    "the adapter has used up its restarts (see --restarts)".to_owned(),
                ));
            }
            self.start()?;
        }
        // A guest may use its whole deadline in every step.
        let guest_ms = match &call {
            Call::Run(run) => run
                .steps
                .iter()
                .filter_map(|step| step.deadline_ms.or(run.deadline_ms))
                .fold(0, u64::saturating_add),
            _ => 0,
        };
        self.exchange(call, self.launch.timeout.saturating_add(Duration::from_millis(guest_ms)))
    }

    fn start(&mut self) -> Result<Identity, Fault> {
        self.has_started = true;
        self.process =
            Some(self.launch.spawn(&self.log).map_err(|error| Fault::Crash(format!("{error:#}")))?);
        let hello =
            Call::Hello(HelloRequest { protocol: protocol::VERSION, catalog: self.launch.catalog.clone() });
        let greeted = self.exchange(hello, self.launch.timeout.saturating_mul(HANDSHAKE_TIMEOUTS));
        greeted.inspect_err(|_| self.process = None)
    }

    fn exchange<T: DeserializeOwned>(&mut self, call: Call, timeout: Duration) -> Result<T, Fault> {
        self.last_id += 1;
        let mut line = serde_json::to_vec(&Request { id: self.last_id, call }).expect("a request is JSON");
        line.push(b'\n');
        let process = self.process.as_mut().expect("it has been started");
        let answer = process.exchange(line, timeout).and_then(|line| read_result(&line, self.last_id));
        if matches!(answer, Err(Fault::Crash(_) | Fault::Timeout(_))) {
            self.process = None;
        }
        // A result of the wrong shape leaves the two sides in step, so the process stays.
        protocol::read_shape(answer?).map_err(Fault::Crash)
    }

    /// Finds each event's path in the adapter's own tree, by running the steps before it.
    fn with_paths(&mut self, mut request: RunRequest) -> Result<RunRequest, Fault> {
        for index in 0..request.steps.len() {
            let (earlier, [step, ..]) = request.steps.split_at(index) else { break };
            let Action::Event(event) = &step.action else { continue };
            let Some(last) = earlier.iter().rposition(|each| each.session == step.session) else { continue };
            let so_far = RunRequest { steps: earlier.to_vec(), ..request.clone() };
            let Ran { frames, .. } = self.call(Call::Run(so_far))?;
            let mut paths = Vec::new();
            tree::walk(
                frames.get(last).map_or(&[], |frame| &frame.tree),
                &mut Vec::new(),
                &mut |node, path| {
                    paths.extend((node["type"] == *event.node_type).then(|| path.to_vec()));
                },
            );
            let event = protocol::Event { path: paths.get(event.nth).cloned(), ..event.clone() };
            request.steps[index].action = Action::Event(event);
        }
        Ok(request)
    }
}

/// The result in a line that an adapter wrote, as the reply to the request with this id.
pub fn read_reply<T: DeserializeOwned>(line: &[u8], id: u64) -> Result<T, Fault> {
    protocol::read_shape(read_result(line, id)?).map_err(Fault::Crash)
}

fn read_result(line: &[u8], id: u64) -> Result<Value, Fault> {
    let reply: Reply = protocol::parse_line(line).map_err(|error| {
        let start: String = String::from_utf8_lossy(&line[..line.len().min(800)]).chars().take(200).collect();
        Fault::Crash(format!(
            "a line on standard output is not a reply (logs go to standard error)\n{error}: {start}"
        ))
    })?;
    match reply {
        Reply { id: other, .. } if other != id => {
            Err(Fault::Crash(format!("a reply has the wrong id\n{other}, where {id} is due")))
        }
        Reply { unsupported: Some(reason), .. } => Err(Fault::Unsupported(reason)),
        Reply { error: Some(error), .. } => Err(Fault::Rejected(error)),
        Reply { result: Some(result), .. } => Ok(result),
        _ => Err(Fault::Crash("a reply has no `result`, `error` or `unsupported`".to_owned())),
    }
}

impl Implementation for Adapter {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn compile(&mut self, request: &CompileRequest) -> Result<Compiled, Fault> {
        self.call(Call::Compile(request.clone()))
    }

    fn push(&mut self, request: &PushRequest) -> Result<Compiled, Fault> {
        self.call(Call::Push(request.clone()))
    }

    fn encode(&mut self, request: &EncodeRequest) -> Result<Encoded, Fault> {
        self.call(Call::Encode(request.clone()))
    }

    fn replay(&mut self, request: &ReplayRequest) -> Result<Replayed, Fault> {
        self.call(Call::Replay(request.clone()))
    }

    fn run(&mut self, request: &RunRequest) -> Result<Ran, Fault> {
        let request = request.clone();
        let request = if self.identity.has(Feature::Paths) { self.with_paths(request)? } else { request };
        self.call(Call::Run(request))
    }

    fn time(&mut self, request: &TimeRequest) -> Result<Timed, Fault> {
        self.call(Call::Time(request.clone()))
    }

    fn process_id(&self) -> Option<u32> {
        self.process.as_ref().map(Process::id)
    }

    fn take_log(&mut self) -> String {
        let bytes: Vec<u8> = self.log.lock().expect("no holder panics").drain(..).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
