//! Cutting a source into the pieces that a model would send.

use std::iter;
use std::num::NonZeroUsize;
use std::str::FromStr;

/// A way to cut a source. It parses from `token`, a number, `random` or `random:SEED`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chunking {
    /// The tokens of o200k, the vocabulary of ChatGPT's models. A token can end inside a character.
    #[cfg(feature = "tokens")]
    Tokens,
    /// This many code points at a time.
    Fixed(NonZeroUsize),
    /// From 1 to 64 bytes at a time, mostly few. A cut can fall inside a character.
    Random {
        /// The same seed gives the same cuts.
        seed: u64,
    },
}

impl Chunking {
    /// The pieces, none empty, which together are the source.
    pub fn cut(self, source: &str) -> Vec<&[u8]> {
        match self {
            #[cfg(feature = "tokens")]
            Self::Tokens => split(source, token_lengths(source)),
            Self::Fixed(size) => {
                let mut rest = source;
                let lengths = iter::repeat_with(|| {
                    let length = rest.char_indices().nth(size.get()).map_or(rest.len(), |(end, _)| end);
                    rest = &rest[length..];
                    length
                });
                split(source, lengths)
            }
            Self::Random { seed } => {
                let mut random = fastrand::Rng::with_seed(seed);
                let lengths = iter::repeat_with(|| {
                    let longest = 1 << random.u8(0..=6);
                    usize::from(random.u8(1..=longest))
                });
                split(source, lengths)
            }
        }
    }
}

impl FromStr for Chunking {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let chunking = match text {
            #[cfg(feature = "tokens")]
            "token" => Some(Self::Tokens),
            "random" => Some(Self::Random { seed: 0 }),
            _ => match text.strip_prefix("random:") {
                Some(seed) => seed.parse().ok().map(|seed| Self::Random { seed }),
                None => text.parse().ok().map(Self::Fixed),
            },
        };
        chunking.ok_or_else(|| {
            "expected `token`, a number of code points from 1, `random` or `random:SEED`".into()
        })
    }
}

fn split(source: &str, lengths: impl Iterator<Item = usize>) -> Vec<&[u8]> {
    let mut rest = source.as_bytes();
    lengths
        .map_while(|length| rest.split_off(..length.min(rest.len())).filter(|piece| !piece.is_empty()))
        .collect()
}

#[cfg(feature = "tokens")]
fn token_lengths(source: &str) -> impl Iterator<Item = usize> {
    let vocabulary = tiktoken_rs::o200k_base_singleton();
    let mut rest = source;
    let stretches = iter::from_fn(move || {
        let stretch;
        (stretch, rest) = rest.split_at(stretch_length(rest));
        (!stretch.is_empty()).then_some(stretch)
    });
    stretches
        .flat_map(|stretch| vocabulary.encode_ordinary(stretch))
        .map(|token| vocabulary.decode_bytes(&[token]).expect("the vocabulary has its own tokens").len())
}

/// The tokenizer's regular expression panics on a very long run of one kind of character, so it gets the text in
/// stretches. Where it can, a stretch ends between a letter and a space or line break, which no token spans.
#[cfg(feature = "tokens")]
fn stretch_length(text: &str) -> usize {
    const LONGEST: usize = 32 << 10;
    let Some(window) = text.as_bytes().get(..=LONGEST) else { return text.len() };
    let word_end =
        window.windows(2).rposition(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_whitespace());
    word_end.map_or_else(|| text.floor_char_boundary(LONGEST), |letter| letter + 1)
}
