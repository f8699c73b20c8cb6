//! Where a child stands among the nested arrays, fragments and components that fill one element.

use std::hash::{Hash, Hasher};

use dil_reconciler::Key;
use rustc_hash::FxHasher;

/// A path of indexes and keys, hashed.
///
/// Trailing zeros do not count. So a lone node is the same node once a sibling has arrived and a fragment holds
/// both, which happens all the time while a source streams.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::worker) struct Place {
    hash: u64,
    trailing_zeros: u32,
}

impl Place {
    pub fn at(self, index: usize) -> Self {
        match index {
            0 => Self { trailing_zeros: self.trailing_zeros + 1, ..self },
            _ => Self { hash: mix(self.hash, (self.trailing_zeros, index)), trailing_zeros: 0 },
        }
    }

    pub fn keyed(self, key: Key) -> Self {
        Self { hash: mix(!self.hash, key), trailing_zeros: 0 }
    }

    pub fn key(self) -> Key {
        Key(self.hash)
    }
}

/// The fast hasher is nearly linear, so its result is scrambled as SplitMix64 does before it is chained.
pub(super) fn mix(seed: u64, value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    let mut bits = (seed.rotate_left(23) ^ hasher.finish()).wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
