//! `dil render`.

mod answer;
mod document;
mod explore;
mod frames;
mod options;
mod reader;
mod response;
mod selection;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use dil_compiler::{Compiler, Output};

use self::document::DocumentOptions;
use self::options::RunOptions;
use super::{CompilerOptions, Status};
use crate::input;
use crate::player::{self, Played, Player};
use crate::protocol::Action;

/// Run a response in the sandbox, and print its tree, a page or Markdown
#[derive(clap::Args)]
#[command(after_help = r#"STEPS is a file with a JSON array. The commonest steps:
  {"event": {"type": "slider", "nth": 0, "prop": "onChange", "args": [9]}}
  {"source": "the whole new text"}
  {"advance": 1000}
docs/runtime.md has them all. A program's error or timeout is a result: the exit status stays 0.

Examples:
  dil render answer.dil.md
  dil render answer.dil.md --script steps.json --format ops
  dil render answer.dil.md --format html > answer.html
  dil render conversations.json --format markdown > chats.md"#)]
pub struct Args {
    /// The source, or `-` for standard input. For HTML and Markdown also a capture folder, a message, a
    /// conversation, or an export's conversations.json or folder
    file: PathBuf,
    /// Steps to take after the first render
    #[arg(long, value_name = "STEPS")]
    script: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,
    /// More text may follow: compile the file as production does in mid-stream
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    document: DocumentOptions,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    options: CompilerOptions,
}

impl Args {
    /// Markdown has no controls to press, so it prints what lies behind them unless it is told not to.
    fn expands(&self) -> bool {
        self.document.expand || self.format == Format::Markdown && !self.document.no_expand
    }

    fn compile(&self, compiler: &Compiler, source: &str) -> Result<Output> {
        let output = if self.partial { compiler.compile_partial(source) } else { compiler.compile(source) };
        output.with_context(|| format!("cannot compile {}", input::name(&self.file)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// An array of frames: one for the first render, and one for each step
    Json,
    /// The operations, actions and errors of each frame, one to a line
    Ops,
    /// One static page, as it stands after the last step
    Html,
    /// Complete Markdown, with computed values, code and links
    Markdown,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let is_document = matches!(args.format, Format::Html | Format::Markdown);
    let DocumentOptions { expand, no_expand, fragment, remote, ref conversation } = args.document;
    ensure!(
        args.format == Format::Html || !(fragment || remote),
        "--fragment and --remote need --format html"
    );
    ensure!(
        is_document || !(expand || no_expand || conversation.is_some()),
        "--expand, --no-expand and --conversation need --format html or markdown"
    );

    let compiler = args.options.compiler()?;
    let pool = player::pool(
        &std::env::current_exe().context("cannot find this program, to start its worker")?,
        &compiler,
    );
    pool.warm_up()?;

    let steps: Vec<Action> = match &args.script {
        Some(script) if input::is_stdin(script) && input::is_stdin(&args.file) => {
            bail!("the source and the script cannot both be standard input")
        }
        Some(script) => read_steps(script)?,
        None => Vec::new(),
    };
    if is_document {
        return reader::print(&args, &steps, &compiler, &pool, out).map(|()| Status::Success);
    }
    let output = args.compile(&compiler, &input::read_source_only(&input::source_path(&args.file)?)?)?;

    let options = args.run.session(moves_clock(&steps))?;
    let mut player = Player::new(&pool, compiler, options, args.run.app_data()?);
    let first = Played { update: player.load_output(&output)?, refusal: None };
    frames::print(&mut player, first, &steps, args.format, out)?;
    Ok(Status::Success)
}

fn moves_clock(steps: &[Action]) -> bool {
    steps.iter().any(|step| matches!(step, Action::Advance(_)))
}

fn read_steps(path: &std::path::Path) -> Result<Vec<Action>> {
    let steps: Vec<serde_json::Value> = input::read_json(path)?;
    let read = |(step, number): (_, usize)| {
        serde_json::from_value(step)
            .with_context(|| format!("cannot read {}: step {number}", input::name(path)))
    };
    steps.into_iter().zip(1..).map(read).collect()
}
