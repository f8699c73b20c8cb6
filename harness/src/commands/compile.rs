//! `dil compile`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{CompilerOptions, Status};
use crate::input;

/// Compile a source, and print the fields of `model_dil_v2` as one JSON object
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dil compile answer.dil.md --pretty
  head -c 500 answer.dil.md | dil compile - --partial")]
pub struct Args {
    /// The source, or `-` for standard input
    file: PathBuf,
    /// More text may follow: compile it as production does in mid-stream
    #[arg(long)]
    partial: bool,
    /// Indent the JSON
    #[arg(long)]
    pretty: bool,
    #[command(flatten)]
    options: CompilerOptions,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let source = input::read_source(&args.file)?;
    let compiler = args.options.compiler()?;
    let output = if args.partial { compiler.compile_partial(&source) } else { compiler.compile(&source) };
    let output = output.with_context(|| format!("cannot compile {}", input::name(&args.file)))?;
    // serde_json makes many small writes, which are slow through `dyn Write`.
    let mut json =
        if args.pretty { serde_json::to_vec_pretty(&output) } else { serde_json::to_vec(&output) }?;
    json.push(b'\n');
    out.write_all(&json)?;
    Ok(Status::Success)
}
