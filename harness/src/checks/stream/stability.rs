//! What must not change as a source grows: the code while only text does, and the keys of its state.

use std::collections::BTreeSet;
use std::ops::Range;

use dil_compiler::Compiler;
use oxc_ast::ast::{Argument, CallExpression, Expression};
use oxc_ast_visit::{Visit, walk};
use serde_json::Value;

use super::sample::{chunks, place, sample};
use super::substance::check_growth_is_drawn;
use crate::case::{Check, Source};
use crate::checks::compile::{check_parses, with_program};
use crate::protocol::{Compiled, Stage};
use crate::trial::{Stream, Trial};
use crate::verdict::{Difference, Fault};

/// Letters added within one run of text change no code.
pub(super) struct StableCode(Source);

/// A state key that has appeared stays.
pub(super) struct StableKeys(Source);

impl StableCode {
    /// The check, if the source has a word of text to grow.
    pub(super) fn of(source: &Source) -> Option<Self> {
        word_endings(&source.text).next().map(|_| Self(source.clone()))
    }
}

impl Check for StableCode {
    fn stage(&self) -> Stage {
        Stage::Stream
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let text = &*self.0.text;
        let endings = word_endings(text).map(|ending| (ending.start, ending.end)).collect();
        let (mut stream, mut pushed, mut is_drawn) = (Stream::default(), 0, false);
        for (start, end) in sample(endings, &self.0, trial.settings) {
            let before = trial.push(&mut stream, &text[pushed..start], false)?;
            let after = trial.push(&mut stream, &text[start..end], false)?;
            let locate = |fault: Fault| fault.at(place(&text[..end]));
            check_only_constants_change(&before, &after).map_err(|difference| locate(difference.into()))?;
            is_drawn = is_drawn
                || check_growth_is_drawn(trial, [&text[..start], &text[..end]], [&before, &after])
                    .map_err(locate)?;
            pushed = end;
        }
        Ok(())
    }
}

fn check_only_constants_change(before: &Compiled, after: &Compiled) -> Result<(), Difference> {
    if before.code != after.code {
        let difference = Difference::new("stable-code", "letters added to a run of text change the code");
        return Err(difference.between(&before.code, &after.code));
    }
    check_parses(&after.code)?;
    if before.constants == after.constants {
        return Err(Difference::new("stable-code", "letters added to a run of text change no constant"));
    }
    Ok(())
}

/// The letters after the first of each word that is text. The reference's constants say which words those are:
/// one constant grows by the letters, and no other changes. Its code is not consulted.
fn word_endings(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut session = Compiler::default().session();
    let mut pushed = 0;
    words(text).filter(move |ending| {
        let mut grows_one_constant = || {
            session.push(&text[std::mem::replace(&mut pushed, ending.end)..ending.start]).ok()?;
            let count = session.output().constants.len();
            let before = session.output().constants.last().and_then(Value::as_str).map(str::to_owned);
            let splice = session.push(&text[ending.clone()]).ok()?.constants?;
            let constants = &session.output().constants;
            let added = constants.last()?.as_str()?.strip_prefix(&before?)?;
            Some(constants.len() == count && splice.inserted > 0 && added == &text[ending.clone()])
        };
        grows_one_constant() == Some(true)
    })
}

/// The letters after the first of each word, but not of one in an address: a bare link's URL is in the code.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_address = |run: &&str| ["://", "www.", "@"].iter().any(|sign| run.contains(sign));
    let words = text
        .split_whitespace()
        .filter(move |run| !is_address(run))
        .flat_map(|run| run.split(|c: char| !c.is_alphabetic()));
    words.filter_map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Some(start + word.char_indices().nth(1)?.0..start + word.len())
    })
}

impl StableKeys {
    /// The check, if the source has keyed state.
    pub(super) fn of(source: &Source) -> Option<Self> {
        let code =
            source.text.contains("useState").then(|| Compiler::default().compile(&source.text))?.ok()?.code;
        (!state_keys(&code)?.is_empty()).then(|| Self(source.clone()))
    }
}

impl Check for StableKeys {
    fn stage(&self) -> Stage {
        Stage::Stream
    }

    fn judge(&self, trial: &mut Trial) -> Result<(), Fault> {
        let (mut stream, mut end) = (Stream::default(), 0);
        let (mut last_code, mut known) = (String::new(), BTreeSet::new());
        let steps = chunks(&self.0, trial.settings).into_iter().map(|chunk| (chunk, false));
        for (chunk, is_final) in steps.chain((!self.0.partial).then_some(("", true))) {
            end += chunk.len();
            let code = trial.push(&mut stream, chunk, is_final)?.code;
            // A client keeps its last program while the new one does not load.
            let Some(keys) = (code != last_code).then(|| state_keys(&code)).flatten() else { continue };
            if !keys.is_superset(&known) {
                let difference =
                    Difference::new("stable-keys", "a state key changes or goes as the source grows");
                return Err(difference
                    .between(format!("{known:?}"), format!("{keys:?}"))
                    .at(place(&self.0.text[..end]))
                    .into());
            }
            (last_code, known) = (code, keys);
        }
        if known.is_empty() {
            Err(Difference::new("stable-keys", "no state has a key").into())
        } else {
            Ok(())
        }
    }
}

/// The literal `key` of each call of `useState`, if the code parses.
fn state_keys(code: &str) -> Option<BTreeSet<String>> {
    struct Keys(BTreeSet<String>);
    impl<'a> Visit<'a> for Keys {
        fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
            if call.callee_name() == Some("useState")
                && let Some(Argument::ObjectExpression(options)) = call.arguments.get(1)
            {
                for property in options.properties.iter().filter_map(|property| property.as_property()) {
                    if let (true, Expression::StringLiteral(key)) =
                        (property.key.is_specific_static_name("key"), &property.value)
                    {
                        self.0.insert(key.value.to_string());
                    }
                }
            }
            walk::walk_call_expression(self, call);
        }
    }
    with_program(code, |program| {
        let mut keys = Keys(BTreeSet::new());
        keys.visit_program(program);
        keys.0
    })
}
