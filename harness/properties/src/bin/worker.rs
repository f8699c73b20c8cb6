//! The tests' worker, since a test's own program cannot be one.

fn main() {
    dil_properties::worker::serve_if_asked();
}
