use std::ops::RangeInclusive;

use arbitrary::Unstructured;

/// A source of choices: endless from a seed, or as many as a fuzzer's bytes hold.
///
/// Dice that have run out always give the lowest value, so the first alternative of a recursive choice must not
/// recurse.
#[derive(Debug)]
pub struct Dice<'a>(Supply<'a>);

#[derive(Debug)]
enum Supply<'a> {
    Seed(fastrand::Rng),
    Bytes(Unstructured<'a>),
}

impl<'a> From<Unstructured<'a>> for Dice<'a> {
    fn from(input: Unstructured<'a>) -> Self {
        Self(Supply::Bytes(input))
    }
}

impl<'a> Dice<'a> {
    /// Dice that read their choices from bytes.
    pub fn new(bytes: &'a [u8]) -> Self {
        Unstructured::new(bytes).into()
    }

    /// Dice that never run out, and give the same choices on every platform.
    pub fn seeded(seed: u64) -> Self {
        Self(Supply::Seed(fastrand::Rng::with_seed(seed)))
    }

    /// Whether they have run out.
    pub fn is_empty(&self) -> bool {
        matches!(&self.0, Supply::Bytes(input) if input.is_empty())
    }

    /// A number of the range.
    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        let range = *range.start() as u64..=*range.end() as u64;
        let lowest = *range.start();
        (match &mut self.0 {
            Supply::Seed(rng) => rng.u64(range),
            Supply::Bytes(input) => input.int_in_range(range).unwrap_or(lowest),
        }) as usize
    }

    /// A number under `bound`, which is not zero.
    pub fn below(&mut self, bound: usize) -> usize {
        self.within(0..=bound - 1)
    }

    /// True once in so many times.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == times - 1
    }

    /// One of the items, of which there are some.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// A character boundary of the text.
    pub fn boundary(&mut self, text: &str) -> usize {
        text.floor_char_boundary(self.within(0..=text.len()))
    }
}
