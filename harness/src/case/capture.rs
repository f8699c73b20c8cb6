//! Reads a capture folder (docs/corpus.md) as cases: one for the message, and one for each revision.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dil_compiler::Compiler;
use serde_json::{Map, Value};

use super::{Case, CaseInfo};
use crate::checks::compile::{CompileCheck, Expected};
use crate::input;
use crate::protocol::{CompileRequest, Stage};
use crate::spec::{Evidence, Spec};

const SOURCE: &str = "source.dil.md";
const VERSION: u64 = 1;

pub(super) fn is_capture(folder: &Path) -> bool {
    folder.join(SOURCE).is_file() && !folder.join("source.toml").exists()
}

pub(super) fn load(folder: &Path, name: &str, compiler: &Compiler) -> Result<Vec<Case>> {
    let read = |file: &str| {
        let path = folder.join(file);
        path.exists().then(|| input::read_text(&path, input::DOCUMENT)).transpose()
    };
    let source = input::read_source(&folder.join(SOURCE))?;
    let metadata = read("metadata.json")?.map(|text| dil_stream::parse_json(&text)).transpose();
    let mut fields: Map<String, Value> = metadata.context("metadata.json")?.unwrap_or_default();
    let version = fields.get("captureVersion").and_then(Value::as_u64).unwrap_or(VERSION);
    ensure!(version <= VERSION, "its captureVersion is {version}, and this dil reads up to {VERSION}");
    let language = fields.get("language").and_then(Value::as_str).map(str::to_owned);
    let partial = fields.get("partial") == Some(&Value::Bool(true));

    let (code, is_formatted) = match (read("code.js")?, read("code.formatted.js")?) {
        (Some(code), _) => (code, false),
        (None, Some(code)) => (code, true),
        (None, None) => bail!("it has neither code.js nor code.formatted.js"),
    };
    // Neither a program nor a fallback ends in a line break: one there is an editor's.
    fields.insert("code".to_owned(), code.trim_end_matches('\n').into());
    if let Some(fallback) = read("fallback.md")? {
        fields.insert("fallbackMarkdown".to_owned(), fallback.trim_end_matches('\n').into());
    }
    fields.insert("constants".to_owned(), input::read_json(&folder.join("constants.json"))?);

    let case = |id: String, about: String, revision, source: &str, expected| {
        let partial = partial || Option::is_some(&revision);
        let request = CompileRequest { source: source.to_owned(), partial, language: language.clone() };
        let check = CompileCheck::of_capture(&id, request, expected, compiler);
        let rules = rules_witnessed(name, revision);
        let info = CaseInfo {
            id,
            about,
            stage: Stage::Compile,
            evidence: Evidence::Captured,
            rules,
            rests_on: Vec::new(),
        };
        Case { info, check: Box::new(check), golden_path: None }
    };
    let expected = Expected::captured(fields, is_formatted)?;
    let about = "A whole message compiles as it did in production.".to_owned();
    let mut cases = vec![case(format!("capture/{name}"), about, None, &source, expected)];

    let mut times_seen = HashMap::new();
    let revisions = read("revisions.jsonl")?.unwrap_or_default();
    for (index, line) in revisions.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let (length, prefix, expected) =
            revision(line, &source).with_context(|| format!("revisions.jsonl, line {}", index + 1))?;
        let id = match times_seen.entry(length).and_modify(|times| *times += 1).or_insert(1) {
            1 => format!("revision/{name}/{length}"),
            times => format!("revision/{name}/{length}-{times}"),
        };
        let about = format!("The first {length} characters compile as they did in mid-stream.");
        cases.push(case(id, about, Some(length), prefix, expected));
    }
    Ok(cases)
}

fn revision<'a>(line: &str, source: &'a str) -> Result<(usize, &'a str, Expected)> {
    let fields: Map<String, Value> = dil_stream::parse_json(line)?;
    let length =
        fields.get("source_chars").and_then(Value::as_u64).context("it has no source_chars")? as usize;
    let mut ends = source.char_indices().map(|(offset, _)| offset).chain([source.len()]);
    let end = ends.nth(length).context("source_chars is past the end of the source")?;
    Ok((length, &source[..end], Expected::captured(fields, false)?))
}

fn rules_witnessed(capture: &str, revision: Option<usize>) -> Vec<String> {
    let rules = Spec::builtin().rules.iter().filter(|(_, rule)| {
        rule.witness
            .as_ref()
            .is_some_and(|witness| witness.capture == capture && witness.revision == revision)
    });
    rules.map(|(id, _)| id.clone()).collect()
}
