//! The bars, lines and dots of a chart.

use std::fmt::Write;

use dil_reconciler::{Element, NodeRef};

use super::axis::Scale;
use super::series_colour;
use crate::chart::{Chart, Series};
use crate::css::{Style, percent, rounded};
use crate::html::build::{Build, tag};
use crate::limits::CHART_TOOLTIP_ROWS;
use crate::props::Props;

/// Where everything falls. A position runs from 0 to 100 along its own axis.
pub(super) struct Plot<'a> {
    pub chart: &'a Chart<'a>,
    /// Whether categories run down the side, which `layout="vertical"` asks for.
    pub is_sideways: bool,
    pub values: Scale,
    /// The x axis, if it is of numbers and not of categories.
    pub x_scale: Option<Scale>,
    /// The position of each row.
    pub positions: Vec<f64>,
    /// The room that each category has.
    pub band: f64,
    /// How many bars stand side by side in a band.
    pub lanes: usize,
    stacked: Vec<Stacked>,
}

/// A series, with each value as the range that it covers once stacked.
struct Stacked {
    lane: usize,
    spans: Vec<Option<(f64, f64)>>,
}

impl<'a> Plot<'a> {
    pub fn new(chart: &'a Chart<'a>, node: NodeRef) -> Self {
        let has = |kind| chart.series.iter().any(|series| series.kind == kind);
        let is_linear =
            node.value("xAxis").and_then(|axis| axis.one_of("scale", &["linear", "number"])).is_some();
        let x_values = chart.x_values().filter(|_| !has("bar") && (is_linear || has("scatter")));
        let x_scale = x_values.as_ref().map(|values| Scale::new(values.iter().copied(), None, None));
        let band = 100.0 / chart.rows.len() as f64;
        let positions = match x_scale.as_ref().zip(x_values) {
            Some((scale, values)) => values.into_iter().map(|value| scale.position(value)).collect(),
            None => (0..chart.rows.len()).map(|row| (row as f64 + 0.5) * band).collect(),
        };

        let (stacked, lanes) = stack(chart);
        let ends = || stacked.iter().flat_map(|series| &series.spans).flatten().map(|(_, end)| *end);
        let (low, high) = ends().fold((f64::MAX, f64::MIN), |(low, high), end| (end.min(low), end.max(high)));
        // A bar's length must start at zero. A line that stays far from zero would look flat if it did.
        let zero = (has("bar") || has("area") || low <= high / 2.0 || low == high).then_some(0.0);
        let bound = |name| node.value("yAxis")?.number(name);
        let values = Scale::new(ends().chain(zero), bound("min"), bound("max"));
        let is_sideways = node.string("layout") == Some("vertical") && x_scale.is_none();
        Self { chart, is_sideways, values, x_scale, positions, band, lanes, stacked }
    }

    pub fn draw(&self, node: NodeRef) -> Element {
        let rule = |tick: f64| {
            let value = self.values.position(tick);
            let ((x1, y1), (x2, y2)) = (self.point(0.0, value), self.point(100.0, value));
            shape("line", [("x1", x1), ("y1", y1), ("x2", x2), ("y2", y2)])
                .maybe("class", (tick == 0.0).then_some("d-zero"))
        };
        let grid = tag("svg:g", "d-rules")
            .children(self.values.ticks().filter(|_| node.is_or("showGrid", true)).map(rule));
        let has_dots =
            node.is_or("showDots", self.positions.len() <= 16) && self.positions.len() <= CHART_TOOLTIP_ROWS;
        let series =
            self.chart.series.iter().zip(&self.stacked).enumerate().map(|(index, (series, stacked))| {
                let group =
                    Element::new("svg:g").style(Style::default().set("color", series_colour(series, index)));
                match series.kind {
                    "bar" => group.children(self.bars(stacked)),
                    "scatter" => group.children(self.dots(stacked, "4")),
                    _ if has_dots => {
                        group.child(self.lines(series, stacked)).children(self.dots(stacked, "3"))
                    }
                    _ => group.child(self.lines(series, stacked)),
                }
            });
        tag("svg:svg", "d-marks-layer").prop("aria-hidden", "true").child(grid).children(series)
    }

    /// From positions on the two axes to x and y.
    fn point(&self, along: f64, value: f64) -> (f64, f64) {
        if self.is_sideways { (value, along) } else { (along, 100.0 - value) }
    }

    fn spans(&self, series: &'a Stacked) -> impl Iterator<Item = Option<(f64, f64, f64)>> {
        let spans = self.positions.iter().zip(&series.spans);
        spans.map(|(along, span)| {
            span.map(|(start, end)| (*along, self.values.position(start), self.values.position(end)))
        })
    }

