//! `dil test`.

mod accept;
mod record;

use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use dil_compiler::Compiler;

use super::report::Reporting;
use super::{CompilerOptions, Status};
use crate::case::{self, Case, Selection, Shard};
use crate::implementation::{Adapter, Implementation, Launch, Reference};
use crate::run::log::Entrant;
use crate::run::{Candidate, Plan};
use crate::verdict::Rung;

pub(super) const TIMEOUT: &str = "10";

/// Run the conformance suite, on the reference or on adapters
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  dil test                                    The reference, on the built-in corpus
  dil test markdown --evidence observed       Some of the cases
  dil test --corpus my-captures               Against production's own output
  dil test --adapter "node adapter.mjs" --report out
  dil test --adapter ./mine --baseline known.json"#)]
pub struct Args {
    /// Judge the implementation that this command starts, in place of the reference. May be repeated
    #[arg(long = "adapter", value_name = "CMD")]
    adapters: Vec<String>,
    /// Take cases or captures from this folder, in place of the built-in corpus. May be repeated
    #[arg(long = "corpus", value_name = "DIR")]
    corpora: Vec<PathBuf>,
    /// The pass mark for a compiler's output [default: tree for an adapter, bytes for the reference]
    #[arg(long, value_name = "RUNG")]
    require: Option<Rung>,
    /// Hold `chosen` cases against adapters, as they are against the reference
    #[arg(long)]
    strict: bool,
    /// Take every prefix and resume point of long sources, in place of a sample
    #[arg(long)]
    exhaustive: bool,
    /// Shrink a failure for each of the N costliest causes
    #[arg(long, visible_alias = "minimize", value_name = "N", default_value_t = 5)]
    minimise: usize,
    /// Write the reference's output as the goldens of the --corpus cases whose [expect] it meets
    #[arg(long, requires = "corpora", conflicts_with_all = ["adapters", "shard", "log", "Reporting"])]
    accept: bool,
    #[command(flatten)]
    options: CompilerOptions,
    /// How many cases run at once, each with an adapter process of its own [default: one a core]
    #[arg(long, short, value_name = "N", help_heading = "Running")]
    jobs: Option<NonZero<usize>>,
    /// How long an adapter may take over one reply
    #[arg(long, value_name = "SECONDS", default_value = TIMEOUT, value_parser = seconds, help_heading = "Running")]
    timeout: Duration,
    /// How often an adapter is restarted after a crash or a timeout
    #[arg(long, value_name = "N", default_value_t = 20, help_heading = "Running")]
    restarts: usize,
    /// Run only the I-th of N equal parts. `dil report` merges their logs
    #[arg(long, value_name = "I/N", help_heading = "Running")]
    shard: Option<Shard>,
    /// Write the run log to this file
    #[arg(long, value_name = "FILE", help_heading = "Running")]
    log: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    reporting: Reporting,
}

pub(super) fn seconds(text: &str) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(text.parse()?).ok();
    duration.filter(|duration| !duration.is_zero()).context("it must be above zero")
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    check_quotes(&args.adapters, &args.selection.patterns)?;
    let compiler = args.options.compiler()?;
    let baseline = args.reporting.read_baseline()?;
    let all = args.load(&compiler)?;
    let available = all.len();
    let cases = args.selection.apply(all)?;
    if args.accept {
        return accept::accept(&cases, &compiler, out);
    }

    let candidates = args.candidates(&compiler)?;
    let header = record::header(&args, &candidates, &cases, cases.len() < available);
    args.reporting.check_baseline(baseline.as_ref(), &header)?;
    let is_own = |position| args.shard.is_none_or(|shard| shard.holds(position));
    let cases: Vec<_> =
        cases.into_iter().enumerate().filter(|each| is_own(each.0)).map(|each| each.1).collect();
    let plan = Plan {
        candidates: &candidates,
        cases: &cases,
        reference: &|| Reference::new(compiler.clone()),
        exhaustive: args.exhaustive,
        jobs: args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get),
        restarts: args.restarts,
    };
    let run = record::execute(&args, &plan, header)?;
    args.reporting.conclude(&run, baseline, out)
}

