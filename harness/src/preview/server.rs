//! The preview's HTTP side: on loopback, and closed to every other origin.

use std::io::Read;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use dil_live::{Page, REQUEST_BYTES, View};
use dil_runtime::view_state::{self, Store};
use oxhttp::Server;
use oxhttp::model::{Body, Method, Request, Response};
use serde_json::json;

use super::panel::Panel;

const DEFAULT_PORT: u16 = 4173;
const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";

/// Serves on a port of 127.0.0.1 until the process ends. Port 0 is any free one.
pub fn listen(
    port: u16,
    answer: impl Fn(&mut Request<Body>) -> Response<Body> + Clone + Send + Sync + 'static,
) -> std::io::Result<SocketAddr> {
    // The server cannot say which port it was given, so one is found first, and may be taken meanwhile.
    let attempt = || {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?;
        Server::new(answer.clone()).bind(address).spawn().map(|_| address)
    };
    attempt().or_else(|_| attempt())
}

pub struct Site {
    html: String,
    policy: String,
    view: Arc<Page<View>>,
    panel: Arc<Page<Panel>>,
    store: Mutex<Store>,
}

impl Site {
    pub fn new(html: String, policy: &str, view: Arc<Page<View>>, panel: Arc<Page<Panel>>) -> Self {
        let policy = format!("{policy}; frame-ancestors 'none'");
        Self { html, policy, view, panel, store: Mutex::default() }
    }

    pub fn serve(self, port: Option<u16>) -> Result<SocketAddr> {
        let site = Arc::new(self);
        let answer = move |request: &mut Request<Body>| site.answer(request);
        match port {
            Some(port) => listen(port, answer).with_context(|| format!("cannot listen on port {port}")),
            None => (listen(DEFAULT_PORT, answer.clone()).or_else(|_| listen(0, answer)))
                .context("cannot listen on 127.0.0.1"),
        }
    }

    fn answer(&self, request: &mut Request<Body>) -> Response<Body> {
        let (status, kind, body) = match is_from_own_origin(request) {
            true => self.route(request).unwrap_or_else(|error| (400, TEXT, format!("{error:#}\n"))),
            false => {
                (403, TEXT, "The preview answers only its own page, at 127.0.0.1 or localhost.\n".to_owned())
            }
        };
        let response = Response::builder()
            .status(status)
            .header("content-type", kind)
            .header("content-security-policy", &self.policy)
            .header("connection-allowlist", dil_live::CONNECTION_ALLOWLIST)
            .header("cache-control", "no-store")
            .header("cross-origin-opener-policy", "same-origin")
            .header("cross-origin-resource-policy", "same-origin")
            .header("referrer-policy", "same-origin")
            .header("x-content-type-options", "nosniff")
            .header("x-dns-prefetch-control", "off");
        response.body(body.into()).expect("the headers are valid")
    }

    fn route(&self, request: &mut Request<Body>) -> Result<(u16, &'static str, String)> {
        let (method, uri) = (request.method().clone(), request.uri().clone());
        Ok(match (method, uri.path()) {
            (Method::GET, "/") => (200, "text/html; charset=utf-8", self.html.clone()),
            (Method::POST, "/live") => (200, JSON, self.view.answer(&body(request)?)?),
            (Method::POST, "/panel") => (200, JSON, self.panel.answer(&body(request)?)?),
            (Method::GET, "/view_state") => {
                (200, JSON, self.view.read(|view| json!(view.state()).to_string()))
            }
            (Method::POST, "/view_state") => {
                let updated_scopes = self.save(&serde_json::from_slice(&body(request)?)?);
                (200, JSON, json!({"status": "success", "updated_scopes": updated_scopes}).to_string())
            }
            _ => (404, TEXT, "Not found.\n".to_owned()),
        })
    }

    fn save(&self, request: &view_state::Request) -> usize {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        self.view.update(|view| {
            store.replace(view.state().clone());
            let updated_scopes = store.apply(request);
            view.set_state(store.state().clone());
            updated_scopes
        })
    }
}

/// Another site can reach a loopback port in two ways: as itself, which browsers own up to, or under its own name,
/// by having that resolve to 127.0.0.1. It may only link to the page.
fn is_from_own_origin(request: &Request<Body>) -> bool {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let Some(host) = header("host") else { return false };
    let is_link = request.method() == Method::GET
        && request.uri().path() == "/"
        && header("sec-fetch-dest") == Some("document");
    ["127.0.0.1", "localhost", "[::1]"].contains(&request.uri().host().unwrap_or_default())
        && header("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && (is_link || header("sec-fetch-site").is_none_or(|site| site == "same-origin" || site == "none"))
}

fn body(request: &mut Request<Body>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    request.body_mut().take(REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= REQUEST_BYTES, "a request may have at most {} MiB", REQUEST_BYTES >> 20);
    Ok(bytes)
}
