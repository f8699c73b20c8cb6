//! Scores a compiler's output: the highest rung that its program reaches, then the outputs beside it.

use dil_compiler::Compiler;
use serde_json::{Value, json};

use super::drawing::{self, Drawn};
use super::fields::{self, Expected, Renamer, is_uuid};
use super::{fallback, shorthand, syntax};
use crate::protocol::{CompileRequest, Compiled, Feature, Stage};
use crate::trial::{Question, Trial};
use crate::verdict::{Difference, Fault, Rung};

const UUID_NOTE: &str = "UUIDs are compared up to a one-to-one renaming.";
const SHIM_NOTE: &str = "The chart shim is compared by its name and place, not its body.";
const FORMATTED_NOTE: &str = "The captured program was reformatted, so its syntax tree stands for its bytes.";
const NO_CONSTANTS: &str = "the program reads constants, but the result's `constants` is missing or empty";

/// Why a rung was not reached, for each one above the rung that was, from the top.
#[derive(Default)]
struct Misses(Vec<(Rung, Difference)>);

impl Misses {
    fn reaches(&mut self, rung: Rung, result: Result<(), Difference>) -> bool {
        result.map_err(|difference| self.0.push((rung, difference))).is_ok()
    }
}

/// Compiles a source with the trial's subject, and compares the output with what is due.
pub fn judge(
    trial: &mut Trial,
    request: &CompileRequest,
    expected: &Expected,
    compiler: &Compiler,
) -> Result<(), Fault> {
    let only_renders = !trial.identity().does(Stage::Compile) && trial.identity().does(Stage::Render);
    let actual = if only_renders { None } else { Some(trial.compile(request)?) };
    let mut misses = Misses::default();
    let rung = climb(trial, request, expected, actual.as_ref(), compiler, &mut misses);
    trial.question = Some(Question::Compile(request.clone()));
    let rung = rung?;
    trial.findings.rung = rung;

    if let Some((_, difference)) = misses.0.iter().find(|(rung, _)| *rung == trial.settings.require) {
        return Err(difference.clone().into());
    }
    trial.findings.shortfall = misses.0.pop().map(|(_, difference)| difference);
    let Some(actual) = actual else { return Ok(()) };

    let mut renamers = [&expected.compiled, &actual].map(|compiled| {
        let has_same_constants = rung >= Some(Rung::Syntax);
        let mut renamer = if has_same_constants {
            Renamer::one_to_one(&request.source)
        } else {
            Renamer::all_alike(&request.source)
        };
        renamer.constants(&compiled.constants);
        renamer
    });
    let binds = trial.settings.strict || !expected.is_fallback_weaker;
    if binds && trial.has(Feature::Fallback) && expected.knows("fallbackMarkdown") {
        let [due, given] = [&expected.compiled, &actual]
            .map(|compiled| compiled.fallback_markdown.as_deref().unwrap_or_default());
        fallback::compare(trial, request, compiler, due, given)?;
    }
    Ok(fields::compare(trial, expected, &actual, &mut renamers)?)
}

fn climb(
    trial: &mut Trial,
    request: &CompileRequest,
    expected: &Expected,
    actual: Option<&Compiled>,
    compiler: &Compiler,
    misses: &mut Misses,
) -> Result<Option<Rung>, Fault> {
    match actual {
        Some(actual) => {
            if let Some(rung) = compare_programs(&request.source, expected, actual, misses) {
                note_allowances(trial, expected);
                return Ok(Some(rung));
            }
            if let Err(difference) = syntax::check_parses(&actual.code) {
                misses.0.extend([Rung::Tree, Rung::Text].map(|rung| (rung, difference.clone())));
                return Ok(None);
            }
        }
        None => {
            let difference = Difference::new("bytes", "there is no program to compare");
            misses.0.extend([Rung::Bytes, Rung::Syntax].map(|rung| (rung, difference.clone())));
        }
    }
    let Drawn { tree, text } = match drawing::compare(trial, request, expected, actual, compiler) {
        Ok(drawn) => drawn,
        // The case has failed already, whatever went wrong on the way to a lower rung.
        Err(_) if trial.settings.require > Rung::Tree => return Ok(None),
        Err(fault) => return Err(fault),
    };
    // Without its constants a program goes wrong in a different place in each case, for one cause.
    let lacks_constants = !expected.compiled.constants.is_empty()
        && actual.is_some_and(|actual| actual.constants.is_empty() && actual.code.contains("useConstants"));
    let tree = tree.map_err(|difference| match lacks_constants && text.is_err() {
        true => Difference { cause: NO_CONSTANTS.to_owned(), ..difference },
        false => difference,
    });
    let rungs = [(Rung::Tree, tree), (Rung::Text, text)];
    Ok(rungs.into_iter().find_map(|(rung, result)| misses.reaches(rung, result).then_some(rung)))
}

fn note_allowances(trial: &mut Trial, expected: &Expected) {
    let Compiled { code, constants, .. } = &expected.compiled;
    let allowances = [
        (constants.values().any(|value| value.as_str().is_some_and(is_uuid)), UUID_NOTE),
        (code.contains(syntax::SHIM), SHIM_NOTE),
        (expected.is_formatted, FORMATTED_NOTE),
    ];
    allowances.into_iter().filter(|(applies, _)| *applies).for_each(|(_, note)| trial.note(note));
}

/// The two rungs that need no runtime.
fn compare_programs(
    source: &str,
    expected: &Expected,
    actual: &Compiled,
    misses: &mut Misses,
) -> Option<Rung> {
    let sides = [&expected.compiled, actual];
    let [due, given] = sides.map(|compiled| syntax::without_shim_body(&compiled.code));
    let [due_data, given_data] = sides.map(|compiled| {
        let mut renamer = Renamer::one_to_one(source);
        let constants = renamer.constants(&compiled.constants);
        let widgets =
            expected.knows("content_references").then(|| renamer.value(&json!(compiled.content_references)));
        [("constants", constants), ("content_references", widgets.into())]
    });
    let data =
        due_data.iter().zip(&given_data).try_for_each(|((name, due), (_, given)): (&(_, Value), _)| {
            if due == given {
                return Ok(());
            }
            Err(Difference::new("data", format_args!("`{name}` differs")).between_json(due, given))
        });

    let same_syntax = || if due == given { Ok(()) } else { syntax::compare(&due, &given) };
    let same_bytes = if expected.is_formatted {
        same_syntax()
    } else if due == given {
        Ok(())
    } else {
        // With its constants in place, a program is easier to read. Only their numbering is then out of sight.
        let short_due = shorthand::abbreviate(&due, &expected.compiled.constants);
        let short_given = shorthand::abbreviate(&given, &actual.constants);
        let difference = Difference::new("bytes", "the program's bytes differ");
        Err(if short_due == short_given {
            difference.between(&due, &given)
        } else {
            difference.at("in the specification's shorthand").between(short_due, short_given)
        })
    };
    if misses.reaches(Rung::Bytes, same_bytes.and(data.clone())) {
        return Some(Rung::Bytes);
    }
    misses.reaches(Rung::Syntax, same_syntax().and(data)).then_some(Rung::Syntax)
}
