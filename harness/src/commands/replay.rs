//! `dil replay`: the documents that a patch stream builds.

use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dil_stream::{Channel, Gap, Replayer, Step};
use serde::Serialize;
use serde_json::Value;

use super::Status;
use crate::{input, terminal};

/// Print the documents that a patch stream builds
#[derive(clap::Args)]
pub struct Args {
    /// The server-sent events
    file: PathBuf,
    /// FILE begins after N events: number them as the server did
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    after: u64,
    /// Go on with the log of a connection that resumed after N events. May be repeated
    #[arg(long, value_name = "N:FILE", value_parser = parse_resume)]
    resume: Vec<(u64, PathBuf)>,
    /// Stop after event N
    #[arg(long, value_name = "N")]
    until: Option<u64>,
    /// Print a line of JSON for each edit and control frame as it comes, in place of the final documents
    #[arg(long)]
    states: bool,
    /// Exit with status 1 if the stream starts or stops midway
    #[arg(long)]
    strict: bool,
}

/// A line of `--states`.
#[derive(Serialize)]
#[serde(untagged)]
enum State<'a> {
    Edited { event: u64, index: usize, channel: Option<u64>, document: &'a Value },
    Control { event: u64, control: Value },
}

fn parse_resume(text: &str) -> Result<(u64, PathBuf)> {
    let (after, file) = text.split_once(':').context("expected N:FILE, such as 17:resumed.sse")?;
    Ok((after.parse()?, file.into()))
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let mut replayer = Replayer::starting_after(args.after);
    let outcome = args.read_all(&mut replayer, out);
    // After a bad event, what came before it is still worth having.
    if !args.states && (outcome.is_ok() || !replayer.channels().is_empty()) {
        let documents: Vec<_> = replayer.channels().iter().map(Channel::document).collect();
        serde_json::to_writer_pretty(&mut *out, &documents)?;
        writeln!(out)?;
    }
    outcome?;
    out.flush()?;
    let mut gaps = replayer.gaps();
    gaps.retain(|gap| !matches!(gap, Gap::End { after } if Some(*after) == args.until));
    gaps.iter().for_each(terminal::warn);
    Ok(if args.strict && !gaps.is_empty() { Status::ChecksFailed } else { Status::Success })
}

impl Args {
    fn read_all(&self, replayer: &mut Replayer, out: &mut dyn Write) -> Result<()> {
        self.read(&self.file, replayer, out)?;
        for (after, file) in &self.resume {
            if !self.has_enough(replayer) {
                replayer.resume(*after).with_context(|| input::name(file))?;
                self.read(file, replayer, out)?;
            }
        }
        ensure!(
            replayer.events_seen() > self.after || self.has_enough(replayer),
            "{} holds no server-sent event",
            input::name(&self.file)
        );
        Ok(())
    }

    fn read(&self, file: &Path, replayer: &mut Replayer, out: &mut dyn Write) -> Result<()> {
        let name = || input::name(file);
        let mut reader = input::open(file)?;
        while !self.has_enough(replayer) {
            let mut bytes = reader.fill_buf().with_context(|| format!("cannot read {}", name()))?;
            let available = bytes.len();
            let step = if available == 0 { replayer.finish() } else { replayer.step(&mut bytes) };
            let left = bytes.len();
            reader.consume(available - left);
            if let Some(step) = step.with_context(name)?
                && self.states
            {
                print_state(step, replayer, out)?;
            }
            if available == 0 {
                break;
            }
        }
        Ok(())
    }

    fn has_enough(&self, replayer: &Replayer) -> bool {
        self.until.is_some_and(|last| replayer.events_seen() >= last)
    }
}

fn print_state(step: Step, replayer: &Replayer, out: &mut dyn Write) -> Result<()> {
    let event = replayer.events_seen();
    let state = match step {
        Step::Edited(index) => {
            let channel = &replayer.channels()[index];
            State::Edited { event, index, channel: channel.number(), document: channel.document() }
        }
        Step::Control(control) => State::Control { event, control },
        _ => return Ok(()),
    };
    serde_json::to_writer(&mut *out, &state)?;
    writeln!(out)?;
    // The input may be a live connection, whose states are wanted as they come.
    Ok(out.flush()?)
}
