//! The pieces of a program that QuickJS compiles. Each is a function of the names it reads, and is kept by its text.

use std::cell::OnceCell;
use std::rc::Rc;

use rquickjs::{Ctx, Function};
use rustc_hash::FxHashMap;

use super::engine::{self, Value};
use crate::Limits;
use crate::worker::bytecode::Bytecode;
use crate::worker::compiler::{Compiler, Ticket};

/// So much text takes longer to compile than to hand to another thread.
const BATCH_BYTES: usize = 800;

/// A function, once [`Batches::finish`] has succeeded.
pub(super) type Script = Rc<OnceCell<Value>>;

/// One session's scripts.
#[derive(Default)]
pub(super) struct Scripts(FxHashMap<Box<str>, Script>);

impl Scripts {
    #[cfg(test)]
    pub fn texts(&self) -> Vec<String> {
        std::collections::BTreeSet::from_iter(self.0.keys().map(|text| text.to_string()))
            .into_iter()
            .collect()
    }
    /// Forgets those that no plan holds, and any that a failed plan left uncompiled.
    pub fn sweep(&mut self) {
        self.0.retain(|_, script| Rc::strong_count(script) > 1 && script.get().is_some());
    }
}

/// Compiles one program's new scripts, while the rest of it is being read.
pub(super) struct Batches<'a> {
    known: &'a mut Scripts,
    ctx: &'a Ctx<'static>,
    compiler: &'a Compiler,
    limits: &'a Limits,
    /// The batch that is being filled.
    text: String,
    waiting: Vec<Script>,
    sent: Vec<(Ticket, Vec<Script>)>,
    library: Option<(Rc<Bytecode>, Script)>,
}

impl<'a> Batches<'a> {
    pub fn new(
        known: &'a mut Scripts,
        ctx: &'a Ctx<'static>,
        compiler: &'a Compiler,
        limits: &'a Limits,
    ) -> Self {
        Self {
            known,
            ctx,
            compiler,
            limits,
            text: String::new(),
            waiting: Vec::new(),
            sent: Vec::new(),
            library: None,
        }
    }

    pub fn get(&mut self, function: &str) -> Script {
        if let Some(script) = self.known.0.get(function) {
            return Rc::clone(script);
        }
        let script = Script::default();
        self.known.0.insert(function.into(), Rc::clone(&script));
        self.waiting.push(Rc::clone(&script));
        self.text.extend([function, ","]);
        if self.text.len() >= BATCH_BYTES {
            self.send();
        }
        script
    }

    fn send(&mut self) {
        let ticket = self.compiler.compile_aside(source(&std::mem::take(&mut self.text)), self.limits);
        self.sent.push((ticket, std::mem::take(&mut self.waiting)));
    }

    /// The catalog's composites are the same text in every message, so the worker compiles them once.
    pub fn library(&mut self, function: &str) -> Option<Script> {
        let script = Script::default();
        self.library =
            Some((self.compiler.compile_common(source(function), self.limits).ok()?, Rc::clone(&script)));
        Some(script)
    }

    /// The other thread works from the first batch on. This one does `meanwhile`, and then works from the last.
    pub fn finish(mut self, meanwhile: impl FnOnce()) -> Option<()> {
        if !self.sent.is_empty() && !self.waiting.is_empty() {
            self.send();
        }
        meanwhile();
        if let Some((bytecode, script)) = self.library.take() {
            self.load(&bytecode, &[script])?;
        }
        if !self.waiting.is_empty() {
            self.load(&self.compiler.compile(source(&self.text), true, self.limits).ok()?, &self.waiting)?;
        }
        let mut sent = self.sent.iter();
        while let Some((first, scripts)) = sent.as_slice().first() {
            if let Some(bytecode) = first.poll() {
                self.load(&bytecode, scripts)?;
                sent.next();
            } else if let Some((last, scripts)) = sent.next_back() {
                let bytecode = self.compiler.take_back(last).map_or_else(|| last.wait(), Result::ok);
                self.load(&bytecode?, scripts)?;
            }
        }
        Some(())
    }

    fn load(&self, bytecode: &Bytecode, scripts: &[Script]) -> Option<()> {
        let functions = bytecode.run(self.ctx).ok()?.get::<Function>().ok()?.call(()).ok()?;
        (0..)
            .zip(scripts)
            .try_for_each(|(index, script)| script.set(engine::item(&functions, index).ok()?).ok())
    }
}

/// As in the whole program, each stands between commas, inside a function that has no `this`.
fn source(functions: &str) -> String {
    ["0,function(){return Array.of(", functions, ")}"].concat()
}
