//! Carries out a plan, with a progress bar, and writes its log as it goes.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use uuid::Uuid;

use super::Args;
use crate::case::Case;
use crate::report::LOG_FILE;
use crate::run::log::{self, Footer, Header, Record, RuleInfo, Run};
use crate::run::{Candidate, Plan, minimise};
use crate::spec::Spec;
use crate::verdict::Outcome;

pub(super) fn header(args: &Args, candidates: &[Candidate], cases: &[Case], filtered: bool) -> Header {
    let contents = cases.iter().map(|Case { info, check, .. }| {
        let source = check.source().map(|source| source.text);
        format!("{} {} {}\0", info.id, info.evidence, source.as_deref().unwrap_or_default())
    });
    let digest = Uuid::new_v5(&Uuid::NAMESPACE_OID, contents.collect::<String>().as_bytes());
    let rules = cases.iter().flat_map(|case| &case.info.rules).filter_map(|id| {
        let rule = Spec::builtin().rules.get(id)?;
        Some((
            id.clone(),
            RuleInfo { evidence: rule.evidence, page: rule.page.clone(), summary: rule.summary.clone() },
        ))
    });
    Header {
        version: log::VERSION,
        dil: env!("CARGO_PKG_VERSION").to_owned(),
        started: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
        corpus: digest.simple().to_string()[..12].to_owned(),
        filtered,
        shard: args.shard,
        options: args.rerun_options(),
        implementations: candidates.iter().map(|candidate| candidate.entrant.clone()).collect(),
        cases: cases.iter().map(|case| case.info.clone()).collect(),
        rules: rules.collect(),
    }
}

/// The files that get the log. Each record is one write, so an interrupted run leaves what it had.
struct LogFiles(Vec<(PathBuf, File)>);

impl LogFiles {
    fn create(args: &Args) -> Result<Self> {
        let in_report = args.reporting.report.iter().map(|folder| folder.join(LOG_FILE));
        let files = args.log.iter().cloned().chain(in_report).map(|path| {
            let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&path));
            file.with_context(|| format!("cannot write {}", path.display())).map(|file| (path, file))
        });
        files.collect::<Result<_>>().map(Self)
    }

    fn write(&mut self, record: Record) -> Result<Record> {
        for (path, file) in &mut self.0 {
            file.write_all(record.to_line().as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(record)
    }
}

pub(super) fn execute(args: &Args, plan: &Plan, header: Header) -> Result<Run> {
    let started = Instant::now();
    let mut files = LogFiles::create(args)?;
    files.write(Record::Header(header.clone()))?;
    let mut run = Run::new(header);

    let results = plan.candidates.len() * plan.cases.len();
    let style =
        ProgressStyle::with_template("{bar:40.cyan/dim} {pos}/{len} {wide_msg}")?.progress_chars("━╸━");
    let progress = ProgressBar::new(results as u64).with_style(style);
    let mut failures = 0;
    plan.execute(|result| {
        if result.is_failure() {
            failures += 1;
            progress.set_message(format!("{failures} not passing"));
        }
        progress.inc(1);
        run.add(files.write(Record::Result(result))?)
    })?;

    let mut records = Vec::new();
    for (candidate, score) in plan.candidates.iter().zip(run.scores()) {
        // Shrinking a hang would cost a timeout at every try.
        let is_slow =
            |check: &str| [Outcome::Timeout, Outcome::NotRun].iter().any(|each| each.to_string() == check);
        for cause in score.causes.iter().filter(|cause| !is_slow(cause.check)).take(args.minimise) {
            progress.set_message("minimising");
            let case = plan.cases.iter().find(|case| case.info.id == cause.cases[0]).expect("it was run");
            if let Some(minimised) = minimise(plan, candidate, case) {
                records.push(files.write(Record::Minimised(minimised))?);
            }
        }
    }
    records.push(files.write(Record::Footer(Footer { results, seconds: started.elapsed().as_secs_f64() }))?);
    progress.finish_and_clear();
    records.into_iter().try_for_each(|record| run.add(record))?;
    Ok(run)
}
