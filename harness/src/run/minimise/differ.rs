//! Compares an implementation's answer to any question with the reference's.

use dil_compiler::Compiler;
use serde_json::json;

use crate::checks::compile::{self, Expected, tree};
use crate::protocol::{CompileRequest, Feature, Frame, RunRequest, Stage};
use crate::trial::{Question, Stream, Trial};
use crate::verdict::{Difference, Fault};

/// Fails where the subject's answer is not the reference's. What the reference refuses shows nothing.
pub fn differ(trial: &mut Trial, question: &Question, compiler: &Compiler) -> Result<(), Fault> {
    match question {
        Question::Compile(request) => compiles_alike(trial, request, compiler),
        Question::Stream(chunks, is_final) => streams_alike(trial, chunks, *is_final, compiler),
        Question::Run(request) => runs_alike(trial, request),
        Question::Replay(request) => {
            let Ok(due) = trial.reference.replay(request) else { return Ok(()) };
            let [due, given] = [due, trial.replay(request)?].map(|replayed| json!(replayed.documents));
            same(due == given, || {
                Difference::new("replay", "the documents differ").between_json(&due, &given)
            })
        }
        // Many streams are right for one source, so the reference's is no oracle.
        Question::Encode(_) => Ok(()),
    }
}

fn same(is_same: bool, difference: impl FnOnce() -> Difference) -> Result<(), Fault> {
    if is_same { Ok(()) } else { Err(difference().into()) }
}

fn compiles_alike(trial: &mut Trial, request: &CompileRequest, compiler: &Compiler) -> Result<(), Fault> {
    let Ok(due) = trial.reference.compile(request) else { return Ok(()) };
    compile::judge(trial, request, &Expected::whole(due), compiler)
}

/// Looks for the first prefix at which a session leaves the subject's own compile, else for a fault in the last.
fn streams_alike(
    trial: &mut Trial,
    chunks: &[String],
    is_final: bool,
    compiler: &Compiler,
) -> Result<(), Fault> {
    let (mut stream, mut request) = (Stream::default(), CompileRequest::default());
    let prefix =
        |request: &CompileRequest| format!("the prefix of {} characters", request.source.chars().count());
    for (index, chunk) in chunks.iter().enumerate() {
        request.source.push_str(chunk);
        request.partial = !(is_final && index + 1 == chunks.len());
        if !trial.identity().does(Stage::Stream) {
            continue;
        }
        let pushed = trial.push(&mut stream, chunk, !request.partial)?;
        let fresh = if trial.identity().does(Stage::Compile) { trial.compile(&request)? } else { continue };
        let [fresh, pushed] =
            [fresh, pushed].map(|compiled| compile::with_ids_in_order(&compiled, &request.source));
        same(fresh == pushed, || {
            let difference = Difference::new("stream", "a session's output is not that of a fresh compile");
            difference.between_json(&fresh, &pushed).at(prefix(&request))
        })?;
    }
    compiles_alike(trial, &request, compiler).map_err(|fault| fault.at(prefix(&request)))
}

fn runs_alike(trial: &mut Trial, request: &RunRequest) -> Result<(), Fault> {
    let Ok(due) = trial.run_on_reference(request) else { return Ok(()) };
    let given = trial.run(request)?;
    for (index, (due, given)) in due.iter().zip(&given).enumerate() {
        frames_alike(trial, due, given).map_err(|fault| fault.at(format_args!("step {}", index + 1)))?;
    }
    Ok(())
}

fn frames_alike(trial: &Trial, due: &Frame, given: &Frame) -> Result<(), Fault> {
    tree::compare(&tree::normalise(&due.tree, &[]), &tree::normalise(&given.tree, &[]))?;
    let outputs = [
        (Feature::State, json!(due.state), json!(given.state)),
        (Feature::Actions, json!(due.actions), json!(given.actions)),
    ];
    for (feature, due, given) in outputs.into_iter().filter(|(feature, ..)| trial.has(*feature)) {
        same(due == given, || {
            Difference::new("run", format_args!("`{feature}` differs")).between_json(&due, &given)
        })?;
    }
    // The minimum is a chosen rule, so it is looked at only in a run that asks for all that the reference does.
    let counts = trial.has(Feature::Operations) && trial.settings.strict;
    same(!counts || given.ops.len() <= due.ops.len(), || {
        Difference::new("run", "more operations are sent than are needed")
            .between(json!(due.ops), json!(given.ops))
    })
}
