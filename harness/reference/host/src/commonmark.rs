//! Markdown that arrives as text, read into components.

use dil_reconciler::{Element, Node};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

use crate::limits::MARKDOWN_NESTING;

/// The components of plain Markdown, such as a fallback or another turn of a conversation. HTML in it is text.
pub fn from_markdown(markdown: &str) -> Vec<Node> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut reader = Reader { open: vec![Element::new("")], ..Reader::default() };
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        reader.read(event, &markdown[range]);
    }
    reader.open.swap_remove(0).children
}

#[derive(Default)]
struct Reader {
    open: Vec<Element>,
    /// How many open tags were too deep to get an element.
    flattened: usize,
    columns: Vec<Alignment>,
}

impl Reader {
    fn read(&mut self, event: Event, source: &str) {
        match event {
            Event::Start(_) if self.open.len() > MARKDOWN_NESTING => self.flattened += 1,
            Event::End(_) if self.flattened > 0 => self.flattened -= 1,
            Event::Start(tag) => {
                let element = self.element(tag, source);
                self.open.push(element);
            }
            Event::End(_) => {
                let element = self.open.pop().expect("the parser's tags are balanced");
                self.add(finish(element));
            }
            Event::Code(code) => self.add(Element::new("code").child(&*code)),
            Event::SoftBreak | Event::HardBreak => self.add("\n"),
            Event::Rule => self.add(Element::new("divider")),
            Event::TaskListMarker(is_done) => {
                self.add(Element::new("checkbox").prop("checked", is_done).prop("disabled", true));
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.add(&*text),
            _ => self.add(source),
        }
    }

    fn add(&mut self, node: impl Into<Node>) {
        self.open.last_mut().expect("the root stays open").children.push(node.into());
    }

    fn element(&mut self, tag: Tag, source: &str) -> Element {
        match tag {
            Tag::Paragraph => {
                match source.trim().strip_prefix("\\[").and_then(|rest| rest.strip_suffix("\\]")) {
                    Some(tex) if tex.starts_with('\n') => {
                        Element::new("math").prop("value", tex.trim()).prop("block", true)
                    }
                    _ => Element::new("text"),
                }
            }
            Tag::Heading { level, .. } => Element::new("title").prop(
                "size",
                match level {
                    HeadingLevel::H1 => "xl",
                    HeadingLevel::H2 => "lg",
                    HeadingLevel::H3 => "md",
                    _ => "sm",
                },
            ),
            Tag::BlockQuote(_) => Element::new("blockquote"),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                Element::new("CodeBlock").prop("language", info.split(' ').next().unwrap_or_default())
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => Element::new("CodeBlock"),
            Tag::List(Some(start)) => {
                Element::new("list").prop("marker", "number").prop("start", start as f64)
            }
            Tag::List(None) => Element::new("list"),
            Tag::Item => Element::new("list-item"),
            Tag::Table(columns) => {
                self.columns = columns;
                Element::new("table")
            }
            Tag::TableHead => Element::new("table-row").prop("header", true),
            Tag::TableRow => Element::new("table-row"),
            Tag::TableCell => match self.open.last().and_then(|row| self.columns.get(row.children.len())) {
                Some(Alignment::Right) => Element::new("table-cell").prop("align", "end"),
                Some(Alignment::Center) => Element::new("table-cell").prop("align", "center"),
                _ => Element::new("table-cell"),
            },
            Tag::Emphasis => Element::new("italic"),
            Tag::Strong => Element::new("bold"),
            Tag::Strikethrough => Element::new("strikethrough"),
            Tag::Link { dest_url, .. } => Element::new("link").prop("href", &*dest_url),
            Tag::Image { dest_url, .. } => Element::new("image").prop("src", &*dest_url),
            _ => Element::new("text"),
        }
    }
}

fn finish(mut element: Element) -> Element {
    match &*element.type_name {
        "math" => element.children.clear(),
        "image" => {
            let text = |node| if let Node::Text(text, _) = node { text.to_string() } else { String::new() };
            let alt: String = element.children.drain(..).map(text).collect();
            return element.prop("alt", alt);
        }
        _ => {}
    }
    element
}
