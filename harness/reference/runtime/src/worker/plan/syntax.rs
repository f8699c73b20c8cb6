//! What has been read of a program, and what of it the next program can take over.

use std::rc::Rc;

use super::expr::{Expr, List, Markup, Span};
use super::scripts::Script;

/// The expressions of one program, each after its parts. So all that ends before some point in the text stands before
/// some point here.
pub(in crate::worker) struct Syntax {
    pub(super) code: Rc<str>,
    pub(super) exprs: Vec<Expr>,
    pub(super) scripts: Vec<Script>,
}

/// How much of a [`Syntax`] there was at some point.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub exprs: u32,
    scripts: u32,
}

/// An operand that goes straight to the tree.
#[derive(Clone, Copy)]
pub(super) struct Child {
    pub written: Span,
    pub expr: Expr,
    pub mark: Mark,
}

/// A [`Markup`], looked up.
pub(in crate::worker) struct Element<'a> {
    /// A fragment has none.
    pub type_name: Option<&'a str>,
    pub props: &'a [[Expr; 2]],
    pub children: &'a [Expr],
}

impl Syntax {
    pub(super) fn new(code: &str) -> Self {
        Self { code: code.into(), exprs: Vec::with_capacity(code.len() / 6), scripts: Vec::new() }
    }

    /// Starts with another's expressions. Its code is the same up to where the mark was made.
    pub(super) fn take_over(&mut self, other: &Self, mark: Mark) {
        self.exprs.extend_from_slice(&other.exprs[..mark.exprs as usize]);
        self.scripts.extend_from_slice(&other.scripts[..mark.scripts as usize]);
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { exprs: self.exprs.len() as u32, scripts: self.scripts.len() as u32 }
    }

    pub(super) fn add(&mut self, exprs: &[Expr]) -> List {
        let start = self.exprs.len() as u32;
        self.exprs.extend_from_slice(exprs);
        List(start, self.exprs.len() as u32)
    }

    pub(super) fn at(&self, index: u32) -> Expr {
        self.exprs[index as usize]
    }

    pub(super) fn list(&self, list: List) -> &[Expr] {
        &self.exprs[list.range()]
    }

    pub fn text(&self, span: Span) -> &str {
        span.of(&self.code)
    }

    /// The text of a string, which every property's name is.
    pub fn as_text(&self, expr: Expr) -> Option<&str> {
        if let Expr::Text(span) = expr { Some(self.text(span)) } else { None }
    }

    pub fn element(&self, markup: Markup) -> Element<'_> {
        let parts = self.list(markup.parts);
        let (props, children) = parts[1..].split_at(2 * usize::from(markup.props));
        Element { type_name: self.as_text(parts[0]), props: props.as_chunks().0, children }
    }
}

/// Those that no other holds, from the last to the first. `children` are in the order in which they end.
pub(super) fn outermost(mut children: &[Child]) -> Vec<Child> {
    let mut outermost = Vec::new();
    while let Some((&last, before)) = children.split_last() {
        outermost.push(last);
        let inside = before.iter().rev().take_while(|child| child.written.0 >= last.written.0).count();
        children = &before[..before.len() - inside];
    }
    outermost
}
