//! Broken runtimes and reconcilers.

use std::collections::BTreeMap;

use std::sync::atomic::{AtomicBool, Ordering};

use dil::implementation::Implementation;
use dil::protocol::{Action, Feature, Stage};
use dil::verdict::Outcome;

use super::Flaw;

#[test]
fn state_lost_at_each_recompile() {
    let flaw = Flaw::Run(|reference, request| {
        let (mut request, mut session) = (request.clone(), 0);
        for step in &mut request.steps {
            session += usize::from(matches!(step.action, Action::Program(_)));
            step.session = session;
        }
        reference.run(&request)
    });
    flaw.declaring(|identity| identity.features.retain(|&each| each != Feature::Operations)).must_be_caught(
        "survival/",
        "state-survival",
        "a value is lost",
    );
    let caught = flaw.must_be_caught("state/mid-stream-slider", "scenario", "");
    let small = caught.shrinks_to(caught.result.input.chars().count() - 1);
    assert!(small.difference.place.starts_with("step "), "{small:#?}");
}

#[test]
fn state_found_by_position() {
    Flaw::Program(|code| {
        format!("const real = DIL; DIL = {{...real, useState: (first) => real.useState(first)}};{code}")
    })
    .must_be_caught("state/insert-first", "scenario", "");
}

#[test]
fn effects_never_run() {
    Flaw::Program(|code| format!("DIL = {{...DIL, useEffect() {{}}}};{code}")).must_be_caught(
        "runtime/effect",
        "scenario",
        "",
    );
}

#[test]
fn memos_never_change() {
    Flaw::Program(|code| {
        format!("const real = DIL; DIL = {{...real, useMemo: (make) => real.useMemo(make, [])}};{code}")
    })
    .must_be_caught("runtime/memo", "scenario", "");
}

#[test]
fn a_failed_program_blanks_the_page() {
    Flaw::Frame(|frame| frame.tree.retain(|_| frame.errors.is_empty())).must_be_caught(
        "state/broken",
        "scenario",
        "is drawn",
    );
}

#[test]
fn actions_sent_twice() {
    Flaw::Frame(|frame| frame.actions.extend(frame.actions.clone())).must_be_caught(
        "runtime/",
        "scenario",
        "the wrong actions",
    );
}

#[test]
fn index_keyed_lists() {
    Flaw::Program(|code| {
        let jsx = "(type, props, ...children) => real.jsx(type, {...props, key: undefined}, ...children)";
        format!("const real = __dil; __dil = {{...real, jsx: {jsx}}};{code}")
    })
    .must_be_caught("operations/rotate", "operations", "");
}

#[test]
fn all_props_resent() {
    let caught = Flaw::Run(|reference, request| {
        let (mut ran, mut sent) = (reference.run(request)?, BTreeMap::new());
        for frame in &mut ran.frames {
            let earlier: Vec<_> = sent.values().cloned().collect();
            let sets = frame.ops.iter().filter(|op| op["op"] == "set");
            sent.extend(sets.map(|op| (format!("{} {}", op["node"], op["name"]), op.clone())));
            frame.ops.splice(..0, earlier);
        }
        Ok(ran)
    })
    .must_be_caught("operations/", "operations", "not the minimum");
    assert!(caught.result.operations.is_some_and(|operations| operations.count > operations.minimum));
}

#[test]
fn changed_text_not_sent() {
    Flaw::Frame(|frame| frame.ops.retain(|op| op["op"] != "setText")).must_be_caught(
        "operations/",
        "operations",
        "do not build",
    );
}

#[test]
fn nodes_placed_before_they_are_made() {
    Flaw::Frame(|frame| frame.ops.reverse()).must_be_caught("operations/apply", "operations", "impossible");
}

#[test]
fn a_compiler_alone_and_a_runtime_alone_get_behaviour_scores() {
    let sound = Flaw::Source(str::to_owned);
    for judged in [sound.judged(), sound.declaring(|identity| identity.stages = vec![Stage::Run])] {
        assert!(
            judged
                .results("state/mid-stream-s", |_| false)
                .iter()
                .all(|result| result.outcome == Outcome::Pass)
        );
    }
    let keyless = Flaw::Output(|compiled| compiled.code = compiled.code.replace(",{key:", ",{name:"));
    keyless.must_be_caught("state/insert-first", "scenario", "");
}

#[test]
fn shrinking_passes_over_a_program_that_never_ends() {
    static WAS_ASKED: AtomicBool = AtomicBool::new(false);
    let keyless = Flaw::Compile(|reference, request| {
        // A function among the children is called at each render, and this one asks for another.
        WAS_ASKED.fetch_or(request.source.contains("useState(1)}\n{setN}"), Ordering::Relaxed);
        let mut compiled = reference.compile(request)?;
        compiled.code = compiled.code.replace(",{key:", ",{name:");
        Ok(compiled)
    });
    keyless.must_be_caught("state/reload", "scenario", "").shrinks_to(90);
    assert!(!WAS_ASKED.load(Ordering::Relaxed));
}
