//! The process in which guest code runs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Serves as a worker and exits, if this process was started as one. A fuzz target calls it first.
pub fn serve_if_asked() {
    if std::env::args().nth(1).is_some_and(|argument| argument == "worker") {
        std::process::exit(i32::from(dil_runtime::worker::serve().is_err()));
    }
}

/// Names a program that calls [`serve_if_asked`], where the running one does not.
pub fn use_program(path: &str) {
    PROGRAM.get_or_init(|| path.into());
}

pub(crate) fn program() -> &'static Path {
    PROGRAM.get_or_init(|| std::env::current_exe().expect("the running program has a path"))
}
