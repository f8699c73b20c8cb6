//! From a file or standard input to a patch stream.

use std::io::BufRead;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result};
use dil_compiler::Compiler;
use dil_stream::{Burst, Cadence, Chunking, Encoder, Encoding, Fixtures, Options, Resolver, Simulation};

use super::Input;
use crate::input;

/// How often a file is looked at. It is read once it has stayed the same for that long, and so not in mid-save.
const WATCH_PERIOD: Duration = Duration::from_millis(60);
/// ASCII's record separator ends one response on standard input.
const SEPARATOR: u8 = 0x1E;

/// How a source becomes a stream.
pub struct Feed {
    /// The compiler.
    pub compiler: Compiler,
    /// The patches' form.
    pub encoding: Encoding,
    /// What stands in for the server's searches and tools.
    pub fixtures: Fixtures,
}

enum Piece {
    Text(Vec<u8>),
    End,
}

impl Feed {
    fn encoder(&self) -> Encoder {
        let mut options = Options::new(self.encoding, Cadence::PRODUCTION);
        (options.heartbeat, options.history_bytes) = (None, 0);
        Encoder::new(&self.compiler, options)
    }

    /// Gives the file's stream, and sends it again whenever the file changes.
    pub(super) fn follow_file(self, path: &Path, director: Sender<Input>) -> Result<Vec<Burst>> {
        let path = path.to_owned();
        let stamp = |path: &Path| fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok();
        let mut read = stamp(&path);
        let bursts = self.simulate(&path)?;
        if path.is_file() {
            thread::spawn(move || {
                let mut seen = read;
                loop {
                    thread::sleep(WATCH_PERIOD);
                    if std::mem::replace(&mut seen, stamp(&path)) == seen && seen != read {
                        read = seen;
                        let problem = |error| Input::Problem(format!("{error:#}"));
                        _ = director.send(self.simulate(&path).map_or_else(problem, Input::Edited));
                    }
                }
            });
        }
        Ok(bursts)
    }

    fn simulate(&self, path: &Path) -> Result<Vec<Burst>> {
        let source = input::read_source(path)?;
        // A source that is past a limit is refused at once, and not when the stream gets there.
        self.compiler.compile(&source).with_context(|| format!("cannot compile {}", input::name(path)))?;
        let simulation =
            Simulation::new(Chunking::Tokens.cut(&source), self.encoder(), self.fixtures.clone());
        Ok(simulation.collect::<Result<_, _>>()?)
    }

    /// Sends the stream of each response as its text arrives.
    pub(super) fn follow_stdin(mut self, path: &Path, director: Sender<Input>) {
        let (reader, pieces) = mpsc::sync_channel(16);
        let (path, told) = (path.to_owned(), director.clone());
        thread::spawn(move || {
            // Opening waits for the first bytes, and the page must be served before they come.
            let mut stdin = match input::open(&path) {
                Ok(stdin) => stdin,
                Err(error) => {
                    _ = told.send(Input::Problem(format!("{error:#}")));
                    return;
                }
            };
            while let Ok(bytes @ [_, ..]) = stdin.fill_buf() {
                let text = bytes.split(|&byte| byte == SEPARATOR).next().unwrap_or_default();
                let length = text.len().max(1);
                _ = reader.send(if text.is_empty() { Piece::End } else { Piece::Text(text.to_vec()) });
                stdin.consume(length);
            }
        });
        thread::spawn(move || {
            while let Ok(piece) = pieces.recv() {
                // A line break after a separator begins no response.
                let Piece::Text(text) = piece else { continue };
                if !text.iter().all(|byte| b"\r\n".contains(byte)) {
                    _ = director.send(Input::NextResponse);
                    self.encode(text, &pieces, &director);
                }
            }
        });
    }

    /// Takes the pieces of one response.
    fn encode(&mut self, first: Vec<u8>, pieces: &Receiver<Piece>, director: &Sender<Input>) {
        let (mut encoder, start) = (self.encoder(), Instant::now());
        let send = |text: &str| {
            if !text.is_empty() {
                _ = director.send(Input::Burst(Burst { at: start.elapsed(), text: text.to_owned() }));
            }
        };
        let (mut outcome, mut has_ended) = (encoder.push(&first), false);
        while outcome.is_ok() && !encoder.is_settled() {
            send(encoder.poll(start.elapsed()));
            for request in encoder.take_requests() {
                encoder.resolve(&request, self.fixtures.resolve(request.subject()).answer);
            }
            let pause = encoder.next_due().map(|due| due.saturating_sub(start.elapsed()));
            if has_ended {
                thread::sleep(pause.unwrap_or_default());
                continue;
            }
            match pieces.recv_timeout(pause.unwrap_or(Duration::MAX)) {
                Ok(Piece::Text(text)) => outcome = encoder.push(&text),
                Ok(Piece::End) | Err(RecvTimeoutError::Disconnected) => {
                    (outcome, has_ended) = (encoder.finish(), true);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        send(encoder.close());
        if let Err(error) = outcome {
            _ = director.send(Input::Problem(format!("cannot compile standard input: {error}")));
            while !has_ended && matches!(pieces.recv(), Ok(Piece::Text(_))) {}
        }
    }
}
