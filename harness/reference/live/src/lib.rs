//! A live web page for a DIL response.
//!
//! ```text
//! tokens ─► View: compiler ─► sandbox ─► host ─► Page: DOM operations ─► your server ─► SCRIPT in the browser
//!                               ▲                                                          │
//!                               └──────────────────────── events ◄─────────────────────────┘
//! ```
//!
//! The program runs on the server, and no model-written code runs in the page, except inside sandboxed frames.
//! This crate opens no socket. Serve [`document`], and give the body of each POST to [`Page::answer`].
//! `examples/server.rs` is a whole server.
//!
//! ```standalone_crate
//! use std::sync::Arc;
//!
//! use dil_compiler::Compiler;
//! use dil_host::Host;
//! use dil_live::{Page, View};
//! use dil_runtime::{Options, Pool, PoolOptions};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     if std::env::args().any(|argument| argument == "worker") {
//!         return Ok(dil_runtime::worker::serve()?);
//!     }
//!     let pool = Arc::new(Pool::new(PoolOptions::new(std::env::current_exe()?, ["worker"])));
//!     let host = Host::new(dil_host::Options { live: true, ..Default::default() });
//!     let page = Page::new(View::new(&Compiler::default(), pool, Options::default(), host));
//!
//!     for token in ["Two and two ", "make {2 ", "+ 2}."] {
//!         page.update(|view| view.push(token))?;
//!     }
//!     // What the page's script sends first.
//!     let operations = page.answer(b"{}")?;
//!     assert!(operations.contains(r#""text":"4""#));
//!     Ok(())
//! }
//! ```

mod event;
mod mirror;
mod page;
mod view;

use dil_host::{Host, STYLESHEET};
use html_escape::{encode_double_quoted_attribute, encode_text};

pub use event::Event;
pub use page::{Content, Drawing, Page};
pub use view::View;

/// The page's script. It brings to life each element that has `data-d-live`, whose value is the URL that leads to
/// [`Page::answer`]. It can stand inside a `script` element.
///
/// While the server cannot be reached, that element has `data-d-offline`. Each action that a user's event causes is
/// dispatched on it as a `dil-action` event, whose `detail` is `{type, payload}`. Unless that is cancelled, the script
/// performs `copy` and `open_url`.
pub const SCRIPT: &str = include_str!("../assets/page.js");

/// The largest body that [`SCRIPT`] sends. A server should read no more.
pub const REQUEST_BYTES: usize = 16 << 20;

/// The value of a live page's `Connection-Allowlist` header. It stops WebRTC, which no Content-Security-Policy
/// governs, in the page's frames. It allows every URL, or else links could not be followed.
pub const CONNECTION_ALLOWLIST: &str = r#"("*://*:*"); webrtc=block"#;

/// The Content-Security-Policy of a live page. Without it, a frame could leave for another site.
pub fn content_security_policy(host: &Host) -> String {
    format!("{}; connect-src 'self'", host.content_security_policy())
}

/// A whole HTML document that shows one response, whose events go to `endpoint`.
pub fn document(host: &Host, title: &str, endpoint: &str) -> String {
    format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{}\">\n\
         <meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n\
         <meta name=\"color-scheme\" content=\"light dark\">\n<meta name=\"referrer\" content=\"same-origin\">\n\
         <title>{}</title>\n<style>\n{STYLESHEET}\
         body{{margin:0}}body>.dil{{min-height:100vh;padding:24px max(16px,50% - 352px)}}\n</style>\n\
         <main class=\"dil\" dir=\"auto\" data-d-live=\"{}\"></main>\n<script>\n{SCRIPT}</script>\n",
        content_security_policy(host),
        encode_text(title),
        encode_double_quoted_attribute(endpoint),
    )
}
