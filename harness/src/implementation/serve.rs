//! The other end of the adapter protocol: serves any [`Implementation`].

use std::io::{BufRead, Read, Write};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Implementation;
use crate::input;
use crate::protocol::{self, Call, HelloRequest, Reply, Request};
use crate::verdict::Fault;

/// Answers requests until the input ends. `start` makes the implementation, at each handshake.
pub fn serve<I: Implementation>(
    mut input: impl BufRead,
    out: &mut dyn Write,
    mut start: impl FnMut(&HelloRequest) -> Result<I>,
) -> Result<()> {
    let limit = input::DOCUMENT.bytes;
    let mut implementation = None;
    for number in 1_u64.. {
        let mut line = Vec::new();
        if input.by_ref().take(limit as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        ensure!(line.len() <= limit, "line {number} is over the limit of {} MiB", limit >> 20);
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Request { id, call } =
            protocol::parse_line(&line).with_context(|| format!("line {number} is not a request"))?;
        if let Call::Hello(hello) = &call {
            implementation = Some(start(hello)?);
        }
        let implementation = match &mut implementation {
            Some(implementation) => implementation,
            None => {
                implementation.insert(start(&HelloRequest { protocol: protocol::VERSION, catalog: None })?)
            }
        };

        let mut reply = Reply { id, ..Reply::default() };
        match answer(implementation, &call) {
            Ok(result) => reply.result = Some(result),
            Err(Fault::Unsupported(reason)) => reply.unsupported = Some(reason),
            Err(fault) => reply.error = Some(fault.to_string()),
        }
        serde_json::to_writer(&mut *out, &reply)?;
        writeln!(out)?;
        out.flush()?;
    }
    Ok(())
}

fn answer(implementation: &mut dyn Implementation, call: &Call) -> Result<Value, Fault> {
    Ok(match call {
        Call::Hello(_) => json!(implementation.identity()),
        Call::Compile(request) => json!(implementation.compile(request)?),
        Call::Push(request) => json!(implementation.push(request)?),
        Call::Encode(request) => json!(implementation.encode(request)?),
        Call::Replay(request) => json!(implementation.replay(request)?),
        Call::Run(request) => json!(implementation.run(request)?),
        Call::Time(request) => json!(implementation.time(request)?),
    })
}
