//! From the tree that is wanted to the fewest operations.

use std::collections::HashMap;
use std::sync::Arc;

use crate::handlers::Handlers;
use crate::value::{Lookup, same_text};
use crate::{Element, FunctionId, Key, Node, NodeId, NodeRef, Op, Props, ROOT, Str, Tree, Value, moves};

/// Remembers the last tree, and gives the operations that lead to the next.
///
/// Children are matched by type and key, or else by type and index; duplicates are matched in order. The
/// operations are every destroy, then the tree in pre-order: create, props, place, children.
#[derive(Debug, Default)]
pub struct Reconciler {
    mounted: Vec<Mounted>,
    last_id: NodeId,
    handlers: Handlers,
    keys_unknown: bool,
}

#[derive(Debug)]
struct Mounted {
    id: NodeId,
    key: Option<Key>,
    /// An element's type, or a text node's text.
    label: Str,
    is_text: bool,
    props: Props,
    children: Vec<Mounted>,
    /// The shared element that it is a copy of.
    original: Option<Arc<Element>>,
}

impl Reconciler {
    /// Takes over a tree that another reconciler built. Its keys are lost, so the first diff matches by index.
    ///
    /// New nodes and functions get ids above the two given.
    pub fn resume(tree: &Tree, last_id: NodeId, last_function_id: FunctionId) -> Self {
        fn adopt(node: NodeRef) -> Mounted {
            let entry = node.entry();
            let (label, props) = (entry.label.clone(), entry.props.clone());
            let children = crate::descend(|| node.children().map(adopt).collect());
            Mounted {
                id: node.id(),
                key: None,
                label,
                is_text: entry.is_text,
                props,
                children,
                original: None,
            }
        }
        let handlers = Handlers { last_id: last_function_id, ..Handlers::default() };
        let last_id = last_id.max(tree.last_id());
        Self { mounted: adopt(tree.root()).children, last_id, handlers, keys_unknown: true }
    }

    /// The operations that give the root these children.
    ///
    /// The number in a [`Value::Function`] is the caller's own, and need only hold for this render. The operations
    /// carry an id that lasts while the same place holds any function: see [`Reconciler::handler`].
    pub fn diff(&mut self, children: Vec<Node>) -> Vec<Op> {
        self.handlers.current.clear();
        let mut mounted = std::mem::take(&mut self.mounted);
        let mut pass = Pass { reconciler: self, destroys: Vec::new(), ops: Vec::new() };
        pass.children(ROOT, &mut mounted, children);
        let Pass { destroys, mut ops, .. } = pass;
        ops.splice(..0, destroys);
        self.mounted = mounted;
        self.keys_unknown = false;
        ops
    }

    /// The number that the latest render gave the function with this id, if it is still in the tree.
    pub fn handler(&self, id: FunctionId) -> Option<FunctionId> {
        self.handlers.current.get(&id).copied()
    }

    /// The greatest id that any function has had.
    pub fn last_function_id(&self) -> FunctionId {
        self.handlers.last_id
    }
}

impl Mounted {
    fn type_name(&self) -> Option<&Str> {
        (!self.is_text).then_some(&self.label)
    }
}

/// What a child is matched by: its type, and its key or else its index.
type Identity<'a> = (Option<&'a Str>, Result<Key, usize>);

struct Pass<'a> {
    reconciler: &'a mut Reconciler,
    destroys: Vec<Op>,
    ops: Vec<Op>,
}

