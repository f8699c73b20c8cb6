//! Tables. Whatever stands where a row or cell should is wrapped in one.

use dil_reconciler::{Element, Key, NodeRef};

use super::build::{Build, classes, tag};
use super::{Inside, Painter, key, marked};
use crate::css::Style;
use crate::props::{Component, Props};
use crate::tokens::dimension;

impl<'a> Painter<'a> {
    pub(super) fn table(&mut self, node: NodeRef<'a>) -> Element {
        let outer = self.inside;
        self.inside = Inside { text: false, ..outer };
        let mut sections: Vec<Element> = Vec::new();
        let mut follows_row = false;
        for child in node.parts() {
            if child.name() == "table-section" {
                let is_head = child.is("header");
                let rows: Vec<_> = child.parts().map(|row| self.row(row, is_head)).collect();
                let name = if is_head && sections.is_empty() { "thead" } else { "tbody" };
                sections.push(marked(Element::new(name).children(rows), child));
            } else {
                let row = self.row(child, false);
                match sections.last_mut().filter(|_| follows_row) {
                    Some(body) => body.children.push(row.into()),
                    None => sections.push(Element::new("tbody").key(Key::of("rows")).child(row)),
                }
            }
            follows_row = child.name() != "table-section";
        }
        self.inside = outer;
        let is_empty = sections.iter().map(|section| section.children.len()).sum::<usize>() <= 1;
        let note = node
            .string("emptyLabel")
            .filter(|_| is_empty)
            .map(|text| tag("div", "d-caption d-empty").child(text));
        let modifiers = [
            (node.string("columnSizing") == Some("equal"), "d-equal"),
            (node.is_or("dividers", true), "d-ruled"),
            (node.is("stickyHeader"), "d-sticky"),
        ];
        tag("div", &classes("d-table", &modifiers))
            .child(Element::new("table").children(sections))
            .children(note)
    }

    fn row(&mut self, node: NodeRef<'a>, is_head: bool) -> Element {
        if node.name() != "table-row" {
            return Element::new("tr").key(key(node)).child(self.cell(node, is_head));
        }
        let label = node.label("label").map(|label| {
            let span = node.count("labelColSpan").map(|span| span.to_string());
            tag("th", "d-row-label").prop("scope", "row").maybe("colspan", span).child(&*label)
        });
        let cells: Vec<_> = node.parts().map(|cell| self.cell(cell, is_head || node.is("header"))).collect();
        marked(Element::new("tr").children(label).children(cells), node)
    }

    fn cell(&mut self, node: NodeRef<'a>, is_head: bool) -> Element {
        if node.name() != "table-cell" {
            return Element::new(if is_head { "th" } else { "td" }).key(key(node)).children(self.node(node));
        }
        let vertical = node.one_of("vAlign", &["start", "center", "end"]).map(|align| match align {
            "start" => "top",
            "center" => "middle",
            _ => "bottom",
        });
        let style = Style::default()
            .padded(node)
            .when(is_crowded_prose(node), "min-width", "12em")
            .maybe("text-align", node.one_of("align", &["center", "end"]))
            .maybe("vertical-align", vertical)
            .maybe("width", node.value("width").and_then(dimension));
        let element = Element::new(if node.is_or("header", is_head) { "th" } else { "td" })
            .style(style)
            .maybe("colspan", node.count("colSpan").map(|span| span.to_string()))
            .maybe("rowspan", node.count("rowSpan").map(|span| span.to_string()));
        marked(element.children(self.children(node)), node)
    }
}

/// A sentence among many columns would be squeezed to a word a line. It is better that the table scrolls.
fn is_crowded_prose(cell: NodeRef) -> bool {
    let length = || cell.descendants().take(32).filter_map(NodeRef::text).map(str::len).sum::<usize>();
    cell.parent().is_some_and(|row| row.children().len() > 3) && !cell.is("header") && length() > 18
}
