//! The specification, the corpus and the compiler agree with each other, and with the captures.

use std::collections::BTreeSet;
use std::path::Path;

use dil::case::{self, Folder};
use dil::checks::compile::Expect;
use dil::protocol::Compiled;
use dil::report::terminal::plain;
use dil::spec::{Evidence, Spec};
use dil_compiler::Compiler;

use crate::support::dil;

fn assert_none(problems: Vec<String>) {
    assert!(problems.is_empty(), "{} problems:\n{}", problems.len(), problems.join("\n"));
}

#[test]
fn every_example_gives_what_it_says() {
    let compiler = Compiler::default();
    let mut problems = Vec::new();
    for (id, rule) in &Spec::builtin().rules {
        for example in &rule.examples {
            let expect = Expect::of_example(example).unwrap_or_else(|error| panic!("{id}: {error}"));
            assert_ne!(expect, Expect::default(), "an example of {id} expects nothing");
            let source = &example.source;
            let output =
                if example.partial { compiler.compile_partial(source) } else { compiler.compile(source) };
            let verdict = expect.verify(&Compiled::from(&output.unwrap()));
            problems.extend(verdict.err().map(|difference| format!("{id}: {}", plain(&difference))));
        }
    }
    assert_none(problems);
}

#[test]
fn every_rule_of_the_compiler_is_specified_with_an_example() {
    let problems = dil_compiler::RULES.iter().filter_map(|&id| {
        let Some(rule) = Spec::builtin().rules.get(id) else {
            return Some(format!("{id} is not in docs/spec"));
        };
        (rule.examples.is_empty()).then(|| format!("{id} has no example"))
    });
    assert_none(problems.collect());
}

/// Loading is what refuses a case that names no rule, or one that does not exist.
#[test]
fn every_rule_has_a_case() {
    let cases = case::load_builtin(&Compiler::default()).unwrap();
    let covered: BTreeSet<_> = cases.iter().flat_map(|case| &case.info.rules).collect();
    // No adapter draws, so the drawing rules are tested by their examples alone.
    let judged = Spec::builtin().rules.keys().filter(|id| !id.starts_with("host."));
    let bare = judged.filter(|id| !covered.contains(id));
    assert_none(bare.map(|id| format!("{id} has no case")).collect());
}

#[test]
fn every_golden_and_source_has_its_case() {
    let ids: BTreeSet<_> = Folder::builtin_ids().into_iter().collect();
    let mut problems = Vec::new();
    for root in ["corpus", "golden"] {
        for file in walkdir::WalkDir::new(root)
            .into_iter()
            .map(Result::unwrap)
            .filter(|each| each.file_type().is_file())
        {
            let path = file.path().strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
            if !ids.contains(path.split('.').next().unwrap()) {
                problems.push(format!("{root}/{path} belongs to no case"));
            }
        }
    }
    assert_none(problems);
}

#[test]
#[ignore = "needs ../shared"]
fn every_observed_rule_of_the_compiler_is_used_at_its_witness_and_matches_there() {
    let compiler = Compiler::default();
    let mut problems = Vec::new();
    let mut arguments = BTreeSet::new();
    for (id, rule) in Spec::builtin().rules.iter().filter(|(_, rule)| rule.evidence == Evidence::Observed) {
        // The other stages' rules are witnessed by streams and saved states, and their own tests check those.
        let pages = dil_compiler::RULES.iter().map(|id| &Spec::builtin().rules[*id].page);
        if !pages.into_iter().any(|page| *page == rule.page) {
            continue;
        }
        let witness =
            rule.witness.as_ref().unwrap_or_else(|| panic!("{id} is observed, but names no witness"));
        let path = Path::new("../shared/captures").join(&witness.capture).join("source.dil.md");
        let source = dil::input::read_source(&path).unwrap();
        let source: String = source.chars().take(witness.revision.unwrap_or(usize::MAX)).collect();
        let uses = compiler.explain(&source, witness.revision.is_none()).unwrap();
        let overlaps =
            |span: &std::ops::Range<usize>| span.start < witness.span.end && witness.span.start < span.end;
        if !uses.iter().any(|used| used.rule == id && overlaps(&used.span)) {
            problems.push(format!("{id} is not used in {} at {:?}", witness.capture, witness.span));
        }
        arguments.insert(match witness.revision {
            Some(length) => format!("--case=revision/{}/{length}", witness.capture),
            None => format!("--case=capture/{}", witness.capture),
        });
    }
    assert_none(problems);
    assert!(!arguments.is_empty());
    dil(["test", "--corpus", "../shared/captures"]).args(arguments).expect(0);
}
