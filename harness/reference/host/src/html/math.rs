//! TeX as MathML, which browsers lay out themselves.

use dil_reconciler::{Element, Node, NodeRef};
use math_core::{LatexToMathML, MathDisplay};

use super::Painter;
use super::build::{Build, tag};
use crate::css::checked;
use crate::descend;
use crate::limits::MATH_BYTES;
use crate::props::Props;

/// The converter recurses at most once for each byte, and this covers its deepest frames in a debug build.
const STACK_PER_BYTE: usize = 32 << 10;
const ELEMENTS: &str = "math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle merror mpadded mphantom msub msup \
    msubsup munder mover munderover mmultiscripts mprescripts none mtable mtr mtd menclose";

impl Painter<'_> {
    pub(super) fn math(&self, node: NodeRef) -> Element {
        let tex = node.label("value").unwrap_or_default();
        let class = if node.is("block") { "d-math d-math-block" } else { "d-math" };
        self.host.cache.get(class, &tex, || {
            let display = if node.is("block") { MathDisplay::Block } else { MathDisplay::Inline };
            let content = typeset(&tex, display).unwrap_or_else(|| Element::new("code").child(&*tex).into());
            tag("span", class).prop("dir", "ltr").child(content)
        })
    }
}

fn typeset(tex: &str, display: MathDisplay) -> Option<Node> {
    if tex.len() > MATH_BYTES {
        return None;
    }
    let stack = (256 << 10) + tex.len() * STACK_PER_BYTE;
    stacker::maybe_grow(stack, stack, || {
        let markup = LatexToMathML::default().convert_with_local_state(tex, display).ok()?.mathml;
        let document = roxmltree::Document::parse(&markup).ok()?;
        adopt(document.root_element(), 0)
    })
}

/// The converter's markup is checked as the model's would be, since the model chose its input.
fn adopt(node: roxmltree::Node, depth: usize) -> Option<Node> {
    if node.is_text() {
        return node.text().map(Node::from);
    }
    let name = ELEMENTS.split(' ').find(|name| *name == node.tag_name().name()).unwrap_or("mrow");
    let is_safe = |attribute: &roxmltree::Attribute| match attribute.name() {
        "style" => {
            attribute.value().split([';', ':']).all(|part| part.trim().is_empty() || checked(part).is_some())
        }
        name => !name.starts_with("on") && !["id", "href", "class"].contains(&name),
    };
    let element = node
        .attributes()
        .filter(is_safe)
        .fold(Element::new(format!("math:{name}")), |element, each| element.prop(each.name(), each.value()));
    let children = node.children().map(|child| (depth < 256).then(|| descend(|| adopt(child, depth + 1)))?);
    Some(element.children(children.collect::<Option<Vec<_>>>()?).into())
}
