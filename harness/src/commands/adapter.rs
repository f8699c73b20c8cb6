//! `dil adapter`.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use anyhow::Result;
use dil_catalog::Catalog;
use dil_compiler::{Compiler, Phrases};

use super::{CompilerOptions, Status};
use crate::implementation::{Reference, serve};
use crate::protocol::{self, HelloRequest};
use crate::run::with_deep_stack;

/// Serve the reference on the adapter protocol: JSON lines on standard input and output
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  dil test --adapter "dil adapter"
  echo '{"id":1,"method":"compile","params":{"source":"**Hi**"}}' | dil adapter
  dil adapter --schema"#)]
pub struct Args {
    /// Print the protocol's JSON Schema, and stop
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    options: CompilerOptions,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    if args.schema {
        writeln!(out, "{:#}", protocol::schema())?;
        return Ok(Status::Success);
    }
    let own = args.options.compiler()?;
    let start = |hello: &HelloRequest| {
        let Some(catalog) = &hello.catalog else { return Ok(Reference::new(own.clone())) };
        let compiler = Compiler::new(Arc::new(Catalog::from_json(&catalog.to_string())?))?;
        let phrases = args.options.language.as_deref().map(Phrases::for_language).unwrap_or_default();
        Ok(Reference::new(compiler.with_phrases(phrases)))
    };
    with_deep_stack(|| {
        serve(io::stdin().lock(), &mut BufWriter::with_capacity(1 << 16, io::stdout()), start)
    })?;
    Ok(Status::Success)
}
