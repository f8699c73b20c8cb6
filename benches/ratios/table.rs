//! Takes samples by turns, and prints each row as Markdown.

use std::time::{Duration, Instant};

use dil::bench::{Samples, duration_in_words, size_in_words};

/// How long a row's samples are taken for.
const BUDGET: Duration = Duration::from_millis(1200);
const LEAST_PAIRS: usize = 5;

/// A row's work, its baseline, and the most that their ratio may be.
#[derive(Clone, Copy)]
pub struct Target {
    pub work: &'static str,
    pub baseline: &'static str,
    pub required: f64,
    pub aim: Option<f64>,
}

pub struct Table {
    words: Vec<String>,
    /// How many rows meet the aim, meet only what is required, and miss that.
    verdicts: [usize; 3],
}

impl Table {
    pub fn new(words: Vec<String>) -> Self {
        Self { words, verdicts: [0; 3] }
    }

    pub fn wants(&self, target: Target) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| target.work.contains(word))
    }

    /// Calls `pair` with a rising number until the time is up. It gives our time and then the baseline's.
    pub fn time(&mut self, target: Target, input: &str, mut pair: impl FnMut(usize) -> [Duration; 2]) {
        if !self.wants(target) {
            return;
        }
        // The first pair only warms up.
        pair(0);
        let (started, mut pairs) = (Instant::now(), Vec::new());
        while pairs.len() < LEAST_PAIRS || started.elapsed() < BUDGET {
            pairs.push(pair(pairs.len() + 1).map(|time| time.as_secs_f64() * 1e6));
        }
        let [ours, baseline] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).collect::<Samples>());
        let ratios: Samples = pairs.iter().map(|[ours, baseline]| ours / baseline).collect();
        let at = |samples: &Samples, percent| samples.percentile(percent).expect("there are samples");
        let figures = [&ours, &baseline].map(|samples| duration_in_words(at(samples, 50)));
        self.print(target, input, figures, at(&ratios, 50), Some(at(&ours, 0) / at(&baseline, 0)));
    }

    /// A row of bytes, which need no samples.
    pub fn count(&mut self, target: Target, input: &str, pair: impl FnOnce() -> [f64; 2]) {
        if self.wants(target) {
            let pair = pair();
            self.print(
                target,
                input,
                pair.map(|bytes| size_in_words(bytes as usize)),
                pair[0] / pair[1],
                None,
            );
        }
    }

    fn print(
        &mut self,
        target: Target,
        input: &str,
        [ours, theirs]: [String; 2],
        ratio: f64,
        fastest: Option<f64>,
    ) {
        if self.verdicts == [0; 3] {
            print_row([
                "Work",
                "Input",
                "Ours",
                "Baseline",
                "Ratio",
                "Of minima",
                "Required",
                "Aim",
                "Meets",
            ]);
            print_row(WIDTHS.map(|width| "-".repeat(width)).each_ref().map(String::as_str));
        }
        let verdict =
            usize::from(ratio > target.aim.unwrap_or(target.required)) + usize::from(ratio > target.required);
        self.verdicts[verdict] += 1;
        let in_words = |ratio: f64| match ratio {
            _ if target.baseline == "cadence" => format!("{:.2}%", ratio * 100.0),
            ..0.2 => format!("{ratio:.3}×"),
            ..20.0 => format!("{ratio:.2}×"),
            _ => format!("{ratio:.0}×"),
        };
        let [ratio, fastest, required, aim] = [Some(ratio), fastest, Some(target.required), target.aim]
            .map(|each| each.map(in_words).unwrap_or_default());
        let meets = [if target.aim.is_some() { "aim" } else { "required" }, "required", "NEITHER"][verdict];
        let baseline = format!("{theirs} {}", target.baseline);
        print_row([target.work, input, &ours, &baseline, &ratio, &fastest, &required, &aim, meets]);
    }

    pub fn conclude(self) {
        let [aim, required, missed] = self.verdicts;
        if self.verdicts != [0; 3] {
            println!("\n{aim} meet every mark, {required} meet only the required one, {missed} miss it.");
        }
    }
}

const WIDTHS: [usize; 9] = [27, 20, 8, 26, 7, 9, 8, 6, 8];

fn print_row(cells: [&str; 9]) {
    let cells = cells.iter().zip(WIDTHS).map(|(cell, width)| format!("| {cell:width$} "));
    println!("{}|", cells.collect::<String>());
}
