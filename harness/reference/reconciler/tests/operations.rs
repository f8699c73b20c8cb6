//! The applier's and decoder's refusals, the binary layout, and what the reconciler promises beyond the minimum.
//!
//! The minimum itself is tested in the harness, against its oracle.

use std::sync::Arc;

use dil_reconciler::{
    ApplyError, Batch, DecodeError, Element, Encoder, Key, MAX_TREE_DEPTH, Node, Op, Reconciler, Tree, Value,
    ValueElement,
};
use serde_json::json;

fn create(node: u32) -> Op {
    Op::Create { node, type_name: "box".into() }
}

fn place(node: u32, parent: u32, index: u32) -> Op {
    Op::Place { node, parent, index }
}

/// Box 1 holds box 2 and text 3.
fn small_tree() -> Tree {
    let mut tree = Tree::with_types(Arc::new(["box".into()].into()));
    let text = Op::CreateText { node: 3, text: "a".into() };
    tree.apply(&[create(1), place(1, 0, 0), create(2), place(2, 1, 0), text, place(3, 1, 1)]).unwrap();
    tree
}

#[test]
fn impossible_operations_are_refused() {
    let destroy = |node| Op::Destroy { node };
    let set = |node| Op::Set { node, name: "gap".into(), value: 1.into() };
    let chain = (4..4 + MAX_TREE_DEPTH as u32)
        .flat_map(|node| [create(node), place(node, if node == 4 { 1 } else { node - 1 }, 0)]);
    let cases = [
        (vec![Op::Create { node: 4, type_name: "script".into() }], ApplyError::UnknownType("script".into())),
        (vec![set(9)], ApplyError::UnknownNode(9)),
        (vec![destroy(1), set(2)], ApplyError::UnknownNode(2)),
        (vec![destroy(2), destroy(2)], ApplyError::UnknownNode(2)),
        (vec![destroy(1), destroy(2), destroy(2)], ApplyError::UnknownNode(2)),
        (vec![create(2)], ApplyError::UsedId(2)),
        (vec![create(4), destroy(4), create(4)], ApplyError::UsedId(4)),
        (vec![destroy(0)], ApplyError::Root),
        (vec![place(0, 1, 0)], ApplyError::Root),
        (vec![set(3)], ApplyError::NotAnElement(3)),
        (vec![create(4), place(4, 3, 0)], ApplyError::NotAnElement(3)),
        (vec![Op::SetText { node: 2, text: "b".into() }], ApplyError::NotText(2)),
        (vec![place(3, 2, 0)], ApplyError::OtherParent(3)),
        (vec![place(2, 1, 2)], ApplyError::BadIndex { parent: 1, index: 2 }),
        (vec![destroy(2), create(4), place(4, 1, 2)], ApplyError::BadIndex { parent: 1, index: 2 }),
        (vec![create(4)], ApplyError::Unplaced(4)),
        (vec![create(4), create(5), place(4, 5, 0), place(5, 4, 0)], ApplyError::TooDeep(4)),
        (chain.collect(), ApplyError::TooDeep(3 + MAX_TREE_DEPTH as u32)),
    ];
    for (ops, error) in cases {
        let mut tree = small_tree();
        assert_eq!(tree.apply(&ops), Err(error));
        assert_eq!(json!(tree), json!([]));
    }
}

#[test]
fn other_runtimes_orders_are_taken() {
    let mut tree = small_tree();
    let every_node = [1, 2, 3].map(|node| Op::Destroy { node });
    let from_the_inside = [create(5), create(4), place(5, 4, 0), place(4, 0, 0)];
    tree.apply(&[&every_node[..], &from_the_inside].concat()).unwrap();
    let inner = json!({"type": "box", "props": {}, "children": []});
    assert_eq!(json!(tree), json!([{"type": "box", "props": {}, "children": [inner]}]));
}

fn batch(words: &[u32]) -> Batch {
    let descriptor: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let attached_values = vec!["a".into(), Value::Null];
    Batch { descriptor_size: descriptor.len(), descriptor, attached_values, types: vec!["box".into()] }
}

