//! `dil report`, and the end of `dil test`: from a run to its reports and its exit status.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

use super::{Status, ignore_closed_pipe};
use crate::bench::Results;
use crate::report::terminal::{self, Show};
use crate::report::{self, Format, count};
use crate::run::baseline::Baseline;
use crate::run::log::{Header, Run};
use crate::terminal::{note, warn};

/// Make reports from run logs, merging shards and putting implementations side by side
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dil report shard-1.jsonl shard-2.jsonl --report out
  dil report out --format markdown
  dil report out --bench speed.json --report out")]
pub struct Args {
    /// Run logs of the same cases, or report folders that hold them
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Add what `dil bench --json` printed to the HTML page
    #[arg(long, value_name = "FILE")]
    bench: Option<PathBuf>,
    #[command(flatten)]
    reporting: Reporting,
}

/// What is made of a run.
#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Reporting {
    /// Write the run log, every report and the badges into this folder
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// The report to print
    #[arg(long, default_value = "text")]
    format: Format,
    /// Which results the text report shows one by one
    #[arg(long, value_name = "WHAT", default_value = "failures")]
    show: Show,
    /// Pass if every result is as this file records it, and fail on any change
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the results in this baseline file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let baseline = args.reporting.read_baseline()?;
    let mut run = Run::read(&args.logs)?;
    args.reporting.check_baseline(baseline.as_ref(), &run.header)?;
    run.speed = args.bench.as_deref().map(Results::read).transpose()?.or(run.speed);
    if let Some(folder) = &args.reporting.report {
        let path = folder.join(report::LOG_FILE);
        // Writing over one of the logs would lose nothing: the merged one holds it.
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, run.to_log()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    args.reporting.conclude(&run, baseline, out)
}

impl Reporting {
    /// The baseline to compare with or to update. It is read before a run, so that a bad one costs no time.
    pub fn read_baseline(&self) -> Result<Option<Baseline>> {
        let existing =
            self.write_baseline.as_ref().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0));
        self.baseline.as_ref().or(existing).map(|path| Baseline::read(path)).transpose()
    }

    /// Fails if a baseline that is to be compared with is not of these implementations.
    pub fn check_baseline(&self, baseline: Option<&Baseline>, header: &Header) -> Result<()> {
        let compared = baseline.filter(|_| self.baseline.is_some());
        compared.map_or(Ok(()), |baseline| baseline.check_names(&header.implementations))
    }

    /// Writes the reports, and says whether the run passed.
    pub fn conclude(&self, run: &Run, baseline: Option<Baseline>, out: &mut dyn Write) -> Result<Status> {
        let changes =
            baseline.as_ref().filter(|_| self.baseline.is_some()).map(|baseline| baseline.changes(run));
        print_styled(out, |out| match self.format {
            Format::Text => terminal::write(out, run, self.show, changes.as_deref()),
            format => out.write_all(report::render(run, format).as_bytes()),
        })?;
        if let Some(folder) = &self.report {
            report::write_folder(run, folder)?;
            note(format_args!("the report is {}", folder.join("index.html").display()));
        }

        let passed = if let Some(path) = &self.write_baseline {
            let mut baseline = baseline.unwrap_or_default();
            baseline.update(run)?;
            fs::write(path, serde_json::to_string_pretty(&baseline)? + "\n")
                .with_context(|| format!("cannot write {}", path.display()))?;
            note(format_args!("wrote the baseline {}", path.display()));
            true
        } else if let Some(changes) = changes {
            terminal::write_changes(&mut anstream::stderr(), &changes).or_else(ignore_closed_pipe)?;
            match changes.len() {
                0 => note("every result is as the baseline records it"),
                number => warn(format_args!(
                    "{} from the baseline: --write-baseline records them",
                    count(number, "change")
                )),
            }
            changes.is_empty()
        } else {
            run.header.implementations.iter().all(|entrant| run.failures_of(entrant).next().is_none())
        };

        // A run that tested nothing must not look like a pass. One shard may fairly hold nothing that is supported.
        let scores = run.scores();
        let idle = scores.iter().find(|score| !score.levels.values().any(|tally| tally.is_supported()));
        if let Some(idle) = idle.filter(|_| run.header.shard.is_none()) {
            warn(format_args!("{} supports none of these cases", idle.entrant.name));
            return Ok(Status::ChecksFailed);
        }
        Ok(if passed { Status::Success } else { Status::ChecksFailed })
    }
}

/// Prints with colour only where standard output wants it. A closed pipe does not change the verdict.
pub fn print_styled(
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let choice = match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => ColorChoice::Never,
        _ => ColorChoice::AlwaysAnsi,
    };
    let mut text = AutoStream::new(Vec::new(), choice);
    write(&mut text)?;
    out.write_all(&text.into_inner()).and_then(|()| out.flush()).or_else(ignore_closed_pipe)
}
