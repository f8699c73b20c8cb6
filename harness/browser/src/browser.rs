//! A headless Chromium with one tab.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use headless_chrome::{Browser, LaunchOptions, Tab};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The browser can reach nothing but 127.0.0.1.
const ARGUMENTS: [&str; 4] = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-component-update",
    "--lang=en-US",
];

/// A browser of its own, which ends when this is dropped.
pub struct Window {
    /// Its tab.
    pub tab: Arc<Tab>,
    browser: Browser,
}

impl Window {
    /// Starts the Chromium or Chrome that `CHROME` names, or else one on the path.
    pub fn launch(time_zone: &str) -> Result<Self> {
        let path = headless_chrome::browser::default_executable()
            .map_err(|_| anyhow!("cannot find Chromium: install it, or set CHROME to its path"))?;
        let environment = [("TZ", time_zone), ("LANGUAGE", "en_US"), ("LC_ALL", "en_US.UTF-8")];
        let options = LaunchOptions {
            path: Some(path),
            sandbox: !is_root(),
            window_size: Some((1440, 1000)),
            ignore_certificate_errors: false,
            args: ARGUMENTS.map(OsStr::new).into(),
            process_envs: Some(HashMap::from(environment.map(|(name, value)| (name.into(), value.into())))),
            idle_browser_timeout: Duration::from_secs(600),
            ..LaunchOptions::default()
        };
        let browser = Browser::new(options).context("cannot start Chromium")?;
        // The driver allows a new tab a fixed time, which a busy machine can miss.
        let tab = browser.new_tab().or_else(|_| browser.new_tab())?;
        tab.set_default_timeout(Duration::from_secs(120));
        Ok(Self { tab, browser })
    }

    /// Such as `HeadlessChrome/156.0.8078.159`.
    pub fn product(&self) -> Result<String> {
        Ok(self.browser.get_version()?.product)
    }

    /// Loads a URL, even if it is the present one.
    pub fn open(&self, url: &str) -> Result<()> {
        self.evaluate::<bool>("globalThis.isLeaving = true")?;
        self.tab.navigate_to(url)?;
        // The driver's own wait can miss a page that loads quickly.
        for _ in 0..1000 {
            if self.evaluate("!globalThis.isLeaving && document.readyState === 'complete'").unwrap_or(false) {
                return Ok(());
            }
        }
        bail!("{url} did not load")
    }

    /// The value of an expression, awaited, by way of JSON.
    pub fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T> {
        #[derive(Deserialize)]
        #[serde(rename_all = "lowercase")]
        enum Outcome<T> {
            Value(T),
            Thrown(String),
        }
        let script = format!(
            "(async () => ({{value: await ({expression}\n) ?? null}}))()\
             .catch(error => ({{thrown: String(error)}})).then(JSON.stringify)"
        );
        let result = self.tab.evaluate(&script, true)?;
        let json = result.value.as_ref().and_then(|value| value.as_str());
        match dil::protocol::parse_line(
            json.with_context(|| format!("{:?}", result.description))?.as_bytes(),
        )? {
            Outcome::Value(value) => Ok(value),
            Outcome::Thrown(error) => bail!(error),
        }
    }
}

/// Chromium cannot start its own sandbox as root.
fn is_root() -> bool {
    #[cfg(unix)]
    return std::fs::metadata("/proc/self").is_ok_and(|own| std::os::unix::fs::MetadataExt::uid(&own) == 0);
    #[cfg(not(unix))]
    false
}
