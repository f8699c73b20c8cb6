//! Options that several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use dil_catalog::Catalog;
use dil_compiler::{Compiler, Phrases};

use crate::input;

/// What every command that compiles or draws takes.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct CompilerOptions {
    /// A catalog file that extends or replaces the default components
    #[arg(long, value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    /// The user's language, for the sentences in the fallback, such as zh-CN [default: en]
    #[arg(long, value_name = "TAG")]
    pub language: Option<String>,
}

impl CompilerOptions {
    /// The catalog that the options name.
    pub fn catalog(&self) -> Result<Arc<Catalog>> {
        let Some(path) = &self.catalog else { return Ok(Catalog::builtin()) };
        let catalog = Catalog::from_json(&input::read_text(path, input::DOCUMENT)?)
            .with_context(|| format!("{} is not a valid catalog", input::name(path)))?;
        Ok(Arc::new(catalog))
    }

    /// A compiler for that catalog and language.
    pub fn compiler(&self) -> Result<Compiler> {
        let compiler = match &self.catalog {
            None => Compiler::default(),
            Some(path) => Compiler::new(self.catalog()?)
                .with_context(|| format!("{} is not a valid catalog", input::name(path)))?,
        };
        Ok(match &self.language {
            Some(tag) => compiler.with_phrases(Phrases::for_language(tag)),
            None => compiler,
        })
    }
}
