//! The HTML page's section on speed.

use maud::{Markup, html};

use super::figures::{self, Table};
use super::plot::{Axis, Plot, Series};
use crate::bench::{CADENCE, Measurement, Results, size_in_words};

/// The size of a long response. The input that is nearest to it has its figures unfolded.
const TYPICAL_BYTES: usize = 25_000;

pub(in crate::report) fn section(results: &Results) -> Markup {
    let inputs: Vec<_> = results.by_input().collect();
    let typical = (0..inputs.len()).min_by_key(|&place| inputs[place][0].bytes.abs_diff(TYPICAL_BYTES));
    let contenders = inputs.first().copied().unwrap_or_default();
    html! {
        h2 #speed { "Speed" }
        p.meta {
            "Production recompiles every 290 ms while a response streams. A tick is what an implementation does with "
            "one such chunk. " (figures::notes(results).join(" "))
            @if !results.optimised { " The reference was built without optimisation." }
        }
        div.keys {
            @for (place, each) in contenders.iter().enumerate() {
                span {
                    i class={ "series-" (place % 5) } {} b { (each.implementation) }
                    @if !each.ticks.tick_stages.is_empty() { " a tick covers " (figures::tick_stages(each)) }
                }
            }
        }
        h3 { "Tick latency along a stream" }
        div.plots { @for input in &inputs { (tick_plot(input).draw()) } }
        @let growth = growth_plots(results);
        @if !growth.is_empty() {
            h3 { "Growth with size" }
            div.plots { @for plot in growth { (plot.draw()) } }
        }
        h3 { "Figures" }
        div.panel {
            @for (place, input) in inputs.iter().enumerate() { (table(&figures::of_input(input), Some(place) == typical)) }
            @for growth in figures::of_growth(results) { (table(&growth, false)) }
        }
    }
}

fn tick_plot(measurements: &[Measurement]) -> Plot {
    let series = measurements.iter().map(|each| Series {
        name: each.implementation.clone(),
        points: each.ticks.tick_series.iter().map(|&(index, micros)| (index as f64, micros)).collect(),
    });
    Plot {
        title: measurements[0].input.clone(),
        across: Axis::Count("tick"),
        series: series.collect(),
        limit: Some(CADENCE.as_secs_f64() * 1e6),
    }
}

fn growth_plots(results: &Results) -> Vec<Plot> {
    type Micros = fn(&Measurement) -> Option<f64>;
    let figures: [(&str, Micros); 3] = [
        ("compile", |each| each.compile_us),
        ("token by token", |each| each.token_stream_ms.map(|milliseconds| milliseconds * 1e3)),
        ("first render", |each| each.first_render_us),
    ];
    let mut plots = Vec::new();
    for growths in results.growth.chunk_by(|one, next| one.shape == next.shape) {
        for (label, micros) in figures {
            let series = growths.iter().map(|growth| {
                let own = results.results.iter().filter(|each| {
                    each.implementation == growth.implementation && each.shape.as_ref() == Some(&growth.shape)
                });
                let mut points: Vec<_> =
                    own.filter_map(|each| Some((each.bytes as f64, micros(each)?))).collect();
                points.sort_by(|one, other| one.0.total_cmp(&other.0));
                Series { name: growth.implementation.clone(), points }
            });
            plots.push(Plot {
                title: format!("{}: {label}", growths[0].shape),
                across: Axis::Logarithmic(|bytes| size_in_words(bytes as usize)),
                series: series.collect(),
                limit: None,
            });
        }
    }
    plots
}

fn table(table: &Table, is_open: bool) -> Markup {
    html! {
        details.timings open[is_open] {
            summary { span.name { (table.title) } }
            table {
                thead { tr { th {} @for name in &table.columns { th scope="col" { (name) } } } }
                tbody {
                    @for (label, cells) in &table.rows {
                        tr {
                            th scope="row" { (label) }
                            @for cell in cells {
                                td {
                                    @match cell {
                                        Some(cell) => {
                                            (cell.text)
                                            @if let Some(score) = cell.score { " " span.meta title=(score) { (score.percent()) "%" } }
                                        }
                                        None => span.meta { "·" },
                                    }
                                }
                            }
                        }
                    }
                }
            }
            @for problem in &table.problems { p.problem { (problem) } }
        }
    }
}
