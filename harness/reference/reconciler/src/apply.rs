//! The applier. It trusts nothing about the operations.

use rustc_hash::FxHashSet;

use crate::tree::Entry;
use crate::{MAX_TREE_DEPTH, NodeId, Op, ROOT, Str, Tree, Value};

/// Why a batch is impossible.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ApplyError {
    #[error("node {0} does not exist")]
    UnknownNode(NodeId),
    #[error("the id {0} is in use, or not above those of earlier batches")]
    UsedId(NodeId),
    #[error("{0:?} is not a known type")]
    UnknownType(Str),
    #[error("the root cannot be changed, moved or destroyed")]
    Root,
    #[error("node {0} is text, where an element is due")]
    NotAnElement(NodeId),
    #[error("node {0} is an element, where text is due")]
    NotText(NodeId),
    #[error("node {0} has another parent")]
    OtherParent(NodeId),
    #[error("node {parent} has no place {index}")]
    BadIndex { parent: NodeId, index: u32 },
    #[error("node {0} is left outside the tree")]
    Unplaced(NodeId),
    #[error("node {0} is inside itself, or more than {MAX_TREE_DEPTH} deep")]
    TooDeep(NodeId),
}

impl Tree {
    /// Applies one batch. After an error the tree is empty, since half a batch means nothing.
    pub fn apply(&mut self, ops: &[Op]) -> Result<(), ApplyError> {
        self.nodes
            .reserve(ops.iter().filter(|op| matches!(op, Op::Create { .. } | Op::CreateText { .. })).count());
        let mut applier = Applier {
            tree: self,
            created: Vec::new(),
            destroyed: FxHashSet::default(),
            went_with_ancestor: FxHashSet::default(),
            stale_parents: FxHashSet::default(),
        };
        let result = ops.iter().try_for_each(|op| applier.apply(op)).and_then(|()| applier.finish());
        if result.is_err() {
            self.nodes = Self::default().nodes;
        }
        result
    }
}

struct Applier<'a> {
    tree: &'a mut Tree,
    created: Vec<NodeId>,
    destroyed: FxHashSet<NodeId>,
    went_with_ancestor: FxHashSet<NodeId>,
    /// Their lists still name destroyed children. Sweeping each once keeps the clearing of a long list linear.
    stale_parents: FxHashSet<NodeId>,
}

