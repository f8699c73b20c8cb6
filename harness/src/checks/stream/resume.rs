//! A stream that breaks and resumes ends as one that does not.

use dil_compiler::Compiler;
use dil_stream::{Cadence, Encoder, Encoding, Fixtures, Options, Simulation};
use serde_json::Value;

use super::oracle::{self, Documents};
use super::sample::{chunks, sample};
use crate::case::{Check, Source};
use crate::protocol::{Feature, ReplayRequest, Resumed, Stage};
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

/// Each point replays the whole stream, so a sample takes few.
const SAMPLED_POINTS: usize = 6;
/// Past this many updates, production's encoding is too large to replay once for each of its events.
const LONGEST_IN_PRODUCTION: usize = 256;

pub(super) struct Resume(pub Source);

impl Check for Resume {
    fn stage(&self) -> Stage {
        Stage::Replay
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        trial.require(Feature::Resume)?;
        let chunks: Vec<_> = chunks(&self.0, trial.settings).into_iter().map(str::as_bytes).collect();
        let encoding =
            if chunks.len() > LONGEST_IN_PRODUCTION { Encoding::Compact } else { Encoding::Production };
        let mut options = Options::new(encoding, Cadence::IMMEDIATE);
        options.history_bytes = usize::MAX;
        let mut simulation =
            Simulation::new(chunks, Encoder::new(&Compiler::default(), options), Fixtures::default());
        // A source that is past a limit has a stream too: an aborted one.
        let stream: String = simulation.by_ref().flatten().map(|burst| burst.text).collect();

        let mut documents = Documents::default();
        for delta in oracle::deltas(&oracle::events(&stream), "add")? {
            documents.apply(&delta)?;
        }
        let expected: Value = documents.0.into_values().collect();

        let events: Vec<_> = stream.split_inclusive("\n\n").collect();
        let points = sample((1..events.len()).collect(), &self.0, trial.settings);
        let stride = if trial.settings.exhaustive { 1 } else { points.len().div_ceil(SAMPLED_POINTS) };
        for after in points.into_iter().step_by(stride) {
            // The first connection breaks in the middle of the next event.
            let broken = &events[after][..events[after].floor_char_boundary(events[after].len() / 2)];
            let rest = simulation
                .encoder()
                .resume(after as u64)
                .map_err(|error| Difference::new("resume", error))?;
            let request = ReplayRequest {
                chunks: vec![events[..after].concat(), broken.to_owned()],
                resumed: vec![Resumed { after: after as u64, chunks: vec![rest] }],
            };
            let actual = Value::from(trial.replay(&request)?.documents);
            if actual != expected {
                let difference = Difference::new("resume", "a resumed stream ends differently")
                    .between_json(&expected, &actual);
                return Err(difference.at(format_args!("resumed after event {after}")).into());
            }
        }
        Ok(())
    }
}
