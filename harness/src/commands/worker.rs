//! `dil worker`, which only `dil` itself starts.

use anyhow::Result;

use super::Status;

/// Run programs for the `dil` that started this one
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Status> {
    dil_runtime::worker::serve()?;
    Ok(Status::Success)
}
