//! The operations.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Str, Value};

/// Names a node. Ids start at 1 and are never used again.
pub type NodeId = u32;
/// The node that is always there.
pub const ROOT: NodeId = 0;

/// One change to a tree. In JSON it is an object whose `op` is the variant's name in camel case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's sentence names its fields")]
pub enum Op {
    /// Makes an element with no props, children or parent.
    Create {
        node: NodeId,
        #[serde(rename = "type")]
        type_name: Str,
    },
    /// Makes a text node with no parent.
    CreateText { node: NodeId, text: Str },
    /// Removes a node and all that is in it. Its descendants may be destroyed later in the same batch, to no effect.
    Destroy { node: NodeId },
    /// Takes the node out of the parent if it is there, then puts it in so that its index is `index`.
    Place { node: NodeId, parent: NodeId, index: u32 },
    /// Sets a prop, or removes it if the value is undefined.
    Set {
        node: NodeId,
        name: Str,
        #[serde(default, skip_serializing_if = "Value::is_undefined")]
        value: Value,
    },
    /// Changes a text node.
    SetText { node: NodeId, text: Str },
    /// Gives an element opaque children, which have no ids: they become its `children` prop. The reconciler never
    /// sends it.
    SetChildren { node: NodeId, value: Value },
}

impl Op {
    /// The node that it concerns.
    pub fn node(&self) -> NodeId {
        let (Self::Create { node, .. }
        | Self::CreateText { node, .. }
        | Self::Destroy { node }
        | Self::Place { node, .. }
        | Self::Set { node, .. }
        | Self::SetText { node, .. }
        | Self::SetChildren { node, .. }) = self;
        *node
    }
}

/// One line, such as `SET #9 value = 8`. Line breaks in text are escaped.
impl fmt::Display for Op {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &str| serde_json::Value::from(text);
        match self {
            Self::Create { node, type_name } => write!(out, "CREATE #{node} {}", type_name.escape_debug()),
            Self::CreateText { node, text } => write!(out, "CREATE #{node} {}", quoted(text)),
            Self::Destroy { node } => write!(out, "DESTROY #{node}"),
            Self::Place { node, parent, index } => write!(out, "PLACE #{node} under #{parent} at {index}"),
            Self::Set { node, name, value } => {
                write!(out, "SET #{node} {} = ", name.escape_debug())?;
                match value {
                    Value::Undefined => out.write_str("undefined"),
                    Value::Function(id) => write!(out, "fn#{id}"),
                    _ => write!(out, "{}", value.to_json()),
                }
            }
            Self::SetText { node, text } => write!(out, "TEXT #{node} {}", quoted(text)),
            Self::SetChildren { node, value } => write!(out, "CHILDREN #{node} {}", value.to_json()),
        }
    }
}
