//! The child process: it holds a realm for each session, and answers one request at a time.

mod bytecode;
mod compiler;
mod freeze;
mod guest;
mod intl;
mod lifeline;
mod plain;
mod plan;
mod properties;
mod realm;
mod spare;
mod strings;
mod walk;
mod wrap;

use std::collections::HashSet;
use std::io::{self, BufReader};
use std::rc::Rc;
use std::thread;

use dil_reconciler::Str;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::guest::Guest;
use self::lifeline::Lifeline;
use self::realm::Engine;
use self::spare::Spare;
use crate::protocol::{self, Command, Reply, Request};

/// Well above the most that QuickJS can be told to use, so that its own check always comes first.
const THREAD_STACK_BYTES: usize = 32 << 20;

/// The element types that programs may use.
type Types = HashSet<Str, FxBuildHasher>;

/// Serves a [`crate::Pool`] on standard input and output, until the pool lets go of it.
///
/// Nothing else in the process may write to standard output. It exits the process if the pool's process dies while
/// a program is running.
pub fn serve() -> io::Result<()> {
    serve_without(&[])
}

/// One of the sandbox's defences. The limits and the watchdog are turned off by large [`crate::Limits`].
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Defence {
    /// The guest's context has no evaluator.
    NoEval,
    /// Globals that are not listed are removed.
    AllowList,
    /// The built-ins are frozen.
    Freeze,
    /// `DIL`, `__dil`, `GenUI` and the app data are frozen.
    FrozenFacades,
    /// Only a user's event can cause an action.
    ActionGate,
    /// Only a function that is in the tree now can be called.
    HandlerCheck,
    /// Each session has its own realm.
    Isolation,
}

/// [`serve`] with holes, for a test that shows what each defence stops. The choice is made by the worker's own
/// program: no request can make it.
#[doc(hidden)]
pub fn serve_without(missing: &[Defence]) -> io::Result<()> {
    let missing = missing.to_vec();
    let lifeline = Lifeline::default();
    let (alive, serving) = std::sync::mpsc::channel();
    let server = thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn({
        let lifeline = lifeline.clone();
        move || {
            let _alive = alive;
            answer_requests(missing, &lifeline)
        }
    })?;
    lifeline.watch(&serving);
    server.join().unwrap_or_else(|_| Err(io::Error::other("the worker panicked")))
}

fn answer_requests(missing: Vec<Defence>, lifeline: &Lifeline) -> io::Result<()> {
    let engine = Engine::new(missing).map_err(io::Error::other)?;
    let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut output = io::stdout().lock();
    let mut types = Rc::new(Types::default());
    let mut guests = FxHashMap::<u64, Guest>::default();
    let mut spare = Spare::new(&engine);
    loop {
        let (Request { session, deadline, command }, parts) =
            match protocol::read(&mut input, u32::MAX as usize) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
                other => other?,
            };
        let [first, second, third] =
            parts.each_ref().map(|part| simdutf8::basic::from_utf8(part).map_err(io::Error::other));
        let parts = [first?, second?, third?];
        let _busy = lifeline
            .busy(deadline.saturating_add(protocol::parsing_allowance(parts.map(str::len).iter().sum())));

        let outcome = match command {
            Command::Types(names) => {
                types = Rc::new(names.into_iter().collect());
                continue;
            }
            Command::Close => {
                guests.remove(&session);
                if input.buffer().is_empty() {
                    spare.restock(None);
                }
                continue;
            }
            Command::Prepare(setting) => {
                spare.restock(Some(setting));
                continue;
            }
            Command::Open(opening) => {
                let (realm, wants_reply) = (spare.take(&opening.setting), opening.wants_reply);
                let guest = realm
                    .and_then(|realm| Guest::open(&engine, realm, Rc::clone(&types), *opening, parts[0]));
                let opened = guest.map(|guest| drop(guests.insert(session, guest)));
                if !wants_reply {
                    opened.map_err(io::Error::other)?;
                    continue;
                }
                opened.map(|()| guest::Answer::default())
            }
            command => {
                let guest =
                    guests.get_mut(&session).ok_or_else(|| io::Error::other("the session is not open"))?;
                guest.perform(&engine, command, parts, deadline)
            }
        };
        match outcome {
            Ok(answer) => protocol::write(
                &mut output,
                &answer.reply,
                [&answer.descriptor, answer.report.as_bytes(), answer.strings.as_bytes()],
            )?,
            Err(fatal) => {
                protocol::write(&mut output, &Reply { fatal: Some(fatal), ..Reply::default() }, [&[]; 3])?;
                guests.remove(&session);
            }
        }
    }
}
