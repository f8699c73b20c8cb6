//! A plot of times on a logarithmic scale, as inline SVG that the page's style colours.

use std::ops::Range;

use maud::{Markup, html};

const SIZE: (f64, f64) = (340.0, 210.0);
const ACROSS: Range<f64> = 52.0..316.0;
/// From the bottom up.
const UP: Range<f64> = 186.0..10.0;

pub(super) struct Plot {
    pub title: String,
    pub across: Axis,
    /// In the order of the page's key.
    pub series: Vec<Series>,
    /// A time to draw a line at, in microseconds.
    pub limit: Option<f64>,
}

pub(super) enum Axis {
    /// Whole numbers from zero, of this thing. A line breaks where one is missing.
    Count(&'static str),
    /// With a label at each power of ten.
    Logarithmic(fn(f64) -> String),
}

pub(super) struct Series {
    pub name: String,
    /// In order, each with its time in microseconds.
    pub points: Vec<(f64, f64)>,
}

/// Where values fall along one side.
struct Scale {
    values: Range<f64>,
    is_logarithmic: bool,
    pixels: Range<f64>,
}

impl Scale {
    /// From the power of ten below the values to the one above.
    fn decades(values: impl Iterator<Item = f64> + Clone, pixels: Range<f64>) -> Self {
        let exponents = values.map(|value| value.clamp(1.0, 1e12).log10());
        let least = exponents.clone().fold(12.0, f64::min).floor();
        Self { values: least..exponents.fold(least + 1.0, f64::max).ceil(), is_logarithmic: true, pixels }
    }

    fn at(&self, value: f64) -> f64 {
        let value = if self.is_logarithmic { value.clamp(1.0, 1e12).log10() } else { value };
        let share = (value - self.values.start) / (self.values.end - self.values.start);
        ((self.pixels.start + share * (self.pixels.end - self.pixels.start)) * 10.0).round() / 10.0
    }

    fn powers(&self) -> impl Iterator<Item = f64> + use<> {
        (self.values.start as i32..=self.values.end as i32).map(|exponent| 10_f64.powi(exponent))
    }
}

impl Plot {
    /// Nothing, if it has no point.
    pub fn draw(&self) -> Markup {
        let points = self.series.iter().flat_map(|series| &series.points);
        if points.clone().next().is_none() {
            return html! {};
        }
        let up = Scale::decades(points.clone().map(|point| point.1).chain(self.limit), UP);
        let (across, labels): (_, Vec<_>) = match self.across {
            Axis::Count(noun) => {
                let last = points.map(|point| point.0).fold(1.0, f64::max);
                let labels = vec![(0.0, format!("{noun} 1")), (last, (last + 1.0).to_string())];
                (Scale { values: 0.0..last, is_logarithmic: false, pixels: ACROSS }, labels)
            }
            Axis::Logarithmic(label) => {
                let scale = Scale::decades(points.map(|point| point.0), ACROSS);
                let labels = scale.powers().map(|power| (power, label(power))).collect();
                (scale, labels)
            }
        };
        html! {
            figure.card {
                figcaption { (self.title) }
                svg viewBox={ "0 0 " (SIZE.0) " " (SIZE.1) } role="img" aria-label=(self.title) {
                    @for power in up.powers() {
                        line.grid x1=(ACROSS.start) x2=(ACROSS.end) y1=(up.at(power)) y2=(up.at(power)) {}
                        text x=(ACROSS.start - 6.0) y=(up.at(power) + 4.0) text-anchor="end" { (time_label(power)) }
                    }
                    @for (value, label) in labels {
                        text x=(across.at(value)) y=(UP.start + 17.0) text-anchor="middle" { (label) }
                    }
                    @if let Some(limit) = self.limit {
                        line.limit x1=(ACROSS.start) x2=(ACROSS.end) y1=(up.at(limit)) y2=(up.at(limit)) {}
                        text.limit x=(ACROSS.start + 4.0) y=(up.at(limit) - 3.0) { (time_label(limit)) }
                    }
                    @for (place, series) in self.series.iter().enumerate() {
                        g class={ "series-" (place % 5) } {
                            title { (series.name) }
                            path d=(self.path(series, &across, &up)) {}
                            @for &(x, y) in series.points.iter().filter(|_| series.points.len() <= 8) {
                                circle cx=(across.at(x)) cy=(up.at(y)) r="2.5" {}
                            }
                        }
                    }
                }
            }
        }
    }

    fn path(&self, series: &Series, across: &Scale, up: &Scale) -> String {
        let is_joined = |one: &(f64, f64), next: &(f64, f64)| {
            !matches!(self.across, Axis::Count(_)) || next.0 - one.0 < 1.5
        };
        let strokes = series.points.chunk_by(is_joined).map(|stroke| {
            let points: Vec<_> =
                stroke.iter().map(|&(x, y)| format!("{},{}", across.at(x), up.at(y))).collect();
            format!("M{}", points.join(" "))
        });
        strokes.collect()
    }
}

fn time_label(micros: f64) -> String {
    match micros {
        ..1e3 => format!("{micros} µs"),
        ..1e6 => format!("{} ms", micros / 1e3),
        _ => format!("{} s", micros / 1e6),
    }
}
