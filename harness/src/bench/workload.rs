//! One source, cut and compiled in every way that a round needs, with the reference's results for it.

use std::num::NonZero;

use dil_stream::Chunking;
use serde_json::Value;

use super::{TICK_CHARACTERS, interactions};
use crate::implementation::{Implementation, Reference};
use crate::protocol::{
    Action, CompileRequest, Compiled, EncodeRequest, Event, Program, ReplayRequest, RunRequest, TimeRequest,
};
use crate::verdict::Fault;

/// How many events are timed on one program.
const EVENTS: usize = 64;
/// The ticks that are run, times the source's size, stay under this. Each needs a whole program in the request.
const TICK_BUDGET_BYTES: usize = 16_000_000;
/// How many ticks in a row are run where not all can be. The first of them only catches up, and is not timed.
const WINDOW: usize = 8;
/// The largest source whose patch stream is timed. A production-shaped stream grows with its square.
const STREAMED_BYTES: usize = 64_000;
/// 2026-01-15T12:00:00Z. Every implementation must see one time.
const NOW: i64 = 1_768_478_400_000;

pub(super) struct Workload {
    pub source: String,
    pub compiled: Compiled,
    /// What the program first draws, and what it draws after the events.
    pub trees: [Vec<Value>; 2],
    pub events: Vec<Event>,
    pub tokens: Vec<String>,
    pub chunks: Vec<String>,
    pub ticks: Vec<Tick>,
    /// The reference's production-shaped stream of the chunks.
    pub sse: Option<String>,
}

/// A state of the stream that is given to a runtime.
pub(super) struct Tick {
    /// The chunk that ends it.
    pub index: usize,
    /// Whether the one before it is run too.
    pub is_timed: bool,
    pub program: Program,
}

impl Workload {
    pub fn new(source: String, reference: &mut Reference) -> Result<Self, Fault> {
        let compiled = reference.compile(&CompileRequest::new(&source, false))?;
        let program = Program::from(compiled.clone());
        let cycle = interactions::cycle(reference, &program)?;
        let events: Vec<_> = cycle.into_iter().cycle().take(EVENTS).collect();
        let trees = [draw(reference, program.clone(), &[])?, draw(reference, program, &events)?];
        let chunks = tick_chunks(&source);
        let sse = (source.len() <= STREAMED_BYTES)
            .then(|| reference.encode(&EncodeRequest { chunks: chunks.clone(), ..EncodeRequest::default() }))
            .transpose()?
            .map(|encoded| encoded.sse);
        let ticks = ticks(&chunks, source.len(), reference)?;
        Ok(Self {
            tokens: cut(&source, Chunking::Tokens),
            source,
            compiled,
            trees,
            events,
            chunks,
            ticks,
            sse,
        })
    }

    /// The whole source, then the events. A `renderer` takes sources in place of programs.
    pub fn interactions(&self, renderer: bool) -> RunRequest {
        let first = match renderer {
            true => Action::Source(self.source.clone()),
            false => Action::Program(self.compiled.clone().into()),
        };
        scenario([first].into_iter().chain(self.events.iter().cloned().map(Action::Event)))
    }

    /// A step for each of [`Self::ticks`].
    pub fn streaming(&self, renderer: bool) -> RunRequest {
        scenario(self.ticks.iter().map(|tick| match renderer {
            true if tick.index + 1 == self.chunks.len() => Action::Source(self.source.clone()),
            true => Action::PartialSource(self.chunks[..=tick.index].concat()),
            false => Action::Program(tick.program.clone()),
        }))
    }

    /// The patch stream in pieces of the size that a network delivers.
    pub fn replay(&self) -> Option<ReplayRequest> {
        let size = NonZero::new(16 << 10).expect("it is not zero");
        Some(ReplayRequest {
            chunks: cut(self.sse.as_ref()?, Chunking::Fixed(size)),
            ..ReplayRequest::default()
        })
    }
}

/// These actions, on a fixed clock.
pub fn scenario(actions: impl IntoIterator<Item = Action>) -> RunRequest {
    RunRequest {
        steps: actions.into_iter().map(Into::into).collect(),
        now: Some(NOW),
        ..RunRequest::default()
    }
}

/// What the reference draws of a program, after some events.
pub(super) fn draw(
    reference: &mut Reference,
    program: Program,
    events: &[Event],
) -> Result<Vec<Value>, Fault> {
    let actions = [Action::Program(program)].into_iter().chain(events.iter().cloned().map(Action::Event));
    // Unlike `run`, this makes no JSON of the frames on the way.
    let mut frame = reference.time(&TimeRequest::Run(scenario(actions)))?.last;
    Ok(serde_json::from_value(frame["tree"].take()).unwrap_or_default())
}

/// The chunks that arrive tick by tick.
pub fn tick_chunks(source: &str) -> Vec<String> {
    cut(source, Chunking::Fixed(NonZero::new(TICK_CHARACTERS).expect("it is not zero")))
}

/// The pieces as text: one that ends inside a character leaves it to the next. An empty source is one empty piece.
pub fn cut(source: &str, chunking: Chunking) -> Vec<String> {
    let (mut pieces, mut start, mut end) = (Vec::new(), 0, 0);
    for piece in chunking.cut(source) {
        end += piece.len();
        let boundary = source.floor_char_boundary(end);
        pieces.extend((boundary > start).then(|| source[start..boundary].to_owned()));
        start = boundary;
    }
    pieces.resize(pieces.len().max(1), String::new());
    pieces
}

fn ticks(chunks: &[String], bytes: usize, reference: &Reference) -> Result<Vec<Tick>, Fault> {
    let chosen = chosen_ticks(chunks.len(), bytes);
    let mut session = reference.compiler.session();
    let (mut ticks, mut pushed) = (Vec::new(), 0);
    for index in chosen {
        let rejected = |error: dil_compiler::LimitError| Fault::Rejected(error.to_string());
        session.push(&chunks[pushed..=index].concat()).map_err(rejected)?;
        if index + 1 == chunks.len() {
            session.finish().map_err(rejected)?;
        }
        ticks.push(Tick {
            index,
            is_timed: index == pushed,
            program: Compiled::from(session.output()).into(),
        });
        pushed = index + 1;
    }
    Ok(ticks)
}

/// Every tick, or evenly spread windows of which the last ends the stream.
fn chosen_ticks(count: usize, bytes: usize) -> Vec<usize> {
    let windows = (TICK_BUDGET_BYTES / bytes.max(1) / WINDOW).max(1);
    if count <= windows * WINDOW {
        return (0..count).collect();
    }
    (1..=windows).map(|window| count * window / windows).flat_map(|end| end - WINDOW..end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_stream_has_every_tick_and_a_long_one_has_windows_up_to_its_end() {
        assert_eq!(chosen_ticks(171, 23_422), Vec::from_iter(0..171));
        let long = chosen_ticks(1825, 250_000);
        assert_eq!((long.len(), long.last()), (64, Some(&1824)));
        assert!(long.is_sorted_by(|earlier, later| earlier < later));
    }

    #[test]
    fn pieces_end_at_characters() {
        let source = &"价格：很低 🧋 and more".repeat(50);
        let pieces = cut(source, Chunking::Random { seed: 3 });
        assert!(pieces.len() > 2 && pieces.iter().all(|piece| !piece.is_empty()));
        assert_eq!(&pieces.concat(), source);
    }
}
