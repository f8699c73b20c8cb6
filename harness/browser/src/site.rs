//! The page and the runner frame, served on loopback.

use std::net::SocketAddr;

use dil_catalog::{Catalog, Kind};
use dil_runtime::{KERNEL, Limits, PRELUDE, RENDERED_PROP, WIDGET_SLOT};
use oxhttp::model::{Body, Request, Response};
use serde_json::json;

const PAGE: &str = include_str!("../assets/page.js");
const RUNNER: &str = include_str!("../assets/runner.js");
const WALK: &str = include_str!("../assets/walk.js");
const WORKER: &str = include_str!("../assets/worker.js");

/// A Worker that is made from a blob inherits it. Programs are evaluated from text, hence `unsafe-eval`.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:; \
    base-uri 'none'; form-action 'none'";

/// The layers round a program. A test leaves one out to show what the other stops alone, and both to show that the
/// test can fail.
#[derive(Debug, Clone, Copy)]
pub struct Defences {
    /// The Worker's globals are removed, and what is left is frozen.
    pub lockdown: bool,
    /// The frame has an opaque origin, and a policy that allows no request.
    pub frame: bool,
}

impl Defences {
    /// Both.
    pub const ALL: Self = Self { lockdown: true, frame: true };
}

pub fn serve(catalog: &Catalog, defences: Defences) -> std::io::Result<SocketAddr> {
    let drawn = catalog.components().filter(|component| component.kind != Kind::Composite);
    let types = drawn.map(|component| component.name.as_str()).chain([RENDERED_PROP, WIDGET_SLOT]);
    let settings = json!({
        "types": Vec::from_iter(types),
        "lockdown": defences.lockdown,
        "elementDepth": Limits::ELEMENT_DEPTH,
        "renderDepth": Limits::RENDER_DEPTH,
        "valueDepth": Limits::VALUE_DEPTH,
        "props": Limits::PROPS,
    });
    // Inside a function, so that no declaration becomes a global.
    let worker = json!(format!("(()=>{{{KERNEL}{PRELUDE}{WALK}{WORKER}startWorker({settings})}})()"));
    let runner = format!("{RUNNER}startRunner({})", worker.to_string().replace('<', "\\u003c"));
    let page = format!("{PAGE}startPage({})", defences.frame);

    dil::preview::listen(0, move |request: &mut Request<Body>| {
        let response = Response::builder().header("content-type", "text/html; charset=utf-8");
        let (response, script) = match request.uri().path() {
            "/runner" if defences.frame => (response.header("content-security-policy", POLICY), &runner),
            "/runner" => (response, &runner),
            _ => (response, &page),
        };
        let html = format!("<!doctype html><body><script>{script}</script>");
        response.body(html.into()).expect("the headers are valid")
    })
}
