//! Tables, and charts as tables.

use dil_reconciler::NodeRef;

use super::Printer;
use super::block::{self, Block, Blocks};
use super::inline::{self, Inline};
use crate::chart::Chart;
use crate::props::{Component, Props};

/// The most columns or rows that one cell may span. Each that it covers is printed.
const SPAN: usize = 32;

impl Printer<'_> {
    pub(super) fn table(&mut self, node: NodeRef, out: &mut Blocks) {
        let rows = node.parts().flat_map(|part| match part.name() {
            "table-section" => part.parts().map(|row| (row, part.is("header"))).collect(),
            _ => vec![(part, false)],
        });
        if self.is_in_table {
            // Markdown's tables do not nest, so each row of an inner one is a line.
            return rows.for_each(|(row, _)| {
                if row.name() == "table-row" { self.row(row, out) } else { self.node(row, out) }
            });
        }
        self.is_in_table = true;
        let mut grid = Grid::default();
        // For each column, how many more rows a cell above covers.
        let mut covered: Vec<usize> = Vec::new();
        // Where the next row is set in the same way, heavy type marks no head.
        let mut is_heavy = rows.clone().map(|(row, _)| is_all_heavy(row));
        let has_heavy_head = is_heavy.next() == Some(true) && is_heavy.next() == Some(false);
        for (row, is_head) in rows {
            let cells: Vec<_> = if row.name() == "table-row" { row.parts().collect() } else { vec![row] };
            if grid.rows.is_empty() {
                grid.has_head = is_head
                    || has_heavy_head
                    || row.is("header")
                    || cells.iter().all(|cell| cell.is("header"));
            }
            let mut line = Vec::from_iter(row.label("label").map(|label| cell_text(&[Inline::text(label)])));
            for cell in cells {
                while covered.get(line.len()).is_some_and(|rows| *rows > 0) {
                    line.push(String::new());
                }
                let columns = line.len()..line.len() + cell.count("colSpan").unwrap_or(1).min(SPAN);
                covered.resize(covered.len().max(columns.end), 0);
                covered[columns.clone()].fill(cell.count("rowSpan").unwrap_or(1).min(SPAN));
                grid.rules.resize(covered.len(), "---");
                match cell.string("align") {
                    Some("end") => grid.rules[columns.start] = "--:",
                    Some("center") => grid.rules[columns.start] = ":-:",
                    _ => {}
                }
                line.push(cell_text(&block::lines(
                    self.minor_blocks(|printer, out| printer.node(cell, out)),
                )));
                line.resize(columns.end, String::new());
            }
            covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
            grid.rows.push(line);
        }
        self.is_in_table = false;
        let is_empty = grid.rows.len() <= 1;
        out.block(grid.into_block());
        out.block(Block::Paragraph(Vec::from_iter(
            node.string("emptyLabel").filter(|_| is_empty).map(Inline::text),
        )));
    }

    pub(super) fn chart(&self, node: NodeRef, out: &mut Blocks) {
        let chart = Chart::new(node, &self.host.options.locale);
        let text = |text: &str| cell_text(&[Inline::text(text)]);
        let head = std::iter::once(chart.x_label.unwrap_or(chart.x_key))
            .chain(chart.series.iter().map(|series| &*series.label));
        let row = |row| {
            let values =
                chart.series.iter().map(|series| text(&chart.value(series, row).unwrap_or_default()));
            std::iter::once(text(&chart.category(row))).chain(values).collect()
        };
        let rows = std::iter::once(head.map(text).collect()).chain((0..chart.rows.len()).map(row)).collect();
        let rules = std::iter::once("---").chain(chart.series.iter().map(|_| "--:")).collect();
        out.block(Grid { rows, rules, has_head: true }.into_block());
    }
}

/// Whether a row has text, and all of it is heavier than usual.
fn is_all_heavy(row: NodeRef) -> bool {
    let is_heavy = |each: NodeRef| {
        each.name() == "bold"
            || each.is("strong")
            || each.one_of("weight", &["medium", "semibold", "bold"]).is_some()
    };
    let is_in_heavy = |text: NodeRef| {
        std::iter::successors(text.parent(), |each| each.parent())
            .take_while(|each| each.id() != row.id())
            .any(is_heavy)
    };
    let mut texts =
        row.descendants().filter(|each| each.text().is_some_and(|text| !text.trim().is_empty())).peekable();
    texts.peek().is_some() && texts.all(is_in_heavy)
}

#[derive(Default)]
struct Grid {
    rows: Vec<Vec<String>>,
    rules: Vec<&'static str>,
    has_head: bool,
}

impl Grid {
    /// Markdown has no table without a head, so one that lacks it gets an empty one. Other rows may be short.
    fn into_block(mut self) -> Block {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or_default();
        if columns == 0 {
            return Block::Other(String::new());
        }
        if !self.has_head {
            self.rows.insert(0, Vec::new());
        }
        self.rows[0].resize(columns, String::new());
        self.rules.resize(columns, "---");
        self.rows.insert(1, self.rules.iter().map(|rule| rule.to_string()).collect());
        Block::Other(
            self.rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n"),
        )
    }
}

fn cell_text(content: &[Inline]) -> String {
    inline::write_within(content, "<br>").replace('|', "\\|")
}
