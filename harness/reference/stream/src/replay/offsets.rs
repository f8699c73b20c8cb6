//! Turning `truncate`'s UTF-16 lengths into byte offsets without counting from the start each time.

use std::collections::VecDeque;

/// How many strings are remembered. A stream cuts only a few at a time: the program, the fallback, the open text.
const REMEMBERED: usize = 8;

/// The place of the last cut in each recently cut string, oldest first. The next cut is near it, so a
/// stream that cuts a long program at every token is still linear.
#[derive(Debug, Clone, Default)]
pub(super) struct Offsets(VecDeque<Mark>);

#[derive(Debug, Clone)]
struct Mark {
    path: String,
    bytes: usize,
    units: usize,
}

impl Offsets {
    /// Where the string at `path` has `units` UTF-16 units, or its end. The caller cuts it there.
    pub fn byte_offset(&mut self, path: &str, text: &str, units: usize) -> Result<usize, String> {
        let known = self.0.iter().rposition(|mark| mark.path == path).and_then(|index| self.0.remove(index));
        let mut mark = known.unwrap_or_else(|| Mark { path: path.to_owned(), bytes: 0, units: 0 });
        let (mut before, mut after) = (text[..mark.bytes].chars(), text[mark.bytes..].chars());
        while mark.units > units
            && let Some(character) = before.next_back()
        {
            mark.bytes -= character.len_utf8();
            mark.units -= character.len_utf16();
            after = text[mark.bytes..].chars();
        }
        while mark.units < units
            && let Some(character) = after.next()
        {
            mark.bytes += character.len_utf8();
            mark.units += character.len_utf16();
        }
        if mark.units > units {
            return Err(format!("length {units} is in the middle of a surrogate pair"));
        }
        let offset = mark.bytes;
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back(mark);
        Ok(offset)
    }

    /// Forgets the strings at and below a path, which may no longer begin as they did.
    pub fn forget(&mut self, path: &str) {
        self.0.retain(|mark| !mark.path.starts_with(path));
    }
}
