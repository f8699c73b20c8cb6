//! The options that say how a program is run.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use dil_runtime::{Clock, Environment, Limits, Options, Snapshot, Theme, ViewState};
use serde_json::Value;

use crate::input;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "How it is run")]
pub struct RunOptions {
    /// Stop the clock at this time, such as 2026-10-05T09:30:00Z or milliseconds since 1970
    #[arg(long, value_name = "TIME", value_parser = milliseconds)]
    now: Option<i64>,
    /// The default locale of numbers and dates
    #[arg(long, value_name = "TAG", default_value = "en-US")]
    locale: String,
    /// The time zone, such as Asia/Tokyo
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    timezone: String,
    /// Saved state to start from: a `view_state`, or a frame's `state`
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// JSON to merge over the program's app data
    #[arg(long, value_name = "FILE")]
    app_data: Option<PathBuf>,
    /// The theme [default: light, but a page follows its reader's]
    #[arg(long, value_parser = ["light", "dark"])]
    theme: Option<String>,
    /// The width that breakpoints are measured against, in CSS pixels
    #[arg(long, value_name = "PIXELS", default_value_t = Environment::default().width)]
    width: u32,
    /// How long the program may run in one step
    #[arg(long, value_name = "MS", default_value_t = Limits::default().deadline.as_millis() as u64)]
    deadline: u64,
}

impl RunOptions {
    /// The session's options. A script that moves the clock needs it stopped, if only at the present.
    pub fn session(&self, moves_clock: bool) -> Result<Options> {
        let now = self.now.or_else(|| moves_clock.then(|| jiff::Timestamp::now().as_millisecond()));
        let theme = if self.theme.as_deref() == Some("dark") { Theme::Dark } else { Theme::Light };
        Ok(Options {
            state: self.state()?,
            clock: now.map_or(Clock::System, Clock::Pinned),
            locale: self.locale.clone(),
            time_zone: self.timezone.clone(),
            environment: Environment { theme, width: self.width, ..Environment::default() },
            limits: Limits { deadline: Duration::from_millis(self.deadline), ..Limits::default() },
        })
    }

    /// The host's options. Without a theme, a page follows its reader's.
    pub fn host(&self) -> Result<dil_host::Options> {
        let theme = match self.theme.as_deref() {
            Some("dark") => dil_host::Theme::Dark,
            Some(_) => dil_host::Theme::Light,
            None => dil_host::Theme::Auto,
        };
        let locale = dil_intl::Locale::parse(&self.locale).context("--locale is not a language tag")?;
        Ok(dil_host::Options { theme, locale, ..dil_host::Options::default() })
    }

    /// Whether state was given, which then replaces a message's own.
    pub fn has_state(&self) -> bool {
        self.state.is_some()
    }

    pub fn app_data(&self) -> Result<Option<Value>> {
        self.app_data.as_deref().map(|path| input::read_json::<Snapshot>(path).map(Value::Object)).transpose()
    }

    fn state(&self) -> Result<ViewState> {
        let Some(path) = &self.state else { return Ok(ViewState::default()) };
        let saved: Snapshot = input::read_json(path)?;
        if saved.iter().all(|(key, value)| ["root", "widgets"].contains(&key.as_str()) && value.is_object()) {
            serde_json::from_value(saved.into())
                .with_context(|| format!("{} is not a view_state", input::name(path)))
        } else {
            Ok(ViewState { root: saved, ..ViewState::default() })
        }
    }
}

fn milliseconds(time: &str) -> Result<i64, jiff::Error> {
    time.parse().or_else(|_| time.parse().map(jiff::Timestamp::as_millisecond))
}