impl Pass<'_> {
    fn children(&mut self, parent: NodeId, mounted: &mut Vec<Mounted>, wanted: Vec<Node>) {
        let unmoved = mounted.iter().zip(&wanted).take_while(|(old, new)| self.is_same(old, new)).count();
        let mut wanted = wanted.into_iter();
        for (old, new) in mounted[..unmoved].iter_mut().zip(&mut wanted) {
            self.update(old, new, None);
        }
        if mounted.len() == unmoved {
            mounted.reserve_exact(wanted.len());
            for new in wanted {
                let created = self.create(new, parent, mounted.len());
                mounted.push(created);
            }
        } else {
            self.rearrange(parent, mounted, unmoved, wanted);
        }
    }

    fn is_same(&self, old: &Mounted, new: &Node) -> bool {
        (old.key == new.key() || self.reconciler.keys_unknown)
            && match new.type_name() {
                Some(type_name) => !old.is_text && same_text(&old.label, type_name),
                None => old.is_text,
            }
    }

    /// Handles the children from `start` on, where the two lists part.
    fn rearrange(
        &mut self,
        parent: NodeId,
        mounted: &mut Vec<Mounted>,
        start: usize,
        wanted: std::vec::IntoIter<Node>,
    ) {
        let old = mounted.split_off(start);
        let mut sources = self.pair(&old, wanted.as_slice());

        let mut ranks = vec![None; old.len()];
        sources.iter().flatten().for_each(|&source| ranks[source] = Some(0));
        let mut survivors = Vec::new();
        for (old, rank) in old.into_iter().zip(&mut ranks) {
            if let Some(rank) = rank {
                *rank = survivors.len();
                survivors.push(Some(old));
            } else {
                self.destroys.push(Op::Destroy { node: old.id });
            }
        }
        sources.iter_mut().for_each(|source| *source = source.and_then(|source| ranks[source]));

        let places = moves::plan(&sources, survivors.len());
        for ((new, source), place) in wanted.zip(sources).zip(places) {
            let place = place.map(|index| (parent, start + index));
            mounted.push(match (source.and_then(|source| survivors[source].take()), place) {
                (Some(mut old), _) => {
                    self.update(&mut old, new, place);
                    old
                }
                (None, Some((parent, index))) => self.create(new, parent, index),
                (None, None) => unreachable!("only a survivor can stay where it is"),
            });
        }
    }

    /// For each wanted child, the index of the old one that it continues.
    fn pair(&self, old: &[Mounted], wanted: &[Node]) -> Vec<Option<usize>> {
        if wanted.is_empty() {
            return Vec::new();
        }
        let mut first = HashMap::<Identity, Option<usize>>::with_capacity(old.len());
        let mut next_duplicate = vec![None; old.len()];
        for (index, old) in old.iter().enumerate().rev() {
            next_duplicate[index] =
                first.insert((old.type_name(), old.key.ok_or(index)), Some(index)).flatten();
        }
        let mut sources = Vec::with_capacity(wanted.len());
        for (index, new) in wanted.iter().enumerate() {
            let key = new.key().filter(|_| !self.reconciler.keys_unknown);
            sources.push(first.get_mut(&(new.type_name(), key.ok_or(index))).and_then(|candidate| {
                let source = (*candidate)?;
                *candidate = next_duplicate[source];
                Some(source)
            }));
        }
        sources
    }

    fn create(&mut self, new: Node, parent: NodeId, index: usize) -> Mounted {
        self.reconciler.last_id += 1;
        let node = self.reconciler.last_id;
        let (label, is_text) = match &new {
            Node::Text(text, _) => (text.clone(), true),
            Node::Element(element) => (element.type_name.clone(), false),
            Node::Shared(element, _) => (element.type_name.clone(), false),
        };
        self.ops.push(match is_text {
            true => Op::CreateText { node, text: label.clone() },
            false => Op::Create { node, type_name: label.clone() },
        });
        let mut mounted =
            Mounted { id: node, key: None, label, is_text, props: vec![], children: vec![], original: None };
        self.update(&mut mounted, new, Some((parent, index)));
        mounted
    }

    fn update(&mut self, old: &mut Mounted, new: Node, place: Option<(NodeId, usize)>) {
        let node = old.id;
        old.key = new.key();
        let (previous, handlers) = (old.original.take(), self.reconciler.handlers.current.len());
        let children = match new {
            Node::Shared(element, _) => {
                let is_same = previous.is_some_and(|previous| Arc::ptr_eq(&previous, &element));
                let children = (!is_same).then(|| {
                    self.props(old, element.props.clone());
                    element.children.clone()
                });
                old.original = Some(element);
                children
            }
            Node::Text(text, _) => {
                if !same_text(&old.label, &text) {
                    old.label = text.clone();
                    self.ops.push(Op::SetText { node, text });
                }
                None
            }
            Node::Element(element) => {
                self.props(old, element.props);
                Some(element.children)
            }
        };
        if let Some((parent, index)) = place {
            self.ops.push(Op::Place { node, parent, index: index as u32 });
        }
        if let Some(children) = children {
            crate::descend(|| self.children(node, &mut old.children, children));
            // Functions are found anew in each diff, so an element that holds one cannot be passed over.
            old.original.take_if(|_| self.reconciler.handlers.current.len() != handlers);
        }
    }

    fn props(&mut self, mounted: &mut Mounted, mut props: Props) {
        let node = mounted.id;
        props.retain(|(_, value)| !value.is_undefined());
        let mut old_props = Lookup::new(&mounted.props);
        let mut kept = 0;
        for (index, (name, value)) in props.iter_mut().enumerate() {
            let old = old_props.get(name, index);
            kept += usize::from(old.is_some());
            self.reconciler.handlers.rename(value, old);
            if old != Some(value) {
                self.ops.push(Op::Set { node, name: name.clone(), value: value.clone() });
            }
        }
        if kept < mounted.props.len() {
            let mut new_props = Lookup::new(&props);
            for (index, (name, _)) in mounted.props.iter().enumerate() {
                if new_props.get(name, index).is_none() {
                    self.ops.push(Op::Set { node, name: name.clone(), value: Value::Undefined });
                }
            }
        }
        mounted.props = props;
    }
}