impl Args {
    fn load(&self, compiler: &Compiler) -> Result<Vec<Case>> {
        if self.corpora.is_empty() {
            return case::load_builtin(compiler);
        }
        let folders = self.corpora.iter().map(|folder| case::load_folder(folder, compiler));
        Ok(folders.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn candidates(&self, compiler: &Compiler) -> Result<Vec<Candidate>> {
        if self.adapters.is_empty() {
            let compiler = compiler.clone();
            let identity = Reference::new(compiler.clone()).identity().clone();
            let require = self.require.unwrap_or(Rung::Bytes);
            let entrant =
                Entrant { name: identity.name.clone(), identity, command: None, require, strict: true };
            return Ok(vec![Candidate {
                entrant,
                start: Box::new(move |_| Box::new(Reference::new(compiler.clone()))),
            }]);
        }
        let catalog = self.options.catalog.as_ref().map(|_| serde_json::json!(compiler.catalog()));
        adapter_candidates(
            &self.adapters,
            self.timeout,
            catalog,
            self.require.unwrap_or(Rung::Tree),
            self.strict,
        )
    }

    /// The options that change how one case ends.
    fn rerun_options(&self) -> Vec<String> {
        let paths = self.corpora.iter().map(|path| ("--corpus", path));
        let paths = paths.chain(self.options.catalog.iter().map(|path| ("--catalog", path)));
        let timeout = Some(self.timeout.as_secs_f64().to_string()).filter(|timeout| timeout != TIMEOUT);
        let valued = (paths.map(|(option, path)| (option, path.display().to_string())))
            .chain(self.options.language.clone().map(|tag| ("--language", tag)))
            .chain(timeout.map(|timeout| ("--timeout", timeout)));
        let words = valued.flat_map(|(option, value)| [option.to_owned(), value]);
        words.chain(self.exhaustive.then(|| "--exhaustive".to_owned())).collect()
    }
}

/// Refuses `--adapter node adapter.mjs`, in which the script is taken for a pattern or a source.
pub(super) fn check_quotes(commands: &[String], operands: &[impl AsRef<Path>]) -> Result<()> {
    const SCRIPTS: [&str; 9] = ["cjs", "jar", "js", "mjs", "php", "py", "rb", "sh", "ts"];
    let is_script =
        |path: &&Path| path.extension().is_some_and(|end| SCRIPTS.iter().any(|each| end == *each));
    if let Some((command, script)) = commands.last().zip(operands.iter().map(AsRef::as_ref).find(is_script)) {
        bail!(
            "an adapter's command is one argument, so it needs quotes: --adapter \"{command} {}\"",
            script.display()
        );
    }
    Ok(())
}

/// Starts each command once, and gives each implementation a name of its own.
pub(super) fn adapter_candidates(
    commands: &[String],
    timeout: Duration,
    catalog: Option<serde_json::Value>,
    require: Rung,
    strict: bool,
) -> Result<Vec<Candidate>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for command in commands {
        let launch = Launch { command: command.clone(), timeout, catalog: catalog.clone() };
        let identity = launch.identify()?;
        let names =
            [identity.name.clone()].into_iter().chain((2..).map(|nth| format!("{} ({nth})", identity.name)));
        let mut free = names.filter(|name| candidates.iter().all(|other| other.entrant.name != *name));
        let entrant = Entrant {
            name: free.next().expect("the names never end"),
            identity: identity.clone(),
            command: Some(command.clone()),
            require,
            strict,
        };
        let start =
            move |restarts| Box::new(Adapter::new(launch.clone(), identity.clone(), restarts)) as Box<_>;
        candidates.push(Candidate { entrant, start: Box::new(start) });
    }
    Ok(candidates)
}
