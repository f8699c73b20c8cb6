//! `dil preview`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dil_host::Host;
use dil_intl::{Locale, TimeZone};
use dil_live::View;
use dil_stream::{Encoding, Fixtures};

use super::{CompilerOptions, Status};
use crate::preview::{self, Feed, Settings};
use crate::{input, player};

/// Serve a source as a live, interactive page
#[derive(clap::Args)]
#[command(after_help = "A file is played as ChatGPT would stream it, and then followed as it is edited.
Standard input is shown as it arrives. Each issueNewTurn prints a JSON line. See docs/preview.md.

Examples:
  dil preview answer.dil.md
  dil preview answer.dil.md --instant --theme dark
  your-model | dil preview -")]
pub struct Args {
    /// The source or capture folder, or `-` for standard input
    file: PathBuf,
    /// The port on 127.0.0.1; 0 is any free one [default: 4173, or any free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Start at the end of the stream
    #[arg(long)]
    instant: bool,
    /// How many times faster than ChatGPT to play
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = speed)]
    speed: f64,
    /// The patches: `production` resends whole values, as ChatGPT does
    #[arg(long, default_value = "compact", value_parser = encodings())]
    encoding: Encoding,
    /// Fixtures for server-resolved components and tool results (see docs/streams.md)
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The theme to start in
    #[arg(long, default_value = "auto", value_parser = ["auto", "light", "dark"])]
    theme: String,
    /// The default locale of numbers and dates
    #[arg(long, value_name = "TAG", default_value = "en-US")]
    locale: String,
    /// The time zone, such as Asia/Tokyo
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    timezone: String,
    /// Let the page fetch images and videos, and its frames scripts from public CDNs
    #[arg(long)]
    remote: bool,
    #[command(flatten)]
    compiler: CompilerOptions,
}

fn encodings() -> impl TypedValueParser<Value = Encoding> {
    PossibleValuesParser::new(["production", "compact"]).try_map(|name| serde_json::from_value(name.into()))
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|speed| (0.01..=1000.0).contains(speed)).ok_or("it must be from 0.01 to 1000")
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let file = input::source_path(&args.file)?;
    // A pipe can be read only once, and that is left to the feed.
    if !input::is_stdin(&file) && file.is_file() {
        input::read_source_only(&file)?;
    }
    let compiler = args.compiler.compiler()?;
    let locale = Locale::parse(&args.locale)?;
    TimeZone::parse(&args.timezone)?;
    let fixtures = match &args.data {
        None => Fixtures::default(),
        Some(path) => Fixtures::from_json(&input::read_text(path, input::DOCUMENT)?)
            .with_context(|| format!("{} is not a valid fixture file", input::name(path)))?,
    };

    let dil = std::env::current_exe().context("cannot find this program, to start its worker")?;
    let pool = player::pool(&dil, &compiler);
    pool.warm_up()?;
    let host = Host::new(dil_host::Options { locale, remote: args.remote, live: true, ..Default::default() });
    let policy = dil_live::content_security_policy(&host);
    let options =
        dil_runtime::Options { locale: args.locale, time_zone: args.timezone, ..Default::default() };
    let view = View::new(&compiler, Arc::new(pool), options, host);

    let Args { port, instant, speed, encoding, theme, .. } = args;
    let settings = Settings { file, port, instant, speed, theme, policy };
    preview::run(view, Feed { compiler, encoding, fixtures }, settings, out)?;
    Ok(Status::Success)
}
