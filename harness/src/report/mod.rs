//! Reports. Each is made from a run log alone, and takes its figures from [`crate::run::score`].

mod badge;
pub(crate) mod excerpt;
mod html;
mod junit;
mod markdown;
pub mod speed;
pub mod terminal;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use crate::run::log::{self, Run};
use crate::spec::Evidence;

/// The run log's name in a report folder.
pub const LOG_FILE: &str = "run.jsonl";

const LEVELS_EXPLAINED: [(Evidence, &str); 4] = [
    (Evidence::Captured, "compared with production's own output"),
    (Evidence::Observed, "derived from captures of production"),
    (Evidence::Reported, "from write-ups and analyses of the client"),
    (Evidence::Chosen, "the reference's own choice, which binds no other implementation"),
];

/// The forms that a report can take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// Scores, causes and every result
    Json,
    /// JUnit XML, for a CI system
    Junit,
    /// For a pull request or a job summary
    Markdown,
    /// One self-contained page
    Html,
}

/// A report in one format. Text has no colour.
pub fn render(run: &Run, format: Format) -> String {
    match format {
        Format::Text => {
            let mut text = anstream::StripStream::new(Vec::new());
            terminal::write(&mut text, run, terminal::Show::Failures, None).expect("memory takes any write");
            String::from_utf8_lossy(&text.into_inner()).into_owned()
        }
        Format::Json => to_json(run),
        Format::Junit => junit::render(run),
        Format::Markdown => markdown::render(run),
        Format::Html => html::render(run),
    }
}

/// Writes every report, and the badges, into a folder.
pub fn write_folder(run: &Run, folder: &Path) -> Result<()> {
    let reports = [
        ("index.html", Format::Html),
        ("report.md", Format::Markdown),
        ("report.json", Format::Json),
        ("junit.xml", Format::Junit),
    ];
    let reports = reports.map(|(name, format)| (name.to_owned(), render(run, format)));
    for (name, text) in reports.into_iter().chain(badge::render_all(run)) {
        let path = folder.join(name);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn to_json(run: &Run) -> String {
    let results: Vec<_> = run.results.values().flat_map(|results| results.values()).collect();
    let report = json!({
        "version": log::VERSION,
        "dil": run.header.dil,
        "corpus": run.header.corpus,
        "shard": run.header.shard,
        "seconds": run.seconds,
        "implementations": run.scores(),
        "cases": run.header.cases,
        "results": results,
    });
    format!("{report}\n")
}

/// Such as `1 case` or `2 cases`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
