//! The fuzz targets' properties on fixed inputs, and the limits of the libraries.

mod generator;
mod limits;
mod plans;
mod targets;

fn use_worker() {
    dil_properties::worker::use_program(env!("CARGO_BIN_EXE_dil-test-worker"));
}
