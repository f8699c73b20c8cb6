//! The operations oracle against brute force, and the reconciler against the oracle.

use std::collections::{HashMap, HashSet, VecDeque};

use dil::checks::run::operations::oracle::{Shape, Turn, minimum};
use dil_reconciler::{Element, Encoder, Key, Node, NodeRef, Reconciler, Tree};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

/// A small tree for brute force: nodes with a key, and a prop that is set or not. Only key 0 has children.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
struct Small {
    top: Vec<(u8, bool)>,
    inner: Vec<(u8, bool)>,
}

/// Every list of distinct keys from these, each with and without the prop where `flagged` has the key.
fn lists(keys: &[u8], flagged: &[u8]) -> Vec<Vec<(u8, bool)>> {
    let mut all = vec![Vec::new()];
    for &key in keys {
        let rest = lists(&keys.iter().copied().filter(|&other| other != key).collect::<Vec<_>>(), flagged);
        for flag in [false, true].into_iter().filter(|&flag| !flag || flagged.contains(&key)) {
            all.extend(rest.iter().map(|rest| [&[(key, flag)], &rest[..]].concat()));
        }
    }
    all
}

/// What one operation can make of a list, with its cost. A new node takes a create and a place, and no node that
/// `goal` has may be destroyed.
fn moves(list: &[(u8, bool)], goal: &[(u8, bool)]) -> Vec<(Vec<(u8, bool)>, usize)> {
    let has = |list: &[(u8, bool)], key| list.iter().any(|node| node.0 == key);
    let inserted = |list: &[(u8, bool)], node| {
        (0..=list.len()).map(|at| [&list[..at], &[node], &list[at..]].concat()).collect::<Vec<_>>()
    };
    let mut next = Vec::new();
    for (at, &(key, flag)) in list.iter().enumerate() {
        let without = [&list[..at], &list[at + 1..]].concat();
        next.push(([&list[..at], &[(key, !flag)], &list[at + 1..]].concat(), 1));
        next.extend(inserted(&without, (key, flag)).into_iter().map(|moved| (moved, 1)));
        next.extend((!has(goal, key)).then_some((without, 1)));
    }
    for &(key, _) in goal.iter().filter(|node| !has(list, node.0)) {
        next.extend(inserted(list, (key, false)).into_iter().map(|grown| (grown, 2)));
    }
    next
}

/// The cheapest of all sequences of operations.
fn search(start: &Small, goal: &Small) -> usize {
    let mut best = HashMap::from([(start.clone(), 0)]);
    let mut pending = VecDeque::from([start.clone()]);
    while let Some(tree) = pending.pop_front() {
        let has_parent = |top: &[(u8, bool)]| top.iter().any(|node| node.0 == 0);
        let outer = moves(&tree.top, &goal.top).into_iter().map(|(top, cost)| {
            (Small { inner: if has_parent(&top) { tree.inner.clone() } else { Vec::new() }, top }, cost)
        });
        let inner = moves(&tree.inner, &goal.inner).into_iter().filter(|_| has_parent(&tree.top));
        for (next, cost) in
            outer.chain(inner.map(|(inner, cost)| (Small { top: tree.top.clone(), inner }, cost)))
        {
            let cost = best[&tree] + cost;
            if best.get(&next).is_none_or(|&known| cost < known) {
                best.insert(next.clone(), cost);
                pending.push_back(next);
            }
        }
    }
    best[goal]
}

fn small_shapes(list: &[(u8, bool)], inner: &[(u8, bool)]) -> Vec<Shape> {
    let shape = |&(key, flag): &(u8, bool)| Shape {
        type_name: Some("box".to_owned()),
        path: vec![Turn::Key(key.to_string())],
        props: flag.then(|| ("border".to_owned(), json!(true))).into_iter().collect(),
        children: if key == 0 { small_shapes(inner, &[]) } else { Vec::new() },
        id: 0,
    };
    list.iter().map(shape).collect()
}

#[test]
fn the_oracle_agrees_with_brute_force() {
    let check = |start: &Small, goal: &Small| {
        let [old, new] = [start, goal].map(|tree| small_shapes(&tree.top, &tree.inner));
        assert_eq!(minimum(&old, &new, &mut |_, _| {}), search(start, goal), "{start:?} to {goal:?}");
    };
    let four = Small { top: (1..=4).map(|key| (key, false)).collect(), inner: Vec::new() };
    for top in lists(&[1, 2, 3, 4], &[]) {
        check(&four, &Small { top, inner: Vec::new() });
    }
    let nested = lists(&[0, 1], &[0]).into_iter().flat_map(|top| {
        let inners = if top.iter().any(|node| node.0 == 0) { lists(&[2, 3], &[]) } else { vec![Vec::new()] };
        inners.into_iter().map(move |inner| Small { top: top.clone(), inner })
    });
    let nested: Vec<_> = nested.collect();
    for start in nested.iter().step_by(5) {
        nested.iter().for_each(|goal| check(start, goal));
    }
}

