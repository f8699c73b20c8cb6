//! Which conversations `--conversation` picks.

use anyhow::{Result, ensure};

use crate::conversation::Conversation;
use crate::terminal;

/// The most conversations that are listed to choose from.
const LISTED: usize = 20;
pub(super) const UNTITLED: &str = "Untitled";

pub(super) struct Selection<'a> {
    wanted: Option<&'a str>,
    taken: Vec<Candidate>,
    passed: Vec<Candidate>,
}

struct Candidate {
    title: String,
    id: Option<String>,
}

impl<'a> Selection<'a> {
    pub fn new(wanted: Option<&'a str>) -> Self {
        Self { wanted, taken: Vec::new(), passed: Vec::new() }
    }

    pub fn takes(&mut self, conversation: &Conversation) -> bool {
        let Some(wanted) = self.wanted else { return true };
        let (title, id) = (title(conversation).unwrap_or(UNTITLED).to_owned(), conversation.id.clone());
        let is_taken = id.as_deref() == Some(wanted) || title.to_lowercase().contains(&wanted.to_lowercase());
        if is_taken { &mut self.taken } else { &mut self.passed }.push(Candidate { title, id });
        is_taken
    }

    /// Lists what there is to choose from, unless just one was picked. It fails if none was.
    pub fn finish(mut self, input: &str) -> Result<()> {
        let Some(wanted) = self.wanted else { return Ok(()) };
        if self.taken.len() > 1 {
            list("several conversations match; to pick one, give --conversation its id:", &self.taken);
        } else if self.taken.is_empty() && !self.passed.is_empty() {
            let wanted = wanted.to_lowercase();
            self.passed.sort_by_cached_key(|each| {
                std::cmp::Reverse(
                    (strsim::sorensen_dice(&each.title.to_lowercase(), &wanted) * 1000.0) as u32,
                )
            });
            list("there are these conversations, with the nearest titles first:", &self.passed);
        }
        ensure!(
            !self.taken.is_empty(),
            "no conversation in {input} has {wanted:?} as its id or in its title"
        );
        Ok(())
    }
}

/// Its title, unless that is blank.
pub(super) fn title(conversation: &Conversation) -> Option<&str> {
    conversation.title.as_deref().filter(|title| !title.trim().is_empty())
}

fn list(heading: &str, candidates: &[Candidate]) {
    terminal::note(heading);
    for Candidate { title, id } in candidates.iter().take(LISTED) {
        terminal::note(format_args!("  {}  \"{title}\"", id.as_deref().unwrap_or("(no id)")));
    }
    if candidates.len() > LISTED {
        terminal::note(format_args!("  and {} more", candidates.len() - LISTED));
    }
}
