//! The document round the drawn elements.

use dil_reconciler::{Element, Node};
use html_escape::encode_text;

use super::build::{Build, tag};
use super::write::write_nodes;
use crate::{Options, Theme};

/// The styles of drawn elements, in both themes. They apply only inside an element of class `dil`.
pub const STYLESHEET: &str = concat!(
    include_str!("../../assets/tokens.css"),
    include_str!("../../assets/content.css"),
    include_str!("../../assets/controls.css"),
    include_str!("../../assets/graphics.css"),
);

const PAGE_STYLE: &str = "body{margin:0}body>.dil{min-height:100vh;background:var(--d-surface);\
    padding:clamp(16px,4vw,32px) max(16px,50% - 352px)}";
const FIT_FRAMES: &str = include_str!("../../assets/fit-frames.js");
const CDNS: &str = "https://cdn.jsdelivr.net https://unpkg.com https://esm.sh https://cdn.skypack.dev \
    https://cdnjs.cloudflare.com https://cdn.tailwindcss.com";

pub(crate) fn page(options: &Options, title: &str, elements: Vec<Node>) -> String {
    let has_frames = find(&elements, &["iframe"]).is_some();
    let title = match title {
        "" => find(&elements, &["h1", "h2"]).map_or("Response".to_owned(), text),
        _ => title.to_owned(),
    };
    let mut html = format!(
        "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{}\">\n\
         <meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n\
         <meta name=\"color-scheme\" content=\"{}\">\n<meta name=\"referrer\" content=\"no-referrer\">\n\
         <title>{}</title>\n<style>\n{STYLESHEET}{PAGE_STYLE}\n</style>\n",
        policy(options, has_frames),
        theme_name(options.theme).unwrap_or("light dark"),
        encode_text(&title),
    );
    if has_frames {
        html.extend(["<script>\n", FIT_FRAMES, "</script>\n"]);
    }
    html.push_str("</head>\n<body>\n");
    write_root("main", options, elements, &mut html);
    html + "</body>\n</html>\n"
}

pub(crate) fn fragment(options: &Options, elements: Vec<Node>) -> String {
    let mut html = format!("<style>\n{STYLESHEET}</style>\n");
    write_root("div", options, elements, &mut html);
    html
}

fn write_root(name: &str, options: &Options, elements: Vec<Node>, html: &mut String) {
    let root = tag(name, "dil").prop("dir", "auto").maybe("data-theme", theme_name(options.theme));
    write_nodes(&[root.children(elements).into()], html);
    html.push('\n');
}

fn theme_name(theme: Theme) -> Option<&'static str> {
    match theme {
        Theme::Auto => None,
        Theme::Light => Some("light"),
        Theme::Dark => Some("dark"),
    }
}

/// `frame-src` does not govern a `srcdoc`, but does govern where such a frame may go next.
pub(crate) fn policy(options: &Options, allows_scripts: bool) -> String {
    let (media, cdns, frames) = if options.remote {
        (" https: http:", CDNS, "https://www.youtube-nocookie.com")
    } else {
        ("", "", "'none'")
    };
    let scripts = if allows_scripts { format!("'unsafe-inline' {cdns}") } else { "'none'".to_owned() };
    format!(
        "default-src 'none'; script-src {}; style-src 'unsafe-inline'{}{cdns}; img-src data: blob:{media}; \
         media-src data: blob:{media}; font-src data:{media}; frame-src {frames}; base-uri 'none'; form-action 'none'",
        scripts.trim_end(),
        if options.remote { " " } else { "" },
    )
}

/// Every node, in document order.
fn walk(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    let mut rest: Vec<_> = nodes.iter().rev().collect();
    std::iter::from_fn(move || {
        let node = rest.pop()?;
        rest.extend(element(node).into_iter().flat_map(|element| element.children.iter().rev()));
        Some(node)
    })
}

fn element(node: &Node) -> Option<&Element> {
    match node {
        Node::Element(element) => Some(element),
        Node::Shared(element, _) => Some(element),
        Node::Text(..) => None,
    }
}

fn find<'a>(nodes: &'a [Node], names: &[&str]) -> Option<&'a Element> {
    walk(nodes).filter_map(element).find(|element| names.contains(&&*element.type_name))
}

fn text(element: &Element) -> String {
    walk(&element.children)
        .filter_map(|node| if let Node::Text(text, _) = node { Some(&**text) } else { None })
        .collect()
}
