//! The reference's `run`.

use std::collections::BTreeMap;
use std::time::Duration;

use dil_runtime::{Clock, Limits, Options, Pool, ViewState};

use super::Reference;
use crate::player::{self, Player};
use crate::protocol::{Ran, RunRequest};
use crate::verdict::Fault;

impl Reference {
    /// Its one worker, which every session shares, as the messages of a page do.
    pub fn pool(&mut self) -> &Pool {
        self.pool.get_or_insert_with(|| player::pool(&self.dil, &self.compiler))
    }
}

pub(super) fn run(reference: &mut Reference, request: &RunRequest) -> Result<Ran, Fault> {
    let compiler = reference.compiler.clone();
    let pool = reference.pool();
    let options = options(request);
    let mut players = BTreeMap::new();
    let mut frames = Vec::with_capacity(request.steps.len());
    for step in &request.steps {
        let player = players.entry(step.session).or_insert_with(|| {
            Player::new(pool, compiler.clone(), options.clone(), request.app_data.clone())
        });
        player.set_deadline(step.deadline_ms.map_or(options.limits.deadline, Duration::from_millis));
        let played = player.take(&step.action).map_err(|error| Fault::Rejected(format!("{error:#}")))?;
        frames.push(player.frame(&played));
    }
    Ok(Ran { frames })
}

/// The options that a request gives each of its sessions.
pub(super) fn options(request: &RunRequest) -> Options {
    let defaults = Options::default();
    let root = request.state.as_ref().and_then(|state| state.as_object()).cloned().unwrap_or_default();
    Options {
        state: ViewState { root, ..ViewState::default() },
        clock: request.now.map_or(Clock::System, Clock::Pinned),
        locale: request.locale.clone().unwrap_or(defaults.locale),
        time_zone: request.time_zone.clone().unwrap_or(defaults.time_zone),
        environment: defaults.environment,
        limits: Limits {
            deadline: request.deadline_ms.map_or(defaults.limits.deadline, Duration::from_millis),
            memory_bytes: request.memory_bytes.unwrap_or(defaults.limits.memory_bytes),
            stack_bytes: request.stack_bytes.unwrap_or(defaults.limits.stack_bytes),
            output_bytes: request.output_bytes.unwrap_or(defaults.limits.output_bytes),
        },
    }
}
