//! All that needs Chromium.

mod containment;
mod engine;
mod frames;
mod preview;
mod support;
