//! A benchmark's tables, as text.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::figures::{self, Cell, Table};
use crate::bench::Results;
use crate::report::terminal::{BOLD, DIM, RED};
use crate::terminal::safe_line;

const LABEL: usize = 14;
const FIGURE: usize = 13;

/// Writes a table for each input, then the growth.
pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    for table in results.by_input().map(figures::of_input).chain(figures::of_growth(results)) {
        write_table(out, &table)?;
    }
    figures::notes(results).iter().try_for_each(|note| writeln!(out, "{DIM}{note}{DIM:#}"))
}

fn write_table(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", safe_line(&table.title))?;
    let names: Vec<_> = table.columns.iter().map(|name| safe_line(name)).collect();
    let widths: Vec<_> = names.iter().map(|name| name.width().max(FIGURE)).collect();
    let headings =
        names.iter().zip(&widths).map(|(name, width)| format!("{}{name}", " ".repeat(width - name.width())));
    writeln!(out, "  {:LABEL$}{DIM}{}{DIM:#}", "", headings.collect::<Vec<_>>().join("       "))?;
    for (label, cells) in &table.rows {
        let cells = cells.iter().zip(&widths).map(|(cell, &width)| match cell {
            Some(Cell { text, score: Some(score) }) => {
                format!("{text:>width$} {DIM}{:>4}%{DIM:#}", score.percent())
            }
            Some(Cell { text, score: None }) => format!("{text:>width$}      "),
            None => format!("{:>width$}      ", "·"),
        });
        writeln!(out, "  {label:LABEL$}{}", cells.collect::<Vec<_>>().join(" ").trim_end())?;
    }
    for line in table.problems.iter().flat_map(|problem| problem.lines()) {
        writeln!(out, "  {RED}{}{RED:#}", safe_line(line))?;
    }
    writeln!(out)
}