#[test]
fn the_layout_is_productions() {
    let element = ValueElement { type_name: "icon".into(), props: Value::Null, children: Value::Undefined };
    let items = vec![
        false.into(),
        true.into(),
        1.5.into(),
        Value::Object(vec![("b".into(), "a".into())]),
        Value::Function(7),
        Value::Element(Box::new(element)),
        Value::Fragment(Box::new(Value::Null)),
        Value::Messenger("b".into()),
    ];
    let ops = [
        Op::Destroy { node: 9 },
        create(1),
        Op::Set { node: 1, name: "a".into(), value: Value::Array(items) },
        place(1, 0, 4),
        Op::CreateText { node: 2, text: "b".into() },
        Op::SetText { node: 2, text: "a".into() },
        Op::SetChildren { node: 1, value: Value::Null },
    ];
    let value = [6, 8, 2, 3, 4, 0, 0x3FF8_0000, 7, 1, 1, 5, 0, 8, 7, 9, 2, 1, 0, 10, 1, 12, 1];
    let words = [&[3, 9, 1, 1, 1, 5, 1, 0][..], &value, &[4, 1, 0, 4, 2, 2, 1, 6, 2, 0, 7, 1, 1]].concat();
    let types = vec!["box".into(), "icon".into()];
    let expected = Batch { attached_values: vec!["a".into(), "b".into()], types, ..batch(&words) };
    let mut encoder = Encoder::default();
    assert_eq!(encoder.encode(&ops), expected);
    assert_eq!(expected.decode().unwrap(), ops);

    let next = encoder.encode(&[Op::SetText { node: 2, text: "b".into() }]);
    assert_eq!(next, Batch { attached_values: vec!["b".into()], types: expected.types, ..batch(&[6, 2, 0]) });
    assert_eq!(batch(&[7, 1, 11, 1]).decode().unwrap(), [Op::SetChildren { node: 1, value: Value::Null }]);
}

#[test]
fn bad_batches_are_refused() {
    let cases = [
        (Batch { descriptor_size: 12, ..batch(&[3, 1]) }, DecodeError::Size(12)),
        (Batch { descriptor_size: 6, ..batch(&[3, 1]) }, DecodeError::Size(6)),
        (batch(&[4, 1, 0]), DecodeError::Truncated),
        (batch(&[5, 1, 0, 6, u32::MAX]), DecodeError::Truncated),
        (batch(&[8]), DecodeError::UnknownCode(8)),
        (batch(&[5, 1, 0, 13]), DecodeError::UnknownTag(13)),
        (batch(&[2, 1, 2]), DecodeError::NoAttachedValue(2)),
        (batch(&[2, 1, 1]), DecodeError::NotAString(1)),
        (batch(&[1, 1, 0]), DecodeError::NoType(0)),
        (batch(&[1, 1, 2]), DecodeError::NoType(2)),
        (batch(&[&[7, 1][..], &[10; 100_000]].concat()), DecodeError::TooDeep),
    ];
    for (batch, error) in cases {
        assert_eq!(batch.decode(), Err(error));
    }
}

#[test]
fn a_function_keeps_its_id_while_its_place_lasts() {
    let app = |count: i32, number| {
        let bind =
            Value::Object(vec![("count".into(), count.into()), ("set".into(), Value::Function(number))]);
        vec![Node::Shared(Arc::new(Element::new("box").prop("bind", bind)), None)]
    };
    let mut reconciler = Reconciler::default();
    let first = app(1, 40);
    reconciler.diff(first.clone());
    assert_eq!((reconciler.diff(first), reconciler.handler(1)), (vec![], Some(40)));
    assert_eq!((reconciler.diff(app(1, 41)), reconciler.handler(1)), (vec![], Some(41)));
    assert_eq!(reconciler.diff(app(2, 42))[0].to_string(), r#"SET #1 bind = {"count":2,"set":{"$fn":1}}"#);
    reconciler.diff(Vec::new());
    assert_eq!(reconciler.handler(1), None);
}

#[test]
fn a_second_reconciler_takes_over_a_tree() {
    let list = |keys: &str| {
        keys.chars().map(|key| Element::new("box").key(Key::of(key)).child(key.to_string()).into()).collect()
    };
    let tree = Tree::from_nodes(list("abc")).unwrap();
    let mut copy = Tree::default();
    copy.apply(&tree.to_ops()).unwrap();

    let mut reconciler = Reconciler::resume(&copy, 20, 0);
    assert_eq!(reconciler.diff(list("abc")), []);
    assert_eq!(reconciler.diff(list("bca")), [place(1, 0, 2)]);
    assert_eq!(reconciler.diff(list("bcad"))[0], create(21));
}

#[test]
fn the_deepest_tree_fits_a_default_stack() {
    let work = || {
        let nested =
            (1..MAX_TREE_DEPTH).fold(Node::from("in"), |inner, _| Element::new("box").child(inner).into());
        let tree = Tree::from_nodes(vec![nested]).unwrap();
        serde_json::to_string(&tree).unwrap().matches("box").count()
    };
    assert_eq!(std::thread::spawn(work).join().unwrap(), MAX_TREE_DEPTH - 1);
}
