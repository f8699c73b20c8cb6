//! The reference's encoder and replayer.

use dil_compiler::Compiler;
use dil_stream::{Cadence, Encoder, Fixtures, Options, ReplayError, Replayer, Simulation};

use crate::protocol::{EncodeRequest, Encoded, Encoding, ReplayRequest, Replayed};
use crate::verdict::Fault;

pub(super) fn encode(compiler: &Compiler, request: &EncodeRequest) -> Result<Encoded, Fault> {
    let encoding = match request.encoding {
        Encoding::Production => dil_stream::Encoding::Production,
        Encoding::Compact => dil_stream::Encoding::Compact,
    };
    let encoder = Encoder::new(compiler, Options::new(encoding, Cadence::IMMEDIATE));
    let chunks = request.chunks.iter().map(String::as_bytes).collect();
    let bursts =
        Simulation::new(chunks, encoder, Fixtures::default()).map(|burst| burst.map(|burst| burst.text));
    Ok(Encoded { sse: bursts.collect::<Result<_, _>>().map_err(|error| Fault::Rejected(error.to_string()))? })
}

pub(super) fn replay(request: &ReplayRequest) -> Result<Replayed, Fault> {
    let mut replayer = Replayer::new();
    let mut read_all = || -> Result<_, ReplayError> {
        request.chunks.iter().try_for_each(|chunk| replayer.push(chunk.as_bytes()))?;
        for connection in &request.resumed {
            replayer.resume(connection.after)?;
            connection.chunks.iter().try_for_each(|chunk| replayer.push(chunk.as_bytes()))?;
        }
        replayer.finish()
    };
    read_all().map_err(|error| Fault::Rejected(error.to_string()))?;
    Ok(Replayed { documents: replayer.into_documents() })
}
