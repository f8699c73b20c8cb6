//! The tree that operations build, and how it is read.

use std::collections::HashSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::value::{Entries, find};
use crate::{Node, NodeId, Op, Props, ROOT, Reconciler, Str, Value};

/// What a host shows: the result of every operation so far. See [`Tree::apply`].
///
/// It serialises to an array of the root's children. A node is a string or `{type, props, children}`.
#[derive(Debug, Clone)]
pub struct Tree {
    pub(crate) nodes: FxHashMap<NodeId, Entry>,
    pub(crate) known_types: Option<Arc<HashSet<Str>>>,
    /// The greatest id of any earlier batch.
    pub(crate) last_id: NodeId,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Entry {
    /// An element's type, or a text node's text.
    pub label: Str,
    pub is_text: bool,
    pub props: Props,
    pub children: Vec<NodeId>,
    pub parent: Option<NodeId>,
    /// Zero for the root, and for a new node until its batch ends.
    pub depth: usize,
}

/// A node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    tree: &'a Tree,
    id: NodeId,
    entry: &'a Entry,
}

impl Default for Tree {
    /// An empty tree that takes elements of any type.
    fn default() -> Self {
        Self { nodes: FxHashMap::from_iter([(ROOT, Entry::default())]), known_types: None, last_id: ROOT }
    }
}

impl Tree {
    /// An empty tree that refuses elements of any other type.
    pub fn with_types(known_types: Arc<HashSet<Str>>) -> Self {
        Self { known_types: Some(known_types), ..Self::default() }
    }

    /// The tree that has these nodes under its root. Functions are numbered afresh.
    pub fn from_nodes(nodes: Vec<Node>) -> Result<Self, crate::ApplyError> {
        let mut tree = Self::default();
        tree.apply(&Reconciler::default().diff(nodes))?;
        Ok(tree)
    }

    /// The root, whose type is the empty string.
    pub fn root(&self) -> NodeRef<'_> {
        self.at(ROOT)
    }

    /// The node with this id, if it is in the tree.
    pub fn node(&self, id: NodeId) -> Option<NodeRef<'_>> {
        self.nodes.get(&id).map(|entry| NodeRef { tree: self, id, entry })
    }

    /// The `nth` element of a type in document order, from 0.
    pub fn find(&self, type_name: &str, nth: usize) -> Option<NodeRef<'_>> {
        self.root().descendants().filter(|node| node.type_name() == Some(type_name)).nth(nth)
    }

    /// The greatest id that any node has had.
    pub fn last_id(&self) -> NodeId {
        self.last_id
    }

    /// The operations that build this tree, with its ids, from an empty one.
    pub fn to_ops(&self) -> Vec<Op> {
        let mut ops = Vec::new();
        let mut counts = FxHashMap::<NodeId, u32>::default();
        for NodeRef { id: node, entry, .. } in self.root().descendants() {
            let label = entry.label.clone();
            ops.push(match entry.is_text {
                true => Op::CreateText { node, text: label },
                false => Op::Create { node, type_name: label },
            });
            ops.extend(entry.props.iter().cloned().map(|(name, value)| Op::Set { node, name, value }));
            let parent = entry.parent.unwrap_or(ROOT);
            let count = counts.entry(parent).or_default();
            ops.push(Op::Place { node, parent, index: *count });
            *count += 1;
        }
        ops
    }

    /// The JSON of the root's children.
    pub fn to_json(&self) -> Vec<serde_json::Value> {
        self.root().children().map(NodeRef::to_json).collect()
    }

    fn at(&self, id: NodeId) -> NodeRef<'_> {
        NodeRef { tree: self, id, entry: &self.nodes[&id] }
    }
}

impl<'a> NodeRef<'a> {
    /// Its id, which it keeps for as long as it is in the tree.
    pub fn id(self) -> NodeId {
        self.id
    }

    /// The type of an element.
    pub fn type_name(self) -> Option<&'a str> {
        (!self.entry.is_text).then_some(&*self.entry.label)
    }

    /// The text of a text node.
    pub fn text(self) -> Option<&'a str> {
        self.entry.is_text.then_some(&*self.entry.label)
    }

    /// Its props, in the order first set. None is undefined.
    pub fn props(self) -> &'a [(Str, Value)] {
        &self.entry.props
    }

    /// One prop.
    pub fn prop(self, name: &str) -> Option<&'a Value> {
        find(&self.entry.props, name)
    }

    /// Its parent, unless it is the root.
    pub fn parent(self) -> Option<Self> {
        self.entry.parent.map(|id| self.tree.at(id))
    }

    /// Its children.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone + use<'a> {
        self.entry.children.iter().map(move |&id| self.tree.at(id))
    }

    /// Its children's ids.
    pub fn child_ids(self) -> &'a [NodeId] {
        &self.entry.children
    }

    /// Every node inside it, in document order.
    pub fn descendants(self) -> impl Iterator<Item = Self> + use<'a> {
        let mut open = vec![self.children()];
        std::iter::from_fn(move || {
            loop {
                if let Some(node) = open.last_mut()?.next() {
                    open.push(node.children());
                    return Some(node);
                }
                open.pop();
            }
        })
    }

    /// All the text of it and in it.
    pub fn text_content(self) -> String {
        std::iter::once(self).chain(self.descendants()).filter_map(Self::text).collect()
    }

    /// Its JSON form.
    pub fn to_json(self) -> serde_json::Value {
        if let Some(text) = self.text() {
            return text.into();
        }
        let props = self.props().iter().map(|(name, value)| (name.to_string(), value.to_json()));
        let mut element = serde_json::Map::with_capacity(3);
        element.insert("type".into(), (*self.entry.label).into());
        element.insert("props".into(), props.collect::<serde_json::Map<_, _>>().into());
        let mut children = Vec::with_capacity(self.entry.children.len());
        for child in self.children() {
            children.push(crate::descend(|| child.to_json()));
        }
        element.insert("children".into(), children.into());
        element.into()
    }

    pub(crate) fn entry(self) -> &'a Entry {
        self.entry
    }
}

impl std::fmt::Debug for NodeRef<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "#{} {:?}", self.id, self.entry.label)
    }
}

struct Children<'a>(NodeRef<'a>);

impl Serialize for Children<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::descend(|| serializer.collect_seq(self.0.children()))
    }
}

impl Serialize for NodeRef<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(text) = self.text() {
            return serializer.serialize_str(text);
        }
        let mut element = serializer.serialize_struct("Element", 3)?;
        element.serialize_field("type", &self.entry.label)?;
        element.serialize_field("props", &Entries(self.props()))?;
        element.serialize_field("children", &Children(*self))?;
        element.end()
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Children(self.root()).serialize(serializer)
    }
}
