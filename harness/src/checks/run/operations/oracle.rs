//! The fewest operations between two renders, worked out from the rule and with none of the reconciler's code.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Map, Value};

use crate::checks::compile::tree::{children, without_handler_ids};

/// A node, with what it is matched by.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shape {
    /// The type of an element.
    pub type_name: Option<String>,
    /// The indexes and keys that lead to it through the arrays, fragments and components in its parent.
    pub path: Vec<Turn>,
    /// An element's props. A text node has one, which holds its text.
    pub props: Map<String, Value>,
    /// Its children.
    pub children: Vec<Shape>,
    /// Its id in the tree of the implementation that is being judged.
    pub id: u32,
}

/// One step of a [`Shape::path`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// An unkeyed child's position.
    Index(usize),
    /// A key's JSON.
    Key(String),
}

/// Reads a tree that trace.js drew.
pub fn shapes(traced: &[Value]) -> Vec<Shape> {
    let mut shapes = Vec::new();
    flatten(traced, &[], &mut shapes);
    shapes
}

fn flatten(nodes: &[Value], list: &[Turn], out: &mut Vec<Shape>) {
    let trimmed = |path: &[Turn]| {
        let length = path.iter().rposition(|turn| *turn != Turn::Index(0)).map_or(0, |last| last + 1);
        path[..length].to_vec()
    };
    for (index, node) in nodes.iter().enumerate() {
        let mut props = match without_handler_ids(&node["props"]) {
            Value::Object(props) => props,
            _ => Map::from_iter([("text".to_owned(), node.clone())]),
        };
        let key = props.remove("__key").filter(|key| key.is_string() || key.is_number());
        let path = match key.or_else(|| props.get("__dilRenderedPropName").cloned()) {
            Some(key) => [trimmed(list), vec![Turn::Key(key.to_string())]].concat(),
            None => [list, &[Turn::Index(index)]].concat(),
        };
        if props.contains_key("__group") {
            flatten(children(node), &path, out);
        } else {
            let type_name = node["type"].as_str().map(str::to_owned);
            out.push(Shape {
                type_name,
                path: trimmed(&path),
                props,
                children: shapes(children(node)),
                id: 0,
            });
        }
    }
}

/// The minimum for turning one list of children into another. `survivor` is called with each pair that is matched.
pub fn minimum(old: &[Shape], new: &[Shape], survivor: &mut impl FnMut(&Shape, &Shape)) -> usize {
    let mut unmatched = BTreeMap::<_, VecDeque<usize>>::new();
    for (index, shape) in old.iter().enumerate() {
        unmatched.entry((&shape.path, &shape.type_name)).or_default().push_back(index);
    }
    let mut count = 0;
    let mut order = Vec::new();
    for shape in new {
        match unmatched.get_mut(&(&shape.path, &shape.type_name)).and_then(VecDeque::pop_front) {
            Some(index) => {
                let before = &old[index];
                survivor(before, shape);
                order.push(index);
                count +=
                    shape.props.iter().filter(|(name, value)| before.props.get(*name) != Some(value)).count();
                count += before.props.keys().filter(|name| !shape.props.contains_key(*name)).count();
                count += minimum(&before.children, &shape.children, survivor);
            }
            None => count += creation(shape),
        }
    }
    let destroys = old.len() - order.len();
    count + destroys + order.len() - longest_increasing_run(&order)
}

/// A text node gets its text when it is created.
fn creation(shape: &Shape) -> usize {
    let sets = if shape.type_name.is_some() { shape.props.len() } else { 0 };
    2 + sets + shape.children.iter().map(creation).sum::<usize>()
}

/// Keeps the greatest length for each last item, and only where a greater item gives a greater length.
fn longest_increasing_run(order: &[usize]) -> usize {
    let mut lengths = BTreeMap::new();
    for &item in order {
        let length = lengths.range(..item).next_back().map_or(1, |(_, length)| length + 1);
        if let Some((&outdone, _)) = lengths.range(item..).next().filter(|(_, other)| **other <= length) {
            lengths.remove(&outdone);
        }
        lengths.insert(item, length);
    }
    lengths.into_values().next_back().unwrap_or(0)
}
