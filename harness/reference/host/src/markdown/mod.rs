//! From components to Markdown that says all that the page says.

mod block;
mod control;
mod icon;
mod inline;
mod marker;
mod outline;
mod table;
mod widget;

use dil_reconciler::{NodeRef, Tree};

use self::block::{Block, Blocks};
use self::inline::{Inline, Mark};
pub use self::marker::without_markers;
use crate::data::SLOT;
use crate::lower::lowered;
use crate::props::{Component, Props};
use crate::tabs::TABS;
use crate::{Data, Host, Widget, descend, link};

pub(crate) fn print(host: &Host, tree: &Tree, data: &Data, under_level: usize) -> String {
    let mut printer = Printer { host, data, allows_headings: true, is_in_table: false, chosen_radio: None };
    let blocks = outline::ranked_under(under_level, printer.blocks(tree.root()));
    let markdown = marker::printable(&block::join(blocks, false));
    if markdown.is_empty() { markdown } else { markdown + "\n" }
}

struct Printer<'a> {
    host: &'a Host,
    data: &'a Data,
    /// False in tiles, rows and items, where a title is a figure or a label and no part of the outline.
    allows_headings: bool,
    is_in_table: bool,
    chosen_radio: Option<dil_reconciler::Value>,
}

impl Printer<'_> {
    /// The blocks of a node's content.
    fn blocks(&mut self, node: NodeRef) -> Vec<Block> {
        let mut out = Blocks::default();
        self.content(node, &mut out);
        out.finish()
    }

    /// The blocks of something that stands in a small space.
    fn minor_blocks(&mut self, print: impl FnOnce(&mut Self, &mut Blocks)) -> Vec<Block> {
        let allowed = std::mem::replace(&mut self.allows_headings, false);
        let mut out = Blocks::default();
        print(self, &mut out);
        self.allows_headings = allowed;
        out.finish()
    }

    /// A node's content as one run of text.
    fn inlines(&mut self, node: NodeRef) -> Vec<Inline> {
        let mut out = Blocks::in_line();
        let allowed = std::mem::replace(&mut self.allows_headings, false);
        self.content(node, &mut out);
        self.allows_headings = allowed;
        out.into_line()
    }

    /// Its content, or else its `label`.
    fn label(&mut self, node: NodeRef) -> Vec<Inline> {
        match self.inlines(node) {
            content if inline::is_blank(&content) => Vec::from_iter(node.label("label").map(Inline::text)),
            content => content,
        }
    }

    fn content(&mut self, node: NodeRef, out: &mut Blocks) {
        if let Some(label) = icon::spoken(node) {
            out.push(Inline::text(label));
        } else if is_column(node) {
            self.column(node.content(), out);
        } else {
            node.content().for_each(|child| self.node(child, out));
        }
    }

    /// Components that follow one another in a column have a line each, even those that could share one.
    fn column<'n>(&mut self, children: impl Iterator<Item = NodeRef<'n>>, out: &mut Blocks) {
        let mut follows_component = false;
        for child in children {
            match child.text() {
                Some(text) if text.trim().is_empty() => {}
                Some(_) => follows_component = false,
                None if std::mem::replace(&mut follows_component, true) => out.end_line(),
                None => {}
            }
            self.node(child, out);
        }
    }

    fn node(&mut self, node: NodeRef, out: &mut Blocks) {
        if let Some(text) = node.text() {
            return out.push(Inline::text(text));
        }
        let renderer = self.host.renderers.get(node.name());
        if let Some(markdown) = renderer.and_then(|renderer| renderer.markdown(Widget::new(node))) {
            return out.block(Block::Other(markdown.trim_end().to_owned()));
        }
        descend(|| match lowered(node, self.data) {
            Some(tree) => tree.root().children().for_each(|child| self.native(child, out)),
            None => self.native(node, out),
        });
    }

    fn native(&mut self, node: NodeRef, out: &mut Blocks) {
        match node.name() {
            "col" if node.is(TABS) => self.tabs(node, out),
            "text" | "caption" | "label" | "shimmer-text" => self.text(node, out),
            "title" => self.title(node, out),
            "bold" => out.push(Inline::Marked(Mark::Bold, self.inlines(node))),
            "italic" => out.push(Inline::Marked(Mark::Italic, self.inlines(node))),
            "strikethrough" => out.push(Inline::Marked(Mark::Struck, self.inlines(node))),
            "underline" | "popover-trigger" => self.content(node, out),
            "code" => out.push(Inline::Code(node.text_content())),
            "math" => widget::math(node, out),
            "badge" => out.bracketed("(", self.label(node), ")"),
            "link" | "Link" => self.link(node, out),
            "tooltip" => {
                self.content(node, out);
                out.bracketed("(", Vec::from_iter(node.label("content").map(Inline::text)), ")");
            }
            "blockquote" | "popover-content" => out.block(block::quote(self.blocks(node))),
            "divider" if node.parent().is_some_and(|parent| parent.parent().is_none()) => {
                out.block(Block::Rule)
            }
            "divider" | "spacer" => out.end_paragraph(),
            "row" => self.row(node, out),
            "list" => self.list(node, out),
            "table" => self.table(node, out),
            "chart" | "pie-chart" => self.chart(node, out),
            "grid-item" | "flow-item" | "carousel-item" | "carousel-media-item" | "pressable" => {
                self.tile(node, out)
            }
            "button" => self.button(node, out),
            "input" | "textarea" | "date-picker" | "chip-input" | "slider" | "select"
            | "segmented-control" => {
                control::value(node, out);
            }
            "checkbox" | "radio" | "radio-group" => self.choice(node, out),
            "icon" => match icon::spoken(node) {
                Some(label) => out.extend(vec![Inline::Gap, Inline::text(label), Inline::Gap]),
                None => icon::print(node, out),
            },
            "favicon" | "celebration" | "pulse-indicator" | "loading-indicator" => {}
            "loading" | "loading-block" => out.block(Block::Paragraph(self.label(node))),
            "svg" => widget::drawing(node, out),
            "image" | "search-image" | "AsyncImage" | "AsyncImageGroup" | "youtube" | "lottie" => {
                self.pictures(node, out)
            }
            "Entity" => out.push(Inline::link(
                vec![Inline::text(self.data.entity_name(node))],
                self.data.destination(node),
            )),
            "citation-pill" | "Citation" => self.cite(node, out),
            name if name.ends_with("Cite") => self.cite(node, out),
            "CodeBlock" => out.block(block::fence(node.string("language"), &node.text_content())),
            "html-view" | "read-only-html-view" => widget::html_view(node, out),
            SLOT => self.slot(node, out),
            _ if node.string("direction") == Some("row") => self.row(node, out),
            name if name.starts_with(char::is_uppercase) => self.widget(node, out),
            _ => {
                out.end_paragraph();
                self.content(node, out);
                out.end_paragraph();
            }
        }
    }

    fn text(&mut self, node: NodeRef, out: &mut Blocks) {
        let is_block = !node.is("inline") && node.parent().is_none_or(|parent| !is_textual(parent));
        let is_bold = node.is("strong") || node.one_of("weight", &["semibold", "bold"]).is_some();
        let marks = [
            (is_bold, Mark::Bold),
            (node.is("italic"), Mark::Italic),
            (node.is("lineThrough"), Mark::Struck),
        ];
        if is_block {
            out.end_paragraph();
        }
        if marks.iter().any(|(is_set, _)| *is_set) {
            let marks = marks.into_iter().filter(|(is_set, _)| *is_set);
            out.extend(
                marks.fold(self.inlines(node), |content, (_, mark)| vec![Inline::Marked(mark, content)]),
            );
        } else {
            self.content(node, out);
        }
        if is_block {
            out.end_paragraph();
        }
    }

    /// A row of short texts is one line. Anything more is printed as a column.
    fn row(&mut self, node: NodeRef, out: &mut Blocks) {
        if let Some(label) = icon::spoken(node) {
            return out.block(Block::Paragraph(vec![Inline::text(label)]));
        }
        let mut cells: Vec<Vec<Block>> = Vec::new();
        let children: Vec<_> = node.content().collect();
        for run in children.chunk_by(|left, right| left.text().is_some() && right.text().is_some()) {
            let mut cell = Blocks::default();
            let allowed = self.allows_headings;
            // Of titles side by side, none heads what follows.
            self.allows_headings &= run[0].name() == "title" && cells.is_empty()
                || children.len() <= 2 && run[0].value("flex").is_none();
            run.iter().for_each(|child| self.node(*child, &mut cell));
            self.allows_headings = allowed;
            cells.extend(Some(cell.finish()).filter(|blocks| !blocks.is_empty()));
        }
        block::side_by_side(cells).into_iter().for_each(|block| out.block(block));
    }

    /// The short paragraphs of a tile, such as a label and its figure, stay together as lines of one.
    fn tile(&mut self, node: NodeRef, out: &mut Blocks) {
        let blocks = self.minor_blocks(|printer, out| {
            node.element_prop("media").into_iter().for_each(|media| printer.content(media, out));
            if node.string("direction") == Some("row") {
                printer.row(node, out)
            } else {
                printer.content(node, out)
            }
            if let Some(url) = node.string("href").and_then(link::web) {
                out.block(Block::Paragraph(vec![Inline::link(
                    vec![Inline::text(link::site(&url))],
                    Some(url),
                )]));
            }
        });
        block::stacked(blocks).into_iter().for_each(|block| out.block(block));
    }

    fn list(&mut self, node: NodeRef, out: &mut Blocks) {
        let start = node.number("start").unwrap_or(1.0).clamp(0.0, 1e8) as usize;
        let item = |child: NodeRef| {
            self.minor_blocks(|printer, out| {
                if child.name() != "list-item" {
                    return printer.node(child, out);
                }
                out.block(Block::Paragraph(vec![Inline::Marked(
                    Mark::Bold,
                    Vec::from_iter(child.label("label").map(Inline::text)),
                )]));
                out.block(Block::Paragraph(Vec::from_iter(child.label("description").map(Inline::text))));
                printer.content(child, out);
            })
        };
        let items = node.parts().map(item).collect();
        out.block(block::list(items, (node.string("marker") == Some("number")).then_some(start)));
    }
}

fn is_column(node: NodeRef) -> bool {
    matches!(
        node.name(),
        "box" | "col" | "card" | "form" | "grid" | "grid-item" | "flow-item" | "carousel-item" | "pressable"
    )
}

fn is_textual(node: NodeRef) -> bool {
    matches!(node.name(), "text" | "caption" | "label" | "title" | "bold" | "italic" | "link" | "Link")
}
