//! A conversation's JSON: a tree of messages, one of whose branches is current.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Conversation, Message};

/// A conversation, or one document of a stream. Messages stay unparsed, so that one bad message costs only itself.
#[derive(Default, Deserialize)]
#[serde(expecting = "a conversation")]
pub(super) struct Item {
    pub title: Option<Box<RawValue>>,
    pub id: Option<Box<RawValue>>,
    pub conversation_id: Option<Box<RawValue>>,
    pub current_node: Option<String>,
    pub mapping: Option<BTreeMap<String, Node>>,
    pub message: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a node of a conversation's mapping")]
pub(super) struct Node {
    parent: Option<String>,
    message: Option<Box<RawValue>>,
}

impl Item {
    pub fn into_conversation(self) -> Result<Conversation> {
        let title = self.title.and_then(|title| serde_json::from_str(title.get()).ok());
        let mut conversation = Conversation { title, ..Conversation::default() };
        let Some(mapping) = self.mapping else {
            let message = self.message.context("it has no `mapping`, `message` or `log`")?;
            conversation.messages.push(Message::new(dil_stream::parse_json(message.get())?));
            return Ok(conversation);
        };

        conversation.is_whole = true;
        conversation.id =
            [self.conversation_id, self.id].into_iter().find_map(|id| serde_json::from_str(id?.get()).ok());
        let mut nodes = BTreeMap::new();
        for (id, node) in mapping {
            let parsed = node.message.map(|message| dil_stream::parse_json(message.get())).transpose();
            let message = parsed.unwrap_or_else(|error| {
                conversation.faults.push(format!("message {id:?} was left out: {error}"));
                None
            });
            nodes.insert(id, (node.parent, message.map(Message::new)));
        }
        let mut next = self.current_node.filter(|id| nodes.contains_key(id)).or_else(|| {
            let times =
                nodes.iter().filter_map(|(id, (_, message))| Some((id, message.as_ref()?.create_time)));
            times.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(newest, _)| newest.clone())
        });
        // Each node is taken out as it is passed, so a cycle of parents ends too.
        while let Some((parent, message)) = next.and_then(|id| nodes.remove(&id)) {
            conversation.messages.extend(message);
            next = parent;
        }
        conversation.messages.reverse();
        conversation.other_branches = nodes.into_values().filter_map(|(_, message)| message).collect();
        conversation.other_branches.sort_by(|a, b| a.create_time.total_cmp(&b.create_time));
        Ok(conversation)
    }
}