impl Applier<'_> {
    fn apply(&mut self, op: &Op) -> Result<(), ApplyError> {
        if op.node() == ROOT {
            return Err(ApplyError::Root);
        }
        match op {
            Op::Create { node, type_name } => {
                if self.tree.known_types.as_ref().is_some_and(|known| !known.contains(type_name)) {
                    return Err(ApplyError::UnknownType(type_name.clone()));
                }
                self.create(*node, type_name, false)
            }
            Op::CreateText { node, text } => self.create(*node, text, true),
            Op::Destroy { node } => self.destroy(*node),
            Op::Place { node, parent, index } => self.place(*node, *parent, *index),
            Op::Set { node, name, value } => self.set(*node, name, value),
            Op::SetChildren { node, value } => self.set(*node, &"children".into(), value),
            Op::SetText { node, text } => match self.entry(*node)? {
                entry if entry.is_text => {
                    entry.label = text.clone();
                    Ok(())
                }
                _ => Err(ApplyError::NotText(*node)),
            },
        }
    }

    fn entry(&mut self, node: NodeId) -> Result<&mut Entry, ApplyError> {
        self.tree.nodes.get_mut(&node).ok_or(ApplyError::UnknownNode(node))
    }

    fn element(&mut self, node: NodeId) -> Result<&mut Entry, ApplyError> {
        Some(self.entry(node)?).filter(|entry| !entry.is_text).ok_or(ApplyError::NotAnElement(node))
    }

    fn create(&mut self, node: NodeId, label: &Str, is_text: bool) -> Result<(), ApplyError> {
        let entry =
            Entry { label: label.clone(), is_text, props: vec![], children: vec![], parent: None, depth: 0 };
        if node <= self.tree.last_id
            || self.destroyed.contains(&node)
            || self.went_with_ancestor.contains(&node)
            || self.tree.nodes.insert(node, entry).is_some()
        {
            return Err(ApplyError::UsedId(node));
        }
        self.created.push(node);
        Ok(())
    }

    fn destroy(&mut self, node: NodeId) -> Result<(), ApplyError> {
        self.destroyed.insert(node);
        if self.went_with_ancestor.remove(&node) {
            return Ok(());
        }
        let entry = self.tree.nodes.remove(&node).ok_or(ApplyError::UnknownNode(node))?;
        self.stale_parents.extend(entry.parent);
        let mut inside = entry.children;
        while let Some(id) = inside.pop() {
            if let Some(entry) = self.tree.nodes.remove(&id) {
                self.went_with_ancestor.insert(id);
                inside.extend(entry.children);
            }
        }
        Ok(())
    }

    fn place(&mut self, node: NodeId, parent: NodeId, index: u32) -> Result<(), ApplyError> {
        let old_parent = self.entry(node)?.parent.replace(parent);
        if old_parent.is_some_and(|old| old != parent) {
            return Err(ApplyError::OtherParent(node));
        }
        if self.stale_parents.remove(&parent) {
            self.sweep(parent);
        }
        let children = &mut self.element(parent)?.children;
        if let Some(at) = old_parent.and_then(|_| position(children, node)) {
            children.remove(at);
        }
        if index as usize > children.len() {
            return Err(ApplyError::BadIndex { parent, index });
        }
        children.insert(index as usize, node);
        Ok(())
    }

    fn set(&mut self, node: NodeId, name: &Str, value: &Value) -> Result<(), ApplyError> {
        let props = &mut self.element(node)?.props;
        match (props.iter().position(|(each, _)| each == name), value) {
            (Some(at), Value::Undefined) => drop(props.remove(at)),
            (Some(at), _) => props[at].1 = value.clone(),
            (None, Value::Undefined) => {}
            (None, _) => props.push((name.clone(), value.clone())),
        }
        Ok(())
    }

    fn sweep(&mut self, parent: NodeId) {
        if let Some(entry) = self.tree.nodes.get_mut(&parent) {
            entry.children.retain(|child| !self.destroyed.contains(child));
        }
    }

    /// No node changes its parent, so only new ones can be outside the tree, in a cycle or too deep.
    fn finish(mut self) -> Result<(), ApplyError> {
        for parent in std::mem::take(&mut self.stale_parents) {
            self.sweep(parent);
        }
        let nodes = &mut self.tree.nodes;
        let mut unmeasured = Vec::new();
        for &node in &self.created {
            self.tree.last_id = self.tree.last_id.max(node);
            let mut at = node;
            let mut depth = 0;
            while let Some(entry) = nodes.get(&at) {
                depth = entry.depth;
                if at == ROOT || depth > 0 || unmeasured.len() > MAX_TREE_DEPTH {
                    break;
                }
                unmeasured.push(at);
                at = entry.parent.ok_or(ApplyError::Unplaced(at))?;
            }
            if depth + unmeasured.len() > MAX_TREE_DEPTH {
                return Err(ApplyError::TooDeep(node));
            }
            while let Some(entry) = unmeasured.pop().and_then(|id| nodes.get_mut(&id)) {
                depth += 1;
                entry.depth = depth;
            }
        }
        Ok(())
    }
}

/// `contains` compares many ids at once, which `position` does not.
fn position(ids: &[NodeId], id: NodeId) -> Option<usize> {
    const RUN: usize = 256;
    let start = ids.chunks(RUN).position(|run| run.contains(&id))? * RUN;
    ids[start..].iter().position(|&each| each == id).map(|at| start + at)
}
