//! Times work by an implementation's own clock, or by round trips if it has none.

use std::time::Instant;

use serde::Serialize;
use serde_json::json;

use crate::implementation::Implementation;
use crate::protocol::{Action, CompileRequest, Feature, RunRequest, TimeRequest, Timed};
use crate::trial::Stream;
use crate::verdict::{Difference, Fault};

/// A time for each piece of the request, and the last piece's result.
pub(super) fn time(subject: &mut dyn Implementation, request: &TimeRequest) -> Result<Timed, Fault> {
    let timed = match subject.identity().has(Feature::Timing) {
        true => subject.time(request)?,
        false => by_round_trips(subject, request)?,
    };
    let pieces = match request {
        TimeRequest::Compile(pieces) | TimeRequest::Stream(pieces) => pieces.len(),
        TimeRequest::Encode(_) | TimeRequest::Replay(_) => 1,
        TimeRequest::Run(run) => run.steps.len(),
    };
    if timed.micros.len() != pieces {
        let difference = Difference::new("time", "the number of times is not the number of pieces");
        return Err(difference.between(pieces, timed.micros.len()).into());
    }
    if timed.micros.iter().any(|micros| *micros < 0.0) {
        return Err(Difference::new("time", "a time is negative").into());
    }
    Ok(timed)
}

fn by_round_trips(subject: &mut dyn Implementation, request: &TimeRequest) -> Result<Timed, Fault> {
    match request {
        TimeRequest::Compile(sources) => {
            Timed::of(sources, |source| subject.compile(&CompileRequest::new(source, false)))
        }
        TimeRequest::Stream(chunks) => {
            let mut stream = Stream::default();
            Timed::of(chunks.iter().enumerate(), |(index, chunk)| {
                stream.push(subject, chunk, index + 1 == chunks.len())
            })
        }
        TimeRequest::Encode(request) => Timed::of([request], |request| subject.encode(request)),
        TimeRequest::Replay(request) => Timed::of([request], |request| subject.replay(request)),
        TimeRequest::Run(request) => run_by_round_trips(subject, request),
    }
}

/// `run` keeps nothing between requests, so each program is run from a fresh start, and the events that follow the
/// last share what they add to its time.
fn run_by_round_trips(subject: &mut dyn Implementation, request: &RunRequest) -> Result<Timed, Fault> {
    let programs = request.steps.iter().take_while(|step| !matches!(step.action, Action::Event(_))).count();
    let blank = RunRequest { steps: Vec::new(), ..request.clone() };
    let mut run = |steps: &[_]| {
        subject.run(&RunRequest { steps: steps.to_vec(), ..blank.clone() }).map(|mut ran| ran.frames.pop())
    };
    let mut timed = Timed::of(request.steps[..programs].chunks(1), &mut run)?;
    let events = request.steps.len() - programs;
    if let Some(last) = programs.checked_sub(1).filter(|_| events > 0) {
        let Timed { micros, last } = Timed::of([&request.steps[last..=last], &request.steps[last..]], run)?;
        timed.micros.resize(request.steps.len(), (micros[1] - micros[0]).max(0.0) / events as f64);
        timed.last = last;
    }
    Ok(timed)
}

impl Timed {
    /// Does the work on each piece, and times it. Dropping a result is not timed.
    pub fn of<P, R: Serialize>(
        pieces: impl IntoIterator<Item = P>,
        mut work: impl FnMut(P) -> Result<R, Fault>,
    ) -> Result<Self, Fault> {
        let (mut micros, mut last) = (Vec::new(), None);
        for piece in pieces {
            let started = Instant::now();
            let result = work(piece)?;
            micros.push(started.elapsed().as_secs_f64() * 1e6);
            last = Some(result);
        }
        Ok(Self { micros, last: json!(last) })
    }
}
