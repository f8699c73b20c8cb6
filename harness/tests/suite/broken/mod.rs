//! Proof that the suite can fail: variants of the reference with one flaw each, and the check that must catch it.
//!
//! A flaw is a wrapper round one method. The reference has no switch for any of them.

mod compiler;
mod harmless;
mod runtime;
mod sandbox;
mod stream;
mod vacuous;

use std::sync::LazyLock;

use dil::case::{self, Case};
use dil::implementation::{Implementation, Reference};
use dil::protocol::{
    Action, CompileRequest, Compiled, EncodeRequest, Encoded, Frame, Identity, PushRequest, Ran,
    ReplayRequest, Replayed, RunRequest, Stage,
};
use dil::run::log::{CaseResult, Entrant, Minimised};
use dil::run::{Candidate, Plan, minimise};
use dil::verdict::{Fault, Outcome, Rung};
use dil_compiler::Compiler;

type Method<Request, Reply> = fn(&mut Reference, &Request) -> Result<Reply, Fault>;

/// What stands in place of one of the reference's methods.
#[derive(Clone, Copy)]
enum Flaw {
    /// Rewrites each source before it is compiled.
    Source(fn(&str) -> String),
    /// Changes each compiled output.
    Output(fn(&mut Compiled)),
    /// Changes the output of each compile and of each push alike.
    Both(fn(&mut Compiled)),
    /// Rewrites each program before it is run.
    Program(fn(&str) -> String),
    /// Changes each frame.
    Frame(fn(&mut Frame)),
    Compile(Method<CompileRequest, Compiled>),
    Push(Method<PushRequest, Compiled>),
    Encode(Method<EncodeRequest, Encoded>),
    Replay(Method<ReplayRequest, Replayed>),
    Run(Method<RunRequest, Ran>),
}

struct Variant {
    reference: Reference,
    identity: Identity,
    flaw: Flaw,
}

impl Implementation for Variant {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn compile(&mut self, request: &CompileRequest) -> Result<Compiled, Fault> {
        match self.flaw {
            Flaw::Source(rewrite) => self
                .reference
                .compile(&CompileRequest { source: rewrite(&request.source), ..request.clone() }),
            Flaw::Output(change) | Flaw::Both(change) => {
                self.reference.compile(request).map(|mut compiled| {
                    change(&mut compiled);
                    compiled
                })
            }
            Flaw::Compile(compile) => compile(&mut self.reference, request),
            _ => self.reference.compile(request),
        }
    }

    fn push(&mut self, request: &PushRequest) -> Result<Compiled, Fault> {
        match self.flaw {
            Flaw::Push(push) => push(&mut self.reference, request),
            Flaw::Both(_) => self.compile(&CompileRequest::new(&request.prefix, !request.is_final)),
            _ => self.reference.push(request),
        }
    }

    fn encode(&mut self, request: &EncodeRequest) -> Result<Encoded, Fault> {
        let Flaw::Encode(encode) = self.flaw else { return self.reference.encode(request) };
        encode(&mut self.reference, request)
    }

    fn replay(&mut self, request: &ReplayRequest) -> Result<Replayed, Fault> {
        let Flaw::Replay(replay) = self.flaw else { return self.reference.replay(request) };
        replay(&mut self.reference, request)
    }

    fn run(&mut self, request: &RunRequest) -> Result<Ran, Fault> {
        match self.flaw {
            Flaw::Program(rewrite) => {
                let mut request = request.clone();
                for step in &mut request.steps {
                    if let Action::Program(program) = &mut step.action {
                        program.code = rewrite(&program.code);
                    }
                }
                self.reference.run(&request)
            }
            Flaw::Frame(change) => self.reference.run(request).map(|mut ran| {
                ran.frames.iter_mut().for_each(change);
                ran
            }),
            Flaw::Run(run) => run(&mut self.reference, request),
            _ => self.reference.run(request),
        }
    }
}

fn reference() -> Reference {
    let mut reference = Reference::new(Compiler::default());
    reference.dil = crate::support::DIL.into();
    reference
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let cases = case::load_builtin(&Compiler::default()).unwrap();
    case::Selection::default().apply(cases).unwrap()
});

/// The cases whose id starts so.
fn cases(start: &str) -> &'static [Case] {
    let rest = &CASES[CASES.partition_point(|case| case.info.id.as_str() < start)..];
    let cases = &rest[..rest.partition_point(|case| case.info.id.starts_with(start))];
    assert!(!cases.is_empty(), "no case starts with {start}");
    cases
}

/// A variant, judged at an adapter's default pass mark.
struct Judged(Candidate);

impl Flaw {
    fn judged(self) -> Judged {
        self.declaring(|_| {})
    }

    fn declaring(self, change: fn(&mut Identity)) -> Judged {
        let mut identity = reference().identity().clone();
        // A flawed compiler stands alone, so that the flaw is in all that is asked of it.
        if matches!(self, Self::Source(_) | Self::Output(_) | Self::Compile(_)) {
            identity.stages = vec![Stage::Compile];
        }
        change(&mut identity);
        let name = "variant".to_owned();
        let entrant =
            Entrant { name, identity: identity.clone(), command: None, require: Rung::Tree, strict: true };
        let start = move |_| {
            Box::new(Variant { reference: reference(), identity: identity.clone(), flaw: self }) as Box<_>
        };
        Judged(Candidate { entrant, start: Box::new(start) })
    }

    /// Asserts that a case whose id starts so fails by this check, for a cause with these words.
    #[track_caller]
    fn must_be_caught(self, start: &str, check: &str, cause: &str) -> Caught {
        self.judged().must_be_caught(start, check, cause)
    }
}

impl Judged {
    fn plan<'a>(&'a self, cases: &'a [Case]) -> Plan<'a> {
        let candidates = std::slice::from_ref(&self.0);
        Plan { candidates, cases, reference: &reference, exhaustive: false, jobs: 1, restarts: 0 }
    }

    /// The results of the cases whose id starts so, up to the first that is wanted.
    fn results(&self, start: &str, is_wanted: impl Fn(&CaseResult) -> bool) -> Vec<CaseResult> {
        let mut results = Vec::new();
        // Failing is how a run is ended early.
        let _ = self.plan(cases(start)).execute(|result| {
            results.push(result);
            anyhow::ensure!(!results.last().is_some_and(&is_wanted));
            Ok(())
        });
        results
    }

    #[track_caller]
    fn must_be_caught(self, start: &str, check: &str, cause: &str) -> Caught {
        let is_meant = |result: &CaseResult| {
            let difference = result.difference.as_ref().filter(|_| result.outcome == Outcome::Fail);
            difference.is_some_and(|difference| difference.check == check && difference.cause.contains(cause))
        };
        let mut results = self.results(start, is_meant);
        let causes: std::collections::BTreeSet<_> = results
            .iter()
            .filter_map(|result| result.difference.as_ref())
            .map(|each| (&each.check, &each.cause))
            .collect();
        assert!(
            results.last().is_some_and(is_meant),
            "not caught by {check:?} for {cause:?}, only by {causes:#?}"
        );
        Caught { judged: self, result: results.pop().unwrap() }
    }
}

struct Caught {
    judged: Judged,
    result: CaseResult,
}

impl Caught {
    /// Asserts that the minimiser brings the failure down to this many characters.
    #[track_caller]
    fn shrinks_to(&self, characters: usize) -> Minimised {
        let case = &cases(&self.result.case)[0];
        let minimised = minimise(&self.judged.plan(&[]), &self.judged.0, case).expect("it can be minimised");
        assert!(minimised.input.chars().count() <= characters, "{minimised:#?}");
        minimised
    }
}
