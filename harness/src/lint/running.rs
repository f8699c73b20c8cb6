//! Runs the program and tries each control, to find what throws and what would not be saved.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use anyhow::Result;
use dil_runtime::{Clock, ErrorKind, GuestError, Options, Pool, Program, Scope, Update};
use serde_json::Value;

use super::program::Outline;
use super::{Finding, Findings, Subject, values};
use crate::checks::compile::{controls, describe};
use crate::player::Player;
use crate::protocol::{Action, Event};

/// How many uses of controls are tried, and how many in a row: a tab, a control in it, and what that reveals.
const MOST_TRIES: usize = 400;
const LONGEST_PATH: usize = 3;
/// A clock that stands still makes the check repeatable. It is noon of 2026-06-15.
const NOW: i64 = 1_781_524_800_000;

/// The names that the sandbox gives a program, by its own account.
pub(super) fn globals(pool: &Pool) -> Result<HashSet<String>> {
    let mut session = pool.session(Options::default());
    session
        .set_program(&Program::new("DIL.render(() => Object.getOwnPropertyNames(globalThis).join(' '))"))?;
    Ok(session.tree().root().text_content().split(' ').map(str::to_owned).collect())
}

pub(super) fn explore(
    subject: &Subject,
    outline: &Outline,
    pool: &Pool,
    app_data: Option<&Value>,
    found: &mut Findings,
) -> Result<()> {
    let bindings = &subject.located.output.bindings;
    let is_supplied =
        |id: &&String| app_data.is_some_and(|data| data["opGenui"]["modelDataBindings"].get(id).is_some());
    let missing = bindings.iter().find(|id| !is_supplied(id));
    if let Some(id) = missing {
        found.notes.push(format!("it reads tool results such as `{id}`, so errors at run time are left out: give them with --app-data"));
    }
    let mut output = subject.located.output.clone();
    output.code = outline.numbered_code(&output.code);
    let strings = subject.located.strings.iter();
    let judged =
        strings.map(|prop| (prop.component.clone(), prop.name.clone(), prop.value.clone())).collect();
    let mut explorer =
        Explorer { subject, outline, found, judged, reports_errors: missing.is_none(), said: HashSet::new() };

    let mut tried = HashSet::new();
    let mut paths = VecDeque::from([Vec::<Event>::new()]);
    while let Some(path) = paths.pop_front() {
        let options = Options { clock: Clock::Pinned(NOW), ..Options::default() };
        let mut player = Player::new(pool, subject.compiler.clone(), options, app_data.cloned());
        let mut update = player.load_output(&output)?;
        for event in &path {
            update = player.take(&Action::Event(event.clone()))?.update;
        }
        explorer.observe(&player, &update, &path);
        // Each further try of a program that hangs would take as long again.
        if update
            .errors
            .iter()
            .any(|error| matches!(error.kind, ErrorKind::Timeout | ErrorKind::Crash | ErrorKind::Limit))
        {
            break;
        }
        if path.len() < LONGEST_PATH {
            let tree = player.session().tree();
            let is_enabled = |event: &Event| {
                tree.find(&event.node_type, event.nth)
                    .is_some_and(|node| !node.prop("disabled").is_some_and(|value| value.is_truthy()))
            };
            for (identity, event) in controls(&tree.to_json()) {
                if tried.len() < MOST_TRIES && is_enabled(&event) && tried.insert(identity) {
                    paths.push_back([&path[..], &[event]].concat());
                }
            }
        }
    }
    if tried.len() == MOST_TRIES {
        explorer.found.notes.push(format!("only the first {MOST_TRIES} uses of its controls were tried"));
    }
    Ok(())
}

struct Explorer<'a> {
    subject: &'a Subject<'a>,
    outline: &'a Outline,
    found: &'a mut Findings,
    /// The component, prop and value of each string that has been looked at.
    judged: HashSet<(String, String, String)>,
    reports_errors: bool,
    /// Each finding is given once, for the shortest path that shows it.
    said: HashSet<(String, usize)>,
}

