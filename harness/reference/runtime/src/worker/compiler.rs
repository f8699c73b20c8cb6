//! What compiles a worker's scripts: one engine on its own thread, and one on a second, for long programs.

use std::cell::OnceCell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use super::THREAD_STACK_BYTES;
use super::bytecode::{Assembler, Bytecode};
use crate::process::lock;
use crate::{GuestError, Limits};

pub(super) struct Compiler {
    assembler: Assembler,
    /// The second thread's queue. It starts when first needed, and ends with this.
    aside: OnceCell<Sender<Weak<Slot>>>,
}

/// Whichever thread empties it does the job.
type Slot = Mutex<Option<Job>>;

struct Job {
    script: String,
    limits: Limits,
    done: Sender<Bytecode>,
}

/// A script that is being compiled aside. Dropping it withdraws the script.
pub(super) struct Ticket {
    slot: Arc<Slot>,
    done: Receiver<Bytecode>,
}

impl Compiler {
    pub fn new() -> rquickjs::Result<Self> {
        Ok(Self { assembler: Assembler::new()?, aside: OnceCell::new() })
    }

    /// See [`Assembler::compile`].
    pub fn compile(
        &self,
        script: String,
        keep_source: bool,
        limits: &Limits,
    ) -> Result<Bytecode, GuestError> {
        self.assembler.compile(script, keep_source, limits)
    }

    /// Offers a script to the second thread. If there is none, or it is busy, [`Compiler::take_back`] does the work.
    pub fn compile_aside(&self, script: String, limits: &Limits) -> Ticket {
        let (done, result) = mpsc::channel();
        let slot = Arc::new(Mutex::new(Some(Job { script, limits: *limits, done })));
        let _ = self.aside.get_or_init(start_thread).send(Arc::downgrade(&slot));
        Ticket { slot, done: result }
    }

    /// Compiles the script here, unless the second thread has begun.
    pub fn take_back(&self, ticket: &Ticket) -> Option<Result<Bytecode, GuestError>> {
        let job = lock(&ticket.slot).take()?;
        Some(self.compile(job.script, true, &job.limits))
    }
}

impl Ticket {
    /// The bytecode, if it is ready.
    pub fn poll(&self) -> Option<Bytecode> {
        self.done.try_recv().ok()
    }

    /// For a script that could not be taken back. Nothing if it does not compile.
    pub fn wait(&self) -> Option<Bytecode> {
        self.done.recv().ok()
    }
}

fn start_thread() -> Sender<Weak<Slot>> {
    let (queue, slots) = mpsc::channel::<Weak<Slot>>();
    let _ = thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(move || {
        let Ok(assembler) = Assembler::new() else { return };
        for job in slots.iter().filter_map(|slot| lock(&*slot.upgrade()?).take()) {
            if let Ok(bytecode) = assembler.compile(job.script, true, &job.limits) {
                let _ = job.done.send(bytecode);
            }
        }
    });
    queue
}
