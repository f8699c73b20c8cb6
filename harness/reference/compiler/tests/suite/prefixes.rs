//! At every cut, partial or finished, the program parses and no piece of a tag shows as text.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use dil_compiler::{Compiler, Output};
use regex::Regex;
use rustc_hash::FxHashSet;

use crate::{project, syntax_error};

static TAG_PIECE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"</?[A-Za-z]|/>|[A-Za-z]=["{]|\{[@#:/][a-z]"#).unwrap());

/// The name and text of each source in a folder and those below it.
pub fn sources_in(folder: &Path) -> Vec<(String, String)> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display())) {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources.extend(sources_in(&path));
        } else if path.to_string_lossy().ends_with(".dil.md") {
            sources.push((path.display().to_string(), fs::read_to_string(&path).unwrap()));
        }
    }
    sources
}

/// A constant from the `first` on that holds a piece of a tag, and is not code or a prop.
fn leak(output: &Output, first: usize) -> Option<&str> {
    let texts = output
        .constants
        .iter()
        .enumerate()
        .skip(first)
        .filter_map(|(key, value)| Some((key, value.as_str()?)));
    let is_exempt = |key: usize| {
        let before = output.code.split(&format!("__dilConstants[\"{key}\"]")).next().unwrap();
        before.ends_with("\"code\",null,") || before.ends_with("\":")
    };
    texts.into_iter().find(|(key, text)| TAG_PIECE.is_match(text) && !is_exempt(*key)).map(|(_, text)| text)
}

/// `may_spell_tags` exempts a source that means to show a tag, by an escape or in a string.
fn check_every_prefix(name: &str, source: &str, may_spell_tags: bool) {
    let compiler = Compiler::default();
    let looks_for_leaks = !may_spell_tags || leak(&compiler.compile(source).unwrap(), 0).is_none();
    let mut session = compiler.session();
    let mut parsed = FxHashSet::default();
    for character in source.split_inclusive(|_| true) {
        for finishes in [false, true] {
            let changes = if finishes { session.finish() } else { session.push(character) }.unwrap();
            let (output, cut) = (session.output(), session.source());
            let place = || {
                format!(
                    "{name} cut after {:?}",
                    &cut[cut.floor_char_boundary(cut.len().saturating_sub(60))..]
                )
            };
            if changes.code.is_some() && parsed.insert(output.code.clone()) {
                assert_eq!(syntax_error(&output.code), None, "{}", place());
            }
            if let Some(changed) = changes.constants.filter(|_| looks_for_leaks) {
                assert_eq!(leak(output, changed.start), None, "{}", place());
            }
        }
    }
}

#[test]
fn the_corpus() {
    let sources = sources_in(&project("corpus"));
    assert!(sources.len() >= 20);
    for (name, source) in sources {
        check_every_prefix(&name, &source, !name.contains("realistic"));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn captures_and_other_models_output() {
    for folder in ["../shared/captures", "../shared/messy-sources"] {
        let sources = sources_in(&project(folder));
        assert!(!sources.is_empty());
        sources.iter().for_each(|(name, source)| check_every_prefix(name, source, false));
    }
}

#[test]
fn the_search_for_leaks_finds_one() {
    let compile = |source| Compiler::default().compile(source).unwrap();
    assert_eq!(leak(&compile("a \\<box gap"), 0), Some("a <box gap"));
    assert_eq!(leak(&compile("a `<box gap`"), 0), None);
}
