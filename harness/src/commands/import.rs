//! `dil import`: capture folders from a user's own conversations.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Status;
use crate::conversation::{self, Conversation};
use crate::import::{NewCapture, Saved};
use crate::{input, terminal};

/// Make capture folders from a conversation, an export, a HAR file or an SSE log
#[derive(clap::Args)]
pub struct Args {
    /// One conversation's JSON, an export's conversations.json or folder, a HAR file or an SSE log
    file: PathBuf,
    /// The folder to put the captures in. Nothing in it is overwritten
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The language of the user's ChatGPT, such as zh-CN, which some sentences in the fallback depend on
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// Leave out answers that were regenerated or edited away
    #[arg(long)]
    current_branch: bool,
}

#[derive(Default)]
struct Totals {
    written: usize,
    already_there: usize,
    not_compiled: usize,
    scrubbed: usize,
    faults: usize,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    let name = input::name(&args.file);
    let mut totals = Totals::default();
    let files =
        if args.file.is_dir() { conversation::export_files(&args.file)? } else { vec![args.file.clone()] };
    ensure!(!files.is_empty(), "{name} is a folder with no conversations.json");
    let mut outcome = Ok(());
    for file in &files {
        let reader = input::open(file)?;
        outcome = outcome.and(conversation::read_with_revisions(reader, |conversation| {
            args.import(&conversation, &mut totals, out)
        }));
    }
    // The list of folders is a by-product: a reader that has had enough of it does not stop the import.
    _ = out.flush();
    totals.report();
    outcome.with_context(|| format!("cannot import {name}"))?;
    ensure!(totals.faults == 0, "part of {name} could not be read");
    ensure!(totals.written + totals.already_there > 0, "{name} has no message with a `model_dil_v2` program");
    Ok(Status::Success)
}

impl Args {
    fn import(&self, conversation: &Conversation, totals: &mut Totals, out: &mut dyn Write) -> Result<()> {
        conversation.notes.iter().chain(&conversation.faults).for_each(terminal::warn);
        totals.faults += conversation.faults.len();
        let language = self.language.as_deref().or(conversation.language.as_deref());
        // The rest of the path could hold the user's name.
        let origin = input::name(self.file.file_name().unwrap_or_default().as_ref());
        let other_branches = conversation.other_branches.iter().filter(|_| !self.current_branch);
        for message in conversation.messages.iter().chain(other_branches) {
            let Some(capture) = NewCapture::of(message, language) else {
                totals.not_compiled += usize::from(message.role == "assistant" && message.is_visible);
                continue;
            };
            match capture.save(&self.out, conversation.title.as_deref(), &origin)? {
                Saved::Written(folder) => {
                    totals.written += 1;
                    totals.scrubbed += capture.scrubbed;
                    _ = writeln!(out, "{}", terminal::safe_line(&folder.to_string_lossy()));
                }
                Saved::AlreadyThere => totals.already_there += 1,
            }
        }
        Ok(())
    }
}

impl Totals {
    fn report(&self) {
        let counts = [
            (self.written, "captures written"),
            (self.already_there, "captures already there, and left as they are"),
            (self.not_compiled, "answers with no DIL program, skipped"),
            (self.scrubbed, "tokens, account ids and URL signatures left out of the data"),
        ];
        for (count, what) in counts.iter().filter(|(count, _)| *count > 0) {
            terminal::note(format_args!("{what}: {count}"));
        }
    }
}
