//! The crate's behaviour that the conformance cases cannot see through the adapter protocol.

mod chunking;
mod encoder;
mod late_data;
mod replayer;

use std::time::Duration;

use dil_compiler::Compiler;
use dil_stream::{Cadence, Encoder, Encoding, Options, Replayer};
use serde_json::Value;

/// An encoder and a replayer, connected.
struct Link {
    encoder: Encoder,
    replayer: Replayer,
}

impl Link {
    fn new(encoding: Encoding) -> Self {
        let encoder = Encoder::new(&Compiler::default(), Options::new(encoding, Cadence::IMMEDIATE));
        Self { encoder, replayer: Replayer::new() }
    }

    fn flush(&mut self) {
        self.replayer.push(self.encoder.poll(Duration::ZERO).as_bytes()).unwrap();
    }

    fn write(&mut self, text: impl AsRef<[u8]>) {
        self.encoder.push(text.as_ref()).unwrap();
        self.flush();
    }

    fn close(&mut self) {
        self.replayer.push(self.encoder.close().as_bytes()).unwrap();
    }

    fn message(&self) -> &Value {
        &self.replayer.channels()[0].document()["message"]
    }

    fn dil(&self) -> &Value {
        &self.message()["metadata"]["model_dil_v2"]
    }
}
