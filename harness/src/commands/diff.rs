//! `dil diff`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::report::print_styled;
use crate::report::{count, terminal};
use crate::run::baseline::{ChangeKind, changes_between};
use crate::run::log::Run;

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
    let changes = changes_between(&old, &new)?;
    let binds = |name: &str, id: &str| {
        let entrant = new.header.implementations.iter().find(|entrant| entrant.name == name);
        entrant
            .zip(new.header.cases.iter().find(|case| case.id == id))
            .is_some_and(|(entrant, case)| entrant.is_bound_by(case))
    };
    let worse = changes
        .iter()
        .filter(|each| each.kind <= ChangeKind::LoweredRung && binds(&each.implementation, &each.case));
    let worse = worse.count();
    print_styled(out, |out| {
        if args.json {
            return writeln!(out, "{}", serde_json::json!(changes));
        }
        terminal::write_changes(out, &changes)?;
        writeln!(out, "{}, {worse} for the worse among the cases that bind", count(changes.len(), "change"))
    })?;
    Ok(if worse == 0 { Status::Success } else { Status::ChecksFailed })
}
