//! One document from the views that a set of tabs gives.

use dil_reconciler::{Element, Node};

/// The least shared text, in bytes, that is worth parting the tabs for. Less is repeated in each.
const SHARED_BYTES: usize = 400;
/// The most siblings that are searched for shared text, since that takes quadratic time.
const SEARCHED: usize = 512;

/// What all views share stands once, and the rest of each under its label.
pub(super) fn merge(mut views: Vec<Vec<Node>>, labels: &[String]) -> Vec<Node> {
    let shortest = views.iter().map(Vec::len).min().unwrap_or_default();
    let before = (0..shortest).take_while(|&at| views.iter().all(|view| view[at] == views[0][at])).count();
    let is_shared_end =
        |&back: &usize| views.iter().all(|view| view[view.len() - back] == views[0][views[0].len() - back]);
    let after = (1..=shortest - before).take_while(is_shared_end).count();
    let mut parts: Vec<Vec<Node>> =
        views.iter_mut().map(|view| view.drain(before..view.len() - after).collect()).collect();

    let middle = if parts.iter().all(Vec::is_empty) {
        Vec::new()
    } else if let Some(mut container) = shared_container(&parts) {
        let children = |mut part: Vec<Node>| {
            if let Some(Node::Element(each)) = part.pop() { each.children } else { part }
        };
        container.children = merge(parts.into_iter().map(children).collect(), labels);
        vec![container.into()]
    } else if let Some(starts) = shared_stretch(&parts) {
        let rests = parts.iter_mut().zip(starts).map(|(part, start)| part.split_off(start)).collect();
        merge(parts, labels).into_iter().chain(merge(rests, labels)).collect()
    } else {
        vec![dil_host::tabs(labels.iter().map(|label| label.trim()).zip(parts)).into()]
    };
    let mut merged = views.swap_remove(0);
    merged.splice(before..before, middle);
    merged
}

/// The column that each part consists of, without its children, if it is the same in all.
fn shared_container(parts: &[Vec<Node>]) -> Option<Element> {
    let is_column = |each: &Element| {
        ["box", "col", "card", "form"].contains(&&*each.type_name) && !dil_host::is_tabs(each)
    };
    let mut shells = parts.iter().map(|part| match &part[..] {
        [Node::Element(each)] if is_column(each) => {
            Some(Element { props: each.props.clone(), ..Element::new(each.type_name.clone()) })
        }
        _ => None,
    });
    let first = shells.next()??;
    shells.all(|other| other.as_ref() == Some(&first)).then_some(first)
}

/// Where, in each part, the first long run of nodes starts that all of them have.
fn shared_stretch(parts: &[Vec<Node>]) -> Option<Vec<usize>> {
    if parts.iter().any(|part| part.len() > SEARCHED) {
        return None;
    }
    let sizes: Vec<_> = parts[0].iter().map(text_bytes).collect();
    (0..sizes.len()).find_map(|start| {
        let mut bytes = 0;
        let last = (start..sizes.len()).find(|&at| {
            bytes += sizes[at];
            bytes >= SHARED_BYTES
        })?;
        let run = &parts[0][start..=last];
        parts.iter().map(|part| part.windows(run.len()).position(|other| other == run)).collect()
    })
}

fn text_bytes(node: &Node) -> usize {
    match node {
        Node::Text(text, _) => text.len(),
        Node::Element(element) => element.children.iter().map(text_bytes).sum(),
        Node::Shared(element, _) => element.children.iter().map(text_bytes).sum(),
    }
}
