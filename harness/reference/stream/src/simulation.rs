//! A model, a server and its tools on a virtual clock.

use std::collections::VecDeque;
use std::time::Duration;
use std::vec;

use crate::{Answer, EncodeError, Encoder, Request, Resolver};

/// ChatGPT has been timed writing 6,341 characters in 18.7 seconds.
const TIME_PER_CHARACTER: Duration = Duration::from_micros(2_950);

/// Plays chunks into an [`Encoder`] at a model's speed, answers its requests, and yields what it sends and when.
/// Nothing waits: to play it in real time, sleep until each burst's time.
///
/// A source past the compiler's limits aborts the stream, and the error is the last item.
pub struct Simulation<'a, R> {
    chunks: vec::IntoIter<&'a [u8]>,
    encoder: Encoder,
    resolver: R,
    /// When the model next writes a chunk or stops, until it has stopped.
    next_write: Option<Duration>,
    /// In order of arrival.
    answers: VecDeque<(Duration, Request, Answer)>,
    now: Duration,
    error: Option<EncodeError>,
}

/// Whole frames that are sent at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Burst {
    /// The time since the stream began.
    pub at: Duration,
    /// The frames.
    pub text: String,
}

impl<'a, R: Resolver> Simulation<'a, R> {
    /// A simulation whose first chunk comes at time zero.
    pub fn new(chunks: Vec<&'a [u8]>, encoder: Encoder, resolver: R) -> Self {
        Self {
            chunks: chunks.into_iter(),
            encoder,
            resolver,
            next_write: Some(Duration::ZERO),
            answers: VecDeque::new(),
            now: Duration::ZERO,
            error: None,
        }
    }

    /// The encoder, for its history.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// Moves the clock to the next thing that happens, and gives what is sent then.
    fn tick(&mut self) -> Result<String, EncodeError> {
        let next_answer = self.answers.front().map(|&(at, ..)| at);
        let next = [self.next_write, next_answer, self.encoder.next_due()].into_iter().flatten().min();
        self.now = self.now.max(next.unwrap_or_default());

        if self.next_write.is_some_and(|at| at <= self.now) {
            self.write()?;
        }
        while let Some((_, request, answer)) = self.answers.pop_front_if(|(at, ..)| *at <= self.now) {
            self.encoder.resolve(&request, answer);
        }
        let mut text = self.encoder.poll(self.now).to_owned();
        for request in self.encoder.take_requests() {
            let reply = self.resolver.resolve(request.subject());
            let at = self.now.saturating_add(reply.delay);
            let place = self.answers.partition_point(|&(other, ..)| other <= at);
            self.answers.insert(place, (at, request, reply.answer));
        }
        if self.encoder.is_settled() {
            text.push_str(self.encoder.close());
        }
        Ok(text)
    }

    fn write(&mut self) -> Result<(), EncodeError> {
        let Some(chunk) = self.chunks.next() else {
            self.next_write = None;
            return self.encoder.finish();
        };
        let characters = chunk.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        self.next_write = Some(self.now + TIME_PER_CHARACTER * u32::try_from(characters).unwrap_or(u32::MAX));
        self.encoder.push(chunk)
    }
}

impl<R: Resolver> Iterator for Simulation<'_, R> {
    type Item = Result<Burst, EncodeError>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.encoder.is_closed() {
            let text = self.tick().unwrap_or_else(|error| {
                self.error = Some(error);
                self.encoder.close().to_owned()
            });
            if !text.is_empty() {
                return Some(Ok(Burst { at: self.now, text }));
            }
        }
        self.error.take().map(Err)
    }
}
