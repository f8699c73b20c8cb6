use std::sync::{Arc, LazyLock};

use dil_catalog::Catalog;

use crate::composite::{self, CompositeError};
use crate::vocabulary::Vocabulary;
use crate::{LimitError, Located, Output, RuleUse, Session};

/// A catalog made ready to compile against. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Compiler {
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) phrases: Arc<Phrases>,
}

/// The parts of the fallback that do not come from the source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrases {
    /// The sentence after a `segmented-control`'s options.
    pub selection_unavailable: String,
    /// The sentence that stands for a `textarea`.
    pub text_unavailable: String,
    /// The block that stands for a lazy component, which production prints from resolved data.
    pub widget: String,
}

impl Phrases {
    /// The phrases for a language tag such as `zh-CN`. A language that we have none for gets English.
    pub fn for_language(tag: &str) -> Self {
        let language = tag.split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        let (selection, text) = match language.as_str() {
            "zh" => ("当前所选项不可用。", "当前文本不可用。"),
            "ja" => ("現在の選択は利用できません。", "現在のテキストは利用できません。"),
            "de" => ("Die aktuelle Auswahl ist nicht verfügbar.", "Der aktuelle Text ist nicht verfügbar."),
            "es" => ("La selección actual no está disponible.", "El texto actual no está disponible."),
            "fr" => ("La sélection actuelle est indisponible.", "Le texte actuel est indisponible."),
            "pt" => ("A seleção atual não está disponível.", "O texto atual não está disponível."),
            _ => ("The current selection is unavailable.", "The current text is unavailable."),
        };
        Self { selection_unavailable: selection.into(), text_unavailable: text.into(), widget: String::new() }
    }
}

impl Default for Phrases {
    fn default() -> Self {
        Self::for_language("en")
    }
}

impl Default for Compiler {
    /// A compiler for the default catalog.
    fn default() -> Self {
        static DEFAULT: LazyLock<Compiler> = LazyLock::new(|| {
            Compiler::new(Catalog::builtin()).expect("the default catalog's composites compile")
        });
        DEFAULT.clone()
    }
}

impl Compiler {
    /// Prepares a catalog, which compiles its composites.
    pub fn new(catalog: Arc<Catalog>) -> Result<Self, CompositeError> {
        let mut compiler = Self { vocabulary: Arc::new(Vocabulary::new(catalog)), phrases: Arc::default() };
        for (tag, library) in composite::compile_all(&compiler)? {
            Arc::make_mut(&mut compiler.vocabulary).entries[tag.index()].library = Some(library);
        }
        Ok(compiler)
    }

    /// The same compiler, with other phrases in its fallback.
    pub fn with_phrases(self, phrases: Phrases) -> Self {
        Self { phrases: Arc::new(phrases), ..self }
    }

    /// The catalog that it validates against.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.vocabulary.catalog
    }

    /// The function that a program defines when it uses this composite.
    pub fn library(&self, tag_name: &str) -> Option<&str> {
        let (tag, _) = self.vocabulary.find(tag_name)?;
        Some(&self.vocabulary.entry(tag).library.as_ref()?.code)
    }

    /// Starts a source that will arrive in chunks.
    pub fn session(&self) -> Session {
        Session::new(self.clone())
    }

    /// Compiles a finished source.
    pub fn compile(&self, source: &str) -> Result<Output, LimitError> {
        Ok(self.session().run_once(source, true)?.into_output())
    }

    /// Compiles a source that more text may follow.
    pub fn compile_partial(&self, source: &str) -> Result<Output, LimitError> {
        Ok(self.session().run_once(source, false)?.into_output())
    }

    /// Compiles a finished source, and says where in it the program's JavaScript, strings and widgets stand.
    pub fn locate(&self, source: &str) -> Result<Located, LimitError> {
        let mut session = self.session();
        session.tree.marks_scripts = true;
        Ok(crate::locate::located(session.run_once(source, true)?))
    }

    /// Says which of the specification's rules apply where, in source order.
    pub fn explain(&self, source: &str, finished: bool) -> Result<Vec<RuleUse>, LimitError> {
        let mut session = self.session();
        session.tree.notes = Some(Vec::new());
        Ok(crate::explain::rule_uses(&session.run_once(source, finished)?, finished))
    }
}
