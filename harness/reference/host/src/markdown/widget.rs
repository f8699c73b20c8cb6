//! Links, citations, pictures, math, and what only a page can run.

use dil_reconciler::NodeRef;

use super::Printer;
use super::block::{self, Block, Blocks};
use super::inline::{self, Inline, Mark};
use crate::data::{Picture, SlotKind};
use crate::link;
use crate::props::{Component, Props, spelled_out};

impl Printer<'_> {
    pub(super) fn link(&mut self, node: NodeRef, out: &mut Blocks) {
        let url = self.data.destination(node);
        let mut content = self.inlines(node);
        if inline::is_blank(&content) {
            let title = node.string("title").map(str::to_owned).or(url.as_deref().map(link::site));
            content.extend(title.or(node.string("url").map(str::to_owned)).map(Inline::Text));
        }
        out.push(Inline::link(content, url));
    }

    /// A citation whose pages are not known says nothing.
    pub(super) fn cite(&self, node: NodeRef, out: &mut Blocks) {
        let link = |label: &str, url| [Inline::text(", "), Inline::link(vec![Inline::text(label)], url)];
        let links = match (node.string("label"), self.data.destination(node)) {
            (Some(label), url) => link(label, url).to_vec(),
            (None, Some(url)) if node.name() == "citation-pill" => {
                link(&link::site(&url), Some(url)).to_vec()
            }
            _ => self
                .data
                .sources(node)
                .into_iter()
                .flat_map(|source| link(&source.site, Some(source.url)))
                .collect(),
        };
        out.bracketed("(", links.into_iter().skip(1).collect(), ")");
    }

    pub(super) fn pictures(&mut self, node: NodeRef, out: &mut Blocks) {
        let pictures = match node.name() {
            "AsyncImage" => self.data.pictures(node).into_iter().take(1).collect(),
            "AsyncImageGroup" => self.data.pictures(node),
            "youtube" => vec![Picture::of_video(node)],
            _ => vec![Picture::of_image(node)],
        };
        for Picture { label, src, page } in pictures {
            let page = page.as_deref().and_then(link::web);
            let inline = match src.and_then(|src| link::image(&src, true)) {
                Some(src) => Inline::link(vec![Inline::Image(label, src)], page),
                None if page.is_some() => Inline::link(vec![Inline::Text(label)], page),
                None => note("Image", &label),
            };
            match node.name() {
                "image" => out.extend(vec![Inline::Gap, inline, Inline::Gap]),
                _ => out.block(Block::Paragraph(vec![inline])),
            }
        }
        self.content(node, out);
    }

    pub(super) fn slot(&self, node: NodeRef, out: &mut Blocks) {
        match self.data.slot(node) {
            Some(slot) if slot.kind == SlotKind::Code => {
                out.block(block::fence(slot.prop("language"), &slot.content))
            }
            Some(slot) if slot.kind == SlotKind::App => {
                out.block(heading(slot.prop("title")));
                out.block(block::fence(slot.prop("language").or(Some("html")), &slot.content));
            }
            Some(_) => {}
            None => {
                out.block(Block::Paragraph(vec![note("Embedded content", "the message does not hold it")]))
            }
        }
    }

    pub(super) fn widget(&mut self, node: NodeRef, out: &mut Blocks) {
        let entry = |(name, value)| vec![Block::Paragraph(vec![Inline::Text(format!("{name}: {value}"))])];
        let mut card = Blocks::default();
        card.block(heading(Some(&spelled_out(node.name()))));
        card.block(block::list(node.shown_props().into_iter().map(entry).collect(), None));
        self.content(node, &mut card);
        out.block(block::quote(card.finish()));
    }
}

pub(super) fn html_view(node: NodeRef, out: &mut Blocks) {
    out.block(heading(node.string("title")));
    out.block(block::fence(Some("html"), node.framed_html()));
}

/// `<` becomes `\lt`, and `]` is set apart, so that a reader without math finds no tag or link in it.
pub(super) fn math(node: NodeRef, out: &mut Blocks) {
    let tex = super::marker::printable(&node.label("value").unwrap_or_default());
    if !stays_between_dollars(&tex) {
        return match node.is("block") {
            true => out.block(block::fence(Some("tex"), &tex)),
            false => out.push(Inline::Code(tex)),
        };
    }
    let tex = tex.replace('<', "\\lt ").replace("](", "] (").replace("]:", "] :");
    let lines: Vec<_> = tex.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let inline = Inline::Markup(format!("${}$", lines.join(" ")));
    match (lines.is_empty(), node.is("block")) {
        (true, _) => {}
        (false, true) => out.block(Block::Fence(format!("$$\n{}\n$$", lines.join("\n")), inline)),
        (false, false) => out.push(inline),
    }
}

/// Whether TeX leaves no delimiter open. One that it did would pair with a later code span or fence, and turn
/// that one's content into markup.
fn stays_between_dollars(tex: &str) -> bool {
    let (mut characters, mut depth) = (tex.trim_end().chars(), 0_usize);
    while let Some(each) = characters.next() {
        match each {
            '\\' if characters.next().is_none() => return false,
            '$' => return false,
            '{' => depth += 1,
            '}' if depth == 0 => return false,
            '}' => depth -= 1,
            _ => {}
        }
    }
    depth == 0 && !tex.contains('`') && !tex.contains("~~~")
}

/// A drawing is given by the words in it.
pub(super) fn drawing(node: NodeRef, out: &mut Blocks) {
    let is_words = |node: NodeRef| matches!(node.name(), "text" | "title" | "desc");
    let words = node.descendants().filter(|inner| is_words(*inner) && !inner.parent().is_some_and(is_words));
    let words: Vec<_> = words.map(NodeRef::text_content).filter(|text| !text.trim().is_empty()).collect();
    out.block(Block::Paragraph(vec![note("Drawing", &words.join("; "))]));
}

fn heading(text: Option<&str>) -> Block {
    Block::Paragraph(vec![Inline::Marked(Mark::Bold, Vec::from_iter(text.map(Inline::text)))])
}

fn note(kind: &str, detail: &str) -> Inline {
    let text =
        if detail.is_empty() || detail == kind { kind.to_owned() } else { format!("{kind}: {detail}") };
    Inline::Marked(Mark::Italic, vec![Inline::Text(text)])
}
