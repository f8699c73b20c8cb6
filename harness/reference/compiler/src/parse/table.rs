//! GFM tables, a row at a time.

use super::frame::FrameKind;
use super::inline::{Ending, Host};
use super::line::{Line, Start};
use super::{END, Parser};
use crate::rule::Rule;
use crate::text::is_space;
use crate::tree::{PropValue, Str};
use crate::vocabulary::Role;
use crate::{Action, Code, Diagnostic};

/// Every row is filled to the header's width, so a wider header would multiply the source's size.
const COLUMNS: usize = 128;
/// About what an empty cell takes in the tree and the output.
const EMPTY_CELL_BYTES: usize = 128;

pub(super) struct Head {
    /// Each column's alignment, as `l`, `c` or `r`.
    columns: String,
    /// The start of the line after the rule.
    end: usize,
}

impl Parser<'_> {
    /// The table whose header row starts at `first`, if the next line is its rule.
    pub(super) fn table_head(&self, first: usize) -> Option<Head> {
        if matches!(self.peek(first), b'<' | b'{') {
            return None;
        }
        let pipe = self.found(first, memchr::memchr2(b'|', b'\n', &self.bytes[first..]));
        let head_end =
            (self.peek(pipe) == b'|').then(|| self.line_end(pipe)).filter(|&end| self.peek(end) != END)?;
        let rule = self.line(head_end + 1);
        let rule_end = self.skip(rule.first, |byte| is_space(byte) || b"|-:".contains(&byte));
        let written = self.slice(rule.first..rule_end).trim_end();
        let is_same_container = rule.continued == self.run.floor().unwrap_or(self.frames.len());
        if !is_same_container || !self.ends_line(rule_end) || !written.contains('|') {
            return None;
        }
        let alignment = |cell: &str| {
            let cell = cell.trim();
            let dashes = cell.strip_prefix(':').unwrap_or(cell);
            let dashes = dashes.strip_suffix(':').unwrap_or(dashes);
            (!dashes.is_empty() && dashes.bytes().all(|byte| byte == b'-')).then_some(
                match (cell.starts_with(':'), cell.ends_with(':')) {
                    (true, true) => 'c',
                    (false, true) => 'r',
                    _ => 'l',
                },
            )
        };
        let columns: String =
            without_outer_pipes(written).split('|').map(alignment).collect::<Option<_>>()?;
        let fits = columns.len() == count_cells(self.slice(first..head_end)) && columns.len() <= COLUMNS;
        fits.then(|| Head { columns, end: self.after_newline(rule_end) })
    }

    pub(super) fn open_table(&mut self, head: Head) {
        for (mark, rule) in [('r', Rule::MarkdownTableRight), ('c', Rule::MarkdownTableForms)] {
            if head.columns.contains(mark) {
                self.note(rule, self.at..head.end);
            }
        }
        let columns = self.tree.keep(&head.columns);
        self.open_container(FrameKind::Table, self.markdown(Role::Table, self.at), Some(columns));
        self.row(columns, true);
        if self.innermost() == Some(FrameKind::Table) {
            self.at = self.at.max(head.end);
        }
    }

    /// Reads the line as a row if it is one. Otherwise closes the table, unless a block of rows starts here.
    pub(super) fn table_line(&mut self, line: &Line, start: Start) -> bool {
        let Some(columns) = self.scope().columns else { return false };
        let first = line.first;
        let is_in_block = self.innermost() != Some(FrameKind::Table);
        let (is_row, starts_rows) = match (self.peek(first), start) {
            (b'|', _) => (true, false),
            _ if is_in_block => return false,
            (b'{', _) if self.peek(first + 1) == b'#' => {
                (false, self.peek(self.line(self.after_newline(self.line_end(first))).first) == b'|')
            }
            (b'<' | b'{', _) => {
                let is_markup = matches!(self.peek(first + 1), b'/' | b'@' | b':');
                (!is_markup && count_cells(self.slice(first..self.line_end(first))) > 1, false)
            }
            (_, start) => (start == Start::Text, false),
        };
        if is_row {
            self.at = first;
            self.row(columns, false);
        } else if starts_rows {
            self.note(Rule::BlockInParagraph, first..first + 2);
        } else {
            self.close_frame(self.at);
        }
        is_row
    }

    fn row(&mut self, columns: Str, is_header: bool) {
        let start = self.at;
        let width = self.str(columns).len();
        self.tree.open(self.markdown(Role::TableRow, start));
        self.at += usize::from(self.bytes[start] == b'|');
        let mut column = 0;
        let mut ending = Ending::Pipe;
        while ending == Ending::Pipe && !self.ends_line(self.at) {
            self.at = self.skip_spaces(self.at);
            let cell = self.at;
            ending = self.read_run(Host::Cell);
            if column < width {
                self.cell(cell, self.str(columns).as_bytes()[column], is_header, self.run.has_content);
            } else if self.run.has_content {
                self.report(
                    Rule::MarkdownTableForms,
                    Diagnostic::new(Code::ExcessCell, Action::OmittedNode, cell..self.at),
                );
            }
            column += 1;
        }
        for missing in column..width {
            self.tree.summary.expansion += EMPTY_CELL_BYTES;
            self.note(Rule::MarkdownTableForms, start..self.at);
            self.cell(self.at, self.str(columns).as_bytes()[missing], is_header, false);
        }
        self.tree.close(self.at);
        if ending != Ending::Before {
            self.at = self.after_newline(self.skip_spaces(self.at));
        } else if self.innermost() == Some(FrameKind::Table) {
            self.close_frame(self.at);
        }
    }

    fn cell(&mut self, at: usize, alignment: u8, is_header: bool, holds_run: bool) {
        let align = match alignment {
            b'c' => Some("center"),
            b'r' => Some("end"),
            _ => None,
        };
        let align = align.map(|align| ("align", PropValue::String(self.tree.keep(align))));
        let props = self
            .tree
            .add_props(is_header.then_some(("header", PropValue::Boolean(true))).into_iter().chain(align));
        self.tree.open(self.markdown(Role::Cell, at).with_props(props));
        if holds_run {
            self.wrap_run(self.markdown(Role::Text, at));
        }
        self.tree.close(self.at);
    }
}

fn without_outer_pipes(row: &str) -> &str {
    let row = row.trim_end_matches([' ', '\t']);
    let row = row.strip_prefix('|').unwrap_or(row);
    row.strip_suffix('|').filter(|rest| !rest.ends_with('\\')).unwrap_or(row)
}

/// Counts a row's cells without reading it. Pipes in code spans and braces do not count.
fn count_cells(row: &str) -> usize {
    let row = without_outer_pipes(row).as_bytes();
    let last = |mark| memchr::memrchr(mark, row).unwrap_or(0);
    let (last_tick, last_brace) = (last(b'`'), last(b'}'));
    let (mut cells, mut braces, mut in_code, mut is_escaped) = (1, 0usize, false, false);
    for (at, &byte) in row.iter().enumerate() {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'`' if at == 0 || row[at - 1] != b'`' => in_code = !in_code && at < last_tick,
            _ if in_code => {}
            b'\\' => is_escaped = true,
            b'{' if at < last_brace => braces += 1,
            b'}' => braces = braces.saturating_sub(1),
            b'|' if braces == 0 => cells += 1,
            _ => {}
        }
    }
    cells
}