impl Explorer<'_> {
    fn observe(&mut self, player: &Player, update: &Update, path: &[Event]) {
        let when = match path {
            [] => "on the first render".to_owned(),
            _ => path
                .iter()
                .map(|event| format!("{} with {}", describe(event), Value::from(event.args.clone())))
                .collect::<Vec<_>>()
                .join(", then "),
        };
        let when = when.replace(" with []", "");
        for error in update.errors.iter().filter(|_| self.reports_errors).collect::<Vec<_>>() {
            self.error(error, &when, path.last());
        }
        if player.session().program().is_some() {
            self.state(&player.session().state().root, &when);
        }
        self.computed_values(player);
    }

    fn say(&mut self, finding: Finding) {
        if self.said.insert((finding.code.clone(), finding.span.start)) {
            self.found.findings.push(finding);
        }
    }

    fn error(&mut self, error: &GuestError, when: &str, event: Option<&Event>) {
        // These have been found in the syntax tree, where they are exact.
        if error.name == "ReferenceError" && error.message.ends_with("is not defined") {
            return;
        }
        let (code, what, cost) = match error.kind {
            ErrorKind::Swallowed => {
                ("expression_throws", "this throws", "; production hides the error and draws nothing for it")
            }
            ErrorKind::Handler | ErrorKind::Rejection => ("handler_throws", "a handler throws", ""),
            ErrorKind::Effect => ("effect_throws", "an effect throws", ""),
            ErrorKind::Omitted => ("unknown_component", "JSX makes an element that is left out", ""),
            ErrorKind::Refused => {
                ("action_refused", "an action is dropped, since no user's event caused it,", "")
            }
            ErrorKind::Program | ErrorKind::Render => ("render_fails", "nothing can be drawn", ""),
            _ => ("program_stopped", "the program has to be stopped", ""),
        };
        let culprit = error
            .expression
            .as_ref()
            .and_then(|code| self.outline.culprit(self.subject, code, &error.message));
        let span = culprit.unwrap_or_else(|| self.likely_place(&error.message, event));
        self.say(
            Finding::new(code, span, format!("{what} {when}{cost}"))
                .help(format!("{}: {}", error.name, error.message)),
        );
    }

    /// An error outside a guard does not say where it arose. This is the JavaScript that holds a name which the
    /// message quotes, best if it is the event's handler; or else any such handler; or else the first line.
    fn likely_place(&self, message: &str, event: Option<&Event>) -> Range<usize> {
        let source = self.subject.source;
        let quoted = message.split(['\'', '"', '`']).nth(1).filter(|word| !word.is_empty());
        let evidence = |span: &Range<usize>| {
            let holds_name = quoted.is_some_and(|word| self.subject.word_in(span, word, 0).is_some());
            let is_handler = event.is_some_and(|event| {
                source[..span.start].strip_suffix("={").is_some_and(|before| before.ends_with(&event.prop))
            });
            2 * usize::from(holds_name) + usize::from(is_handler)
        };
        let spans = self.subject.located.scripts.iter().rev().map(|script| script.source.clone());
        spans
            .filter(|span| evidence(span) > 0)
            .max_by_key(evidence)
            .unwrap_or(0..source.find('\n').unwrap_or(source.len()))
    }

    fn state(&mut self, saved: &dil_runtime::Snapshot, when: &str) {
        let place =
            |offset: usize| self.subject.script_at(offset).map_or(0..0, |script| script.source.clone());
        let keys = &self.outline.state_keys;
        let mut findings: Vec<_> = keys
            .iter()
            .filter(|(key, _)| !saved.contains_key(key))
            .map(|(key, offset)| {
                let help =
                    "keep only JSON in state: an array for a Set, a string for a Date, null for undefined"
                        .to_owned();
                Finding::new(
                    "state_not_saved",
                    place(*offset),
                    format!("`{key}` is not JSON {when}, so it is not saved"),
                )
                .help(help)
            })
            .collect();
        if let Some(limit) = Scope::Root.production_limit(saved) {
            let largest =
                keys.iter().max_by_key(|(key, _)| saved.get(key).map_or(0, |value| value.to_string().len()));
            let message = format!("production would not save the state {when}: {limit}");
            let help =
                "keep data that never changes in a `const`, and only the user's choices in state".to_owned();
            findings.push(
                Finding::new("state_not_saved", largest.map_or(0..0, |(_, offset)| place(*offset)), message)
                    .help(help),
            );
        }
        findings.into_iter().for_each(|finding| self.say(finding));
    }

    /// Judges the strings that expressions give to props. Such a string is shown where it is first quoted.
    fn computed_values(&mut self, player: &Player) {
        let mut pending: Vec<_> = player.session().tree().root().children().collect();
        while let Some(node) = pending.pop() {
            let Some(tag) = node.type_name().filter(|tag| *tag != "svg") else { continue };
            pending.extend(node.children());
            for (prop, value) in node.props().iter().filter_map(|(prop, value)| Some((prop, value.as_str()?)))
            {
                if self.judged.insert((tag.to_owned(), prop.to_string(), value.to_owned()))
                    && let Some(finding) =
                        values::judge(self.subject.compiler.catalog(), tag, prop, value, 0..0)
                {
                    let quoted = ['"', '\'']
                        .into_iter()
                        .find_map(|quote| self.subject.source.find(&format!("{quote}{value}{quote}")));
                    let span =
                        quoted.map_or_else(|| self.likely_place("", None), |at| at..at + value.len() + 2);
                    self.say(Finding { span, ..finding });
                }
            }
        }
    }
}
