//! The command line: a file a command.

mod adapter;
mod bench;
mod catalog;
mod check;
mod compile;
mod completions;
mod diff;
mod fuzz;
mod import;
mod options;
mod preview;
mod render;
mod replay;
mod report;
mod stream;
mod test;
mod worker;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use options::CompilerOptions;

use crate::terminal;

/// Conformance suite, benchmark and reference implementation for DIL, the language of ChatGPT's Intelligent UI.
#[derive(Parser)]
#[command(name = "dil", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
A FILE may be `-` for standard input.
Exit status: 0 for success, 1 for failed checks, 2 for bad usage or input that cannot be taken.";

#[derive(Subcommand)]
enum Command {
    Test(Box<test::Args>),
    Bench(bench::Args),
    Report(report::Args),
    Diff(diff::Args),
    Fuzz(fuzz::Args),
    Adapter(adapter::Args),
    Compile(compile::Args),
    Render(Box<render::Args>),
    Preview(Box<preview::Args>),
    #[command(hide = true)]
    Worker(worker::Args),
    Stream(stream::Args),
    Replay(replay::Args),
    Import(import::Args),
    Check(check::Args),
    Catalog(catalog::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self, out: &mut dyn Write) -> anyhow::Result<Status> {
        match self {
            Self::Test(args) => test::run(*args, out),
            Self::Bench(args) => bench::run(args, out),
            Self::Report(args) => report::run(args, out),
            Self::Diff(args) => diff::run(args, out),
            Self::Fuzz(args) => fuzz::run(args, out),
            Self::Adapter(args) => adapter::run(args, out),
            Self::Compile(args) => compile::run(args, out),
            Self::Render(args) => render::run(*args, out),
            Self::Preview(args) => preview::run(*args, out),
            Self::Worker(args) => worker::run(args),
            Self::Stream(args) => stream::run(args, out),
            Self::Replay(args) => replay::run(args, out),
            Self::Import(args) => import::run(args, out),
            Self::Check(args) => check::run(args, out),
            Self::Catalog(args) => catalog::run(args, out),
            Self::Completions(args) => completions::run(args, out),
        }
    }
}

/// How a command ended. An `Err` in its place is exit status 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Exit status 0.
    Success,
    /// Exit status 1.
    ChecksFailed,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    let result = command.run(&mut out);
    let flushed = out.flush().or_else(ignore_closed_pipe);
    match result.and_then(|status| Ok(flushed.map(|()| status)?)) {
        Ok(Status::Success) => ExitCode::SUCCESS,
        Ok(Status::ChecksFailed) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// A reader such as `head` has all that it wants, which is no fault.
fn ignore_closed_pipe(error: io::Error) -> io::Result<()> {
    if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let from_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
        cause.downcast_ref().map(io::Error::kind).or_else(from_json) == Some(ErrorKind::BrokenPipe)
    })
}
