//! Reads the specification in docs/spec: its rules, their evidence and their examples.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs/spec");

/// How we know that an expected result is right, from the strongest to the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// It is production's own output
    Captured,
    /// It is derived from captures
    Observed,
    /// A write-up or an analysis of the client says so
    Reported,
    /// Nobody knows, or the reference does better on purpose. It binds no other implementation
    Chosen,
}

/// Every rule, by id.
#[derive(Debug, Default)]
pub struct Spec {
    /// The rules.
    pub rules: BTreeMap<String, Rule>,
}

/// A rule of the specification.
#[derive(Debug)]
pub struct Rule {
    /// The file in docs/spec that holds it.
    pub page: String,
    /// Its level.
    pub evidence: Evidence,
    /// Where a capture shows it, if it names a span of one.
    pub witness: Option<Witness>,
    /// Its first paragraph.
    pub summary: String,
    /// Its runnable examples.
    pub examples: Vec<Example>,
}

/// A span of a capture's source.
#[derive(Debug, PartialEq)]
pub struct Witness {
    /// The capture's folder.
    pub capture: String,
    /// The length of the revision, if it is not the finished source.
    pub revision: Option<usize>,
    /// In code points.
    pub span: Range<usize>,
}

/// A `dil` block, and the blocks that follow it.
#[derive(Debug)]
pub struct Example {
    /// The source.
    pub source: String,
    /// Whether more text may follow.
    pub partial: bool,
    /// Each later block's language and content.
    pub blocks: Vec<(String, String)>,
}

impl Spec {
    /// The specification that is built into the binary.
    pub fn builtin() -> &'static Self {
        static SPEC: LazyLock<Spec> = LazyLock::new(|| {
            let mut spec = Spec::default();
            for file in PAGES.files() {
                let page = file.path().display().to_string();
                let text = file.contents_utf8().expect("the specification is UTF-8");
                spec.read_page(&page, text).unwrap_or_else(|error| panic!("docs/spec/{page}: {error:#}"));
            }
            spec
        });
        &SPEC
    }

    /// The weakest level among these rules.
    pub fn weakest(&self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Evidence> {
        ids.into_iter().try_fold(Evidence::Observed, |weakest, id| {
            let id = id.as_ref();
            let rule = self.rules.get(id).with_context(|| format!("the specification has no rule `{id}`"))?;
            Ok(weakest.max(rule.evidence))
        })
    }

    fn read_page(&mut self, page: &str, text: &str) -> Result<()> {
        let mut lines = text.lines();
        let mut current = None;
        while let Some(line) = lines.next() {
            if let Some(id) = line.strip_prefix("### `").and_then(|rest| rest.strip_suffix('`')) {
                let level = lines.find(|line| !line.is_empty()).unwrap_or_default();
                let rule = Rule::new(page, level).with_context(|| format!("rule `{id}`"))?;
                ensure!(self.rules.insert(id.to_owned(), rule).is_none(), "rule `{id}` is defined twice");
                current = Some(id);
                continue;
            }
            if line.starts_with('#') {
                current = None;
            }
            let rule = current.and_then(|id| self.rules.get_mut(id));
            if line.starts_with("```") {
                let language = line.trim_start_matches('`');
                let fence = &line[..line.len() - language.len()];
                let content: Vec<_> = lines.by_ref().take_while(|line| *line != fence).collect();
                if let Some(rule) = rule {
                    rule.add_block(language, content.join("\n"));
                }
            } else if let Some(rule) = rule.filter(|rule| rule.summary.is_empty() && !line.is_empty()) {
                let rest = lines.by_ref().take_while(|line| !line.is_empty());
                rule.summary = [line].into_iter().chain(rest).collect::<Vec<_>>().join(" ");
            }
        }
        Ok(())
    }
}

impl Rule {
    fn new(page: &str, level_line: &str) -> Result<Self> {
        let (evidence, rest) = match level_line.strip_prefix("**").and_then(|rest| rest.split_once("**")) {
            Some(("observed", rest)) => (Evidence::Observed, rest),
            Some(("reported", rest)) => (Evidence::Reported, rest),
            Some(("chosen", rest)) => (Evidence::Chosen, rest),
            _ => bail!("it must start with **observed**, **reported** or **chosen**"),
        };
        let witness = Witness::parse(rest);
        Ok(Self { page: page.to_owned(), evidence, witness, summary: String::new(), examples: Vec::new() })
    }

    fn add_block(&mut self, language: &str, content: String) {
        if matches!(language, "dil" | "dil partial") {
            self.examples.push(Example { source: content, partial: language != "dil", blocks: Vec::new() });
        } else if let Some(example) = self.examples.last_mut() {
            example.blocks.push((language.to_owned(), content));
        }
    }
}

impl Witness {
    /// Reads ``in `name` 1..2`` or ``in `name` at 9, 1..2``.
    fn parse(text: &str) -> Option<Self> {
        let (capture, rest) = text.strip_prefix(" in `")?.split_once("` ")?;
        let (revision, span) = match rest.strip_prefix("at ").and_then(|rest| rest.split_once(", ")) {
            Some((length, span)) => (Some(length.parse().ok()?), span),
            None => (None, rest),
        };
        let (start, end) = span.split_once("..")?;
        Some(Self { capture: capture.to_owned(), revision, span: start.parse().ok()?..end.parse().ok()? })
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
