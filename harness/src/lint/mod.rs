//! `dil check`: everything wrong with a source, including what production hides.

mod compiler;
mod nearest;
mod program;
mod running;
mod values;

use std::ops::Range;

use anyhow::Result;
use dil_compiler::{Compiler, Located};
use dil_runtime::Pool;
pub use nearest::nearest;
use serde_json::Value;

/// One thing that is wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// Its kind, in snake case.
    pub code: String,
    /// What is wrong, and what that costs.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// The bytes of the source at fault.
    pub span: Range<usize>,
}

/// What a check found, and what it could not look at.
#[derive(Debug, Default)]
pub struct Findings {
    /// In source order.
    pub findings: Vec<Finding>,
    /// Why it may have missed some.
    pub notes: Vec<String>,
}

/// What each part of the check reads.
struct Subject<'a> {
    source: &'a str,
    compiler: &'a Compiler,
    located: Located,
}

impl Finding {
    fn new(code: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), help: None, span }
    }

    fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }
}

fn did_you_mean<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(written, names).map(|name| format!("did you mean `{name}`?"))
}

/// Checks a finished source, whose line ends are LF. `app_data` is merged over the program's.
pub fn check(source: &str, compiler: &Compiler, pool: &Pool, app_data: Option<&Value>) -> Result<Findings> {
    let source = &source.replace('\0', "\u{fffd}");
    let subject = Subject { source, compiler, located: compiler.locate(source)? };
    let mut found = Findings { findings: compiler::findings(&subject), notes: Vec::new() };
    found.findings.extend(values::written(&subject));
    match program::Outline::of(&subject) {
        Some(outline) => {
            found.findings.extend(outline.undeclared_names(&subject, &running::globals(pool)?));
            running::explore(&subject, &outline, pool, app_data, &mut found)?;
        }
        None => found.notes.push("the program is too large to be analysed and run".to_owned()),
    }
    found.findings.sort_by_key(|finding| finding.span.start);
    Ok(found)
}
