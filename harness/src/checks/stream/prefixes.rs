//! Streaming a source gives, at every step, what compiling the text so far gives.

use serde_json::Value;

use super::oracle::{self, Delta, Documents};
use super::sample::{chunks, place};
use super::substance::check_draws;
use crate::case::{Check, Source};
use crate::checks::compile::with_ids_in_order;
use crate::protocol::{CompileRequest, Compiled, EncodeRequest, Encoding, Feature, Stage};
use crate::trial::{Stream, Trial};
use crate::verdict::{Difference, Fault};

/// Through a compiler's session.
pub(super) struct Session(pub Source);

/// Through an encoder, in each encoding that it has.
pub(super) struct Patches(pub Source);

impl Check for Session {
    fn stage(&self) -> Stage {
        Stage::Stream
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        // With no sessions there is nothing to compare, and with no one-shot compile nothing to compare with.
        if let Some(stage) =
            [Stage::Stream, Stage::Compile].into_iter().find(|&stage| !trial.identity().does(stage))
        {
            return Err(Fault::lacks(stage));
        }
        let mut stream = Stream::default();
        let (mut end, mut last) = (0, None);
        let steps = chunks(&self.0, trial.settings).into_iter().map(|chunk| (chunk, false));
        for (chunk, is_final) in steps.chain((!self.0.partial).then_some(("", true))) {
            end += chunk.len();
            let streamed = trial.push(&mut stream, chunk, is_final)?;
            let request = CompileRequest::new(&self.0.text[..end], !is_final);
            compare(trial, "prefixes", &request, &streamed)?;
            last = Some((request, streamed));
        }
        last.map_or(Ok(()), |(request, streamed)| check_draws(trial, &request, &streamed))
    }
}

impl Check for Patches {
    fn stage(&self) -> Stage {
        Stage::Encode
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let chunks = chunks(&self.0, trial.settings).into_iter().map(str::to_owned).collect();
        let mut request = EncodeRequest { chunks, encoding: Encoding::Production };
        let check = |trial: &mut Trial, request: &EncodeRequest| {
            let deltas = oracle::deltas(&oracle::events(&trial.encode(request)?.sse), "add")?;
            check_states(trial, request, &deltas)
        };
        check(trial, &request)?;
        if trial.has(Feature::Compact) {
            request.encoding = Encoding::Compact;
            check(trial, &request).map_err(|fault| fault.at("compact"))?;
        }
        Ok(())
    }
}

/// Replays an encoder's edits. The message must reach the end of every chunk, and each of its states must hold
/// what the subject compiles its source to.
pub(super) fn check_states(
    trial: &mut Trial,
    request: &EncodeRequest,
    deltas: &[Delta],
) -> Result<(), Fault> {
    let whole = normalised(&request.chunks.concat());
    let mut documents = Documents::default();
    let mut lengths = Vec::new();
    let mut is_finished = false;
    for delta in deltas {
        let message = &documents.apply(delta)?["message"];
        let Some(source) = message["content"]["parts"][0].as_str() else { continue };
        let at_event = |fault: Fault| fault.at(format_args!("event {}", delta.number));
        let text = normalised(source);
        if !whole.starts_with(&text) {
            let difference = Difference::new("patches", "the message's text is not the start of the source");
            return Err(at_event(difference.between(&whole, text).into()));
        }
        lengths.push(text.len());
        is_finished = message["status"] != "in_progress";
        if trial.identity().does(Stage::Compile) {
            let replayed =
                compiled(&message["metadata"]).map_err(|difference| at_event(difference.into()))?;
            compare(trial, "patches", &CompileRequest::new(source, !is_finished), &replayed)
                .map_err(at_event)?;
        }
        if is_finished {
            let replayed =
                compiled(&message["metadata"]).map_err(|difference| at_event(difference.into()))?;
            check_draws(trial, &CompileRequest::new(source, false), &replayed).map_err(at_event)?;
        }
    }
    let mut prefix = String::new();
    for chunk in &request.chunks {
        prefix += chunk;
        let length = normalised(&prefix).len();
        if length > 0 && lengths.binary_search(&length).is_err() {
            return Err(Difference::new("patches", "a chunk has no update").at(place(&prefix)).into());
        }
    }
    if is_finished { Ok(()) } else { Err(Difference::new("patches", "the message is never finished").into()) }
}

/// An encoder may send line ends and NUL as they were written, or as the compiler reads them.
fn normalised(source: &str) -> String {
    source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{fffd}")
}

fn compiled(metadata: &Value) -> Result<Compiled, Difference> {
    let mut fields = metadata["model_dil_v2"].as_object().cloned().unwrap_or_default();
    for key in ["genui_components", "content_references"] {
        fields.extend(metadata.get(key).map(|value| (key.to_owned(), value.clone())));
    }
    serde_json::from_value(fields.into())
        .map_err(|error| Difference::new("patches", "`model_dil_v2` has the wrong shape").at(error))
}

/// Compares a streamed output with the subject's own one-shot compile.
fn compare(
    trial: &mut Trial,
    check: &str,
    request: &CompileRequest,
    streamed: &Compiled,
) -> Result<(), Fault> {
    let question = trial.question.take();
    let fresh = trial.compile(request)?;
    trial.question = question;
    if fresh == *streamed {
        return Ok(());
    }
    // An implementation may make new ids at each compile, and a stream has what the server resolved.
    let [fresh, streamed] = [&fresh, streamed].map(|output| with_ids_in_order(output, &request.source));
    if fresh == streamed {
        return Ok(());
    }
    let difference = Difference::new(check, "the streamed output is not that of compiling the text so far");
    Err(difference.between_json(&fresh, &streamed).at(place(&request.source)).into())
}
