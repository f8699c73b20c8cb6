//! A chart's axes: where values and categories fall, and their labels.

use dil_reconciler::Element;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use unicode_width::UnicodeWidthStr;

use crate::chart::Chart;
use crate::css::{Style, percent};
use crate::html::build::{Build, tag};

const MOST_TICKS: usize = 5;
/// The narrowest plot of each range of widths that the stylesheet's `d-hide-N` classes stand for.
const PLOT_WIDTHS: [f64; 5] = [70.0, 140.0, 240.0, 380.0, 560.0];

/// A linear axis.
pub(super) struct Scale {
    pub min: f64,
    pub max: f64,
    pub step: f64,
}

impl Scale {
    /// Covers the values, out to the next round number at each end that is not given.
    pub fn new(values: impl Iterator<Item = f64>, given_min: Option<f64>, given_max: Option<f64>) -> Self {
        const LARGEST: f64 = 1e100;
        let (low, high) =
            values.fold((LARGEST, -LARGEST), |(low, high), value| (value.min(low), value.max(high)));
        let low = given_min.unwrap_or(low).clamp(-LARGEST, LARGEST);
        let high = given_max.unwrap_or(high).min(LARGEST);
        // A range that is empty, backwards or lost in rounding has no ticks.
        let is_wide = high - low > low.abs().max(1.0) * 1e-9;
        let high = if is_wide { high } else { low + low.abs().max(1.0) };
        let step = match RangedCoordf64::from(low..high).key_points(MOST_TICKS)[..] {
            [first, second, ..] if second > first => second - first,
            _ => high - low,
        };
        let rounded =
            |given: Option<f64>, end: f64, steps: f64| if given.is_some() { end } else { steps * step };
        Self {
            min: rounded(given_min, low, (low / step + 1e-9).floor()),
            max: rounded(given_max, high, (high / step - 1e-9).ceil()),
            step,
        }
    }

    /// How far along the axis a value is, from 0 to 100.
    pub fn position(&self, value: f64) -> f64 {
        const STEPS: i32 = 10_000;
        let mapped =
            RangedCoordf64::from(self.min..self.max).map(&value.clamp(self.min, self.max), (0, STEPS));
        f64::from(mapped) * 100.0 / f64::from(STEPS)
    }

    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        let first = (self.min / self.step - 1e-9).ceil();
        let ticks = (0..2 * MOST_TICKS).map(move |index| (first + index as f64) * self.step);
        ticks.take_while(|tick| *tick <= self.max + self.step * 1e-6)
    }

    /// Below a narrow plot, only every second label is shown.
    pub fn labels(&self, text: impl Fn(f64) -> String) -> Vec<Element> {
        let label = |(index, tick)| {
            let class = if index % 2 == 1 { "d-tick d-minor" } else { "d-tick" };
            at(class, self.position(tick), &text(tick))
        };
        self.ticks().enumerate().map(label).collect()
    }
}

/// An axis of equal bands.
pub(super) struct Categories(Vec<String>);

impl Categories {
    pub fn new(chart: &Chart) -> Self {
        Self((0..chart.rows.len()).map(|row| chart.category(row).into_owned()).collect())
    }

    pub fn labels(&self, is_sideways: bool) -> Vec<Element> {
        let count = self.0.len();
        let centre = |index: usize| (index as f64 + 0.5) * 100.0 / count as f64;
        let labels = self.0.iter().enumerate();
        if is_sideways {
            return labels.map(|(index, text)| at("d-category", centre(index), text)).collect();
        }
        let widest =
            self.0.iter().map(|text| text.width()).max().unwrap_or_default().min(16) as f64 * 6.5 + 8.0;
        // A few names must all be there, and can wrap. Of a long run, such as dates, a sample will do.
        let wraps = count <= 6;
        let stride = |width: f64| (count as f64 * widest / width).ceil().clamp(1.0, count as f64) as usize;
        let strides = PLOT_WIDTHS.map(|width| if wraps { 1 } else { stride(width) });
        let label = |(index, text): (usize, &String)| {
            let is_shown = |stride: usize| index % stride == (stride - 1) / 2 && index + stride / 2 < count;
            strides.into_iter().find(|stride| is_shown(*stride))?;
            let hidden = strides.iter().enumerate().filter(|(_, stride)| !is_shown(**stride));
            let class =
                hidden.fold("d-category".to_owned(), |class, (range, _)| format!("{class} d-hide-{range}"));
            let style = Style::default().set("--d-at", percent(centre(index))).when(
                wraps,
                "width",
                percent(100.0 / count as f64),
            );
            Some(tag("span", &class).unkeyed().style(style).child(&**text))
        };
        labels.filter_map(label).collect()
    }
}

fn at(class: &str, position: f64, text: &str) -> Element {
    tag("span", class).unkeyed().style(Style::default().set("--d-at", percent(position))).child(text)
}
