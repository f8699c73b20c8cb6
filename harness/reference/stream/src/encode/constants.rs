//! Edits to the constants.

use serde::ser::{Serialize, Serializer};
use serde_json::Value;

use super::Encoding;
use super::batch::Batch;
use super::text::SentText;

const CONSTANTS: &str = "/message/metadata/model_dil_v2/constants";

/// The constants as they were last sent.
#[derive(Debug, Default)]
pub(super) struct SentConstants(Vec<Sent>);

#[derive(Debug)]
enum Sent {
    /// Text that the compact encoding edits in place.
    Text(SentText),
    Whole(Value),
}

impl SentConstants {
    /// Brings them up to `new`, whose values before `start` have not changed.
    pub fn update(&mut self, batch: &mut Batch, encoding: Encoding, new: &[Value], start: usize) {
        let remember = |value: &Value| match value {
            Value::String(text) if encoding == Encoding::Compact => Sent::Text(SentText::new(text)),
            _ => Sent::Whole(value.clone()),
        };
        let sent = &mut self.0;
        let start = start.min(new.len()).min(sent.len());
        if new.len() < sent.len() && encoding == Encoding::Production {
            sent.truncate(start);
            sent.extend(new[start..].iter().map(remember));
            return batch.at(CONSTANTS).replace(&Keyed(new, 0..new.len()));
        }
        for index in (new.len()..sent.len()).rev() {
            batch.at(CONSTANTS).index(index).remove();
        }
        sent.truncate(new.len());

        let mut replaced = Vec::new();
        for (index, (sent, value)) in (start..).zip(sent[start..].iter_mut().zip(&new[start..])) {
            match (&mut *sent, value) {
                (Sent::Text(sent), Value::String(text)) => {
                    sent.update(batch.at(CONSTANTS).index(index), encoding, text, 0);
                }
                (Sent::Whole(sent), _) if sent == value => {}
                _ => {
                    *sent = remember(value);
                    replaced.push(index);
                }
            }
        }
        let added = sent.len()..new.len();
        sent.extend(new[added.clone()].iter().map(remember));
        if !replaced.is_empty() || !added.is_empty() {
            batch.at(CONSTANTS).append(&Keyed(new, replaced.iter().copied().chain(added)));
        }
    }
}

/// Some of the constants, keyed by index.
struct Keyed<'a, I>(&'a [Value], I);

impl<I: Iterator<Item = usize> + Clone> Serialize for Keyed<'_, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.1.clone().map(|index| (index, &self.0[index])))
    }
}
