//! A tree's nodes, changed by what trying its controls found.

use dil_reconciler::{Element, Node, NodeId, NodeRef};

#[derive(Default)]
pub(super) struct Findings {
    /// Controls that headings replace.
    pub hidden: Vec<NodeId>,
    /// Buttons that only open a URL.
    pub links: Vec<(NodeId, String)>,
    /// What a button reveals, with the parent and the index where it does.
    pub revealed: Vec<(NodeId, usize, Node)>,
}

impl Findings {
    pub fn children(&self, parent: NodeRef) -> Vec<Node> {
        let revealed_at = |index: usize| {
            let here = self.revealed.iter().filter(move |(id, at, _)| (*id, *at) == (parent.id(), index));
            here.map(|(.., node)| node.clone())
        };
        let mut nodes = Vec::from_iter(revealed_at(0));
        for (child, next) in parent.children().zip(1..) {
            nodes.extend((!self.hidden.contains(&child.id())).then(|| self.copy(child)));
            nodes.extend(revealed_at(next));
        }
        nodes
    }

    /// A node without handlers, whose ids would make equal content differ.
    pub fn copy(&self, node: NodeRef) -> Node {
        let Some(name) = node.type_name() else { return node.text().unwrap_or_default().into() };
        let mut element = Element { children: self.children(node), ..Element::new(name) };
        element.props.extend(node.props().iter().filter(|(_, value)| value.as_function().is_none()).cloned());
        match self.links.iter().find(|(button, _)| *button == node.id()) {
            Some((_, url)) => element.prop("href", &**url).into(),
            None => element.into(),
        }
    }
}
