//! `dil-browser adapter` serves Chromium on the adapter protocol. With any other arguments it is `dil`, so that this
//! crate's tests have one that is never out of date.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use dil::protocol::HelloRequest;
use dil_browser::{Chromium, Defences};
use dil_catalog::Catalog;

fn start(hello: &HelloRequest) -> Result<Chromium> {
    let catalog = match &hello.catalog {
        Some(catalog) => Arc::new(Catalog::from_json(&catalog.to_string())?),
        None => Catalog::builtin(),
    };
    Chromium::new(&catalog, Defences::ALL)
}

fn main() -> ExitCode {
    if !std::env::args_os().skip(1).eq(["adapter"]) {
        return dil::commands::main();
    }
    match dil::run::with_deep_stack(|| {
        dil::implementation::serve(io::stdin().lock(), &mut io::stdout(), start)
    }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            dil::terminal::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}
