//! Walking a JSON file of any size, one conversation or HAR entry at a time.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::marker::PhantomData;

use anyhow::{Context, Result, anyhow};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::value::RawValue;

use super::har::Har;
use super::tree::Item;
use super::{CONVERSATION_BYTES, Conversation, Revisions};

pub(super) fn read(
    input: impl Read,
    revisions: Revisions,
    each: &mut dyn FnMut(Conversation) -> Result<()>,
) -> Result<()> {
    let item_bytes = Cell::new(0);
    let mut har = Har::new(revisions);
    let (mut count, mut failure) = (0, None);
    let mut take_item = |item: Item| {
        count += 1;
        let conversation =
            item.into_conversation().with_context(|| format!("item {count} is not a conversation"));
        failure = conversation.and_then(&mut *each).err();
        failure.is_none()
    };
    let file = File { item_bytes: &item_bytes, take_item: &mut take_item, har: &mut har };
    let reader = BufReader::with_capacity(1 << 16, Limited { input, item_bytes: &item_bytes });
    let mut deserializer = serde_json::Deserializer::from_reader(reader);
    let outcome = deserializer.deserialize_any(file).and_then(|()| deserializer.end());
    match (failure, outcome) {
        (Some(failure), _) => Err(failure),
        (None, Err(error)) if error.is_io() => Err(io::Error::from(error).into()),
        (None, Err(error)) if error.is_eof() => Err(anyhow!("the JSON is cut short: {error}")),
        // serde_json tells this error from others only by its words.
        (None, Err(error)) if error.to_string().starts_with("invalid unicode code point") => {
            Err(anyhow!("this is not UTF-8 (line {}): save it as UTF-8", error.line()))
        }
        (None, Err(error)) => {
            Err(anyhow!("this is not the JSON of a conversation, export or HAR file: {error}"))
        }
        (None, Ok(())) => har.into_conversations().into_iter().try_for_each(each),
    }
}

/// Fails once too much has been read since `item_bytes` was last cleared.
struct Limited<'a, R> {
    input: R,
    item_bytes: &'a Cell<usize>,
}

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.item_bytes.get() > CONVERSATION_BYTES {
            let limit = CONVERSATION_BYTES >> 20;
            return Err(io::Error::other(format!(
                "one conversation or HAR entry is past the limit of {limit} MiB"
            )));
        }
        self.input.read(buffer).inspect(|length| self.item_bytes.update(|bytes| bytes + length))
    }
}

/// The whole file: a list of items, one item, or a HAR file's `log`.
struct File<'a> {
    item_bytes: &'a Cell<usize>,
    /// Gives false to stop.
    take_item: &'a mut dyn FnMut(Item) -> bool,
    har: &'a mut Har,
}

impl<'de> Visitor<'de> for File<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        Each { item_bytes: self.item_bytes, take: self.take_item, item: PhantomData }.visit_seq(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (mut item, mut is_har) = (Item::default(), false);
        // The file may be one message, with nothing round it.
        let mut bare = BTreeMap::<String, Box<RawValue>>::new();
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "id" | "author" | "content" | "metadata" | "status" | "recipient" => {
                    bare.insert(key, map.next_value()?);
                }
                "title" => item.title = map.next_value()?,
                "conversation_id" => item.conversation_id = map.next_value()?,
                "current_node" => item.current_node = map.next_value()?,
                "mapping" => item.mapping = map.next_value()?,
                "message" => item.message = map.next_value()?,
                "log" => {
                    is_har = true;
                    map.next_value_seed(Log { item_bytes: self.item_bytes, har: self.har })?;
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        if item.message.is_none() && bare.contains_key("author") {
            item.message = Some(serde_json::value::to_raw_value(&bare).map_err(Error::custom)?);
        }
        item.id = bare.remove("id");
        if is_har || (self.take_item)(item) { Ok(()) } else { Err(Error::custom("stopped")) }
    }
}

struct Log<'a> {
    item_bytes: &'a Cell<usize>,
    har: &'a mut Har,
}

impl<'de> DeserializeSeed<'de> for Log<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Log<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a HAR log")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if key == "entries" {
                let take = |entry| {
                    self.har.take(entry);
                    true
                };
                map.next_value_seed(Each { item_bytes: self.item_bytes, take, item: PhantomData })?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// A list whose items are handed over as they are read.
struct Each<'a, T, F> {
    item_bytes: &'a Cell<usize>,
    take: F,
    item: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>, F: FnMut(T) -> bool> DeserializeSeed<'de> for Each<'_, T, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: Deserialize<'de>, F: FnMut(T) -> bool> Visitor<'de> for Each<'_, T, F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.item_bytes.set(0);
            if !(self.take)(item) {
                return Err(Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
