//! `Intl`, the locale methods and local time in the sandbox, against V8's recorded answers.

mod probes;

use dil::implementation::{Implementation, Reference};
use dil::protocol::{Action, Frame, Program, RunRequest};
use dil::verdict::Fault;
use dil_compiler::Compiler;
use serde_json::Value;

use crate::support::DIL;

/// Draws each expression as a text.
fn run(expressions: &[String], request: RunRequest) -> Result<Frame, Fault> {
    let mut reference = Reference::new(Compiler::default());
    reference.dil = DIL.into();
    let code = format!("const texts = [{}];\nDIL.render(() => texts);", expressions.join(",\n"));
    let steps = vec![Action::Program(Program { code, ..Program::default() }).into()];
    Ok(reference.run(&RunRequest { steps, deadline_ms: Some(120_000), ..request })?.frames.remove(0))
}

fn texts(expressions: &[String], request: RunRequest) -> Vec<String> {
    let frame = run(expressions, request).unwrap();
    assert_eq!(frame.errors, [] as [Value; 0]);
    assert_eq!(frame.tree.len(), expressions.len());
    frame.tree.iter().map(|text| text.as_str().unwrap().to_owned()).collect()
}

fn within(locale: &str, zone: &str) -> RunRequest {
    RunRequest { locale: Some(locale.to_owned()), time_zone: Some(zone.to_owned()), ..RunRequest::default() }
}

#[test]
fn every_probe_gives_v8s_answer_or_is_marked() {
    let probes = probes::all();
    let recorded: Vec<_> = include_str!("v8.txt").lines().collect();
    assert_eq!(probes.len(), recorded.len(), "v8.txt must be recorded again: see docs/intl.md");
    let answers = probes.chunk_by(|a, b| a.zone == b.zone).flat_map(|probes| {
        texts(&Vec::from_iter(probes.iter().map(probes::Probe::script)), within("en-US", probes[0].zone))
    });

    let mut surprises = String::new();
    for ((probe, ours), v8) in probes.iter().zip(answers).zip(recorded) {
        let [ours, v8] = [&ours, v8].map(|line| serde_json::from_str::<Vec<Value>>(line).unwrap());
        assert_eq!(ours.len(), v8.len(), "v8.txt must be recorded again: {}", probe.expression);
        for (index, (ours, v8)) in ours.iter().zip(&v8).enumerate() {
            // As text, since the order of an object's keys counts.
            let (ours, v8) = (ours.to_string(), v8.to_string());
            if (ours != v8) != probe.differs_at.contains(&index) {
                let probes::Probe { expression, zone, locale, .. } = probe;
                surprises +=
                    &format!("{expression}\t{zone}\t{locale}\t{index}\n  here {ours}\n  V8   {v8}\n");
            }
        }
    }
    assert!(surprises.is_empty(), "these differ without a mark, or have a mark and do not:\n{surprises}");
}

#[test]
fn the_sessions_locale_zone_and_clock_are_the_defaults() {
    let expressions = [
        "(1234.5).toLocaleString()",
        "(1234.5).toLocaleString('xx')",
        "new Date().toLocaleString()",
        "new Intl.DateTimeFormat().format()",
        "String(new Date().getHours())",
        "new Date(2026, 0, 1).toISOString()",
    ];
    let request = RunRequest { now: Some(1_772_750_000_000), ..within("de-DE", "Asia/Tokyo") };
    assert_eq!(
        texts(&expressions.map(str::to_owned), request),
        ["1.234,5", "1.234,5", "6.3.2026, 07:33:20", "6.3.2026", "7", "2025-12-31T15:00:00.000Z"]
    );
}

#[test]
fn a_bad_locale_or_zone_is_refused_by_name() {
    for (request, name) in [(within("en_US", "UTC"), "en_US"), (within("en", "Mars/Olympus"), "Mars/Olympus")]
    {
        let refusal = run(&[], request);
        assert!(matches!(&refusal, Err(Fault::Rejected(message)) if message.contains(name)), "{refusal:?}");
    }
}

#[test]
fn what_leaves_the_engines_heap_is_bounded() {
    let expressions = [
        "(1).toLocaleString('en-x-' + 'a-'.repeat(200) + 'a')",
        "(1).toLocaleString(Array(33).fill('en'))",
        "Array(65537).toLocaleString()",
        "new Intl.ListFormat().format(Array(5).fill('x'.repeat(1 << 20)))",
        "(10n ** 10001n).toLocaleString()",
    ];
    let caught = expressions
        .map(|call| format!("(() => {{ try {{ {call} }} catch (error) {{ return error.name }} }})()"));
    assert_eq!(texts(&caught, RunRequest::default()), ["RangeError"; 5]);
}
