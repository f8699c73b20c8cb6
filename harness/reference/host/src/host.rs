//! The entry point: options, renderers, and the two outputs.

use std::sync::Arc;

use dil_intl::Locale;
use dil_reconciler::{Element, Node, NodeRef, Tree, Value};
use rustc_hash::FxHashMap;

use crate::{Data, html, markdown};

/// Draws component trees. Keep one for a live page: it remembers highlighted code and typeset math.
#[derive(Default)]
pub struct Host {
    pub(crate) options: Options,
    pub(crate) renderers: FxHashMap<String, Arc<dyn Renderer>>,
    pub(crate) cache: html::Cache,
}

/// How a [`Host`] draws.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The colours of a page or fragment.
    pub theme: Theme,
    /// How charts write numbers.
    pub locale: Locale,
    /// Whether a page may fetch images and videos, and its frames scripts from the public CDNs.
    pub remote: bool,
    /// Whether a script will report events, so that elements carry their handlers.
    pub live: bool,
}

/// A colour scheme.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Theme {
    /// The reader's own.
    #[default]
    Auto,
    /// Dark on light.
    Light,
    /// Light on dark.
    Dark,
}

/// A component that a [`Renderer`] is to draw.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Widget<'a> {
    /// Its node. The props are the model's, and unchecked.
    pub node: NodeRef<'a>,
    /// What the server resolved for it.
    pub state: Option<&'a Value>,
}

impl<'a> Widget<'a> {
    pub(crate) fn new(node: NodeRef<'a>) -> Self {
        Self { node, state: node.prop("__state") }
    }
}

/// An embedder's way of drawing one component. What it returns is trusted.
pub trait Renderer: Send + Sync {
    /// Its HTML element, given its children already drawn.
    fn html(&self, widget: Widget, children: Vec<Node>) -> Element;

    /// Its Markdown, as a block. By default, the host's own.
    fn markdown(&self, _widget: Widget) -> Option<String> {
        None
    }
}

impl<F: Fn(Widget, Vec<Node>) -> Element + Send + Sync> Renderer for F {
    fn html(&self, widget: Widget, children: Vec<Node>) -> Element {
        self(widget, children)
    }
}

impl Host {
    /// A host with no renderers.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Draws the component of this name with a renderer, even if it is a native one.
    ///
    /// ```
    /// use dil_host::{Data, Host, Widget};
    /// use dil_reconciler::{Element, Tree};
    ///
    /// let host = Host::default().with_renderer("Gauge", |widget: Widget, _children| {
    ///     let value = widget.node.prop("value").and_then(|value| value.as_f64()).unwrap_or(0.0);
    ///     Element::new("meter").prop("value", value.to_string())
    /// });
    /// let tree = Tree::from_nodes(vec![Element::new("Gauge").prop("value", 0.5).into()])?;
    /// let html = dil_host::to_html(&host.draw(&tree, &Data::default()));
    /// assert_eq!(html, r#"<meter value="0.5" data-d-component="Gauge"></meter>"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_renderer(mut self, name: &str, renderer: impl Renderer + 'static) -> Self {
        self.renderers.insert(name.to_owned(), Arc::new(renderer));
        self
    }

    /// The HTML elements of a tree, to stand inside an element of class `dil`.
    pub fn draw(&self, tree: &Tree, data: &Data) -> Vec<Node> {
        html::draw(self, tree, data)
    }

    /// A tree as Markdown (CommonMark with GitHub's tables, task lists and math), ending in a newline.
    pub fn markdown(&self, tree: &Tree, data: &Data) -> String {
        markdown::print(self, tree, data, 0)
    }

    /// Like [`Host::markdown`], for a place under a heading of this level. The tree's headings rank below that.
    pub fn markdown_under(&self, level: usize, tree: &Tree, data: &Data) -> String {
        markdown::print(self, tree, data, level)
    }

    /// A whole static page of drawn elements. The title may be empty.
    pub fn page(&self, title: &str, elements: Vec<Node>) -> String {
        html::page(&self.options, title, elements)
    }

    /// Drawn elements and the stylesheet, to put in another page. The styles reach nothing outside it.
    pub fn fragment(&self, elements: Vec<Node>) -> String {
        html::fragment(&self.options, elements)
    }

    /// The Content-Security-Policy under which drawn elements work and fetch nothing more than the options allow.
    ///
    /// It allows inline scripts, because a `srcdoc` frame inherits its page's policy. A live page adds its own
    /// `connect-src`.
    pub fn content_security_policy(&self) -> String {
        html::policy(&self.options, true)
    }
}
