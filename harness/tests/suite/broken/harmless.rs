//! Variants that differ from the reference in ways that are allowed, each of which must pass at its own rung.

use dil::checks::compile::{self, Expected};
use dil::implementation::{Implementation, Restarts};
use dil::protocol::{Action, CompileRequest, Stage};
use dil::trial::{Settings, Trial};
use dil::verdict::{Fault, Outcome, Rung};

use super::{Flaw, Judged, reference};

/// Judges one source that is not in the corpus.
pub(super) fn try_source(flaw: Flaw, source: &str) -> (Option<Rung>, Result<(), Fault>) {
    let (mut subject, mut reference) = ((flaw.judged().0.start)(Restarts::new(0)), reference());
    let (request, compiler) = (CompileRequest::new(source, false), reference.compiler.clone());
    let expected = Expected::whole(reference.compile(&request).unwrap());
    let mut trial =
        Trial::new(&mut *subject, &mut reference, Settings { require: Rung::Tree, ..Settings::default() });
    let verdict = compile::judge(&mut trial, &request, &expected, &compiler);
    (trial.findings.rung, verdict)
}

#[track_caller]
fn assert_pass_at(judged: &Judged, starts: &[&str], rung: Rung) {
    for result in starts.iter().flat_map(|start| judged.results(start, |_| false)) {
        assert_eq!((result.outcome, result.rung), (Outcome::Pass, Some(rung)), "{result:#?}");
    }
}

#[test]
fn its_own_uuids_reach_bytes() {
    let flaw = Flaw::Output(|compiled| {
        let mut json = serde_json::to_string(compiled).unwrap();
        let ids = compiled.constants.values().filter_map(|value| value.as_str()?.parse::<uuid::Uuid>().ok());
        for id in ids {
            json = json.replace(&id.to_string(), &uuid::Uuid::from_u128(!id.as_u128()).to_string());
        }
        *compiled = serde_json::from_str(&json).unwrap();
    });
    assert_pass_at(&flaw.judged(), &["component/", "widget/"], Rung::Bytes);
}

#[test]
fn its_own_layout_reaches_syntax() {
    let flaw = Flaw::Output(|compiled| {
        compiled.code = format!("// Mine.\n{};", compiled.code.replace(r#"{"key":"body"#, "{ key: \"body"));
    });
    assert_pass_at(&flaw.judged(), &["component/", "body/"], Rung::Syntax);
}

#[test]
fn its_own_program_reaches_tree() {
    let flaw = Flaw::Output(|compiled| {
        for (key, value) in std::mem::take(&mut compiled.constants) {
            compiled.code =
                compiled.code.replace(&format!("__dilConstants[\"{key}\"]"), &format!("({value})"));
        }
        compiled.code = compiled.code.replace("__dilConstants", "unused");
    });
    assert_pass_at(&flaw.judged(), &["block/", "component/c", "widget/"], Rung::Tree);
}

#[test]
fn a_host_component_may_be_named_by_a_string() {
    let flaw = Flaw::Output(|compiled| compiled.code = compiled.code.replace("jsx(Cite,", "jsx(\"Cite\","));
    assert_pass_at(&flaw.judged(), &["component/cite-"], Rung::Tree);
}

#[test]
fn a_renderer_with_no_programs_reaches_tree() {
    let flaw = Flaw::Run(|reference, request| {
        let mut request = request.clone();
        for step in &mut request.steps {
            let (Action::Source(source) | Action::PartialSource(source)) = &step.action else {
                assert!(!matches!(step.action, Action::Program(_)), "a renderer is sent no program");
                continue;
            };
            let source = CompileRequest::new(source, matches!(step.action, Action::PartialSource(_)));
            step.action = Action::Program(reference.compile(&source)?.into());
        }
        reference.run(&request)
    });
    assert_pass_at(
        &flaw.declaring(|identity| identity.stages = vec![Stage::Render]),
        &["block/if", "cut/open-e"],
        Rung::Tree,
    );
}

#[test]
fn app_data_that_is_not_declared_is_not_missed() {
    let flaw = Flaw::Output(|compiled| {
        compiled.code.insert_str(0, "var unused;");
        compiled.app_data = None;
    });
    assert_pass_at(&flaw.declaring(|identity| identity.features.clear()), &["component/cite-"], Rung::Tree);
    flaw.must_be_caught("component/cite-", "tree", "lacks its `__state`");
}
