//! Checks the items of a long array while its statement is still arriving.
//!
//! A statement of great length is nearly always data. Parsing it only when its brace comes would put all the cost in
//! one push. So that push parses it with the checked items left out, which gives the same result.

use std::ops::Range;

use super::engine::{Engine, IsDeclared, Refusal};
use super::{Statements, extent};
use crate::limits::SCRIPT_BYTES;

/// How much new text is worth a parse.
const STRETCH_BYTES: usize = 4 << 10;
/// How often a stretch may be refused. A string may have hidden its end.
const ATTEMPTS: u8 = 3;

/// What is known of the latest long statement.
#[derive(Debug, Default)]
pub(super) struct Rows {
    /// Its offset in the source.
    statement: usize,
    /// Whole items, each with its comma, that are valid and compile to themselves. Offsets are the statement's.
    checked: Range<usize>,
    /// The levels of syntax in the deepest of them.
    depth: usize,
    looked_at: usize,
    refusals: u8,
}

impl Engine {
    /// `text` starts at `offset` in the source, and its end has not come.
    pub fn read_ahead(&mut self, offset: usize, text: &str) {
        if !(STRETCH_BYTES..=SCRIPT_BYTES).contains(&text.len()) {
            return;
        }
        if self.rows.statement != offset {
            let Some(first) = first_item(text) else { return };
            self.rows = Rows { statement: offset, checked: first..first, ..Rows::default() };
        }
        if text.len() < self.rows.looked_at + STRETCH_BYTES || self.rows.refusals == ATTEMPTS {
            return;
        }
        self.rows.looked_at = text.len();
        let rest = &text[self.rows.checked.end..];
        let Some(stretch) = extent::whole_items(rest) else { return };
        match self.depth_of_plain_array(&["[", stretch, "]"].concat()) {
            Some(depth) => {
                self.rows.checked.end += stretch.len();
                self.rows.depth = self.rows.depth.max(depth - 1);
            }
            None => self.rows.refusals += 1,
        }
    }

    /// [`Engine::statements`], for text that starts at `offset` in the source.
    pub fn statements_at(
        &mut self,
        offset: usize,
        text: &str,
        is_declared: IsDeclared<'_>,
    ) -> Result<Statements, Refusal> {
        let Rows { statement, checked: Range { start, end }, depth, .. } = self.rows;
        if statement == offset && start < end && (end..=SCRIPT_BYTES).contains(&text.len()) {
            // As deep as the items, and no pattern, so that the array cannot turn out to be one.
            let filler = "!".repeat(depth - 1) + "0,";
            let short = [&text[..start], &filler, &text[end..]].concat();
            if let Ok(mut statements) = self.statements(&short, is_declared) {
                let code = &mut statements.code;
                if let Some(changed) = &mut code.changed {
                    let first = first_bracket(changed).expect("it is copied") + 1;
                    *changed =
                        [&changed[..first], &text[start..end], &changed[first + filler.len()..]].concat();
                }
                code.span.end = code.span.end + text.len() - short.len();
                return Ok(statements);
            }
        }
        self.statements(text, is_declared)
    }
}

/// Where the items start in `const name = [` or `const [a,b] = DIL.useState([`.
fn first_item(text: &str) -> Option<usize> {
    let head = text.trim_ascii_start();
    let (names, value) =
        ["const ", "let ", "var "].iter().find_map(|word| head.strip_prefix(word))?.split_once('=')?;
    let is_plain = names.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$[], ".contains(&byte));
    let value = value.trim_ascii_start();
    let items = value.strip_prefix("DIL.useState(").unwrap_or(value).strip_prefix('[')?;
    // A default in a pattern also follows an `=`.
    (is_plain && names.matches('[').count() == names.matches(']').count()).then_some(text.len() - items.len())
}

/// The first `[` after the first `=`.
fn first_bracket(code: &str) -> Option<usize> {
    let equals = code.find('=')?;
    Some(equals + code[equals..].find('[')?)
}
