//! The bursts of a patch stream, and a position that moves along them.

use std::time::{Duration, Instant};

use dil_stream::Burst;

pub struct Timeline {
    bursts: Vec<Burst>,
    speed: f64,
    /// How many bursts are shown.
    position: usize,
    motion: Motion,
}

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    /// It plays once somebody is watching.
    Cued,
    Paused,
    /// At the moment `since`, the stream's own time was `from`.
    Playing {
        since: Instant,
        from: Duration,
    },
    /// It shows each burst as soon as there is one.
    AtEnd,
}

impl Timeline {
    pub fn new(speed: f64) -> Self {
        Self { bursts: Vec::new(), speed, position: 0, motion: Motion::AtEnd }
    }

    pub fn bursts(&self) -> &[Burst] {
        &self.bursts
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.motion, Motion::Playing { .. })
    }

    /// Whether the stream has ended by the position.
    pub fn is_finished(&self) -> bool {
        self.bursts[..self.position].last().is_some_and(|last| last.text.trim_end().ends_with("[DONE]"))
    }

    /// The stream's own time once this many bursts have been sent.
    pub fn time_at(&self, position: usize) -> Duration {
        self.bursts[..position].last().map_or(Duration::ZERO, |burst| burst.at)
    }

    pub fn push(&mut self, burst: Burst) {
        self.bursts.push(burst);
    }

    /// Takes another stream, and goes to its end.
    pub fn replace(&mut self, bursts: Vec<Burst>) {
        self.bursts = bursts;
        self.seek(usize::MAX);
    }

    /// Goes to the start, to wait for [`Timeline::watch`].
    pub fn cue(&mut self) {
        self.seek(1);
        self.motion = Motion::Cued;
    }

    pub fn watch(&mut self) {
        if self.motion == Motion::Cued {
            self.toggle();
        }
    }

    /// Stops at a position. There is no message before the first burst, so that is the least.
    pub fn seek(&mut self, position: usize) {
        self.position = position.max(1).min(self.bursts.len());
        self.motion = if self.position == self.bursts.len() { Motion::AtEnd } else { Motion::Paused };
    }

    /// Plays or pauses. From the end, it plays from the start.
    pub fn toggle(&mut self) {
        if self.is_playing() {
            return self.seek(self.position);
        } else if self.motion == Motion::AtEnd {
            self.seek(1);
        }
        self.motion = Motion::Playing { since: Instant::now(), from: self.time_at(self.position) };
    }

    /// Moves past the bursts that are due, and gives the position.
    pub fn advance(&mut self) -> usize {
        if let Some(now) = self.now() {
            self.position = self.position.max(self.bursts.partition_point(|burst| burst.at <= now));
        }
        if self.motion == Motion::AtEnd || self.position == self.bursts.len() {
            self.seek(usize::MAX);
        }
        self.position
    }

    /// How long until [`Timeline::advance`] will move by itself.
    pub fn time_to_next(&self) -> Option<Duration> {
        Some(self.bursts.get(self.position)?.at.saturating_sub(self.now()?).div_f64(self.speed))
    }

    fn now(&self) -> Option<Duration> {
        let Motion::Playing { since, from } = self.motion else { return None };
        Some(from + since.elapsed().mul_f64(self.speed))
    }
}
