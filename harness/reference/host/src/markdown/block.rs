//! Blocks of Markdown, and how they are put together.

use super::inline::{self, Inline};
use super::outline;

/// The longest paragraph that may be joined to its neighbours.
const SHORT_BYTES: usize = 160;

pub(super) enum Block {
    Paragraph(Vec<Inline>),
    Heading(usize, Vec<Inline>),
    /// A checkbox or radio: its box, and its label. Neighbours make one list.
    Choice(&'static str, Vec<Inline>),
    /// A list, and whether it may follow a paragraph without a blank line.
    List(String, bool),
    /// Finished Markdown, and the same content for a place that takes only one line.
    Fence(String, Inline),
    Rule,
    /// Where the last of some tabs ends, and the level of their headings.
    EndOfTabs(usize),
    Other(String),
}

/// Collects blocks, and the paragraph that is open.
#[derive(Default)]
pub(super) struct Blocks {
    done: Vec<Block>,
    line: Vec<Inline>,
    /// Whether all goes on one line, so that white space at its ends is kept.
    is_one_line: bool,
    /// Whether the next inline starts a line.
    has_ended_line: bool,
    /// The level of the heading that the next block falls under, or 0.
    pub section: usize,
}

impl Blocks {
    pub fn in_line() -> Self {
        Self { is_one_line: true, ..Self::default() }
    }

    pub fn push(&mut self, inline: Inline) {
        if std::mem::take(&mut self.has_ended_line) {
            self.line.push(if self.is_one_line { Inline::Gap } else { Inline::text("\n") });
        }
        self.line.push(inline);
    }

    pub fn extend(&mut self, inlines: Vec<Inline>) {
        inlines.into_iter().for_each(|inline| self.push(inline));
    }

    /// Adds content in brackets, unless it is blank.
    pub fn bracketed(&mut self, open: &'static str, content: Vec<Inline>, close: &'static str) {
        if !inline::is_blank(&content) {
            self.extend(vec![Inline::Gap, Inline::Bracketed(open, content, close), Inline::Gap]);
        }
    }

    pub fn end_line(&mut self) {
        self.has_ended_line = !self.line.is_empty();
    }

    pub fn end_paragraph(&mut self) {
        self.has_ended_line = false;
        if self.is_one_line {
            return self.line.push(Inline::Gap);
        }
        let line = std::mem::take(&mut self.line);
        if !inline::is_blank(&line) {
            self.done.push(Block::Paragraph(line));
        }
    }

    pub fn block(&mut self, block: Block) {
        self.end_paragraph();
        match block {
            _ if self.is_one_line => {
                self.line.extend(block.into_inlines());
                self.line.push(Inline::Gap);
            }
            Block::Paragraph(content) | Block::Heading(_, content) if inline::is_blank(&content) => {}
            Block::List(text, _) | Block::Other(text) if text.is_empty() => {}
            Block::Heading(level, _) => {
                self.section = level;
                self.done.push(block);
            }
            block => self.done.push(block),
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.end_paragraph();
        self.done
    }

    pub fn into_line(self) -> Vec<Inline> {
        self.line
    }
}

impl Block {
    pub fn into_inlines(self) -> Vec<Inline> {
        match self {
            Self::Paragraph(content) | Self::Heading(_, content) => content,
            Self::Choice(mark, label) => [Inline::text(mark), Inline::Gap].into_iter().chain(label).collect(),
            Self::Fence(_, inline) => vec![inline],
            Self::Rule | Self::EndOfTabs(_) => Vec::new(),
            Self::List(markdown, _) | Self::Other(markdown) => {
                vec![Inline::Markup(markdown.replace('\n', "<br>"))]
            }
        }
    }

