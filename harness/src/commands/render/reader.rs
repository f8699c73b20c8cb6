//! Runs each response of the input, and puts what it shows in a document.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use dil_compiler::Compiler;
use dil_host::without_markers;
use dil_runtime::{ErrorKind, Pool};
use serde_json::Value;

use super::document::{Content, Document};
use super::response::{Response, slots_of};
use super::{Args, explore};
use crate::conversation::{self, Conversation, Message};
use crate::player::Player;
use crate::protocol::Action;
use crate::{input, terminal};

pub(super) fn print(
    args: &Args,
    steps: &[Action],
    compiler: &Compiler,
    pool: &Pool,
    out: &mut dyn Write,
) -> Result<()> {
    let options = dil_host::Options { remote: args.document.remote, ..args.run.host()? };
    let mut reader = Reader {
        args,
        steps,
        compiler,
        pool,
        session: args.run.session(super::moves_clock(steps))?,
        app_data: args.run.app_data()?,
        document: Document::new(args.format, options, args.document.fragment, out),
    };
    let name = input::name(&args.file);
    if args.file.is_dir() {
        reader.response(Response::captured(&args.file, compiler)?, None, &name)?;
        return reader.document.finish();
    }
    let mut file = input::open(&args.file)?;
    let mut start = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut start).with_context(|| format!("cannot read {name}"))?;
    let file = start.as_slice().chain(file);
    if conversation::looks_like(&start) {
        ensure!(
            steps.is_empty(),
            "--script is for a source or a capture folder, and {name} is a conversation"
        );
        let mut printed = 0;
        conversation::read(file, |each| reader.conversation(each).map(|count| printed += count))
            .with_context(|| format!("cannot render {name}"))?;
        match &args.document.conversation {
            Some(title) => ensure!(printed > 0, "no conversation in {name} has {title:?} in its title"),
            None => ensure!(printed > 0, "{name} holds no message to show"),
        }
    } else {
        let source = input::read_to_end(file, &name, input::SOURCE)?;
        reader.response(Response::compiled(args.compile(compiler, &source)?), None, &name)?;
    }
    reader.document.finish()
}

struct Reader<'a> {
    args: &'a Args,
    steps: &'a [Action],
    compiler: &'a Compiler,
    pool: &'a Pool,
    session: dil_runtime::Options,
    app_data: Option<Value>,
    document: Document<'a>,
}

impl Reader<'_> {
    /// Adds the turns of its current branch, and counts them.
    fn conversation(&mut self, conversation: Conversation) -> Result<usize> {
        let title = conversation.title.as_deref().filter(|title| !title.trim().is_empty());
        let is_wanted =
            |text: &String| title.is_some_and(|title| title.to_lowercase().contains(&text.to_lowercase()));
        if !self.args.document.conversation.as_ref().is_none_or(is_wanted) {
            return Ok(0);
        }
        conversation.faults.iter().for_each(terminal::warn);
        let turns: Vec<_> = conversation.messages.into_iter().filter(|message| message.is_visible).collect();
        let count = turns.len();
        if let Some(title) = title {
            self.document.title(title)?;
        }
        for message in turns {
            let is_user = message.role == "user";
            let speaker = (count > 1 || is_user).then_some(if is_user { "User" } else { "Assistant" });
            self.document.make_room(&message.text)?;
            if is_user {
                self.document.add(speaker, Content::Typed(&message.text))?;
            } else if message.dil().is_none() {
                self.document.add(speaker, Content::Markdown(plain(&message)))?;
            } else {
                let name = format!("message {}", message.id);
                match Response::stored(&message.text, &Value::Object(message.metadata), self.compiler) {
                    Ok(response) => self.response(response, speaker, &name)?,
                    Err(error) => {
                        terminal::warn(format_args!("{name} is shown as it was written: {error}"));
                        self.document.add(speaker, Content::Typed(&message.text))?;
                    }
                }
            }
        }
        Ok(count)
    }

    fn response(&mut self, response: Response, speaker: Option<&str>, name: &str) -> Result<()> {
        let Response { program, fallback, saved_state, mut data } = response;
        if program.code.contains("useTheme") {
            self.document.fix_theme();
        }
        let mut options = self.session.clone();
        if let (Some(saved), false) = (saved_state, self.args.run.has_state()) {
            options.state = saved;
        }
        let mut player = Player::new(self.pool, self.compiler.clone(), options, self.app_data.clone());
        let mut errors = player.take(&Action::Program(program))?.update.errors;
        let has_run = player.session().program().is_some();
        for (step, number) in self.steps.iter().zip(1..) {
            let played = player.take(step).with_context(|| format!("cannot take step {number}"))?;
            if let Some(reason) = played.refusal.filter(|_| has_run) {
                anyhow::bail!("cannot take step {number}: {reason}");
            }
            errors.extend(played.update.errors);
            match step {
                Action::Source(source) => data = slots_of(&self.compiler.compile(source)?),
                Action::PartialSource(source) => data = slots_of(&self.compiler.compile_partial(source)?),
                _ => {}
            }
        }

        if player.session().program().is_none() {
            let cause = errors.iter().rfind(|error| error.kind != ErrorKind::Swallowed);
            let cause = cause.map(|error| format!(": {error}")).unwrap_or_default();
            terminal::warn(format_args!("the program of {name} failed, so its fallback is shown{cause}"));
            return self.document.add(speaker, Content::Markdown(without_markers(&fallback)));
        }
        if let [first, rest @ ..] = &errors[..] {
            let more = if rest.is_empty() { String::new() } else { format!(" (and {} more)", rest.len()) };
            terminal::warn(format_args!("part of {name} may be missing: {first}{more}"));
        }
        if let Some(app_data) =
            self.app_data.as_ref().filter(|data| data["opGenui"].get("modelDataBindings").is_some())
        {
            data.set_app_data(app_data);
        }
        match explore::explored(player.session_mut(), self.args.document.expand)? {
            Some(tree) => self.document.add(speaker, Content::Tree(&tree, data)),
            None => self.document.add(speaker, Content::Tree(player.session().tree(), data)),
        }
    }
}

/// An answer in plain Markdown. A reference says in `alt` what its marker stands for.
fn plain(message: &Message) -> String {
    let references =
        message.metadata.get("content_references").and_then(Value::as_array).into_iter().flatten();
    let said = references.filter_map(|each| each["matched_text"].as_str().zip(each["alt"].as_str()));
    let markers = said.filter(|(marker, _)| marker.starts_with('\u{e200}'));
    without_markers(&markers.fold(message.text.clone(), |text, (marker, alt)| text.replace(marker, alt)))
}