/// A node of a random tree. Type 0 is text.
#[derive(Debug, Clone)]
struct Model {
    kind: usize,
    key: Option<u8>,
    values: [Option<u8>; 2],
    children: Vec<Model>,
}

const TYPES: [Option<&str>; 3] = [None, Some("box"), Some("row")];

fn model() -> impl Strategy<Value = Model> {
    let values = [prop::option::of(0..3u8), prop::option::of(0..3u8)];
    let leaf = (0..3usize, prop::option::weighted(0.7, 0..8u8), values)
        .prop_map(|(kind, key, values)| Model { kind, key, values, children: Vec::new() })
        .boxed();
    leaf.clone().prop_recursive(3, 40, 8, move |child| {
        (leaf.clone(), prop::collection::vec(child, 0..8)).prop_map(|(own, children)| Model {
            kind: own.kind.max(1),
            children,
            ..own
        })
    })
}

/// Inserts, removes, moves, changes or shuffles in the list that `path` leads to.
fn edit(list: &mut Vec<Model>, path: &[Index], (action, from, to, new): (u8, Index, Index, Model)) {
    if let Some((first, rest)) = path.split_first().filter(|_| !list.is_empty())
        && first.get(list).kind > 0
    {
        return edit(&mut first.get_mut(list).children, rest, (action, from, to, new));
    }
    if action == 0 || list.is_empty() {
        return list.insert(to.index(list.len() + 1), new);
    }
    let (from, to) = (from.index(list.len()), to.index(list.len()));
    match action {
        1 => drop(list.remove(from)),
        2 => list.swap(from, to),
        3 => list[from].values = new.values,
        4 => list[from].key = new.key,
        5 => list[from..].reverse(),
        _ => list[from.min(to)..=from.max(to)].rotate_left(1),
    }
}

impl Model {
    fn props(&self) -> impl Iterator<Item = (&'static str, Value)> {
        ["gap", "data"]
            .into_iter()
            .zip(self.values)
            .filter_map(|(name, value)| Some((name, json!([{"n": value?}]))))
    }

    fn node(&self) -> Node {
        let key = self.key.map(Key::of);
        let Some(type_name) = TYPES[self.kind] else {
            return Node::Text(format!("{:?}", self.values).into(), key);
        };
        let element = Element {
            key,
            children: self.children.iter().map(Self::node).collect(),
            ..Element::new(type_name)
        };
        self.props().fold(element, |element, (name, value)| element.prop(name, &value)).into()
    }
}

/// Checks that the applied tree is the model, and gives the model with the tree's ids.
fn shapes(models: &[Model], parent: NodeRef) -> Vec<Shape> {
    assert_eq!(models.len(), parent.children().len());
    let shape = |(index, (model, node)): (usize, (&Model, NodeRef))| {
        let props: serde_json::Map<_, _> = match node.text() {
            Some(text) => {
                assert_eq!(text, format!("{:?}", model.values));
                [("text".to_owned(), text.into())].into_iter().collect()
            }
            None => model.props().map(|(name, value)| (name.to_owned(), value)).collect(),
        };
        assert_eq!(node.type_name(), TYPES[model.kind]);
        assert!(node.text().is_some() || node.to_json()["props"] == json!(props));
        let path = vec![model.key.map_or(Turn::Index(index), |key| Turn::Key(key.to_string()))];
        let children = shapes(&model.children, node);
        Shape { type_name: TYPES[model.kind].map(str::to_owned), path, props, children, id: node.id() }
    };
    models.iter().zip(parent.children()).enumerate().map(shape).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_edits_take_the_minimum(
        mut models in prop::collection::vec(model(), 0..10),
        rounds in prop::collection::vec(
            prop::collection::vec((prop::collection::vec(any::<Index>(), 0..3), (0..7u8, any::<Index>(), any::<Index>(), model())), 0..5),
            1..5,
        ),
    ) {
        let (mut reconciler, mut encoder, mut tree) = (Reconciler::default(), Encoder::default(), Tree::default());
        let mut old = Vec::new();
        for edits in std::iter::once(Vec::new()).chain(rounds) {
            edits.into_iter().for_each(|(path, change)| edit(&mut models, &path, change));
            let ops = reconciler.diff(models.iter().map(Model::node).collect());
            prop_assert_eq!(&encoder.encode(&ops).decode()?, &ops);
            tree.apply(&ops)?;

            let new = shapes(&models, tree.root());
            let mut remade = HashSet::new();
            let due = minimum(&old, &new, &mut |before, after| remade.extend((before.id != after.id).then_some(before.id)));
            prop_assert_eq!((ops.len(), remade), (due, HashSet::new()));
            old = new;
        }
    }
}
