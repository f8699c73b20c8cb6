//! Elements as HTML text.

use dil_reconciler::{Element, Node};
use html_escape::{encode_double_quoted_attribute_to_string, encode_text_to_string};

use crate::descend;
use crate::props::display;

const VOID: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

/// Writes drawn elements as HTML.
pub fn to_html(nodes: &[Node]) -> String {
    let mut html = String::new();
    write_nodes(nodes, &mut html);
    html
}

pub(super) fn write_nodes(nodes: &[Node], html: &mut String) {
    for node in nodes {
        match node {
            Node::Text(text, _) => _ = encode_text_to_string(text, html),
            Node::Element(element) => descend(|| write_element(element, html)),
            Node::Shared(element, _) => descend(|| write_element(element, html)),
        }
    }
}

fn write_element(element: &Element, html: &mut String) {
    let name = element.type_name.split_once(':').map_or(&*element.type_name, |(_, name)| name);
    let mut content = None;
    html.extend(["<", name]);
    for (attribute, value) in
        element.props.iter().filter_map(|(name, value)| Some((&**name, display(value)?)))
    {
        match (name, attribute) {
            ("textarea", "value") => content = Some(value),
            ("select", "value") => {}
            _ => {
                html.extend([" ", attribute, "=\""]);
                encode_double_quoted_attribute_to_string(value, html);
                html.push('"');
            }
        }
    }
    html.push('>');
    if let Some(content) = content {
        // A parser drops the first line break of a textarea.
        html.push('\n');
        encode_text_to_string(content, html);
    }
    if !VOID.contains(&&*element.type_name) {
        write_nodes(&element.children, html);
        html.extend(["</", name, ">"]);
    }
}
