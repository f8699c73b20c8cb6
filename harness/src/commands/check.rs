//! `dil check`.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{CompilerOptions, Status};
use crate::lint::{self, Finding};
use crate::{input, player, terminal};

/// The most of a source that a finding quotes or underlines.
const EXCERPT_CHARACTERS: usize = 200;
/// How many findings of a file are shown as excerpts.
const MOST_SHOWN: usize = 200;

/// Say everything that is wrong with sources, including what production hides
#[derive(clap::Args)]
#[command(after_help = "\
It compiles each source, runs it, and tries each control. The exit status is 1 if anything is found.

Examples:
  dil check answer.dil.md
  dil check answers/*.dil.md --json")]
pub struct Args {
    /// The sources or capture folders, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON, which can be given back to a model
    #[arg(long)]
    json: bool,
    /// JSON to merge over the program's app data, such as the tool results that it reads
    #[arg(long, value_name = "FILE")]
    app_data: Option<PathBuf>,
    #[command(flatten)]
    options: CompilerOptions,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let compiler = args.options.compiler()?;
    let pool = player::pool(
        &std::env::current_exe().context("cannot find this program, to start its worker")?,
        &compiler,
    );
    let app_data = args.app_data.as_deref().map(input::read_json::<Value>).transpose()?;
    let (mut listed, mut count, mut unread) = (Vec::new(), 0, 0);
    for file in &args.files {
        let checked = input::source_path(file).and_then(|path| {
            let name = input::name(&path);
            let source = input::read_source_only(&path)?.replace('\0', "\u{fffd}");
            let found = lint::check(&source, &compiler, &pool, app_data.as_ref())
                .with_context(|| format!("cannot check {name}"))?;
            Ok((name, source, found))
        });
        let (name, source, found) = match checked {
            Err(error) if args.files.len() > 1 => {
                terminal::error(format_args!("{error:#}"));
                unread += 1;
                continue;
            }
            checked => checked?,
        };
        count += found.findings.len();
        let lines = Lines::of(&source);
        if args.json {
            listed.extend(found.findings.iter().map(|finding| to_json(&name, &lines, finding)));
        } else {
            show(&name, &lines, &found.findings, out)?;
        }
        found.notes.iter().for_each(|note| terminal::note(format_args!("{name}: {note}")));
    }

    if args.json {
        writeln!(out, "{:#}", json!({"findings": listed}))?;
    } else {
        let plural =
            |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        writeln!(out, "{} in {}", plural(count, "finding"), plural(args.files.len() - unread, "file"))?;
    }
    anyhow::ensure!(unread == 0, "{unread} of the files could not be checked");
    Ok(if count == 0 { Status::Success } else { Status::ChecksFailed })
}

struct Lines<'a> {
    source: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn of(source: &'a str) -> Self {
        Self {
            source,
            starts: [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect(),
        }
    }

    /// The number and range of the line that a span starts in, and the span's start of it.
    fn place(&self, span: &Range<usize>) -> (usize, Range<usize>, Range<usize>) {
        let number = self.starts.partition_point(|&start| start <= span.start);
        let line =
            self.starts[number - 1]..self.starts.get(number).map_or(self.source.len(), |next| next - 1);
        let shown = self.source[span.start..span.end.min(line.end)].chars().take(EXCERPT_CHARACTERS);
        (number, line, span.start..span.start + shown.map(char::len_utf8).sum::<usize>())
    }
}

fn to_json(file: &str, lines: &Lines, finding: &Finding) -> Value {
    let (number, line, span) = lines.place(&finding.span);
    json!({
        "file": file,
        "line": number,
        "column": lines.source[line.start..span.start].chars().count() + 1,
        "code": finding.code,
        "message": finding.message,
        "help": finding.help,
        "source": lines.source[span],
    })
}

fn show(file: &str, lines: &Lines, findings: &[Finding], out: &mut dyn Write) -> Result<()> {
    let is_coloured = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    for finding in findings.iter().take(MOST_SHOWN) {
        let (number, line, span) = lines.place(&finding.span);
        let [before, inside, after] = [line.start..span.start, span.clone(), span.end..line.end]
            .map(|part| terminal::safe(&lines.source[part]));
        let marked = AnnotationKind::Primary.span(before.len()..before.len() + inside.len());
        let excerpt = Snippet::source([before, inside, after].concat())
            .line_start(number)
            .path(terminal::safe_line(file))
            .annotation(marked);
        let help = finding.help.as_deref().map(|help| Level::HELP.message(terminal::safe_line(help)));
        let title =
            Level::ERROR.primary_title(terminal::safe_line(&finding.message)).id(finding.code.as_str());
        writeln!(out, "{}\n", renderer.render(&[title.element(excerpt).elements(help)]))?;
    }
    if findings.len() > MOST_SHOWN {
        writeln!(out, "{} more are not shown: --json lists them all\n", findings.len() - MOST_SHOWN)?;
    }
    Ok(())
}
