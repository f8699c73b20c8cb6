//! Chromium as an [`Implementation`].

use std::net::SocketAddr;

use anyhow::Result;
use dil::implementation::Implementation;
use dil::protocol::{self, Feature, Identity, Ran, RunRequest, Stage};
use dil::verdict::Fault;
use dil_catalog::Catalog;
use dil_runtime::Limits;
use serde_json::json;

use crate::{Defences, Window, site};

/// Runs programs in V8. It gives trees and not operations, and it has no limit on a program's memory.
pub struct Chromium {
    identity: Identity,
    site: SocketAddr,
    /// With the time zone that it was started in. None after a failure, so that the next run has a new one.
    window: Option<(Window, String)>,
}

impl Chromium {
    /// Starts a browser, for programs of this catalog.
    pub fn new(catalog: &Catalog, defences: Defences) -> Result<Self> {
        let site = site::serve(catalog, defences)?;
        let window = open(site, "UTC")?;
        let identity = Identity {
            protocol: protocol::VERSION,
            name: "chromium".to_owned(),
            version: window.product()?.rsplit('/').next().unwrap_or_default().to_owned(),
            language: "JavaScript".to_owned(),
            stages: vec![Stage::Run, Stage::Sandbox],
            features: vec![Feature::State, Feature::Actions, Feature::Host],
        };
        Ok(Self { identity, site, window: Some((window, "UTC".to_owned())) })
    }

    fn call(&mut self, request: &RunRequest) -> Result<Ran> {
        let zone = request.time_zone.as_deref().unwrap_or("UTC");
        let window = match self.window.take().filter(|(_, present)| present == zone) {
            Some((window, _)) => window,
            None => open(self.site, zone)?,
        };
        let limits = Limits::default();
        let request = RunRequest {
            deadline_ms: request.deadline_ms.or(Some(limits.deadline.as_millis() as u64)),
            output_bytes: request.output_bytes.or(Some(limits.output_bytes)),
            ..request.clone()
        };
        // As text, since an object literal would read a `__proto__` key as a prototype.
        let frames = window.evaluate(&format!("runScenario({})", json!(json!(request).to_string())))?;
        self.window = Some((window, zone.to_owned()));
        Ok(Ran { frames })
    }
}

fn open(site: SocketAddr, zone: &str) -> Result<Window> {
    let window = Window::launch(zone)?;
    window.open(&format!("http://{site}/"))?;
    Ok(window)
}

impl Implementation for Chromium {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn run(&mut self, request: &RunRequest) -> Result<Ran, Fault> {
        if request.locale.as_ref().is_some_and(|locale| locale != "en-US") {
            return Err(Fault::Unsupported("the browser's own locale is en-US".to_owned()));
        }
        self.call(request).map_err(|error| Fault::Rejected(format!("{error:#}")))
    }
}