    fn is_short(&self) -> bool {
        matches!(self, Self::Paragraph(content) if inline::length(content) <= SHORT_BYTES)
    }
}

/// In an item, a list may follow its paragraph directly, which keeps the outer list tight.
pub(super) fn join(blocks: Vec<Block>, is_item: bool) -> String {
    let mut markdown = String::new();
    let (mut follows_choice, mut follows_list, mut follows_paragraph) = (false, false, false);
    for block in with_labels(outline::with_ends_of_tabs(blocks)) {
        let is_choice = matches!(block, Block::Choice(..));
        let is_list = is_choice || matches!(block, Block::List(..));
        markdown.push_str(match block {
            _ if markdown.is_empty() => "",
            Block::Choice(..) if follows_choice => "\n",
            Block::List(_, true) if is_item && follows_paragraph => "\n",
            // Two lists would be read as one.
            _ if is_list && follows_list => "\n\n<!-- -->\n\n",
            _ => "\n\n",
        });
        let is_first_of_item = is_item && markdown.is_empty();
        (follows_choice, follows_list) = (is_choice, is_list && !(is_choice && is_first_of_item));
        follows_paragraph = matches!(block, Block::Paragraph(_)) || is_choice && is_first_of_item;
        markdown += &match block {
            Block::Paragraph(content) => inline::write(&content, "  \n"),
            Block::Heading(level, content) => {
                let text = inline::write_within(&content, " ");
                let closed = text
                    .strip_suffix('#')
                    .filter(|rest| !rest.ends_with('\\'))
                    .map(|rest| format!("{rest}\\#"));
                format!("{} {}", "#".repeat(level), closed.unwrap_or(text))
            }
            Block::Choice(mark, label) => {
                format!(
                    "{}{mark} {}",
                    if is_first_of_item { "" } else { "- " },
                    inline::write(&label, "  \n  ")
                )
            }
            Block::Rule | Block::EndOfTabs(_) => "---".to_owned(),
            Block::List(text, _) | Block::Fence(text, _) | Block::Other(text) => text,
        };
    }
    markdown
}

/// Gives a checkbox that has no label the paragraph after it, as in a task item.
fn with_labels(blocks: Vec<Block>) -> Vec<Block> {
    let mut merged: Vec<Block> = Vec::with_capacity(blocks.len());
    for block in blocks {
        match (merged.last_mut(), block) {
            (Some(Block::Choice(_, label)), Block::Paragraph(content)) if label.is_empty() => {
                *label = content
            }
            (_, block) => merged.push(block),
        }
    }
    merged
}

/// The cells of a row: one line, if each is a short paragraph and only the first has a box.
pub(super) fn side_by_side(cells: Vec<Vec<Block>>) -> Vec<Block> {
    let cells = with_signs(cells);
    let fits = |(index, cell): (usize, &Vec<Block>)| match &cell[..] {
        [Block::Choice(..)] => index == 0,
        [block] => block.is_short(),
        _ => false,
    };
    if !cells.iter().enumerate().all(fits) {
        return cells.into_iter().flat_map(stacked).collect();
    }
    let mut blocks = cells.into_iter().flatten();
    let Some(mut first) = blocks.next() else { return Vec::new() };
    if let Block::Paragraph(line) | Block::Choice(_, line) = &mut first {
        for next in blocks.map(Block::into_inlines) {
            let is_apart = line.is_empty()
                || matches!(next[..], [Inline::Gap, Inline::Bracketed(..) | Inline::Sign(_), ..]);
            line.push(if is_apart { Inline::Gap } else { Inline::text(" · ") });
            line.extend(next);
        }
    }
    vec![first]
}

/// Gives a cell that is only signs to the text after it, or at the end of a row to the text before it.
fn with_signs(cells: Vec<Vec<Block>>) -> Vec<Vec<Block>> {
    let is_sign = |inline: &Inline| matches!(inline, Inline::Gap | Inline::Sign(_));
    let mut merged: Vec<Vec<Block>> = Vec::with_capacity(cells.len());
    for mut cell in cells {
        if let Some([Block::Paragraph(signs)]) = merged.last_mut().map(Vec::as_mut_slice)
            && signs.iter().all(is_sign)
            && let Some(Block::Paragraph(text) | Block::Heading(_, text)) = cell.first_mut()
        {
            signs.append(text);
            std::mem::swap(signs, text);
            merged.pop();
        }
        merged.push(cell);
    }
    if let [.., before, last] = &mut merged[..]
        && let [Block::Paragraph(signs)] = &mut last[..]
        && signs.iter().all(is_sign)
        && let Some(Block::Paragraph(text) | Block::Heading(_, text) | Block::Choice(_, text)) =
            before.last_mut()
    {
        text.append(signs);
        merged.pop();
    }
    merged
}

/// Blocks as the lines of one paragraph, if all are short paragraphs.
pub(super) fn stacked(blocks: Vec<Block>) -> Vec<Block> {
    if blocks.len() < 2 || !blocks.iter().all(Block::is_short) {
        return blocks;
    }
    vec![Block::Paragraph(lines(blocks))]
}

/// Blocks as inline content, with a line break after each.
pub(super) fn lines(blocks: Vec<Block>) -> Vec<Inline> {
    with_labels(blocks)
        .into_iter()
        .flat_map(|block| block.into_inlines().into_iter().chain([Inline::text("\n")]))
        .collect()
}

pub(super) fn list(items: Vec<Vec<Block>>, start: Option<usize>) -> Block {
    let items: Vec<_> = items.into_iter().map(|blocks| join(blocks, true)).collect();
    let separator = if items.iter().any(|item| item.contains("\n\n")) { "\n\n" } else { "\n" };
    let item = |(index, item): (usize, &String)| {
        let marker = start.map_or("- ".to_owned(), |start| format!("{}. ", start + index));
        indent(item, &marker, &" ".repeat(marker.len()))
    };
    let interrupts =
        start.is_none_or(|start| start == 1) && items.first().is_some_and(|item| !item.is_empty());
    Block::List(items.iter().enumerate().map(item).collect::<Vec<_>>().join(separator), interrupts)
}

pub(super) fn quote(blocks: Vec<Block>) -> Block {
    Block::Other(if blocks.is_empty() { String::new() } else { indent(&join(blocks, false), "> ", "> ") })
}

/// A fence that is longer than any run of backticks in the code.
pub(super) fn fence(language: Option<&str>, code: &str) -> Block {
    let code = &*super::marker::printable(code);
    let fence = "`".repeat(inline::longest_backtick_run(code).max(2) + 1);
    let language =
        language.and_then(|text| text.split(|each: char| each == '`' || each.is_whitespace()).next());
    let code = code.trim_end_matches('\n');
    Block::Fence(
        format!("{fence}{}\n{code}\n{fence}", language.unwrap_or_default()),
        Inline::Code(code.to_owned()),
    )
}

fn indent(text: &str, first: &str, rest: &str) -> String {
    let line = |(index, line): (usize, &str)| {
        let prefix = if index == 0 { first } else { rest };
        if line.is_empty() { prefix.trim_end().to_owned() } else { format!("{prefix}{line}") }
    };
    text.split('\n').enumerate().map(line).collect::<Vec<_>>().join("\n")
}
