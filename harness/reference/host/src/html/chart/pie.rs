//! Pie charts. A slice is a dash of a circle's thick outline.

use dil_reconciler::{Element, NodeRef};

use super::{COLOURS, key_entry, no_data, nth_colour, own_colour};
use crate::chart::Chart;
use crate::css::{Style, rounded};
use crate::html::Painter;
use crate::html::build::{Build, tag};
use crate::props::Props;
use crate::tokens::dimension;

const RADIUS: f64 = 50.0;

impl Painter<'_> {
    pub(in crate::html) fn pie_chart(&self, node: NodeRef) -> Element {
        let chart = Chart::new(node, &self.host.options.locale);
        let Some(series) = chart.series.first() else { return no_data() };
        let size = |row: usize| series.values[row].unwrap_or_default().max(0.0);
        let rows = 0..chart.rows.len();
        let total: f64 = rows.clone().map(size).sum();
        if !total.is_normal() {
            return no_data();
        }
        let hole = RADIUS * hole_share(node);
        let (mut slices, mut entries, mut start) = (Vec::new(), Vec::new(), 0.0);
        for row in rows.clone() {
            let share = size(row) / total * 100.0;
            // The last slice touches the first, so it must not share its colour.
            let index = if row + 1 == rows.end && row > 0 && row % COLOURS == 0 { 1 } else { row };
            let colour = own_colour(&chart.rows[row]).unwrap_or_else(|| nth_colour(index));
            let (name, value) = (chart.category(row), chart.value(series, row).unwrap_or_default());
            let gap = if share < 100.0 { (share / 4.0).min(0.4) } else { 0.0 };
            slices.push(
                Element::new("svg:circle")
                    .prop("r", rounded(RADIUS.midpoint(hole)).to_string())
                    .prop("pathLength", "100")
                    .prop("stroke-dasharray", format!("{} 100", rounded(share - gap)))
                    .prop("stroke-dashoffset", rounded(-start).to_string())
                    .style(Style::default().set("stroke", &colour))
                    .child(Element::new("svg:title").child(format!("{name}: {value}"))),
            );
            let share_text = format!("{}%", chart.numbers.full((share * 10.0).round() / 10.0));
            entries.push(
                key_entry(&colour, &name)
                    .child(Element::new("b").child(value))
                    .child(Element::new("small").child(share_text)),
            );
            start += share;
        }
        let diameter = node.value("size").or(node.value("height")).and_then(dimension);
        let disc = tag("svg:svg", "d-disc")
            .prop("viewBox", "-50 -50 100 100")
            .prop("stroke-width", rounded(RADIUS - hole).to_string())
            .prop("role", "img")
            .prop("aria-label", &*series.label)
            .style(Style::default().maybe("width", diameter))
            .children(slices);
        tag("figure", "d-pie")
            .child(disc)
            .children(node.is_or("showLegend", true).then(|| tag("div", "d-pie-legend").children(entries)))
    }
}

/// The hole's radius as a share of the pie's.
fn hole_share(node: NodeRef) -> f64 {
    let radius = |name| node.number(name).or_else(|| node.string(name)?.strip_suffix('%')?.parse().ok());
    let share = radius("innerRadius").map(|inner| inner / radius("outerRadius").unwrap_or(100.0));
    share.filter(|share| share.is_finite()).map_or(0.58, |share| share.clamp(0.0, 0.9))
}
