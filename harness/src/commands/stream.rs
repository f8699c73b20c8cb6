//! `dil stream`: the patch stream of a source.

use std::io::Write;
use std::path::PathBuf;
use std::thread;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dil_stream::{Cadence, Chunking, Encoder, Encoding, Fixtures, Options, Simulation};
use uuid::Uuid;

use super::{CompilerOptions, Status};
use crate::input;

/// Print the patch stream of a source, as server-sent events
#[derive(clap::Args)]
pub struct Args {
    /// The source
    file: PathBuf,
    /// How to cut it: `token` (o200k), a number of code points, `random` or `random:SEED`
    #[arg(long, value_name = "token|N|random[:SEED]", default_value = "token")]
    chunk: Chunking,
    /// `production` sends what ChatGPT sends; `compact` sends only what changed in each value
    #[arg(long, default_value = "production", value_parser = encodings())]
    encoding: Encoding,
    /// Gather chunks into updates as ChatGPT does, in place of one update a chunk
    #[arg(long)]
    paced: bool,
    /// As --paced, and take as long as ChatGPT would
    #[arg(long)]
    realtime: bool,
    /// Fixtures for server-resolved components and tool results (see docs/streams.md)
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Print only what follows the first N events, as a resumed connection would
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    after: u64,
    #[command(flatten)]
    compiler: CompilerOptions,
}

fn encodings() -> impl TypedValueParser<Value = Encoding> {
    PossibleValuesParser::new(["production", "compact"]).try_map(|name| serde_json::from_value(name.into()))
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let source = input::read_source(&args.file)?;
    let compiler = args.compiler.compiler()?;
    // A source that is past a limit is refused before any of its stream is printed.
    compiler.compile(&source).with_context(|| format!("cannot compile {}", input::name(&args.file)))?;
    let encoder = Encoder::new(&compiler, args.options(&source));
    let mut simulation = Simulation::new(args.chunk.cut(&source), encoder, args.fixtures()?);

    let mut origin = None;
    let mut sent = 0;
    while let Some(burst) = simulation.next().transpose()? {
        let unwanted = args.after.saturating_sub(sent);
        sent = simulation.encoder().events_sent();
        let text = without_events(&burst.text, unwanted);
        if args.realtime && !text.is_empty() {
            let (started, first) = *origin.get_or_insert_with(|| (Instant::now(), burst.at));
            thread::sleep((burst.at - first).saturating_sub(started.elapsed()));
        }
        out.write_all(text.as_bytes())?;
        if args.realtime {
            out.flush()?;
        }
    }
    ensure!(args.after <= sent, "cannot resume after event {}: the stream has {sent}", args.after);
    Ok(Status::Success)
}

impl Args {
    /// Without `--realtime`, the same arguments always print the same bytes.
    fn options(&self, source: &str) -> Options {
        let cadence = if self.paced || self.realtime { Cadence::PRODUCTION } else { Cadence::IMMEDIATE };
        let mut options = Options::new(self.encoding, cadence);
        let message_id = Uuid::new_v5(&Uuid::nil(), source.as_bytes());
        options.message_id = message_id.to_string();
        options.conversation_id = Uuid::new_v5(&message_id, b"conversation").to_string();
        options.history_bytes = 0;
        if self.realtime {
            options.started_at = SystemTime::now();
        }
        options
    }

    fn fixtures(&self) -> Result<Fixtures> {
        let Some(path) = &self.data else { return Ok(Fixtures::default()) };
        Fixtures::from_json(&input::read_text(path, input::DOCUMENT)?)
            .with_context(|| format!("{} is not a valid fixture file", input::name(path)))
    }
}

/// What follows the first events of a burst. An event ends in two line feeds, and a heartbeat does not.
fn without_events(mut frames: &str, events: u64) -> &str {
    for _ in 0..events {
        let Some((_, rest)) = frames.split_once("\n\n") else { return "" };
        frames = rest;
    }
    frames
}
