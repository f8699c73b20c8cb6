//! A session that has taken a source piece by piece, and events between, shows what a fresh one does, and keeps
//! its state. And the runtime's plans change nothing: a program that is compiled whole does the same.
//!
//! Guest code runs in a worker process, so a fuzzer sees the worker's crashes but not its coverage.

use std::sync::LazyLock;
use std::time::Duration;

use dil::checks::compile::controls;
use dil::player::{self, Player};
use dil::protocol::{Action, Compiled, Program};
use dil_compiler::{Compiler, Output};
use dil_generator::{Dice, mangle};
use dil_runtime::{Clock, ErrorKind, GuestError, Options, Pool, Session, ViewState};
use serde_json::{Value, json};

use crate::grammar::valid_source;
use crate::{Input, worker};

static POOL: LazyLock<Pool> = LazyLock::new(|| player::pool(worker::program(), &Compiler::default()));

/// Uses a generated source, or reads raw bytes as one.
pub fn check(input: &[u8]) {
    match Input::new(input) {
        Input::Raw(bytes) => {
            play(&String::from_utf8_lossy(bytes), Trust::Wild, &mut Dice::seeded(bytes.len() as u64));
        }
        Input::Dice(mut dice) => {
            let mut user = Dice::seeded(dice.below(1 << 16) as u64);
            let (is_mangled, source) = (dice.one_in(3), valid_source(&mut dice));
            match is_mangled {
                true => play(&mangle(&source, &mut user), Trust::Wild, &mut user),
                false => play(&source, Trust::Valid, &mut user),
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Trust {
    /// It draws a function of its saved state, and causes no error.
    Valid,
    /// It may do anything.
    Wild,
}

fn play(source: &str, trust: Trust, user: &mut Dice<'_>) {
    let mut ends: Vec<_> = (0..user.below(4)).map(|_| user.boundary(source)).collect();
    ends.sort_unstable();
    let prefixes = ends.into_iter().map(|end| Action::PartialSource(source[..end].to_owned()));
    let (mut player, mut steps) = (start(ViewState::default(), trust), Vec::new());
    for load in prefixes.chain([Action::Source(source.to_owned())]) {
        let before = player.session().state().root.clone();
        let Some(errors) = take(&mut player, &load, source) else { return };
        steps.push(load.clone());
        if trust == Trust::Valid {
            assert!(
                errors.is_empty() || matches!(load, Action::PartialSource(_)),
                "{errors:?} in {source:?}"
            );
            for (key, value) in &before {
                assert_eq!(player.session().state().root.get(key), Some(value), "{key} is lost by {load:?}");
            }
        }
        for _ in 0..user.below(4) {
            let events = controls(&player.session().tree().to_json());
            if events.is_empty() {
                break;
            }
            let event = Action::Event(user.pick(&events).1);
            let Some(errors) = take(&mut player, &event, source) else { return };
            assert!(errors.is_empty() || trust == Trust::Wild, "{errors:?} by {event:?} in {source:?}");
            steps.push(event);
        }
        // Without these, even a wild program has nothing to remember from one render to the next.
        let is_stateless = || !["DIL", "random", "\\u"].iter().any(|word| source.contains(word));
        let rendered = errors.iter().all(|error| error.kind == ErrorKind::Swallowed);
        if trust == Trust::Valid || rendered && is_stateless() {
            let mut fresh = start(player.session().state().clone(), trust);
            if take(&mut fresh, &load, source).is_some() {
                assert_eq!(shown(player.session()), shown(fresh.session()), "not as fresh after {load:?}");
                assert_eq!(player.session().state(), fresh.session().state(), "after {load:?}");
            }
        }
    }
    runs_as_if_whole(&steps);
}

/// Takes the steps twice: as they are, and with a statement before each program, so that it gets no plan.
pub fn runs_as_if_whole(steps: &[Action]) {
    let [mut planned, mut whole] = [(); 2].map(|()| start(ViewState::default(), Trust::Wild));
    for step in steps {
        let compiled = |output: Result<Output, _>| {
            Program::from(Compiled::from(&output.expect("it is within the limits")))
        };
        let program = match step {
            Action::Source(source) => Some(compiled(Compiler::default().compile(source))),
            Action::PartialSource(source) => Some(compiled(Compiler::default().compile_partial(source))),
            Action::Program(program) => Some(program.clone()),
            _ => None,
        };
        let [as_it_is, unplanned] = ["", "0;"].map(|lead| match &program {
            Some(program) => {
                Action::Program(Program { code: [lead, &program.code].concat(), ..program.clone() })
            }
            None => step.clone(),
        });
        let frames = [(&mut planned, as_it_is), (&mut whole, unplanned)].map(|(player, step)| {
            let played = player.take(&step).expect("the worker starts");
            (!is_ended_by_a_limit(&played.update.errors)).then(|| json!(player.frame(&played)))
        });
        let [Some(planned), Some(whole)] = frames else { return };
        assert_eq!(planned, whole, "a plan differs at {step:?} of {steps:?}");
    }
}

fn is_ended_by_a_limit(errors: &[GuestError]) -> bool {
    errors.iter().any(|error| matches!(error.kind, ErrorKind::Limit | ErrorKind::Timeout))
}

fn start(state: ViewState, trust: Trust) -> Player<'static> {
    let mut options = Options { state, clock: Clock::Pinned(0), ..Options::default() };
    options.limits.deadline = Duration::from_millis(if trust == Trust::Valid { 15_000 } else { 300 });
    options.limits.memory_bytes = 32 << 20;
    Player::new(&POOL, Compiler::default(), options, None)
}

/// Takes a step, and gives the guest's errors, unless a limit ended it.
fn take(player: &mut Player<'_>, action: &Action, source: &str) -> Option<Vec<GuestError>> {
    let played = match player.take(action) {
        Err(error) if error.is::<dil_compiler::LimitError>() => return None,
        played => played.unwrap_or_else(|error| panic!("{error:#} by {action:?}")),
    };
    assert_eq!(played.refusal, None, "{action:?} in {source:?}");
    for error in &played.update.errors {
        assert_ne!(error.kind, ErrorKind::Crash, "{error} by {action:?} in {source:?}");
        assert_ne!(error.kind, ErrorKind::Program, "QuickJS cannot load it: {error}: {action:?}");
    }
    (!is_ended_by_a_limit(&played.update.errors)).then_some(played.update.errors)
}

/// The tree, without its functions' ids, which depend on the session's past.
fn shown(session: &Session) -> Value {
    fn blank(value: &mut Value) {
        match value {
            Value::Object(entries) if entries.contains_key("$fn") => entries["$fn"] = Value::Null,
            Value::Object(entries) => entries.values_mut().for_each(blank),
            Value::Array(items) => items.iter_mut().for_each(blank),
            _ => {}
        }
    }
    let mut tree = session.tree().to_json().into();
    blank(&mut tree);
    tree
}
