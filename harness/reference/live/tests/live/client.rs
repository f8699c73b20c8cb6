//! Speaks as the page's script does, and keeps a tree in place of the DOM.

use std::time::{Duration, Instant};

use dil_reconciler::{NodeRef, Op, Tree};
use serde_json::{Value, json};

pub struct Client<'a> {
    post: Box<dyn Fn(&str) -> String + 'a>,
    cursor: Value,
    pub tree: Tree,
    pub messages: Vec<Value>,
    pub resets: usize,
}

impl<'a> Client<'a> {
    pub fn open(post: impl Fn(&str) -> String + 'a) -> Self {
        let (cursor, tree) = (Value::Null, Tree::default());
        let mut client = Self { post: Box::new(post), cursor, tree, messages: Vec::new(), resets: 0 };
        client.poll();
        client
    }

    fn ask(&self, request: Value) -> Value {
        serde_json::from_str(&(self.post)(&request.to_string())).unwrap()
    }

    pub fn poll(&mut self) {
        let changes = self.ask(json!({"cursor": self.cursor}));
        self.cursor = changes["cursor"].clone();
        if changes["reset"] == true {
            self.tree = Tree::default();
            self.resets += 1;
        }
        for batch in changes["batches"].as_array().unwrap() {
            self.tree.apply(&serde_json::from_value::<Vec<Op>>(batch["ops"].clone()).unwrap()).unwrap();
            self.messages.extend_from_slice(batch["messages"].as_array().unwrap());
        }
    }

    pub fn wait_for(&mut self, text: &str) {
        let end = Instant::now() + Duration::from_secs(60);
        while !self.text().contains(text) {
            assert!(Instant::now() < end, "{text:?} never came: the page has {:?}", self.text());
            self.poll();
        }
    }

    /// Sends events, catches up with their effects, and gives their actions.
    pub fn send(&mut self, events: Value) -> Value {
        let answer = self.ask(json!({"cursor": self.cursor, "events": events}));
        if answer["cursor"] != self.cursor {
            self.poll();
        }
        answer["actions"].clone()
    }

    pub fn text(&self) -> String {
        self.tree.root().text_content()
    }

    pub fn find(&self, tag: &str) -> NodeRef<'_> {
        self.tree.find(tag, 0).unwrap_or_else(|| panic!("no {tag} in {:?}", self.tree.to_json()))
    }

    pub fn attribute(&self, tag: &str, name: &str) -> &str {
        self.find(tag).prop(name).and_then(|value| value.as_str()).unwrap()
    }

    /// The id of the first such element's handler.
    pub fn handler(&self, tag: &str, event: &str) -> Value {
        serde_json::from_str::<Value>(self.attribute(tag, &format!("data-d-on-{event}"))).unwrap()[0].take()
    }
}
