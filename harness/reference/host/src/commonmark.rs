//! Markdown that arrives as text, read into components.

use dil_reconciler::{Element, Node};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

use crate::limits::MARKDOWN_NESTING;
use crate::tex::{self, Formula};
use crate::{link, without_markers};

/// Stands on both sides of a formula's number while the Markdown is parsed. No text without markers has it.
const FORMULA: char = '\u{e206}';

/// The components of plain Markdown, such as a fallback. HTML in it is text, but for `<br>` in a table.
pub fn from_markdown(markdown: &str) -> Vec<Node> {
    read(markdown, "", &[])
}

/// The components of an answer that has no DIL: Markdown with ChatGPT's markers, and TeX in `\(…\)` or `\[…\]`.
///
/// A fallback is not one, since it escapes its brackets in that way.
pub fn from_answer(answer: &str) -> Vec<Node> {
    let answer = without_markers(answer);
    let formulas = tex::formulas(&answer);
    let (mut markdown, mut end) = (String::new(), 0);
    for (number, Formula { range, .. }) in formulas.iter().enumerate() {
        markdown += &format!("{}{FORMULA}{number}{FORMULA}", &answer[end..range.start]);
        end = range.end;
    }
    read(&(markdown + &answer[end..]), &answer, &formulas)
}

fn read(markdown: &str, answer: &str, formulas: &[Formula]) -> Vec<Node> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut reader = Reader { open: vec![Element::new("")], answer, formulas, ..Reader::default() };
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        reader.read(event, &markdown[range]);
    }
    reader.open.swap_remove(0).children
}

#[derive(Default)]
struct Reader<'a> {
    /// The text that the formulas lie in.
    answer: &'a str,
    formulas: &'a [Formula],
    open: Vec<Element>,
    /// How many open tags were too deep to get an element.
    flattened: usize,
    columns: Vec<Alignment>,
}

impl Reader<'_> {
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
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") && self.is_in("table") => {
                self.add("\n")
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text(&text),
            _ => self.add(source),
        }
    }

    fn is_in(&self, name: &str) -> bool {
        self.open.iter().any(|element| &*element.type_name == name)
    }

    fn text(&mut self, text: &str) {
        if self.formulas.is_empty() {
            return self.add(text);
        }
        for (index, piece) in text.split(FORMULA).enumerate().filter(|(_, piece)| !piece.is_empty()) {
            let number = piece.parse::<usize>().ok().filter(|_| index % 2 == 1);
            match number.and_then(|number| self.formulas.get(number)) {
                Some(formula) if self.is_in("CodeBlock") || self.is_in("image") => {
                    self.add(&self.answer[formula.range.clone()])
                }
                Some(formula) => self.add(
                    Element::new("math")
                        .prop("value", formula.tex(self.answer))
                        .prop("block", formula.is_block),
                ),
                None => self.add(piece),
            }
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
            Tag::Heading { level, .. } => Element::new("title").prop("role", "heading").prop(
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
        // It will be no link, so its address is shown.
        "link" => {
            let address = element.props.first().and_then(|(_, href)| href.as_str()).unwrap_or_default();
            let is_shown =
                matches!(&element.children[..], [Node::Text(text, _)] if address.ends_with(&**text));
            if address.contains(':') && link::web(address).is_none() && !is_shown {
                element.children.push(format!(" ({address})").into());
            }
        }
        "image" => {
            let text = |node| if let Node::Text(text, _) = node { text.to_string() } else { String::new() };
            let alt: String = element.children.drain(..).map(text).collect();
            return element.prop("alt", alt);
        }
        _ => {}
    }
    element
}
