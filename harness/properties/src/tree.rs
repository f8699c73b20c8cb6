//! Operations lead from any tree to any other, at the minimum, and the binary decoder takes any bytes.

use std::sync::Arc;

use dil_generator::Dice;
use dil_reconciler::{Batch, Element, Encoder, Key, Node, NodeRef, Reconciler, Tree, Value, ValueElement};

use crate::Input;

const TYPES: [&str; 3] = ["box", "row", "text"];
const NAMES: [&str; 4] = ["gap", "value", "onClick", "__proto__"];
const TEXTS: [&str; 4] = ["a", "b", "", "é😀\n"];

/// Edits a tree as the dice say, or reads raw bytes as a batch.
pub fn check(input: &[u8]) {
    match Input::new(input) {
        Input::Dice(mut dice) => edits(&mut dice),
        Input::Raw(bytes) => {
            decodes(bytes.to_vec());
            // Most words of a real batch are small, which mutations of bytes would seldom give.
            decodes(bytes.iter().flat_map(|&byte| i32::from(byte as i8).to_le_bytes()).collect());
        }
    }
}

fn edits(dice: &mut Dice<'_>) {
    let (mut reconciler, mut encoder, mut tree) =
        (Reconciler::default(), Encoder::default(), Tree::default());
    let mut old = Vec::new();
    for _ in 0..12 {
        let mut new = old.clone();
        for _ in 0..dice.within(1..=4) {
            edit(&mut new, 0, dice);
        }
        let ops = reconciler.diff(new.clone());
        assert_eq!(encoder.encode(&ops).decode().as_ref(), Ok(&ops));
        assert_eq!(tree.apply(&ops), Ok(()), "{ops:#?}");
        let shown: Vec<_> = tree.root().children().map(|node| as_wanted(node, &reconciler)).collect();
        assert_eq!(shown, new.iter().map(canonical).collect::<Vec<_>>(), "after {ops:#?}");
        if let Some(least) = minimum(&old, &new) {
            assert_eq!(ops.len(), least, "from {old:#?} to {new:#?}: {ops:#?}");
        }
        if dice.is_empty() {
            break;
        }
        old = new;
    }
}

fn edit(nodes: &mut Vec<Node>, depth: usize, dice: &mut Dice<'_>) {
    if nodes.is_empty() {
        return nodes.extend((0..dice.within(1..=8)).map(|_| node(depth, dice)));
    }
    let (at, other) = (dice.below(nodes.len()), dice.below(nodes.len()));
    match (dice.below(12), &mut nodes[at]) {
        (0 | 1, _) => nodes.insert(at, node(depth, dice)),
        (2, _) => drop(nodes.drain(at.min(other)..=at.max(other))),
        (3, _) => nodes.swap(at, other),
        (4, _) => nodes[at..].reverse(),
        (5, _) => nodes[at.min(other)..].rotate_left(at.abs_diff(other)),
        (_, Node::Text(text, _)) => *text = dice.pick(&TEXTS).into(),
        (_, Node::Shared(element, key)) => {
            nodes[at] = Element { key: *key, ..Element::clone(element) }.into()
        }
        (10, Node::Element(element)) => nodes[at] = Node::Shared(Arc::new(element.clone()), element.key),
        (6, Node::Element(element)) => element.type_name = dice.pick(&TYPES).into(),
        (7 | 8, Node::Element(element)) => *element = element.clone().prop(dice.pick(&NAMES), value(0, dice)),
        (9, Node::Element(element)) => element.props.reverse(),
        (_, Node::Element(element)) => edit(&mut element.children, depth + 1, dice),
    }
}

fn node(depth: usize, dice: &mut Dice<'_>) -> Node {
    let key = dice.below(64).checked_sub(16).map(|key| Key(key as u64));
    if depth > 3 || !dice.one_in(2) {
        return Node::Text(dice.pick(&TEXTS).into(), key);
    }
    let mut element = Element { key, ..Element::new(dice.pick(&TYPES)) };
    for _ in 0..dice.below(3) {
        element = element.prop(dice.pick(&NAMES), value(0, dice));
    }
    element.children = (0..dice.below(3)).map(|_| node(depth + 1, dice)).collect();
    element.into()
}

fn value(depth: usize, dice: &mut Dice<'_>) -> Value {
    let array =
        |dice: &mut Dice<'_>| Value::Array((0..dice.below(3)).map(|_| value(depth + 1, dice)).collect());
    let object = |dice: &mut Dice<'_>| {
        let names = NAMES.into_iter().cycle().skip(dice.below(4)).take(dice.below(4));
        Value::Object(names.map(|name| (name.into(), value(depth + 1, dice))).collect())
    };
    match dice.below(if depth > 1 { 7 } else { 11 }) {
        0 => Value::Undefined,
        1 => Value::Null,
        2 => Value::Bool(dice.one_in(2)),
        3 => Value::Number(dice.pick(&[0.0, 1.0, -2.5, 1e300, f64::NAN, f64::INFINITY])),
        4 => Value::String(dice.pick(&TEXTS).into()),
        5 => Value::Function(dice.below(4) as u32),
        6 => Value::Messenger(dice.pick(&TEXTS).into()),
        7 => array(dice),
        8 => object(dice),
        9 => Value::Fragment(Box::new(array(dice))),
        _ => {
            let type_name = dice.pick(&TYPES).into();
            Value::Element(Box::new(ValueElement { type_name, props: object(dice), children: array(dice) }))
        }
    }
}

