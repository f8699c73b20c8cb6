//! Headings and their ranks.

use dil_reconciler::NodeRef;

use super::Printer;
use super::block::{Block, Blocks};
use super::inline::{Inline, Mark};
use crate::props::{Component, Props};

const LOWEST_LEVEL: usize = 6;

impl Printer<'_> {
    pub(super) fn title(&mut self, node: NodeRef, out: &mut Blocks) {
        let content = self.inlines(node);
        out.block(match self.allows_headings && !is_figure(node) {
            true => Block::Heading(node.heading_level(), content),
            false => Block::Paragraph(vec![Inline::Marked(Mark::Bold, content)]),
        });
    }

    /// Each tab is a section of the one that the set stands in.
    pub(super) fn tabs(&mut self, node: NodeRef, out: &mut Blocks) {
        let section = out.section;
        let level = (section.max(1) + 1).min(LOWEST_LEVEL);
        for tab in node.content() {
            let mut parts = tab.content();
            out.block(Block::Heading(
                level,
                parts.next().map(|title| self.inlines(title)).unwrap_or_default(),
            ));
            let mut content = Blocks::default();
            self.column(parts, &mut content);
            let blocks = content.finish();
            ranked_from(level + 1, blocks).into_iter().for_each(|block| out.block(block));
        }
        out.block(Block::EndOfTabs(level));
        out.section = section;
    }
}

/// A number that is set as a title heads nothing, unless it may be a year.
fn is_figure(title: NodeRef) -> bool {
    let text = title.text_content();
    let text = text.trim();
    let is_year = text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_huge = title.one_of("size", &["2xl", "3xl", "4xl", "5xl"]).is_some();
    let letters = text.chars().filter(|each| each.is_alphabetic()).count();
    let digits = text.chars().filter(|each| each.is_numeric()).count();
    // In the largest type, a figure may have a unit.
    let is_number =
        digits > 0 && (letters == 0 || is_huge && letters <= 3 && !text.starts_with(char::is_alphabetic));
    title.is("tabularNums") || is_number && !is_year && title.string("role") != Some("heading")
}

/// Lowers the headings, if need be, so that all rank below this level.
pub(super) fn ranked_under(level: usize, blocks: Vec<Block>) -> Vec<Block> {
    if highest(&blocks).is_some_and(|highest| highest <= level) {
        ranked_from(level + 1, blocks)
    } else {
        blocks
    }
}

fn highest(blocks: &[Block]) -> Option<usize> {
    blocks
        .iter()
        .filter_map(|block| if let Block::Heading(level, _) = block { Some(*level) } else { None })
        .min()
}

/// Moves all headings alike, so that the highest has this level.
fn ranked_from(top: usize, mut blocks: Vec<Block>) -> Vec<Block> {
    let Some(highest) = highest(&blocks) else { return blocks };
    for block in &mut blocks {
        if let Block::Heading(level, _) | Block::EndOfTabs(level) = block {
            *level = (level.saturating_sub(highest) + top).min(LOWEST_LEVEL);
        }
    }
    blocks
}

/// Draws a rule after the last of some tabs, where nothing else shows that it has ended.
pub(super) fn with_ends_of_tabs(blocks: Vec<Block>) -> Vec<Block> {
    let mut blocks = blocks.into_iter().peekable();
    let mut kept = Vec::new();
    while let Some(block) = blocks.next() {
        match (block, blocks.peek()) {
            (Block::EndOfTabs(_), None | Some(Block::EndOfTabs(_) | Block::Rule)) => {}
            (Block::EndOfTabs(level), Some(Block::Heading(next, _))) if *next < level => {}
            (block, _) => kept.push(block),
        }
    }
    kept
}
