//! Runs each response of the input, and puts what it shows in a document.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use dil_compiler::Compiler;
use dil_host::{Data, from_markdown, without_markers};
use dil_reconciler::Tree;
use dil_runtime::{ErrorKind, Pool};
use serde_json::Value;

use super::document::{Content, Document, Turn};
use super::response::{Response, slots_of};
use super::selection::{self, Selection, UNTITLED};
use super::{Args, answer, explore};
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
    let is_folder = !input::is_stdin(&args.file) && args.file.is_dir();
    let files = match is_folder {
        true if args.file.join("source.dil.md").exists() => Vec::new(),
        true => conversation::export_files(&args.file)?,
        false => vec![args.file.clone()],
    };
    if files.is_empty() {
        let source = input::source_path(&args.file)?;
        reader.response(Response::captured(&source, compiler)?, Turn::default(), &name)?;
        return reader.document.finish();
    }
    let mut selection = Selection::new(args.document.conversation.as_deref());
    let mut printed = 0;
    for path in files {
        let name = input::name(&path);
        let (file, is_conversation) = input::open_either(&path)?;
        if !is_conversation && !is_folder {
            let source = input::read_to_end(file, &name, input::SOURCE)?;
            reader.response(Response::compiled(args.compile(compiler, &source)?), Turn::default(), &name)?;
            return reader.document.finish();
        }
        ensure!(
            steps.is_empty(),
            "--script is for a source or a capture folder, and {name} is a conversation"
        );
        let each = |conversation| {
            if selection.takes(&conversation) {
                printed += reader.conversation(conversation)?;
            }
            Ok(())
        };
        conversation::read(file, each).with_context(|| format!("cannot render {name}"))?;
    }
    selection.finish(&name)?;
    ensure!(printed > 0, "{name} holds no message to show");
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
        conversation.faults.iter().for_each(terminal::warn);
        let count = conversation.messages.iter().filter(|message| message.is_visible).count();
        let needs_title = count > 0 && (conversation.is_whole || self.document.has_title());
        if let Some(title) = selection::title(&conversation).or(needs_title.then_some(UNTITLED)) {
            self.document.title(title)?;
        }
        for mut message in conversation.messages.into_iter().filter(|message| message.is_visible) {
            let is_user = message.role == "user";
            let speaker = (count > 1 || is_user).then_some(if is_user { "User" } else { "Assistant" });
            let turn = Turn { speaker, enclosures: &std::mem::take(&mut message.enclosures) };
            self.document.make_room(&message.text)?;
            if is_user {
                self.document.add(turn, Content::Typed(&message.text))?;
            } else {
                self.answer(message, turn)?;
            }
        }
        Ok(count)
    }

    fn answer(&mut self, message: Message, turn: Turn) -> Result<()> {
        let name = format!("message {}", message.id);
        if message.dil().is_none() {
            let plain = answer::plain(&message)?;
            if !answer::has_directive(&plain) {
                if answer::has_components(&plain) {
                    terminal::warn(format_args!(
                        "{name} may be DIL, but has no program: its tags are shown as text"
                    ));
                }
                return self.document.add(turn, Content::Tree(&plain, Data::default()));
            }
            terminal::note(format_args!("{name} is DIL with no stored program, so its source is compiled"));
        }
        match Response::stored(&message.text, &Value::Object(message.metadata), self.compiler) {
            Ok(response) => self.response(response, turn, &name),
            Err(error) => {
                terminal::warn(format_args!("{name} is shown as it was written: {error}"));
                self.document.add(turn, Content::Typed(&message.text))
            }
        }
    }

    fn response(&mut self, response: Response, turn: Turn, name: &str) -> Result<()> {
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
            let tree = Tree::from_nodes(from_markdown(&without_markers(&fallback)))?;
            return self.document.add(turn, Content::Tree(&tree, Data::default()));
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
        match explore::explored(player.session_mut(), self.args.expands(), name) {
            Some(tree) => self.document.add(turn, Content::Tree(&tree, data)),
            None => self.document.add(turn, Content::Tree(player.session().tree(), data)),
        }
    }
}
