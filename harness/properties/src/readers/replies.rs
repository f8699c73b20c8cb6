//! An adapter's replies.

use std::sync::{LazyLock, Mutex, PoisonError};

use dil::case::{Case, Folder, load_case};
use dil::implementation::{Implementation, Reference, read_reply};
use dil::protocol::{
    CompileRequest, Compiled, EncodeRequest, Encoded, Identity, Ran, ReplayRequest, Replayed, RunRequest,
};
use dil::report::terminal::plain;
use dil::trial::{Settings, Trial};
use dil::verdict::{Fault, Rung};
use dil_compiler::Compiler;
use dil_generator::Dice;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::worker;

/// Small cases of each kind.
const IDS: &[&str] = &[
    "block/each-keyed",
    "component/index-search-refs",
    "component/chart-computed-data",
    "fallback/options",
    "widget/app-block-bind",
    "encode/component-appears",
    "replay/interleaved-channels",
    "operations/mixed",
    "state/keyed-insert-reload",
    "runtime/text-actions",
];

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let load =
        |id| load_case(&Folder::Builtin, id, &Compiler::default()).expect("ids never change").swap_remove(0);
    IDS.iter().copied().map(load).collect()
});

/// The reference that judges, and the one whose answers are damaged.
static REFERENCES: LazyLock<Mutex<[Reference; 2]>> = LazyLock::new(|| {
    Mutex::new([(); 2].map(|()| {
        let mut reference = Reference::new(Compiler::default());
        reference.dil = worker::program().to_owned();
        reference
    }))
});

/// Gives the line as every reply.
pub(super) fn check_line(line: &[u8]) {
    drop(judge(&CASES[line.len() % CASES.len()], &mut |_| line.to_vec()));
}

/// Gives the right replies, damaged.
pub(super) fn check_damaged(mut dice: Dice<'_>) {
    let case = &CASES[dice.below(CASES.len())];
    let mut is_intact = true;
    let verdict = judge(case, &mut |mut result| {
        for _ in 0..dice.below(4) {
            super::damage(&mut result, &mut dice);
            is_intact = false;
        }
        json!({"id": 1, "result": result}).to_string().into()
    });
    assert!(!is_intact || verdict.is_ok(), "the right replies fail {}: {verdict:?}", case.info.id);
}

/// Whatever the replies, there is a verdict, and it is safe to print.
fn judge(case: &Case, reply: &mut (dyn FnMut(Value) -> Vec<u8> + Send)) -> Result<(), Fault> {
    dil::run::with_deep_stack(|| {
        let [reference, honest] = &mut *REFERENCES.lock().unwrap_or_else(PoisonError::into_inner);
        let settings = Settings { require: Rung::Text, ..Settings::default() };
        let verdict = case.check.judge(&mut Trial::new(&mut Scripted { honest, reply }, reference, settings));
        if let Err(fault) = &verdict {
            let printed = plain(&fault.clone().into_difference());
            assert!(
                !printed.contains(|each: char| each.is_control() && !"\n\t".contains(each)),
                "{printed:?}"
            );
        }
        verdict
    })
}

/// An adapter whose reply is a function of the right result.
struct Scripted<'a> {
    honest: &'a mut Reference,
    reply: &'a mut (dyn FnMut(Value) -> Vec<u8> + Send),
}

impl Scripted<'_> {
    fn answer<T: Serialize + DeserializeOwned>(&mut self, right: T) -> Result<T, Fault> {
        read_reply(&(self.reply)(json!(right)), 1)
    }
}

impl Implementation for Scripted<'_> {
    fn identity(&self) -> &Identity {
        self.honest.identity()
    }

    fn compile(&mut self, request: &CompileRequest) -> Result<Compiled, Fault> {
        self.honest.compile(request).and_then(|right| self.answer(right))
    }

    fn encode(&mut self, request: &EncodeRequest) -> Result<Encoded, Fault> {
        self.honest.encode(request).and_then(|right| self.answer(right))
    }

    fn replay(&mut self, request: &ReplayRequest) -> Result<Replayed, Fault> {
        self.honest.replay(request).and_then(|right| self.answer(right))
    }

    fn run(&mut self, request: &RunRequest) -> Result<Ran, Fault> {
        self.honest.run(request).and_then(|right| self.answer(right))
    }
}
