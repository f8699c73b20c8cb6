//! The catalog's composites, which stand before the root. They are the same text in every message, so a worker reads
//! and compiles them once.

use std::cell::RefCell;
use std::rc::Rc;

use super::expr::{Expr, Span};
use crate::worker::bytecode::Bytecode;

const MOST_KEPT: usize = 32;
const LONGEST_KEPT: usize = 64 << 10;

pub(super) struct Library {
    /// The program, up to the root's first statement.
    pub text: Box<str>,
    pub declares: Vec<Span>,
    /// A script that gives the functions, and its arguments. Nothing if there are none.
    pub script: Option<(Bytecode, Vec<Expr>)>,
}

/// The few that a worker has met last. Their text is all that tells them apart, since a worker has one catalog.
#[derive(Default)]
pub(in crate::worker) struct Libraries(RefCell<Vec<Rc<Library>>>);

impl Libraries {
    pub(super) fn of(&self, code: &str, read: impl FnOnce() -> Option<Library>) -> Option<Rc<Library>> {
        let mut kept = self.0.borrow_mut();
        if let Some(known) = kept.iter().find(|known| code.starts_with(&*known.text)) {
            return Some(Rc::clone(known));
        }
        let library = Rc::new(read()?);
        if library.text.len() <= LONGEST_KEPT {
            kept.truncate(MOST_KEPT - 1);
            kept.insert(0, Rc::clone(&library));
        }
        Some(library)
    }
}
