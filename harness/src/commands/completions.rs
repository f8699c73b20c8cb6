//! `dil completions`.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Status};

/// Print a script that completes dil's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dil completions bash > ~/.local/share/bash-completion/completions/dil
  dil completions zsh > ~/.zfunc/_dil")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    // clap_complete panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "dil", &mut script);
    out.write_all(&script)?;
    Ok(Status::Success)
}
