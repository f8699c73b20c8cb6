//! The server behind `dil preview`.
//!
//! ```text
//! file or standard input ─► feed ─► timeline ─► replayer ─► view ◄─► the response in the browser
//!                                      ▲                      │
//!                                      └─────── panel ◄───────┘
//! ```
//!
//! The view and the panel are two live pages. Neither touches the other: each sends an [`Input`] to one director.

mod feed;
mod panel;
mod server;
mod shell;
mod timeline;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::Result;
use dil_live::{Page, View};
use dil_runtime::{Action, Update, ViewState};
use dil_stream::{Burst, Replayer};
pub use feed::Feed;
use serde_json::{Value, json};
pub use server::listen;

use self::panel::Panel;
use self::server::Site;
use self::timeline::Timeline;
use crate::{input, terminal};

/// What to show, and how.
pub struct Settings {
    /// The source, or `-`.
    pub file: PathBuf,
    /// The port that the user chose.
    pub port: Option<u16>,
    /// Whether to start at the end of a file's stream.
    pub instant: bool,
    /// How many times faster than production to play.
    pub speed: f64,
    /// `auto`, `light` or `dark`.
    pub theme: String,
    /// The page's Content-Security-Policy.
    pub policy: String,
}

/// What wakes the director.
enum Input {
    /// More of the stream of standard input.
    Burst(Burst),
    /// Standard input has begun another response.
    NextResponse,
    /// The whole stream of the edited file.
    Edited(Vec<Burst>),
    /// What is wrong with the input or the sandbox.
    Problem(String),
    /// What the program did, and the state after it.
    Ran(Update, ViewState),
    /// The user moved along the timeline.
    Moved,
    /// The user wants the program's defaults back.
    ResetState,
}

/// Serves until the process is stopped, and prints each new turn to `out`.
pub fn run(view: View, feed: Feed, settings: Settings, out: &mut dyn Write) -> Result<()> {
    let (sender, inputs) = mpsc::channel();
    let mut timeline = Timeline::new(settings.speed);
    if input::is_stdin(&settings.file) {
        feed.follow_stdin(&settings.file, sender.clone());
    } else {
        timeline.replace(feed.follow_file(&settings.file, sender.clone())?);
        if !settings.instant {
            timeline.cue();
        }
    }

    let panel = Arc::new(Page::new(Panel::new(timeline, sender.clone())));
    let view = Arc::new(Page::new(view.with_listener(move |outcome, state| {
        _ = sender.send(match outcome {
            Ok(update) => Input::Ran(update.clone(), state.clone()),
            Err(error) => Input::Problem(error.to_string()),
        });
    })));
    let html = shell::html(&input::name(&settings.file), &settings.theme);
    let site = Site::new(html, &settings.policy, Arc::clone(&view), Arc::clone(&panel));

    let mut director = Director { view, panel, replayer: Replayer::new(), replayed: 0 };
    director.catch_up()?;
    terminal::note(format_args!(
        "the preview is at http://{}/ (Ctrl-C stops it)",
        site.serve(settings.port)?
    ));
    director.run(&inputs, out)
}

struct Director {
    view: Arc<Page<View>>,
    panel: Arc<Page<Panel>>,
    replayer: Replayer,
    /// How many of the timeline's bursts the replayer has had.
    replayed: usize,
}

impl Director {
    fn run(mut self, inputs: &Receiver<Input>, out: &mut dyn Write) -> Result<()> {
        loop {
            let pause = self.panel.read(|panel| panel.timeline.time_to_next());
            let first = inputs.recv_timeout(pause.unwrap_or(Duration::MAX));
            for input in first.into_iter().chain(inputs.try_iter().take(1000)) {
                self.take(input, out)?;
            }
            self.catch_up()?;
        }
    }

    fn take(&mut self, input: Input, out: &mut dyn Write) -> Result<()> {
        match input {
            Input::Burst(burst) => self.panel.update(|panel| panel.timeline.push(burst)),
            Input::NextResponse => {
                self.start_again(Vec::new());
                self.view.update(View::clear);
                self.panel.update(Panel::forget_run);
            }
            Input::Edited(bursts) => self.start_again(bursts),
            Input::Problem(problem) => {
                terminal::warn(&problem);
                self.panel.update(|panel| panel.problem = Some(problem));
            }
            Input::Ran(update, state) => {
                update.actions.iter().try_for_each(|action| self.perform(action, &state, out))?;
                self.panel.update(|panel| panel.record(update, state));
            }
            Input::Moved => {}
            Input::ResetState => {
                self.panel.update(Panel::forget_run);
                self.view.update(|view| view.restart(ViewState::default()));
            }
        }
        Ok(())
    }

    fn start_again(&mut self, bursts: Vec<Burst>) {
        (self.replayer, self.replayed) = (Replayer::new(), 0);
        self.panel.update(|panel| {
            panel.timeline.replace(bursts);
            panel.problem = None;
        });
    }

    fn perform(&self, action: &Action, state: &ViewState, out: &mut dyn Write) -> Result<()> {
        if let Some(call) = action.call {
            self.view.update(|view| view.answer_tool(call, Err("The preview has no tools.".to_owned())));
        }
        if action.kind == "issue_new_turn" {
            writeln!(out, "{}", new_turn(&action.payload["query"], state))?;
            out.flush()?;
        }
        Ok(())
    }

    /// Shows the message as it stands at the timeline's position.
    fn catch_up(&mut self) -> Result<()> {
        let position = self.panel.update(|panel| panel.timeline.advance());
        if position == self.replayed {
            return Ok(());
        } else if position < self.replayed {
            (self.replayer, self.replayed) = (Replayer::new(), 0);
        }
        let mut old_source_bytes = 0;
        for index in self.replayed..position {
            old_source_bytes = source(message(&self.replayer)).len();
            self.panel.read(|panel| self.replayer.push(panel.timeline.bursts()[index].text.as_bytes()))?;
        }
        self.replayed = position;

        let message = message(&self.replayer);
        let dil = &message["metadata"]["model_dil_v2"];
        self.panel.update(|panel| panel.show(source(message), old_source_bytes, dil));
        if dil.is_object() {
            self.view.update(|view| view.show(&message["metadata"]));
        }
        Ok(())
    }
}

fn message(replayer: &Replayer) -> &Value {
    replayer.channels().first().map_or(&Value::Null, |channel| &channel.document()["message"])
}

fn source(message: &Value) -> &str {
    message["content"]["parts"][0].as_str().unwrap_or_default()
}

/// The user's next message. Production's snapshots have never been seen, so ours are shaped as `view_state` updates.
fn new_turn(query: &Value, state: &ViewState) -> Value {
    let snapshot = |(scope, state)| {
        let mut snapshot = json!(scope);
        snapshot["state"] = json!(state);
        snapshot
    };
    json!({
        "version": 1,
        "message": {"author": {"role": "user"}, "content": {"content_type": "text", "parts": [query]}},
        "genui_state_snapshots": Vec::from_iter(state.scopes().map(snapshot)),
    })
}
