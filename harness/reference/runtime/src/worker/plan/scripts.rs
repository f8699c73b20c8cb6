//! The pieces of a program that QuickJS compiles. Each is a function of the names it reads, and is kept by its text.

use std::cell::OnceCell;
use std::rc::Rc;

use rquickjs::{Ctx, Exception, Result};
use rustc_hash::FxHashMap;

use super::engine::{self, Value};
use super::machine::Machine;
use crate::ErrorKind;
use crate::worker::bytecode::Bytecode;
use crate::worker::compiler::Ticket;

/// So much text takes longer to compile than to hand to another thread.
const BATCH_BYTES: usize = 800;

pub(super) type Script = Rc<Piece>;

pub(in crate::worker) struct Piece {
    text: Rc<str>,
    function: OnceCell<Value>,
}

impl Piece {
    /// Compiles it, if that was put off.
    pub(super) fn function(&self, machine: &Machine) -> Result<&Value> {
        engine::once(&self.function, || {
            let bytecode = machine.compile(source(&self.text)).map_err(|error| match error.kind {
                ErrorKind::Limit => engine::throw_out_of_memory(&machine.ctx),
                _ => Exception::throw_syntax(&machine.ctx, &error.message),
            })?;
            engine::item(&functions(&machine.ctx, &bytecode)?, 0)
        })
    }
}

/// One session's scripts.
#[derive(Default)]
pub(super) struct Scripts(FxHashMap<Rc<str>, Script>);

impl Scripts {
    /// Those that are compiled, or those that are not.
    #[cfg(test)]
    pub fn texts(&self, compiled: bool) -> Vec<String> {
        let scripts = self.0.values().filter(|script| script.function.get().is_some() == compiled);
        Vec::from_iter(std::collections::BTreeSet::from_iter(scripts.map(|script| script.text.to_string())))
    }

    /// Forgets those that no plan holds, and so any that made one fail.
    pub fn sweep(&mut self) {
        self.0.retain(|_, script| Rc::strong_count(script) > 1);
    }
}

/// Compiles one program's new scripts, while the rest of it is being read.
pub(super) struct Batches<'a> {
    known: &'a mut Scripts,
    machine: &'a Machine,
    /// The batch that is being filled.
    text: String,
    waiting: Vec<Script>,
    sent: Vec<(Ticket, Vec<Script>)>,
}

impl<'a> Batches<'a> {
    pub fn new(known: &'a mut Scripts, machine: &'a Machine) -> Self {
        Self { known, machine, text: String::new(), waiting: Vec::new(), sent: Vec::new() }
    }

    /// Only compiling a script shows whether it is well formed. So one can be put off only if that is known.
    pub fn get(&mut self, function: &str, is_put_off: bool) -> Script {
        if let Some(script) = self.known.0.get(function) {
            return Rc::clone(script);
        }
        let script = Rc::new(Piece { text: function.into(), function: OnceCell::new() });
        self.known.0.insert(Rc::clone(&script.text), Rc::clone(&script));
        if !is_put_off {
            self.waiting.push(Rc::clone(&script));
            self.text.extend([function, ","]);
            if self.text.len() >= BATCH_BYTES {
                self.send();
            }
        }
        script
    }

    fn send(&mut self) {
        let Machine { compiler, limits, .. } = self.machine;
        let ticket = compiler.compile_aside(source(&std::mem::take(&mut self.text)), limits);
        self.sent.push((ticket, std::mem::take(&mut self.waiting)));
    }

    /// The other thread works from the first batch on. This one works from the last.
    pub fn finish(self) -> Option<()> {
        if !self.waiting.is_empty() {
            self.load(&self.machine.compile(source(&self.text)).ok()?, &self.waiting)?;
        }
        let mut sent = self.sent.iter();
        while let Some((first, scripts)) = sent.as_slice().first() {
            if let Some(bytecode) = first.poll() {
                self.load(&bytecode, scripts)?;
                sent.next();
            } else if let Some((last, scripts)) = sent.next_back() {
                let bytecode =
                    self.machine.compiler.take_back(last).map_or_else(|| last.wait(), |done| done.ok());
                self.load(&bytecode?, scripts)?;
            }
        }
        Some(())
    }

    fn load(&self, bytecode: &Bytecode, scripts: &[Script]) -> Option<()> {
        let functions = functions(&self.machine.ctx, bytecode).ok()?;
        (0..)
            .zip(scripts)
            .try_for_each(|(index, script)| script.function.set(engine::item(&functions, index).ok()?).ok())
    }
}

/// As in the whole program, each stands between commas, inside a function that has no `this`.
pub(super) fn source(functions: &str) -> String {
    ["0,function(){return Array.of(", functions, ")}"].concat()
}

/// The array that a [`source`] gives.
pub(super) fn functions(ctx: &Ctx<'static>, bytecode: &Bytecode) -> Result<Value> {
    engine::call(&bytecode.run(ctx)?, None, &[])
}
