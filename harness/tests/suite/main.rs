//! Tests of the harness and the `dil` command. They share one binary, since each binary costs a link.

mod adapters;
mod bench;
mod broken;
mod captures;
mod check_command;
mod compile_command;
mod fuzz_command;
mod intl;
#[cfg(unix)]
mod limits;
mod manual;
mod operations;
mod preview_command;
mod react;
mod render_command;
mod render_controls;
mod render_documents;
mod render_exports;
mod reported_faults;
mod runs;
mod runtime_captures;
#[cfg(unix)]
mod saved_files;
mod spec;
mod stream_captures;
mod stream_commands;
#[cfg(unix)]
mod supervisor;
mod support;
