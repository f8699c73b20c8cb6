//! The edits of one update, written straight to JSON.

use std::ops::Range;

use serde::Serialize;

use crate::protocol::Operation;

/// A list of edits, and the path of the next one. Its buffers are reused from one update to the next.
#[derive(Debug, Default)]
pub(super) struct Batch {
    /// The items, each followed by a comma.
    items: Vec<u8>,
    count: usize,
    /// The last item's path and value in `items`, and its operation.
    last: Option<(Range<usize>, Operation, Range<usize>)>,
    /// Already escaped for a pointer and for JSON.
    path: String,
}

/// The parts of an event, as JSON text. An empty value is none.
pub(super) struct TopLevel<'a> {
    pub path: &'a [u8],
    pub operation: Operation,
    pub value: &'a [u8],
}

impl Batch {
    pub fn clear(&mut self) {
        self.items.clear();
        (self.count, self.last) = (0, None);
    }

    /// What to send: a lone edit as itself, several as the items of a `patch`, less their brackets.
    pub fn top_level(&self) -> Option<TopLevel<'_>> {
        let (path, operation, value) = self.last.clone()?;
        Some(if self.count == 1 {
            TopLevel { path: &self.items[path], operation, value: &self.items[value] }
        } else {
            TopLevel { path: b"", operation: Operation::Patch, value: &self.items[..self.items.len() - 1] }
        })
    }

    /// Starts a path. `pointer` has nothing to escape.
    pub fn at(&mut self, pointer: &str) -> &mut Self {
        self.path.clear();
        self.path.push_str(pointer);
        self
    }

    /// Extends the path by a key that has nothing to escape.
    pub fn field(&mut self, name: &str) -> &mut Self {
        self.path.push('/');
        self.path.push_str(name);
        self
    }

    /// Extends the path by any key.
    pub fn key(&mut self, key: &str) -> &mut Self {
        let quoted = serde_json::Value::from(key.replace('~', "~0").replace('/', "~1")).to_string();
        self.field(&quoted[1..quoted.len() - 1])
    }

    pub fn index(&mut self, index: usize) -> &mut Self {
        self.field(itoa::Buffer::new().format(index))
    }

    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) {
        self.push(Operation::Add, Some(value));
    }

    pub fn replace(&mut self, value: &(impl Serialize + ?Sized)) {
        self.push(Operation::Replace, Some(value));
    }

    pub fn append(&mut self, value: &(impl Serialize + ?Sized)) {
        self.push(Operation::Append, Some(value));
    }

    pub fn truncate(&mut self, length: usize) {
        self.push(Operation::Truncate, Some(&length));
    }

    pub fn remove(&mut self) {
        self.push(Operation::Remove, None::<&()>);
    }

    fn push(&mut self, operation: Operation, value: Option<&(impl Serialize + ?Sized)>) {
        let items = &mut self.items;
        items.extend_from_slice(br#"{"p":""#);
        let path = items.len()..items.len() + self.path.len();
        items.extend_from_slice(self.path.as_bytes());
        items.extend_from_slice(br#"","o":""#);
        items.extend_from_slice(operation.name().as_bytes());
        items.extend_from_slice(if value.is_some() { br#"","v":"# } else { br#"""# });
        let value_start = items.len();
        if let Some(value) = value {
            serde_json::to_writer(&mut *items, value).expect("a message's fields are JSON");
        }
        self.last = Some((path, operation, value_start..items.len()));
        items.extend_from_slice(b"},");
        self.count += 1;
    }
}
