//! The DIL conformance harness.