    fn bars(&self, series: &'a Stacked) -> impl Iterator<Item = Element> {
        let widest = if self.is_sideways { 100.0 } else { 14.0 };
        let lane = (self.band * 0.72 / self.lanes as f64).min(widest);
        let inset = if self.lanes > 1 { lane * 0.05 } else { 0.0 };
        self.spans(series).flatten().map(move |(along, start, end)| {
            let near = along + lane * (series.lane as f64 - self.lanes as f64 / 2.0);
            let ((x1, y1), (x2, y2)) =
                (self.point(near + inset, start), self.point(near + lane - inset, end));
            let sides = [
                ("x", x1.min(x2)),
                ("y", y1.min(y2)),
                ("width", (x2 - x1).abs()),
                ("height", (y2 - y1).abs()),
            ];
            shape("rect", sides).prop("rx", "2")
        })
    }

    fn dots(&self, series: &'a Stacked, radius: &str) -> impl Iterator<Item = Element> {
        self.spans(series).flatten().map(move |(along, _, end)| {
            let (x, y) = self.point(along, end);
            shape("circle", [("cx", x), ("cy", y)]).prop("r", radius)
        })
    }

    /// A path takes no percentages, so lines are in an `svg` that is stretched over the plot. A gap breaks them.
    fn lines(&self, series: &Series, stacked: &'a Stacked) -> Element {
        let is_stepped = series.props.string("curveType").is_some_and(|curve| curve.starts_with("step"));
        let trace = |path: &mut String, command: char, points: &mut dyn Iterator<Item = (f64, f64)>| {
            let mut previous: Option<(f64, f64)> = None;
            for (along, value) in points {
                let corners = previous
                    .filter(|_| is_stepped)
                    .map(|(from, level)| [(from.midpoint(along), level), (from.midpoint(along), value)]);
                for (along, value) in corners.into_iter().flatten().chain([(along, value)]) {
                    let (x, y) = self.point(along, value);
                    let command = if previous.is_none() { command } else { 'L' };
                    write!(path, "{command}{} {}", rounded(x), rounded(y)).expect("a string takes any write");
                }
                previous = Some((along, value));
            }
        };
        let (mut line, mut area) = (String::new(), String::new());
        let spans: Vec<_> = self.spans(stacked).collect();
        for run in spans.split(Option::is_none).filter(|run| !run.is_empty()) {
            let tops = || run.iter().flatten().map(|(along, _, end)| (*along, *end));
            trace(&mut line, 'M', &mut tops());
            // A line of no length still has its round caps, so a lone point shows.
            line.push_str("h0");
            if series.kind == "area" {
                trace(&mut area, 'M', &mut tops());
                trace(
                    &mut area,
                    'L',
                    &mut run.iter().rev().flatten().map(|(along, start, _)| (*along, *start)),
                );
            }
        }
        Element::new("svg:svg")
            .prop("viewBox", "0 0 100 100")
            .prop("preserveAspectRatio", "none")
            .children((!area.is_empty()).then(|| tag("svg:path", "d-area").prop("d", area)))
            .child(tag("svg:path", "d-line").prop("d", line))
    }
}

/// Puts series that name the same `stack` on top of each other, and counts the lanes of bars.
fn stack(chart: &Chart) -> (Vec<Stacked>, usize) {
    // For each stack: its lane, and each row's totals below and above zero.
    let mut stacks = rustc_hash::FxHashMap::default();
    let mut lanes = 0;
    let stacked = chart.series.iter().enumerate().map(|(index, series)| {
        let name =
            series.props.label("stack").or(series.props.label("stackId")).filter(|name| name != "false");
        let (lane, totals) = stacks.entry((series.kind, name.ok_or(index))).or_insert_with(|| {
            lanes += usize::from(series.kind == "bar");
            (lanes.saturating_sub(1), vec![[0.0; 2]; chart.rows.len()])
        });
        let span = |(value, totals): (&Option<f64>, &mut [f64; 2])| {
            let total = &mut totals[usize::from((*value)? >= 0.0)];
            let start = std::mem::replace(total, *total + (*value)?);
            Some((start, *total))
        };
        Stacked { lane: *lane, spans: series.values.iter().zip(totals).map(span).collect() }
    });
    (stacked.collect(), lanes.max(1))
}

fn shape<const N: usize>(name: &str, percentages: [(&str, f64); N]) -> Element {
    percentages
        .into_iter()
        .fold(Element::new(format!("svg:{name}")), |shape, (name, value)| shape.prop(name, percent(value)))
}
