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
    /// Print every tab under a heading, and what buttons reveal [default for Markdown]
    #[arg(long, overrides_with = "no_expand")]
    pub expand: bool,
    /// Print only what is open [default for HTML]
    #[arg(long, overrides_with = "expand")]
    pub no_expand: bool,
    /// Print HTML to embed in another page: a stylesheet and one element
    #[arg(long)]
    pub fragment: bool,
    /// Let the page fetch images and videos, and its apps scripts from public CDNs
    #[arg(long)]
    pub remote: bool,
    /// Of an export, only the conversation with this id, or those whose title holds this text
    #[arg(long, value_name = "TEXT")]
    pub conversation: Option<String>,
}

/// What stands round a message.
#[derive(Clone, Copy, Default)]
pub(super) struct Turn<'a> {
    /// One of several messages has a speaker.
    pub speaker: Option<&'a str>,
    pub enclosures: &'a [String],
}

/// One thing that was said.
pub(super) enum Content<'a> {
    /// A program's tree, or the components of Markdown.
    Tree(&'a Tree, Data),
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

    pub fn has_title(&self) -> bool {
        !self.titles.is_empty()
    }

    pub fn title(&mut self, title: &str) -> Result<()> {
        let heading = Element::new("title").prop("size", "2xl").prop("role", "heading").child(title);
        self.write(
            Turn::default(),
            Content::Tree(&Tree::from_nodes(vec![heading.into()])?, Data::default()),
            0,
        )?;
        self.titles.push(title.to_owned());
        Ok(())
    }

    /// Adds a message. Its headings rank below its conversation's title.
    pub fn add(&mut self, turn: Turn, content: Content) -> Result<()> {
        self.write(turn, content, usize::from(self.has_title()))
    }

    fn write(&mut self, turn: Turn, content: Content, under_level: usize) -> Result<()> {
        self.parts += 1;
        if self.format == Format::Markdown {
            self.write_markdown(turn, content, under_level)
        } else {
            self.draw(turn, content);
            Ok(())
        }
    }

    fn write_markdown(&mut self, turn: Turn, content: Content, under_level: usize) -> Result<()> {
        let literal = |text: &str| -> Result<String> {
            Ok(self.host.markdown(&Tree::from_nodes(literal(text))?, &Data::default()))
        };
        let mut blocks = Vec::from_iter(turn.speaker.map(|name| format!("---\n\n**{name}**\n")));
        for enclosure in turn.enclosures {
            let words = enclosure.split_whitespace().collect::<Vec<_>>().join(" ");
            blocks.push(format!("[{}]\n", literal(&words)?.trim_end()));
        }
        blocks.push(match content {
            Content::Tree(tree, data) => self.host.markdown_under(under_level, tree, &data),
            Content::Typed(text) => literal(text)?,
        });
        blocks.retain(|block| !block.is_empty());
        let gap = if self.parts > 1 { "\n" } else { "" };
        Ok(write!(self.out, "{gap}{}", blocks.join("\n"))?)
    }

    fn draw(&mut self, turn: Turn, content: Content) {
        let (class, content) = match content {
            Content::Tree(tree, data) => ("d-turn", self.host.draw(tree, &data.with_scope(self.parts))),
            Content::Typed(text) => ("d-turn-user", vec![text.into()]),
        };
        let enclosures =
            turn.enclosures.iter().map(|each| Element::new("div").child(&*format!("[{each}]")).into());
        let children = enclosures.chain(content).collect();
        match turn.speaker {
            Some(name) => {
                let turn = Element { children, ..Element::new("article") };
                self.elements
                    .push(turn.prop("class", class).prop("dir", "auto").prop("aria-label", name).into());
            }
            None => self.elements.extend(children),
        }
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

/// The components that show text as it was typed. Markdown keeps indentation only in a fence.
fn literal(text: &str) -> Vec<Node> {
    let text = text.trim_end().replace("\r\n", "\n");
    let is_laid_out = |line: &str| ["  ", "\t", "```"].iter().any(|start| line.starts_with(start));
    if text.lines().any(is_laid_out) {
        return vec![Element::new("CodeBlock").prop("language", "text").child(&*text).into()];
    }
    text.split("\n\n").map(|paragraph| Element::new("text").child(paragraph).into()).collect()
}
