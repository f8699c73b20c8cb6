//! Compares fallbacks, letting only the text vary that does not follow from the source.

use dil_compiler::{Compiler, Phrases};

use crate::protocol::CompileRequest;
use crate::trial::Trial;
use crate::verdict::Difference;

const NOTE: &str =
    "Fallback text that comes from the user's language or from resolved data may differ, in its place only.";

/// Stands for a sentence in the user's language.
const SENTENCE: char = '\u{10fff0}';
/// Stands for the blocks that production prints from a lazy component's data.
const DATA: char = '\u{10fff1}';

pub(super) fn compare(
    trial: &mut Trial,
    request: &CompileRequest,
    compiler: &Compiler,
    expected: &str,
    actual: &str,
) -> Result<(), Difference> {
    if expected == actual {
        return Ok(());
    }
    let template = template(request, compiler);
    let (expected, actual) = (mask(expected, &template), mask(actual, &template));
    if expected != actual {
        return Err(Difference::new("fallback", "the fallback differs").between(expected, actual));
    }
    trial.note(NOTE);
    Ok(())
}

/// The reference's fallback, with a marker in each place that may vary.
fn template(request: &CompileRequest, compiler: &Compiler) -> String {
    let compiler = compiler.clone().with_phrases(Phrases {
        selection_unavailable: SENTENCE.into(),
        text_unavailable: SENTENCE.into(),
        widget: DATA.into(),
    });
    let output = if request.partial {
        compiler.compile_partial(&request.source)
    } else {
        compiler.compile(&request.source)
    };
    output.map(|output| output.fallback).unwrap_or_default()
}

/// The text with a placeholder in each of the template's places, for as far as it follows the template.
fn mask(text: &str, template: &str) -> String {
    let markers: Vec<_> = template.matches([SENTENCE, DATA]).map(|marker| marker.starts_with(DATA)).collect();
    let mut literals: Vec<_> = template.split([SENTENCE, DATA]).collect();
    // Where there is no data, the blank lines round it are gone too.
    for (index, _) in markers.iter().enumerate().filter(|(_, is_data)| **is_data) {
        literals[index] = literals[index].trim_end();
        literals[index + 1] = literals[index + 1].trim_start();
    }

    let (mut masked, mut rest) = (String::new(), text);
    for (index, &is_data) in markers.iter().enumerate() {
        let Some(after) = rest.strip_prefix(literals[index]) else { break };
        let (next, is_last) = (literals[index + 1], index + 1 == markers.len());
        let Some(length) =
            (if is_data { data_length(after, next, is_last) } else { sentence_length(after, next) })
        else {
            break;
        };
        masked.extend([literals[index], if is_data { "‹data›" } else { "‹sentence›" }]);
        rest = &after[length..];
    }
    masked + rest
}

fn sentence_length(text: &str, next: &str) -> Option<usize> {
    let line = text.split('\n').next()?;
    let length = match next.split('\n').next()? {
        "" => line.len(),
        on_same_line => line.rfind(on_same_line)?,
    };
    (length > 0).then_some(length)
}

/// Data is whole blocks, so it starts and ends at a line's edge. What stands before it may start a line, as `- ` does.
fn data_length(text: &str, next: &str, is_last: bool) -> Option<usize> {
    let length = match text.strip_suffix(next).filter(|_| is_last) {
        Some(data) => data.len(),
        None => text.find(next).or_else(|| text.find(next.lines().next()?))?,
    };
    let data = &text[..length];
    let ends_well = next.is_empty() || data.is_empty() || data.ends_with(char::is_whitespace);
    ends_well.then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marked_places_vary() {
        let template = format!("- a\n{SENTENCE}\n\nb\n\n{DATA}\n\nc");
        let masked = |text| mask(text, &template);
        let plain = masked("- a\nNot available.\n\nb\n\nc");
        assert_eq!(masked("- a\n不可用。\n\nb\n\n| x |\n\n| c |\n\nc"), plain);
        for wrong in
            ["- a\n\n\nb\n\nc", "- a\nOne.\nTwo.\n\nb\n\nc", "- a\nOne.\n\nB\n\nc", "- a\nOne.\n\nb\n\nxc"]
        {
            assert_ne!(masked(wrong), plain, "{wrong:?}");
        }
    }
}
