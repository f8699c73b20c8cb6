//! `dil render`.

mod frames;
mod options;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use self::options::RunOptions;
use super::{CompilerOptions, Status};
use crate::input;
use crate::player::{self, Played, Player};
use crate::protocol::Action;

/// Compile a source and run it in the sandbox
#[derive(clap::Args)]
#[command(after_help = r#"STEPS is a file with a JSON array. The commonest steps:
  {"event": {"type": "slider", "nth": 0, "prop": "onChange", "args": [9]}}
  {"source": "the whole new text"}
  {"advance": 1000}
docs/runtime.md has them all. A program's error or timeout is a result: the exit status stays 0.

Examples:
  dil render answer.dil.md
  dil render answer.dil.md --script steps.json --format ops"#)]
pub struct Args {
    /// The source, or `-` for standard input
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
    run: RunOptions,
    #[command(flatten)]
    options: CompilerOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// An array of frames: one for the first render, and one for each step
    Json,
    /// The operations, actions and errors of each frame, one to a line
    Ops,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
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
        Some(script) => input::read_json(script)?,
        None => Vec::new(),
    };
    let source = input::read_source(&args.file)?;
    let output = if args.partial { compiler.compile_partial(&source) } else { compiler.compile(&source) };
    let output = output.with_context(|| format!("cannot compile {}", input::name(&args.file)))?;

    let options = args.run.session(steps.iter().any(|step| matches!(step, Action::Advance(_))))?;
    let mut player = Player::new(&pool, compiler, options, args.run.app_data()?);
    let first = Played { update: player.load_output(&output)?, refusal: None };
    frames::print(&mut player, first, &steps, args.format, out)?;
    Ok(Status::Success)
}
