//! From components to HTML elements.
//!
//! The elements must mean the same when they are written out and parsed again, so a tag is only used where HTML
//! allows it: see [`Inside`].

mod build;
mod cache;
mod chart;
mod choice;
mod code;
mod control;
mod frame;
mod icon;
mod layout;
mod list;
mod math;
mod media;
mod overlay;
mod page;
mod style;
mod svg;
mod table;
mod text;
mod widget;
mod write;

use dil_reconciler::{Element, Key, Node, NodeRef, Tree};

pub(crate) use self::cache::Cache;
pub use self::icon::has_icon;
pub use self::page::STYLESHEET;
pub(crate) use self::page::{fragment, page, policy};
pub use self::write::to_html;
use crate::data::SLOT;
use crate::lower::lowered;
use crate::props::Component;
use crate::{Data, Host, Widget, descend};

pub(crate) fn draw(host: &Host, tree: &Tree, data: &Data) -> Vec<Node> {
    let nodes = Painter::new(host, data, format!("d{}", data.scope), Inside::default()).children(tree.root());
    host.cache.forget_unused();
    nodes
}

struct Painter<'a> {
    host: &'a Host,
    data: &'a Data,
    /// The start of every id, so that a model's ids cannot meet the page's.
    scope: String,
    inside: Inside,
    /// The innermost `radio-group`.
    radio_group: Option<NodeRef<'a>>,
    /// The label or text that names the next control, for those who cannot see that it does.
    caption: Option<NodeRef<'a>>,
}

/// The open elements that HTML does not allow to nest.
#[derive(Debug, Clone, Copy, Default)]
struct Inside {
    text: bool,
    link: bool,
    button: bool,
    label: bool,
    form: bool,
}

impl<'a> Painter<'a> {
    fn new(host: &'a Host, data: &'a Data, scope: String, inside: Inside) -> Self {
        Self { host, data, scope, inside, radio_group: None, caption: None }
    }

    fn children(&mut self, node: NodeRef<'a>) -> Vec<Node> {
        node.content().filter_map(|child| self.node(child)).collect()
    }

    fn children_inside(&mut self, node: NodeRef<'a>, inside: Inside) -> Vec<Node> {
        let outer = std::mem::replace(&mut self.inside, inside);
        let children = self.children(node);
        self.inside = outer;
        children
    }

    fn node(&mut self, node: NodeRef<'a>) -> Option<Node> {
        match node.text() {
            Some("") => None,
            Some(text) => Some(Node::Text(text.into(), Some(key(node)))),
            None => Some(marked(descend(|| self.component(node))?, node).into()),
        }
    }

    fn component(&mut self, node: NodeRef<'a>) -> Option<Element> {
        if let Some(renderer) = self.host.renderers.get(node.name()) {
            return Some(renderer.html(Widget::new(node), self.children(node)));
        }
        if let Some(tree) = lowered(node, self.data) {
            return Painter::new(self.host, self.data, self.id(node), self.inside)
                .native(tree.root().children().next()?);
        }
        self.native(node)
    }

    fn native(&mut self, node: NodeRef<'a>) -> Option<Element> {
        Some(match node.name() {
            "text" | "caption" | "shimmer-text" => self.text(node),
            "title" => self.title(node),
            "label" => self.label(node),
            "bold" | "italic" | "underline" | "strikethrough" | "code" | "blockquote" => self.styled(node),
            "badge" => self.badge(node),
            "link" | "Link" => self.link(node),
            "math" => self.math(node),
            "icon" => icon::component(node)?,

            "box" | "col" | "row" | "card" | "grid-item" | "flow-item" | "carousel-item" => {
                self.container(node)
            }
            "markdown" | "text-only-markdown" | "animate" | "animate-group" | "animate-item"
            | "transition" | "reveal" | "flashcard-flip" | "swipe-stack" | "bento" | "stack" => {
                self.wrapper(node)
            }
            "stack-item" => self.stack_item(node),
            "grid" | "flow" => self.grid(node),
            "carousel" => self.carousel(node),
            "carousel-media-item" => self.media_item(node),
            "divider" => layout::divider(node),
            "spacer" => layout::spacer(node),
            "list" => self.list(node),
            "table" => self.table(node),
            "list-item" | "table-section" | "table-row" | "table-cell" => self.container(node),

            "form" => self.form(node),
            "button" => self.button(node),
            "pressable" => self.pressable(node),
            "input" | "textarea" | "date-picker" => self.field(node),
            "chip-input" => self.chip_input(node),
            "slider" => self.slider(node),
            "checkbox" => self.checkbox(node),
            "radio" => self.radio(node),
            "radio-group" => self.radio_group(node),
            "segmented-control" => self.segmented_control(node),
            "select" => self.select(node),
            "popover" => self.popover(node),
            "popover-trigger" | "popover-content" => self.wrapper(node),
            "tooltip" => self.tooltip(node),

            "chart" => self.chart(node),
            "pie-chart" => self.pie_chart(node),
            "svg" => self.svg(node),
            "image" | "search-image" => self.image(node),
            "favicon" => self.favicon(node),
            "youtube" => self.youtube(node),
            "lottie" => self.lottie(node),
            "loading" | "loading-indicator" | "pulse-indicator" | "celebration" => media::indicator(node),
            "loading-block" => self.loading_block(node),
            "html-view" | "read-only-html-view" => self.html_view(node),

            "citation-pill" => self.citation_pill(node),
            "Cite" | "Citation" => self.cite(node),
            "Entity" => self.entity(node),
            "AsyncImage" => self.async_image(node),
            "AsyncImageGroup" => self.async_image_group(node),
            "CodeBlock" => self.code_component(node),
            SLOT => self.slot(node)?,
            _ => self.widget_card(node),
        })
    }

    fn id(&self, node: NodeRef) -> String {
        format!("{}-{}", self.scope, node.id())
    }
}

fn key(node: NodeRef) -> Key {
    Key(node.id().into())
}

/// Makes an element the outermost one of a component.
fn marked(element: Element, node: NodeRef) -> Element {
    element.prop("data-d-component", node.name()).key(key(node))
}