/// The value with each function renumbered.
fn renumbered(value: &Value, number: &dyn Fn(u32) -> u32) -> Value {
    let inner = |value| renumbered(value, number);
    match value {
        Value::Function(id) => Value::Function(number(*id)),
        Value::Array(items) => Value::Array(items.iter().map(inner).collect()),
        Value::Object(entries) => {
            Value::Object(entries.iter().map(|(name, value)| (name.clone(), inner(value))).collect())
        }
        Value::Fragment(children) => Value::Fragment(Box::new(inner(children))),
        Value::Element(element) => Value::Element(Box::new(ValueElement {
            type_name: element.type_name.clone(),
            props: inner(&element.props),
            children: inner(&element.children),
        })),
        other => other.clone(),
    }
}

/// The node without what a host cannot see: keys, undefined props, and the order of props.
fn canonical(node: &Node) -> Node {
    match node {
        Node::Text(text, _) => Node::Text(text.clone(), None),
        Node::Shared(element, _) => canonical(&Element::clone(element).into()),
        Node::Element(element) => {
            let mut props: Vec<_> =
                element.props.iter().filter(|(_, value)| !value.is_undefined()).cloned().collect();
            props.sort_by(|a, b| a.0.cmp(&b.0));
            let children = element.children.iter().map(canonical).collect();
            Element { props, children, ..Element::new(element.type_name.clone()) }.into()
        }
    }
}

/// What a host shows, with each function as the last render numbered it.
fn as_wanted(node: NodeRef<'_>, reconciler: &Reconciler) -> Node {
    let Some(type_name) = node.type_name() else { return node.text_content().into() };
    let number = |id| reconciler.handler(id).expect("a function in the tree has a handler");
    let props = node.props().iter().map(|(name, value)| (name.clone(), renumbered(value, &number))).collect();
    let children = node.children().map(|child| as_wanted(child, reconciler)).collect();
    canonical(&Element { props, children, ..Element::new(type_name) }.into())
}

/// The specification's minimum, counted naively. It is not defined where siblings share a type and a key.
fn minimum(old: &[Node], new: &[Node]) -> Option<usize> {
    let (old_names, new_names) = (identities(old)?, identities(new)?);
    let (mut count, mut survivors) = (0, Vec::new());
    for (node, name) in new.iter().zip(new_names) {
        let source = old_names.iter().position(|old| *old == name);
        survivors.extend(source);
        let old = source.map(|source| &old[source]);
        count += match (old, element(node)) {
            (Some(old), None) => usize::from(canonical(old) != canonical(node)),
            (Some(old), Some(new)) => changes(element(old)?, new)?,
            (None, None) => 2,
            (None, Some(new)) => 2 + changes(&Element::new(""), new)?,
        };
    }
    let mut longest_ending_at: Vec<usize> = Vec::new();
    for source in &survivors {
        let before = survivors.iter().zip(&longest_ending_at).filter(|(other, _)| *other < source);
        longest_ending_at.push(1 + before.map(|(_, length)| *length).max().unwrap_or(0));
    }
    let moves = survivors.len() - longest_ending_at.into_iter().max().unwrap_or(0);
    Some(count + moves + old.len() - survivors.len())
}

fn element(node: &Node) -> Option<&Element> {
    match node {
        Node::Text(..) => None,
        Node::Element(element) => Some(element),
        Node::Shared(element, _) => Some(element),
    }
}

fn changes(old: &Element, new: &Element) -> Option<usize> {
    let prop = |element: &Element, name: &str| {
        let found = element.props.iter().find(|(each, _)| **each == *name);
        found.map_or(Value::Undefined, |(_, value)| renumbered(value, &|_| 0))
    };
    let sets = NAMES.iter().filter(|name| prop(old, name) != prop(new, name)).count();
    Some(sets + minimum(&old.children, &new.children)?)
}

/// A node's type, and its key or else its index.
type Identity<'a> = (Option<&'a str>, Result<Key, usize>);

fn identities(nodes: &[Node]) -> Option<Vec<Identity<'_>>> {
    let mut all = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let identity = match node {
            Node::Text(_, key) => (None, key.ok_or(index)),
            Node::Element(element) => (Some(&*element.type_name), element.key.ok_or(index)),
            Node::Shared(element, key) => (Some(&*element.type_name), key.ok_or(index)),
        };
        if all.contains(&identity) {
            return None;
        }
        all.push(identity);
    }
    Some(all)
}

/// What decodes encodes again, and what applies leaves a tree that its own operations rebuild.
fn decodes(descriptor: Vec<u8>) {
    let strings = TEXTS.into_iter().chain(NAMES).map(|text| Value::String(text.into()));
    let batch = Batch {
        descriptor_size: descriptor.len(),
        descriptor,
        attached_values: strings.chain([Value::Null, Value::Array(vec![Value::Number(1.0)])]).collect(),
        types: TYPES.map(Into::into).into(),
    };
    assert!(Batch { descriptor_size: batch.descriptor_size + 4, ..batch.clone() }.decode().is_err());
    let Ok(ops) = batch.decode() else { return };
    assert_eq!(Encoder::default().encode(&ops).decode().as_ref(), Ok(&ops));

    let rows = ["a", "b"].map(|text| Element::new("row").child(Element::new("text").child(text)).into());
    let mut tree = Tree::from_nodes(rows.into()).expect("it is shallow");
    if tree.apply(&ops).is_err() {
        return assert_eq!(tree.root().children().len(), 0, "half a batch is left of {ops:#?}");
    }
    let mut rebuilt = Tree::default();
    assert_eq!(rebuilt.apply(&tree.to_ops()), Ok(()), "after {ops:#?}");
    assert_eq!(rebuilt.to_json(), tree.to_json());
    let reachable: Vec<_> = tree.root().descendants().map(NodeRef::id).collect();
    for id in (1..=6).chain(ops.iter().map(|op| op.node())) {
        assert_eq!(tree.node(id).is_some(), reachable.contains(&id), "node {id} is adrift after {ops:#?}");
    }
}
