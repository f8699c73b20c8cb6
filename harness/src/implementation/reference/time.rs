//! The reference's `time`. The clock stops at the crates' own results, before they are made into the protocol's.

use std::hint::black_box;

use dil_compiler::Session;
use serde_json::json;

use super::compile::rejected;
use super::{Reference, run, stream};
use crate::player::{Played, Player};
use crate::protocol::{Compiled, RunRequest, TimeRequest, Timed};
use crate::verdict::Fault;

pub(super) fn time(reference: &mut Reference, request: &TimeRequest) -> Result<Timed, Fault> {
    let compiler = &reference.compiler;
    match request {
        TimeRequest::Compile(sources) => {
            Timed::of(sources, |source| compiler.compile(source).map_err(rejected))
        }
        TimeRequest::Stream(chunks) => time_stream(compiler.session(), chunks),
        TimeRequest::Encode(request) => Timed::of([request], |request| stream::encode(compiler, request)),
        TimeRequest::Replay(request) => Timed::of([request], stream::replay),
        TimeRequest::Run(request) => time_run(reference, request),
    }
}

fn time_stream(mut session: Session, chunks: &[String]) -> Result<Timed, Fault> {
    let timed = Timed::of(chunks.iter().enumerate(), |(index, chunk)| {
        black_box(session.push(chunk).map_err(rejected)?);
        if index + 1 == chunks.len() {
            black_box(session.finish().map_err(rejected)?);
        }
        Ok(())
    })?;
    Ok(Timed { last: json!(Compiled::from(session.output())), ..timed })
}

fn time_run(reference: &mut Reference, request: &RunRequest) -> Result<Timed, Fault> {
    let compiler = reference.compiler.clone();
    // A session's realm is made by its first step, so that is where it is timed.
    let mut player = Player::new(reference.pool(), compiler, run::options(request), request.app_data.clone());
    let mut played = Played::default();
    let timed = Timed::of(&request.steps, |step| {
        played = player.take(&step.action).map_err(|error| Fault::Rejected(format!("{error:#}")))?;
        Ok(())
    })?;
    Ok(Timed { last: json!(player.frame(&played)), ..timed })
}
