//! Edits to a string that the client has.

use super::Encoding;
use super::batch::Batch;
use crate::protocol::utf16_len;

/// A `truncate` item is about this long, so keeping less than this saves nothing.
const WORTH_KEEPING: usize = 64;

/// A string as it was last sent, and its length as `truncate` counts it.
#[derive(Debug, Default)]
pub(super) struct SentText {
    text: String,
    units: usize,
}

impl SentText {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), units: utf16_len(text) }
    }

    /// Brings the string at the batch's path up to `new`, and says whether it changed. The first `unchanged`
    /// bytes are known to be the same and are not read, so the cost is that of what follows them.
    pub fn update(&mut self, batch: &mut Batch, encoding: Encoding, new: &str, unchanged: usize) -> bool {
        let unchanged = unchanged.min(self.text.len()).min(new.len());
        let same = common_prefix(&self.text.as_bytes()[unchanged..], &new.as_bytes()[unchanged..]);
        let kept = new.floor_char_boundary(unchanged + same);
        let (gone, added) = (&self.text[kept..], &new[kept..]);
        self.units -= utf16_len(gone);
        match (gone.is_empty(), added.is_empty()) {
            (true, true) => return false,
            (true, false) => batch.append(added),
            _ if encoding == Encoding::Production || kept < WORTH_KEEPING => batch.replace(new),
            (false, true) => batch.truncate(self.units),
            (false, false) => {
                batch.truncate(self.units);
                batch.append(added);
            }
        }
        self.units += utf16_len(added);
        self.text.truncate(kept);
        self.text.push_str(added);
        true
    }
}

fn common_prefix(old: &[u8], new: &[u8]) -> usize {
    if new.starts_with(old) {
        return old.len();
    }
    old.iter().zip(new).take_while(|(old, new)| old == new).count()
}
