//! Compiler cases and captures: the output is compared with a golden, or with production's.

mod branches;
mod drawing;
mod expect;
mod fallback;
mod fields;
mod ladder;
mod shorthand;
mod stand_in;
mod syntax;
pub mod tree;

use anyhow::Result;
use dil_compiler::Compiler;
pub use drawing::controls;
pub(crate) use drawing::{describe, first_tree};
pub use expect::Expect;
pub use fields::{Expected, with_ids_in_order};
pub use ladder::judge;
use serde::Deserialize;
pub(crate) use syntax::{check_parses, with_program, with_shim};

use crate::case::{CaseFile, Check, Source};
use crate::protocol::{CompileRequest, Feature, Stage};
use crate::spec::Spec;
use crate::trial::Trial;
use crate::verdict::{Difference, Fault};

/// A source, and the output that is due.
pub struct CompileCheck {
    id: String,
    request: CompileRequest,
    /// Absent until a golden is accepted.
    expected: Option<Expected>,
    expect: Expect,
    is_about_fallback: bool,
    rules_used: Vec<&'static str>,
    compiler: Compiler,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    #[serde(default)]
    partial: bool,
    language: Option<String>,
    #[serde(default)]
    expect: Expect,
}

/// Reads a case of the kind `compile`.
pub fn load(file: &CaseFile) -> Result<Box<dyn Check>> {
    let Keys { partial, language, expect } = file.keys()?;
    let source = file.sibling(".dil.md")?;

    // A weak rule of the fallback alone must not keep the case's program from binding.
    let spec = Spec::builtin();
    let uses = file.compiler.explain(&source, !partial)?.into_iter().map(|each| each.rule);
    let is_about_fallback = file.rules.iter().all(|rule| is_of_fallback(rule));
    let (of_fallback, rules_used): (Vec<_>, Vec<_>) =
        uses.partition(|rule| is_of_fallback(rule) && !is_about_fallback);
    let is_fallback_weaker =
        spec.weakest(&of_fallback)? > spec.weakest(&rules_used)?.max(spec.weakest(&file.rules)?);
    Ok(Box::new(CompileCheck {
        rules_used,
        id: file.id.clone(),
        request: CompileRequest { source, partial, language },
        expected: file.golden()?.map(|golden| Expected { is_fallback_weaker, ..Expected::whole(golden) }),
        expect,
        is_about_fallback,
        compiler: file.compiler.clone(),
    }))
}

/// Whether a rule concerns only the fallback.
pub fn is_of_fallback(rule: &str) -> bool {
    rule.starts_with("fallback.")
}

impl CompileCheck {
    /// The check of a captured message or revision.
    pub fn of_capture(id: &str, request: CompileRequest, expected: Expected, compiler: &Compiler) -> Self {
        Self {
            id: id.to_owned(),
            request,
            expected: Some(expected),
            expect: Expect::default(),
            is_about_fallback: false,
            rules_used: Vec::new(),
            compiler: compiler.clone(),
        }
    }
}

impl Check for CompileCheck {
    fn stage(&self) -> Stage {
        Stage::Compile
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let Some(expected) = &self.expected else {
            return Err(Difference::new("golden", "the case has no golden: make it with --accept").into());
        };
        if self.is_about_fallback {
            trial.require(Feature::Fallback)?;
        }
        judge(trial, &self.request, expected, &self.compiler)
    }

    fn golden(&self, trial: &mut Trial) -> Result<Option<String>, Fault> {
        let mut compiled = trial.compile(&self.request)?;
        self.expect.verify(&compiled)?;
        compiled.code = syntax::without_shim_body(&compiled.code);
        Ok(Some(format!("{:#}\n", serde_json::json!(compiled))))
    }

    fn rules_used(&self) -> &[&'static str] {
        &self.rules_used
    }

    fn source(&self) -> Option<Source> {
        let text = self.request.source.as_str().into();
        Some(Source { id: self.id.clone(), text, partial: self.request.partial })
    }
}
