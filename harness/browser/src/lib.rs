//! Production's arrangement, in Chromium, as one more implementation for the harness to judge.
//!
//! ```text
//! Chromium::run ─► page.js ─► runner.js, in a hidden sandboxed frame ─► a Worker: worker.js, walk.js and the kernel
//!                             sessions and the watchdog
//! ```
//!
//! The kernel is the file that QuickJS runs. A whole scenario is one call to the browser, since each call takes a
//! tenth of a second.

mod browser;
mod chromium;
mod site;

pub use browser::Window;
pub use chromium::Chromium;
pub use site::Defences;
