//! The `html` and `markdown` formats.

use std::io::Write;

use anyhow::{Result, ensure};
use dil_host::{Data, Host, Theme};
use dil_reconciler::{Element, Node, Tree};

use super::Format;

/// The most text of messages on one page, which is built in memory. Markdown is written as it is read.
const PAGE_TEXT_BYTES: usize = 64 << 20;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "HTML and Markdown")]
pub struct DocumentOptions {
    /// Print every tab under a heading, and not only the one that is open
    #[arg(long)]
    pub expand: bool,
    /// Print HTML to embed in another page: a stylesheet and one element
    #[arg(long)]
    pub fragment: bool,
    /// Let the page fetch images and videos, and its apps scripts from public CDNs
    #[arg(long)]
    pub remote: bool,
    /// Of an export, only the conversations whose title holds this text
    #[arg(long, value_name = "TEXT")]
    pub conversation: Option<String>,
}

/// One thing that was said.
pub(super) enum Content<'a> {
    /// A program's tree.
    Tree(&'a Tree, Data),
    /// Markdown, without markers.
    Markdown(String),
    /// What a user typed.
    Typed(&'a str),
}

pub(super) struct Document<'a> {
    host: Host,
    options: dil_host::Options,
    format: Format,
    is_fragment: bool,
    out: &'a mut dyn Write,
    titles: Vec<String>,
    elements: Vec<Node>,
    parts: u32,
    text_bytes: usize,
}

impl<'a> Document<'a> {
    pub fn new(
        format: Format,
        options: dil_host::Options,
        is_fragment: bool,
        out: &'a mut dyn Write,
    ) -> Self {
        let host = Host::new(options.clone());
        let (titles, elements) = (Vec::new(), Vec::new());
        Self { host, options, format, is_fragment, out, titles, elements, parts: 0, text_bytes: 0 }
    }

    /// A program that asks for the theme was told "light", so the page may not turn dark round it.
    pub fn fix_theme(&mut self) {
        if self.options.theme == Theme::Auto {
            self.options.theme = Theme::Light;
            self.host = Host::new(self.options.clone());
        }
    }

    /// Counts a message's text against the limit.
    pub fn make_room(&mut self, text: &str) -> Result<()> {
        self.text_bytes += text.len();
        ensure!(
            self.format == Format::Markdown || self.text_bytes <= PAGE_TEXT_BYTES,
            "the messages have more than {} MiB of text, the limit for one page: choose some with --conversation",
            PAGE_TEXT_BYTES >> 20
        );
        Ok(())
    }

    pub fn title(&mut self, title: &str) -> Result<()> {
        self.titles.push(title.to_owned());
        let heading = Tree::from_nodes(vec![Element::new("title").prop("size", "2xl").child(title).into()])?;
        self.add(None, Content::Tree(&heading, Data::default()))
    }

    /// Adds a message. One of several has a speaker.
    pub fn add(&mut self, speaker: Option<&str>, content: Content) -> Result<()> {
        self.parts += 1;
        if self.format == Format::Markdown {
            let markdown = match content {
                Content::Tree(tree, data) => self.host.markdown(tree, &data),
                Content::Markdown(markdown) => markdown.trim_end().to_owned() + "\n",
                Content::Typed(text) => dil_host::without_markers(text.trim_end()) + "\n",
            };
            let gap = if self.parts > 1 { "\n" } else { "" };
            let speaker = speaker.map(|name| format!("---\n\n**{name}**\n\n")).unwrap_or_default();
            return Ok(write!(self.out, "{gap}{speaker}{markdown}")?);
        }
        let (class, children) = match content {
            Content::Tree(tree, data) => ("d-turn", self.host.draw(tree, &data.with_scope(self.parts))),
            Content::Markdown(markdown) => (
                "d-turn",
                self.host.draw(&Tree::from_nodes(dil_host::from_markdown(&markdown))?, &Data::default()),
            ),
            Content::Typed(text) => ("d-turn-user", vec![text.into()]),
        };
        match speaker {
            Some(name) => {
                let turn = Element { children, ..Element::new("article") };
                self.elements
                    .push(turn.prop("class", class).prop("dir", "auto").prop("aria-label", name).into());
            }
            None => self.elements.extend(children),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let title = match &self.titles[..] {
            [] => "",
            [only] => only,
            _ => "Conversations",
        };
        let html = match (self.format, self.is_fragment) {
            (Format::Markdown, _) => return Ok(()),
            (_, true) => self.host.fragment(self.elements),
            (_, false) => self.host.page(title, self.elements),
        };
        Ok(self.out.write_all(html.as_bytes())?)
    }
}
