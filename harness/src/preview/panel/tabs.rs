//! What each of the panel's tabs shows.

use dil_reconciler::Element;
use dil_runtime::{GuestError, Scope};
use serde_json::{Value, json};

use super::elements::{button, count, listing, nothing, row, section, tag};
use super::{LISTED, Panel, RESET_STATE, Render};

/// How many constants, slots, diagnostics or edits are listed in a section.
const ROWS: usize = 1000;

fn body(parts: impl IntoIterator<Item = Element>, if_empty: &str) -> Element {
    let body = parts.into_iter().fold(tag("div", "p-body"), Element::child);
    if body.children.is_empty() { body.child(nothing(if_empty)) } else { body }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn source(panel: &Panel) -> Element {
    let lines = listing(
        &panel.source,
        if panel.timeline.is_finished() { usize::MAX } else { panel.old_source_bytes },
    );
    body((!panel.source.is_empty()).then_some(lines), "The model has written nothing yet.")
        .prop("class", "p-body p-follows")
}

pub fn program(panel: &Panel) -> Element {
    let code = panel.dil["code"].as_str();
    let code = code.map(|code| section("Code", &count(code.len(), "byte"), [listing(code, usize::MAX)]));
    let constants = panel.dil["constants"].as_object().filter(|all| !all.is_empty()).map(|all| {
        let rows = all.iter().take(ROWS).map(|(key, value)| row(key, &value.to_string(), ""));
        section("Constants", &all.len().to_string(), rows)
    });
    body(code.into_iter().chain(constants), "There is no program yet.")
}

pub fn patches(panel: &Panel) -> Element {
    let sent = panel.timeline.bursts()[..panel.timeline.position()].iter().enumerate();
    let sections = sent.rev().take(LISTED).map(|(index, burst)| {
        let events = burst.text.lines().filter_map(|line| line.strip_prefix("data: "));
        let remark = format!("{} at {:.2} s", count(burst.text.len(), "byte"), burst.at.as_secs_f64());
        section(&format!("Update {}", index + 1), &remark, events.flat_map(edits).take(ROWS))
    });
    body(sections, "Nothing has been sent yet.")
}

/// The rows of one event. An edit that leaves out its operation and path has those of the one before.
fn edits(data: &str) -> Vec<Element> {
    let edit = |edit: &Value| {
        let path = text(&edit["p"]).trim_start_matches("/message").trim_start_matches("/metadata");
        let value = edit.get("v").map(Value::to_string).unwrap_or_default();
        row(edit["o"].as_str().unwrap_or("same"), path, &value)
    };
    let event: Value = serde_json::from_str(data).unwrap_or_default();
    match (&event["v"], event["type"].as_str()) {
        (_, Some(kind)) => vec![row("control", kind, "")],
        (Value::Array(items), _) if items.iter().all(|item| item["o"].is_string()) => {
            items.iter().map(edit).collect()
        }
        _ if event.is_object() => vec![edit(&event)],
        _ => vec![row("control", data, "")],
    }
}

pub fn operations(panel: &Panel) -> Element {
    let render = |render: &Render| {
        let rows = render.first_operations.iter().map(|operation| {
            let mut words = operation.splitn(3, ' ');
            let [verb, node, rest] = std::array::from_fn(|_| words.next().unwrap_or_default());
            row(&verb.to_lowercase(), node, rest)
        });
        let unlisted = render.count - render.first_operations.len();
        let rest = (unlisted > 0).then(|| row("", "", &format!("and {unlisted} more")));
        section(&format!("Render {}", render.number), &count(render.count, "operation"), rows.chain(rest))
    };
    body(panel.renders.iter().map(render), "Nothing has been drawn yet.")
}

pub fn state(panel: &Panel) -> Element {
    let scopes = panel.state.scopes().map(|(scope, snapshot)| {
        let warning = scope.production_limit(snapshot).map(|limit| fault("unsaved", "", &limit.to_string()));
        let slots = snapshot.iter().take(ROWS).map(|(key, value)| row("", key, &value.to_string()));
        let title = if let Scope::Widget { ref_id } = &scope { ref_id } else { "Saved state" };
        section(title, &count(json!(snapshot).to_string().len(), "byte"), warning.into_iter().chain(slots))
    });
    let reset =
        panel.state.scopes().next().map(|_| button("p-button", &[RESET_STATE]).child("Reset to defaults"));
    let actions = panel.actions.iter().map(|action| row("action", &action.kind, &action.payload.to_string()));
    let actions = (!panel.actions.is_empty()).then(|| section("Actions", "newest first", actions));
    body(scopes.chain(reset).chain(actions), "The program has no state.")
}

pub fn errors(panel: &Panel) -> Element {
    let problem = panel.problem.iter().map(|problem| section("Preview", "", [fault("error", "", problem)]));

    let thrown = |error: &GuestError| {
        let message = format!("{}: {}", error.name, error.message);
        fault(text(&json!(error.kind)), &message, error.expression.as_deref().unwrap_or_default())
    };
    let running =
        (!panel.errors.is_empty()).then(|| section("While running", "", panel.errors.iter().map(thrown)));

    let lines: Vec<_> = panel.source.lines().collect();
    let diagnostics = panel.diagnostics().iter().take(ROWS).map(|each| {
        let words = [&each["code"], &each["directive"], &each["component"], &each["prop"]].map(text);
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        let line = each["line"].as_u64().and_then(|line| lines.get((line as usize).checked_sub(1)?));
        let place = format!("{}:{}", each["line"], each["column"]);
        fault(&place, &words.join(" · "), line.map_or("", |line| line.trim()))
    });
    let compiling = (!panel.diagnostics().is_empty()).then(|| section("While compiling", "", diagnostics));
    body(problem.chain(running).chain(compiling), "No errors.")
}

fn fault(label: &str, message: &str, detail: &str) -> Element {
    row(label, message, detail).prop("class", "p-row p-fault")
}
