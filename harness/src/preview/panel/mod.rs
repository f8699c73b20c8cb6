//! The side panel: what it knows, and its controls. It is diffed and patched just as a response is.

mod elements;
mod tabs;

use std::collections::VecDeque;
use std::sync::mpsc::Sender;

use dil_live::{Content, Drawing, Event};
use dil_reconciler::{Element, FunctionId};
use dil_runtime::{Action, GuestError, Update, ViewState};
use serde_json::Value;

use self::elements::{button, count, icon, tag};
use super::Input;
use super::timeline::Timeline;

/// How many updates, actions or errors are listed.
const LISTED: usize = 40;
/// How many operations of one update are listed.
const LISTED_OPERATIONS: usize = 200;

const SEEK: FunctionId = 1;
const TOGGLE: FunctionId = 2;
const SKIP: FunctionId = 3;
const CHOOSE_TAB: FunctionId = 4;
const RESET_STATE: FunctionId = 5;

type Tab = (&'static str, fn(&Panel) -> Element);
const TABS: [Tab; 6] = [
    ("Source", tabs::source),
    ("Program", tabs::program),
    ("Patches", tabs::patches),
    ("Operations", tabs::operations),
    ("State", tabs::state),
    ("Errors", tabs::errors),
];

pub struct Panel {
    pub timeline: Timeline,
    /// What is wrong with the input or the sandbox.
    pub problem: Option<String>,
    director: Sender<Input>,
    tab: usize,
    source: String,
    /// How much of the source came before the last burst.
    old_source_bytes: usize,
    /// The message's `model_dil_v2`.
    dil: Value,
    state: ViewState,
    /// These three are newest first. The errors are the current program's.
    renders: VecDeque<Render>,
    actions: VecDeque<Action>,
    errors: VecDeque<GuestError>,
}

/// The operations of one update.
struct Render {
    number: usize,
    count: usize,
    first_operations: Vec<String>,
}

impl Panel {
    pub(super) fn new(timeline: Timeline, director: Sender<Input>) -> Self {
        Self {
            timeline,
            problem: None,
            director,
            tab: 0,
            source: String::new(),
            old_source_bytes: 0,
            dil: Value::Null,
            state: ViewState::default(),
            renders: VecDeque::new(),
            actions: VecDeque::new(),
            errors: VecDeque::new(),
        }
    }

    pub fn show(&mut self, source: &str, old_source_bytes: usize, dil: &Value) {
        if ["code", "constants", "appData"].iter().any(|part| self.dil[part] != dil[part]) {
            self.errors.clear();
        }
        (self.source, self.old_source_bytes, self.dil) = (source.to_owned(), old_source_bytes, dil.clone());
    }

    pub fn record(&mut self, update: Update, state: ViewState) {
        fn list<T>(items: &mut VecDeque<T>, item: T) {
            items.push_front(item);
            items.truncate(LISTED);
        }
        self.state = state;
        if !update.ops.is_empty() {
            let number = self.renders.front().map_or(1, |last| last.number + 1);
            let first_operations =
                update.ops.iter().take(LISTED_OPERATIONS).map(ToString::to_string).collect();
            list(&mut self.renders, Render { number, count: update.ops.len(), first_operations });
        }
        update.actions.into_iter().for_each(|action| list(&mut self.actions, action));
        for error in update.errors {
            if !self.errors.contains(&error) {
                list(&mut self.errors, error);
            }
        }
    }

    pub fn forget_run(&mut self) {
        self.state = ViewState::default();
        self.actions.clear();
        self.errors.clear();
    }

    fn diagnostics(&self) -> &[Value] {
        self.dil["recoveryDiagnostics"].as_array().map_or(&[], Vec::as_slice)
    }

    fn transport(&self) -> Element {
        let timeline = &self.timeline;
        let (position, length) = (timeline.position(), timeline.bursts().len());
        let (play, shape) = match () {
            _ if timeline.is_playing() => ("Pause", "M6 4h4v16H6zM14 4h4v16h-4z"),
            _ if position == length => {
                ("Replay", "M12 5V1.5L6.5 6.2 12 11V7.5a5.25 5.25 0 1 1-5.25 5.25h-2.5A7.75 7.75 0 1 0 12 5z")
            }
            _ => ("Play", "M7 4l13 8-13 8z"),
        };
        let scrubber = tag("input", "p-scrubber")
            .prop("type", "range")
            .prop("aria-label", "Position in the stream")
            .prop("min", "1")
            .prop("max", length.to_string())
            .prop("value", position.to_string())
            .prop("data-d-controlled", "")
            .prop("data-d-arg", "number")
            .prop("data-d-on-change", format!("[{SEEK}]"));
        let status = match () {
            _ if length == 0 => "Waiting",
            _ if timeline.is_finished() => "Finished",
            _ if position == length || timeline.is_playing() => "Streaming",
            _ => "Paused",
        };
        let seconds = |position| timeline.time_at(position).as_secs_f64();
        let figures = format!(
            "update {position} of {length} · {} · {:.1} of {:.1} s",
            count(self.source.chars().count(), "character"),
            seconds(position),
            seconds(length),
        );
        tag("div", "p-transport")
            .child(
                button("p-play", &[TOGGLE]).prop("aria-label", play).prop("title", play).child(icon(shape)),
            )
            .child(scrubber)
            .child(
                button("p-skip", &[SKIP])
                    .prop("aria-label", "Skip to the end")
                    .prop("title", "Skip to the end")
                    .child(icon("M5 5l10 7-10 7zM16 5h3v14h-3z")),
            )
            .child(
                tag("div", "p-figures")
                    .child(tag("span", "p-status").prop("data-status", status).child(status))
                    .child(tag("span", "p-dim").child(figures)),
            )
    }

    fn tab_list(&self) -> Element {
        // In mid-stream, a diagnostic mostly says only that the rest has yet to come.
        let diagnostics = if self.timeline.is_finished() { self.diagnostics().len() } else { 0 };
        let faults = self.errors.len() + diagnostics + usize::from(self.problem.is_some());
        let tabs = TABS.iter().zip(0..).map(|(&(name, _), index)| {
            let is_chosen = index as usize == self.tab;
            let tab =
                button("p-tab", &[CHOOSE_TAB, index]).prop("aria-pressed", is_chosen.to_string()).child(name);
            match name == "Errors" && faults > 0 {
                true => tab.child(tag("span", "p-count").child(faults.to_string())),
                false => tab,
            }
        });
        tabs.fold(tag("nav", "p-tabs"), Element::child)
    }
}

impl Content for Panel {
    fn draw(&mut self) -> Drawing {
        let (name, draw) = TABS[self.tab];
        let body =
            draw(self).key(dil_reconciler::Key::of(name)).prop("tabindex", "0").prop("aria-label", name);
        Drawing {
            elements: [self.transport(), self.tab_list(), body].map(Into::into).into(),
            ..Drawing::default()
        }
    }

    fn handle(&mut self, event: Event) -> Vec<Action> {
        if let Event::User(id, arguments) = event {
            let number = arguments.first().and_then(Value::as_u64).unwrap_or_default() as usize;
            match id {
                SEEK => self.timeline.seek(number),
                TOGGLE => self.timeline.toggle(),
                SKIP => self.timeline.seek(usize::MAX),
                CHOOSE_TAB => self.tab = number.min(TABS.len() - 1),
                _ => {}
            }
            _ = self.director.send(if id == RESET_STATE { Input::ResetState } else { Input::Moved });
        }
        Vec::new()
    }

    fn open(&mut self) {
        self.timeline.watch();
        _ = self.director.send(Input::Moved);
    }
}
