//! Broken compilers.

use dil::implementation::Implementation;
use dil::protocol::{CompileRequest, Compiled};
use dil::verdict::Rung;
use serde_json::{Value, json};

use super::Flaw;

fn replace(compiled: &mut Compiled, old: &str, new: &str) {
    compiled.code = compiled.code.replace(old, new);
}

fn change_texts(compiled: &mut Compiled, change: fn(&str) -> String) {
    for constant in compiled.constants.values_mut() {
        if let Value::String(text) = constant {
            *text = change(text);
        }
    }
}

#[test]
fn bold_left_as_text() {
    let flaw = Flaw::Source(|source| source.replace("**", "\\*\\*"));
    let small = flaw.must_be_caught("markdown/bold-in-chinese", "tree", "").shrinks_to(8);
    assert!(small.input.contains("**") && small.difference.place.contains("node text[0]"), "{small:#?}");
}

#[test]
fn half_tags_drawn() {
    Flaw::Compile(|reference, request| {
        let mut source = request.source.clone();
        if let Some(open) = source.rfind('<').filter(|&open| !source[open..].contains('>')) {
            source.insert(open, '\\');
        }
        reference.compile(&CompileRequest { source, ..request.clone() })
    })
    .must_be_caught("cut/in-tag-name", "tree", "");
}

#[test]
fn partial_taken_as_finished() {
    Flaw::Compile(|reference, request| {
        reference.compile(&CompileRequest { partial: false, ..request.clone() })
    })
    .must_be_caught("cut/math-held-back", "tree", "");
}

#[test]
fn unseen_else_dropped() {
    let flaw = Flaw::Source(|source| match source.find("{:else}").zip(source.rfind("{/if}")) {
        Some((start, end)) if start < end => [&source[..start], &source[end..]].concat(),
        _ => source.to_owned(),
    });
    // With `true`, no control could reveal the branch.
    let source = "{#if true}\nShown\n{:else}\nNever\n{/if}";
    let difference = super::harmless::try_source(flaw, source).1.unwrap_err().into_difference();
    assert!(
        difference.place.contains("hidden branch") && difference.expected.contains("Never"),
        "{difference:#?}"
    );
    flaw.must_be_caught("block/", "tree", "");
}

#[test]
fn handlers_do_nothing() {
    let flaw = Flaw::Output(|compiled| replace(compiled, "\"onClick\":()=>", "\"onClick\":()=>false&&"));
    let caught = flaw.must_be_caught("realistic/", "tree", "");
    assert!(caught.result.difference.unwrap().place.contains("after onClick"));
}

#[test]
fn handlers_cause_the_wrong_action() {
    Flaw::Output(|compiled| replace(compiled, "GenUI.issueNewTurn", "GenUI.copy")).must_be_caught(
        "",
        "tree",
        "other actions",
    );
}

#[test]
fn expressions_unguarded() {
    let flaw = Flaw::Output(|compiled| replace(compiled, "catch{return failureValue}", "finally{}"));
    flaw.must_be_caught("expression/", "tree", "the program fails when it is run");
}

#[test]
fn loop_index_from_one() {
    let flaw =
        Flaw::Output(|compiled| replace(compiled, ").map(", ").reduce((all,x,i)=>(all[i+1]=x,all),[]).map("));
    flaw.must_be_caught("block/index", "tree", "a string in");
}

#[test]
fn edge_spaces_trimmed() {
    let flaw = Flaw::Output(|compiled| change_texts(compiled, |text| text.trim().to_owned()));
    assert_eq!(
        flaw.must_be_caught("markdown/italic-in-sentence", "tree", "a string in").result.rung,
        Some(Rung::Text)
    );
}

#[test]
fn text_read_as_latin_1() {
    let flaw = Flaw::Output(|compiled| change_texts(compiled, |text| text.bytes().map(char::from).collect()));
    let caught = flaw.must_be_caught("markdown/cjk", "tree", "a string in");
    assert_eq!(caught.result.rung, None);
    caught.shrinks_to(5);
}

#[test]
fn heading_sizes_lost() {
    Flaw::Output(|compiled| replace(compiled, r#""title",{"size":"xl"}"#, r#""title",null"#))
        .must_be_caught("markdown/heading-levels", "tree", "`title` lacks its `size`")
        .shrinks_to(8);
}

#[test]
fn widget_contents_lost() {
    let flaw = Flaw::Output(|compiled| compiled.content_references.clear());
    assert_eq!(flaw.must_be_caught("widget/fence", "tree", "a widget lacks its `content`").result.rung, None);
}

#[test]
fn program_cut_short() {
    Flaw::Output(|compiled| compiled.code.truncate(compiled.code.len() - 2)).must_be_caught(
        "program/",
        "parse",
        "not valid",
    );
}

#[test]
fn fallback_not_escaped() {
    Flaw::Output(|compiled| {
        compiled.fallback_markdown = compiled.fallback_markdown.take().map(|text| text.replace('\\', ""))
    })
    .must_be_caught("fallback/", "fallback", "")
    .shrinks_to(8);
}

#[test]
fn diagnostics_count_columns_from_zero() {
    Flaw::Output(|compiled| {
        for diagnostic in &mut compiled.recovery_diagnostics {
            diagnostic["column"] = json!(diagnostic["column"].as_u64().unwrap() - 1);
        }
    })
    .must_be_caught("validate/", "fields", "recoveryDiagnostics");
}

#[test]
fn required_components_unsorted() {
    Flaw::Output(|compiled| compiled.required_components.reverse()).must_be_caught(
        "component/",
        "fields",
        "requiredComponents",
    );
}

#[test]
fn component_offsets_in_bytes() {
    Flaw::Compile(|reference, request| {
        let mut compiled = reference.compile(request)?;
        for entry in &mut compiled.genui_components {
            let start = request.source.char_indices().nth(entry["start_index"].as_u64().unwrap() as usize);
            entry["start_index"] = json!(start.unwrap().0);
        }
        Ok(compiled)
    })
    .must_be_caught("component/index", "fields", "genui_components");
}

/// Else the tree rung would have compared two empty pages.
#[test]
fn a_compiler_that_draws_nothing_passes_next_to_nothing() {
    let nothing = Flaw::Source(|_| String::new()).declaring(|identity| identity.features.clear());
    let results =
        ["block/", "element/", "expression/"].map(|start| nothing.results(start, |_| false)).concat();
    let passed: Vec<_> =
        results.iter().filter(|result| !result.is_failure()).map(|result| &result.case).collect();
    assert!(passed.len() * 20 < results.len(), "{passed:?}");
}
