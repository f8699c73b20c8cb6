//! `dil diff`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::report::print_styled;
use crate::report::{count, terminal};
use crate::run::baseline::{ChangeKind, Comparison, compare};
use crate::run::log::Run;
use crate::terminal::note;

/// List the cases that changed between two runs. Exits with 1 if one that binds got worse
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  dil test --adapter ./old --log old.jsonl
  dil test --adapter ./new --log new.jsonl
  dil diff old.jsonl new.jsonl")]
pub struct Args {
    /// The earlier run's log, or its report folder
    old: PathBuf,
    /// The later run's
    new: PathBuf,
    /// Print the changes as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let (old, new) = (Run::read(&[args.old])?, Run::read(&[args.new])?);
    let Comparison { changes, shared, only_old, only_new } = compare(&old, &new)?;
    let worse = changes.iter().filter(|each| each.binds && each.kind <= ChangeKind::LoweredRung).count();
    if only_old + only_new > 0 {
        note(format_args!(
            "not compared: {} only in the earlier run, and {only_new} only in the later",
            count(only_old, "case")
        ));
    }
    print_styled(out, |out| {
        if args.json {
            return writeln!(out, "{}", serde_json::json!(changes));
        }
        terminal::write_changes(out, &changes)?;
        let (changes, shared) = (count(changes.len(), "change"), count(shared, "shared case"));
        writeln!(out, "{changes} in {shared}, {worse} for the worse among those that bind")
    })?;
    Ok(if worse == 0 { Status::Success } else { Status::ChecksFailed })
}
