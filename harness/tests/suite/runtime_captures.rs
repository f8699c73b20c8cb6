//! Production's own programs, state and operations, in the reference runtime.

use std::fs;
use std::path::{Path, PathBuf};

use dil::checks::compile::tree::{compare, normalise};
use dil::implementation::{Implementation, Reference};
use dil::protocol::{Action, Event, Frame, Program, RunRequest};
use dil_compiler::Compiler;
use dil_runtime::{ViewState, view_state};
use serde_json::{Value, json};

use crate::support::{DIL, dil};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(shared(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn read_json(path: &str) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

fn run(steps: Vec<Action>, state: Option<Value>) -> Vec<Frame> {
    let mut reference = Reference::new(Compiler::default());
    reference.dil = DIL.into();
    let steps = steps.into_iter().map(Into::into).collect();
    let frames =
        reference.run(&RunRequest { steps, state, now: Some(0), ..RunRequest::default() }).unwrap().frames;
    frames.iter().for_each(|frame| assert!(frame.errors.is_empty(), "{:?}", frame.errors));
    frames
}

/// With our chart shim in the place of the one that is cut out, and no resolved data, which our compiler lacks too.
fn production(capture: &str) -> Action {
    let file =
        if shared(&format!("captures/{capture}/code.js")).exists() { "code.js" } else { "code.formatted.js" };
    let shim = Compiler::default().library("Chart").unwrap().to_owned();
    // Of two declarations of a function, the later one counts.
    let code = format!("{}\n{shim}", read(&format!("captures/{capture}/{file}")));
    let constants = serde_json::from_value(read_json(&format!("captures/{capture}/constants.json"))).unwrap();
    Action::Program(Program { code, constants, app_data: None })
}

fn ours(capture: &str) -> Action {
    let output = Compiler::default().compile(&read(&format!("captures/{capture}/source.dil.md"))).unwrap();
    Action::Program(Program { app_data: None, ..dil::protocol::Compiled::from(&output).into() })
}

fn change(node_type: &str, value: Value) -> Action {
    Action::Event(Event {
        node_type: node_type.into(),
        prop: "onChange".into(),
        args: vec![value],
        ..Event::default()
    })
}

#[test]
#[ignore = "needs ../shared"]
fn every_captured_program_draws_what_ours_does() {
    let mut states_loaded = 0;
    for folder in fs::read_dir(shared("captures")).unwrap() {
        let capture = folder.unwrap().file_name().into_string().unwrap();
        let saved =
            read_json(&format!("captures/{capture}/metadata.json"))["view_state"].get("root").cloned();
        for state in [None].into_iter().chain(saved.map(Some)) {
            let [theirs, ours] = [production(&capture), ours(&capture)]
                .map(|program| run(vec![program], state.clone()).remove(0));
            assert!(!theirs.tree.is_empty(), "{capture}");
            assert_eq!(
                compare(&normalise(&theirs.tree, &[]), &normalise(&ours.tree, &[])),
                Ok(()),
                "{capture}"
            );
            if let Some(state) = state {
                assert_eq!(json!(theirs.state), state, "{capture}");
                assert_ne!(theirs.tree, run(vec![production(&capture)], None)[0].tree, "{capture}");
                states_loaded += 1;
            }
        }
    }
    assert!(states_loaded > 0);
}

#[test]
#[ignore = "needs ../shared"]
fn the_billing_dashboard_works() {
    let capture = "billing-dashboard";
    let first = run(vec![production(capture)], None).remove(0);
    let exchange = read_json("captures/billing-dashboard/view-state-exchange.json");
    let request: view_state::Request = serde_json::from_value(exchange["request"].clone()).unwrap();
    assert_eq!(json!(request), exchange["request"]);
    assert_eq!((first.state.len(), &first.state), (15, &request.updates[0].state));
    let mut store = view_state::Store::new(ViewState { root: first.state.clone(), ..ViewState::default() });
    assert_eq!(json!(store.apply(&request)), exchange["response"]["updated_scopes"]);
    // Seven days of 2,700, and swings that sum to 3, at 93 each.
    assert!(json!(first.tree).to_string().contains("$19,179.00"));

    let mut tabs = Vec::new();
    dil::checks::compile::tree::walk(&first.tree, &mut Vec::new(), &mut |node, _| {
        if node["type"] == "segmented-control" && tabs.is_empty() {
            tabs.extend(
                node["props"]["options"].as_array().unwrap().iter().map(|option| option["value"].clone()),
            );
        }
    });
    let steps = tabs.iter().rev().map(|tab| change("segmented-control", tab.clone()));
    let frames = run([production(capture)].into_iter().chain(steps).collect(), None);
    let shows = |frame: usize, text: &str| json!(frames[frame].tree).to_string().contains(text);
    assert_eq!(tabs.len(), 3);
    assert!(shows(1, "trace-b7e2-1042") && !shows(1, "\"slider\""));
    assert!(shows(2, "\"slider\"") && !shows(2, "trace-b7e2-1042"));
    assert_eq!(normalise(&frames[3].tree, &[]), normalise(&first.tree, &[]));
}

#[test]
#[ignore = "needs ../shared"]
fn the_volume_slider_costs_two_operations() {
    for program in [production("dashboard-else-if"), ours("dashboard-else-if")] {
        let steps = vec![program.clone(), change("slider", json!(70)), program];
        let frames = run(steps, Some(json!({"tab": "Components"})));
        assert_eq!((frames[1].ops.len(), frames[2].ops.len()), (2, 0), "{:?}", frames[1].ops);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_write_ups_example_gives_its_nodes_in_its_order() {
    let article = read("background/how-it-works.zh.md");
    let source = &article[article.find("## Team plan estimate").unwrap()..];
    let source = &source[..source.find("</box>").unwrap() + "</box>".len()];

    // The article has a node on each line, and names it once.
    let mut listed = Vec::new();
    for line in article.lines().filter(|line| line.starts_with("CREATE #")) {
        let (created, place) = line.split_once(" PLACE ").unwrap();
        let (created, props) = created.split_once(" SET ").unwrap_or((created, ""));
        let (id, what) = created["CREATE ".len()..].split_once(' ').unwrap();
        listed.push(format!("CREATE {id} {}", what.trim().strip_prefix("text ").unwrap_or(what.trim())));
        listed.extend(props.trim().split_terminator(", ").map(|prop| format!("SET {id} {prop}")));
        listed.push(format!("PLACE {id} {}", place.trim().replace("root", "#0")));
    }
    assert_eq!(listed.iter().filter(|line| line.starts_with("CREATE")).count(), 13);
    let printed = dil(["render", "-", "--format", "ops"]).stdin(source).expect(0);
    assert_eq!(printed.out.lines().skip(1).collect::<Vec<_>>(), listed);
}
