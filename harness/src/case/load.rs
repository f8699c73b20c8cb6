//! Finds cases and captures, and gives each its level and its derived cases.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dil_compiler::Compiler;
use walkdir::WalkDir;

use super::{Case, CaseFile, CaseInfo, Folder, capture};
use crate::checks::{DERIVED, KINDS};
use crate::spec::{Evidence, Spec};

/// The corpus that is built into the binary.
pub fn load_builtin(compiler: &Compiler) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for id in Folder::builtin_ids() {
        cases.extend(load_case(&Folder::Builtin, &id, compiler)?);
    }
    Ok(cases)
}

/// The cases and captures in a folder and below it.
pub fn load_folder(path: &Path, compiler: &Compiler) -> Result<Vec<Case>> {
    let top = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(top.is_dir(), "{} is a file: --corpus takes a folder of cases or of captures", path.display());
    // Ids count from a folder named `corpus`, so that a part of it has the ids and goldens that the whole has.
    let root = top.ancestors().find(|folder| folder.ends_with("corpus")).unwrap_or(&top);
    let folder = Folder::Disk(root.to_owned());

    let mut cases = Vec::new();
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    for entry in
        WalkDir::new(&top).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible)
    {
        let entry = entry?;
        let path = entry.path();
        if capture::is_capture(path) {
            let base = if path == top { top.parent().unwrap_or(&top) } else { &top };
            let found = capture::load(path, &id_of(path, base), compiler);
            cases.extend(with_derived(found.with_context(|| format!("capture {}", path.display()))?)?);
        } else if let Some(id) = id_of(path, root).strip_suffix(".toml") {
            cases.extend(load_case(&folder, id, compiler)?);
        }
    }
    ensure!(
        !cases.is_empty(),
        "{} holds no case (NAME.toml) and no capture (a folder with source.dil.md)",
        path.display()
    );
    Ok(cases)
}

/// One case, followed by those that are derived from it.
pub fn load_case(folder: &Folder, id: &str, compiler: &Compiler) -> Result<Vec<Case>> {
    let load = || {
        let file = CaseFile::read(folder, id, compiler)?;
        let (_, load_kind) = KINDS.iter().find(|(kind, _)| *kind == file.kind).with_context(|| {
            let kinds: Vec<_> = KINDS.iter().map(|(kind, _)| *kind).collect();
            format!("`{}` is not a kind of case: use one of {}", file.kind, kinds.join(", "))
        })?;
        let check = load_kind(&file)?;

        ensure!(!file.rules.is_empty(), "it names no rule");
        let spec = Spec::builtin();
        let used: BTreeSet<_> = check.rules_used().iter().copied().collect();
        let evidence = spec.weakest(&file.rules)?.max(spec.weakest(&used)?);
        let rests_on = (used.into_iter().map(str::to_owned))
            .filter(|id| {
                evidence > Evidence::Observed
                    && spec.rules[id].evidence == evidence
                    && !file.rules.contains(id)
            })
            .collect();
        let info = CaseInfo {
            id: file.id,
            about: file.about,
            stage: check.stage(),
            evidence,
            rules: file.rules,
            rests_on,
        };
        with_derived(vec![Case { info, check, golden_path: folder.golden_path(id) }])
    };
    load().with_context(|| format!("case {id}"))
}

/// Adds the cases that are derived from the first one's source.
pub(crate) fn with_derived(mut cases: Vec<Case>) -> Result<Vec<Case>> {
    let Some(source) = cases[0].check.source() else { return Ok(cases) };
    // What a derived case expects is ours, even where its source is production's.
    let ceiling = cases[0].info.evidence.max(Evidence::Observed);
    for derived in DERIVED.iter().flat_map(|derive| derive(&source)) {
        let info = CaseInfo {
            id: format!("{}/{}", derived.name, source.id),
            about: derived.about.to_owned(),
            stage: derived.check.stage(),
            evidence: ceiling.max(Spec::builtin().weakest(derived.rules)?),
            rules: derived.rules.iter().map(|&rule| rule.to_owned()).collect(),
            rests_on: Vec::new(),
        };
        cases.push(Case { info, check: derived.check, golden_path: None });
    }
    Ok(cases)
}

fn id_of(path: &Path, root: &Path) -> String {
    let parts: Vec<_> =
        path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}
