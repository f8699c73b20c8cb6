//! Bar, line, area and scatter charts.
//!
//! Marks are SVG in percentages of the plot and labels are HTML, so a chart fits any width and theme without a
//! script, and its text keeps its size.

mod axis;
mod marks;
mod pie;

use dil_reconciler::{Element, NodeRef, Value};

use self::axis::{Categories, Scale};
use self::marks::Plot;
use super::Painter;
use super::build::{Build, classes, tag};
use crate::chart::{Chart, Series};
use crate::css::{Style, percent};
use crate::limits::CHART_TOOLTIP_ROWS;
use crate::props::Props;
use crate::tokens::{Role, colour, dimension};

/// How many colours the stylesheet has for series.
const COLOURS: usize = 8;

impl Painter<'_> {
    pub(super) fn chart(&self, node: NodeRef) -> Element {
        let chart = Chart::new(node, &self.host.options.locale);
        if chart.series.iter().all(|series| series.values.iter().all(Option::is_none)) {
            return no_data();
        }
        let plot = Plot::new(&chart, node);
        let y_label = node.value("yAxis").and_then(|axis| axis.string("label"));
        let value_labels = node.is_or("showYAxis", true).then(|| value_labels(&chart, &plot.values));
        let category_labels = match &plot.x_scale {
            Some(scale) => scale.labels(|tick| plain_or_compact(&chart, tick)),
            None => Categories::new(&chart).labels(plot.is_sideways),
        };
        let (beside, below, title_above, title_below) = match plot.is_sideways {
            true => (Some(category_labels), value_labels, chart.x_label, y_label),
            false => (value_labels, Some(category_labels), y_label, chart.x_label),
        };
        let rows_height =
            plot.is_sideways.then(|| format!("{}px", chart.rows.len() * (16 + 14 * plot.lanes) + 24));
        let height = node.value("height").and_then(dimension).or(rows_height);
        let body = tag("div", &classes("d-chart-body", &[(plot.is_sideways, "d-sideways")]))
            .prop("dir", "ltr")
            .style(Style::default().maybe("height", height))
            .child(tag("div", "d-axis-y").prop("aria-hidden", "true").children(beside.into_iter().flatten()))
            .child(tag("div", "d-plot").child(plot.draw(node)).children(self.bands(&plot, node)))
            .child(tag("div", "d-axis-x").prop("aria-hidden", "true").children(below.into_iter().flatten()));
        let entries = chart
            .series
            .iter()
            .enumerate()
            .map(|(index, series)| key_entry(&series_colour(series, index), &series.label));
        tag("figure", "d-chart")
            .style(Style::default().maybe("width", node.value("width").and_then(dimension)))
            .children(title_above.map(|title| tag("div", "d-title-y").child(title)))
            .child(body)
            .children(title_below.map(|title| tag("div", "d-title-x").child(title)))
            .children(
                node.is_or("showLegend", chart.series.len() > 1)
                    .then(|| tag("div", "d-legend").children(entries)),
            )
    }

    /// For each row, the area that shows its values when pointed at. They are also the chart's text alternative.
    fn bands(&self, plot: &Plot, node: NodeRef) -> Vec<Element> {
        let chart = plot.chart;
        let hover =
            |index: Value| self.call(node, "onHover", &[&Value::Object(vec![("index".into(), index)])]);
        let band = |row: usize| {
            let entries = chart.series.iter().enumerate().filter_map(|(index, series)| {
                let value = Element::new("b").child(chart.value(series, row)?);
                Some(key_entry(&series_colour(series, index), &series.label).child(value))
            });
            let at = plot.positions[row];
            let readout = tag("div", if at > 50.0 { "d-readout d-readout-before" } else { "d-readout" })
                .child(Element::new("b").child(&*chart.category(row)))
                .children(entries);
            let size = if plot.x_scale.is_some() { "14px".to_owned() } else { percent(plot.band) };
            tag("div", "d-band")
                .unkeyed()
                .style(Style::default().set("--d-at", percent(at)).set("--d-size", size))
                .maybe("data-d-on-enter", hover((row as f64).into()))
                .maybe("data-d-on-leave", hover(Value::Null))
                .children(node.is_or("showTooltip", true).then_some(readout))
        };
        if chart.rows.len() > CHART_TOOLTIP_ROWS {
            Vec::new()
        } else {
            (0..chart.rows.len()).map(band).collect()
        }
    }
}

/// An axis carries units only if every series has the same, and they are short.
fn value_labels(chart: &Chart, scale: &Scale) -> Vec<Element> {
    let first = &chart.series[0];
    let is_shared =
        chart.series.iter().all(|each| (each.prefix(), each.suffix()) == (first.prefix(), first.suffix()));
    let has_units = is_shared && first.prefix().chars().chain(first.suffix().chars()).count() <= 3;
    let is_large = scale.min.abs().max(scale.max.abs()) >= 10_000.0 && scale.step >= 100.0;
    scale.labels(|tick| {
        let number = if is_large { chart.numbers.compact(tick) } else { chart.numbers.full(tick) };
        if has_units { first.with_units(number) } else { number }
    })
}

/// An x value may be a year, which takes no separator.
fn plain_or_compact(chart: &Chart, tick: f64) -> String {
    match tick.abs() {
        10_000.0.. => chart.numbers.compact(tick),
        1000.0.. => tick.to_string(),
        _ => chart.numbers.full(tick),
    }
}

fn series_colour(series: &Series, index: usize) -> String {
    own_colour(series.props).unwrap_or_else(|| nth_colour(index))
}

fn own_colour(props: &Value) -> Option<String> {
    colour(props.value("color").or(props.value("fill"))?, Role::Text)
}

fn nth_colour(index: usize) -> String {
    format!("var(--d-series-{})", index % COLOURS + 1)
}

fn key_entry(colour: &str, label: &str) -> Element {
    let swatch = Element::new("i").style(Style::default().set("background", colour));
    tag("div", "d-key").unkeyed().child(swatch).child(Element::new("span").child(label))
}

fn no_data() -> Element {
    tag("div", "d-caption d-empty").child("No data")
}
