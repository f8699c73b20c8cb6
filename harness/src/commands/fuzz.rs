//! `dil fuzz`.

use std::io::Write;
use std::num::NonZero;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use indicatif::ProgressBar;
use serde_json::json;

use super::test::{TIMEOUT, adapter_candidates, seconds};
use super::{CompilerOptions, Status, ignore_closed_pipe};
use crate::fuzz::{self, Campaign, Tally};
use crate::implementation::Reference;
use crate::report::{count, terminal::plain};
use crate::run::Plan;
use crate::terminal::{safe, safe_line, warn};
use crate::verdict::Rung;

/// Compare an adapter with the reference on generated sources, and minimise each difference
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  dil fuzz --adapter "node adapter.mjs"
  dil fuzz --adapter ./mine --seconds 600 --require syntax
  dil fuzz --adapter ./mine --seed 4711 --count 1      One source again"#)]
pub struct Args {
    /// The command that starts the implementation
    #[arg(long, value_name = "CMD")]
    adapter: String,
    /// How many sources to try [default: 100, or as many as --seconds allows]
    #[arg(long, value_name = "N")]
    count: Option<NonZero<u64>>,
    /// Try no new source after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    seconds: Option<Duration>,
    /// The first source's seed. Each later source takes the next [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The pass mark for a compiler's output
    #[arg(long, value_name = "RUNG", default_value = "tree")]
    require: Rung,
    /// Also use `chosen` rules and broken sources, which do not bind other implementations
    #[arg(long)]
    strict: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// How long the adapter may take over one reply
    #[arg(long, value_name = "SECONDS", default_value = TIMEOUT, value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    options: CompilerOptions,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let compiler = args.options.compiler()?;
    let catalog = args.options.catalog.as_ref().map(|_| json!(compiler.catalog()));
    let command = std::slice::from_ref(&args.adapter);
    let candidates = adapter_candidates(command, args.timeout, catalog, args.require, args.strict)?;
    let plan = Plan {
        candidates: &candidates,
        cases: &[],
        reference: &|| Reference::new(compiler.clone()),
        exhaustive: false,
        jobs: std::thread::available_parallelism().map_or(1, NonZero::get),
        restarts: 3,
    };
    let from_clock =
        || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64 % 1_000_000_000;
    let campaign = Campaign {
        seed: args.seed.unwrap_or_else(from_clock),
        count: args.count.map_or(if args.seconds.is_some() { u64::MAX } else { 100 }, NonZero::get),
        time: args.seconds.unwrap_or(Duration::MAX),
    };

    let progress = ProgressBar::new_spinner();
    let tally = fuzz::run(&plan, &compiler, campaign, |tally| progress.set_message(summary(tally)))?;
    progress.finish_and_clear();

    let printed = if args.json { writeln!(out, "{:#}", json!(tally)) } else { args.print(&tally, out) };
    printed.or_else(ignore_closed_pipe)?;
    if tally.checks == 0 {
        warn(format_args!("{} supports none of the checks, so nothing was compared", tally.implementation));
    }
    if tally.stopped_early {
        warn("stopped early: the adapter keeps crashing or timing out");
    }
    Ok(if tally.checks > 0 && tally.differences.is_empty() { Status::Success } else { Status::ChecksFailed })
}

fn summary(tally: &Tally) -> String {
    let (sources, checks) = (count(tally.sources, "source"), count(tally.checks, "check"));
    format!("{sources} from seed {}, {checks}, {}", tally.seed, count(tally.differences.len(), "difference"))
}

impl Args {
    fn print(&self, tally: &Tally, out: &mut dyn Write) -> std::io::Result<()> {
        for (found, rank) in tally.differences.iter().zip(1..) {
            let explained = plain(&found.difference);
            let mut lines = explained.lines();
            let times = count(found.checks, "check");
            writeln!(out, "{rank}. {} ({}, {times})", lines.next().unwrap_or_default(), found.stage)?;
            let mut label = if found.minimised { "smallest" } else { "input" };
            for line in safe(found.input.trim_end_matches('\n')).split('\n') {
                writeln!(out, "   {:<8}│ {line}", std::mem::take(&mut label))?;
            }
            lines.try_for_each(|line| writeln!(out, "   {line}"))?;
            writeln!(out, "   rerun     {}\n", safe_line(&self.rerun(found.seed)))?;
        }
        writeln!(out, "{}: {}", safe_line(&tally.implementation), summary(tally))
    }

    fn rerun(&self, seed: u64) -> String {
        let timeout = Some(self.timeout.as_secs_f64().to_string()).filter(|timeout| timeout != TIMEOUT);
        let options = [
            ("--adapter", Some(self.adapter.clone())),
            ("--seed", Some(seed.to_string())),
            ("--count", Some("1".to_owned())),
            ("--require", (self.require != Rung::Tree).then(|| self.require.to_string())),
            ("--timeout", timeout),
            ("--catalog", self.options.catalog.as_ref().map(|path| path.display().to_string())),
            ("--language", self.options.language.clone()),
        ];
        let words = options.iter().filter_map(|(name, value)| Some([*name, value.as_deref()?])).flatten();
        shell_words::join(["dil", "fuzz"].into_iter().chain(words).chain(self.strict.then_some("--strict")))
    }
}
