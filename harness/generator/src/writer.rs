//! The text so far, and the outline of each shape.

use crate::script::Scope;
use crate::words::Language;
use crate::{Dice, Rules, Shape};

/// The size of a large real dashboard. A longer source holds several.
const DASHBOARD_BYTES: usize = 24_000;

pub(crate) struct Writer<'d, 'a> {
    pub dice: &'d mut Dice<'a>,
    pub rules: Rules,
    pub language: Language,
    pub scope: Scope,
    pub text: String,
    /// How many elements and blocks are open.
    pub depth: usize,
    /// Whether a dashboard's tab is open, which is a branch of an `{#if}`.
    pub in_block: bool,
    /// The length at which the current part is long enough.
    goal: usize,
}

impl<'d, 'a> Writer<'d, 'a> {
    pub fn new(dice: &'d mut Dice<'a>, rules: Rules, goal: usize) -> Self {
        let (language, scope) = (Language::english(), Scope::default());
        Self { dice, rules, language, scope, text: String::new(), depth: 0, in_block: false, goal }
    }

    pub fn source(mut self, shape: Shape) -> String {
        match shape {
            Shape::Prose => self.fill(Self::markdown_block),
            Shape::Cjk => {
                self.language = Language::chinese();
                self.fill(Self::markdown_block);
            }
            Shape::Markup => self.fill(Self::top_level_markup),
            Shape::Statements => self.fill(Self::statements),
            Shape::Table => self.table(usize::MAX),
            Shape::Paragraph => self.fill(|writer| {
                let sentence = writer.sentence();
                writer.text += &format!("{}{sentence}", if writer.text.is_empty() { "" } else { " " });
            }),
            Shape::Dashboard => self.fill(Self::dashboard),
            Shape::Mixed => self.fill(Self::any_part),
        }
        self.text
    }

    pub fn wants_more(&self) -> bool {
        self.text.len() < self.goal && !self.dice.is_empty()
    }

    /// True once in so many times, if rules of that level may be used.
    pub fn may(&mut self, level: Rules, one_in: usize) -> bool {
        self.rules >= level && self.dice.one_in(one_in)
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("  ", self.depth));
        self.text += line.as_ref();
        self.text.push('\n');
    }

    pub fn blank_line(&mut self) {
        self.text.push('\n');
    }

    pub fn indented(&mut self, content: impl FnOnce(&mut Self)) {
        self.depth += 1;
        content(self);
        self.depth -= 1;
    }

    /// An element whose tags have their lines to themselves. `tag` is the name and the props.
    pub fn element(&mut self, tag: impl AsRef<str>, content: impl FnOnce(&mut Self)) {
        let tag = tag.as_ref();
        self.line(format!("<{tag}>"));
        self.indented(content);
        self.line(format!("</{}>", tag.split(' ').next().unwrap_or(tag)));
    }

    /// Writes a part once, and again up to `most` times while more is wanted.
    pub fn some(&mut self, most: usize, mut part: impl FnMut(&mut Self)) {
        part(self);
        for _ in 1..self.dice.within(most.div_ceil(3)..=most) {
            if self.wants_more() {
                part(self);
            }
        }
    }

    fn fill(&mut self, mut part: impl FnMut(&mut Self)) {
        part(self);
        while self.wants_more() {
            part(self);
        }
    }

    /// Like `fill`, but stops after about so many bytes.
    fn fill_for(&mut self, bytes: usize, part: impl FnMut(&mut Self)) {
        let goal = self.goal;
        self.goal = goal.min(self.text.len() + bytes);
        self.fill(part);
        self.goal = goal;
    }

    fn top_level_markup(&mut self) {
        self.container();
        self.blank_line();
    }

    fn statements(&mut self) {
        self.some(24, Self::statement);
        self.text_element();
        self.blank_line();
    }

    fn dashboard(&mut self) {
        let left = self.goal.saturating_sub(self.text.len());
        let bytes = left / (left / DASHBOARD_BYTES).max(1);
        self.scope.forget();
        self.paragraph();
        let tabs = self.declare_choice();
        self.fill_for(bytes / 28, Self::state);
        self.declare_records();
        self.fill_for(bytes / 7, Self::derived);
        let end = self.text.len() + bytes * 4 / 5;
        self.element(r#"box border radius="2xl" padding={4} gap={3}"#, |writer| {
            writer.heading_row();
            writer.choice_control(&tabs, "segmented-control");
            for (index, tab) in tabs.options.iter().enumerate() {
                let tabs_left = tabs.options.len() - index;
                writer.line(match index {
                    0 => format!(r#"{{#if {}==="{tab}"}}"#, tabs.state.name),
                    _ if tabs_left == 1 => "{:else}".into(),
                    _ => format!(r#"{{:else if {}==="{tab}"}}"#, tabs.state.name),
                });
                let share = end.saturating_sub(writer.text.len()) / tabs_left;
                writer.in_block = true;
                writer.indented(|writer| writer.fill_for(share, Self::section));
                writer.in_block = false;
            }
            writer.line("{/if}");
        });
        self.blank_line();
        // What is left is too little for another dashboard.
        if self.goal.saturating_sub(self.text.len()) < DASHBOARD_BYTES / 2 && self.wants_more() {
            self.fill(Self::markdown_block);
        }
    }

    fn any_part(&mut self) {
        if self.dice.one_in(8) {
            self.language = if self.dice.one_in(2) { Language::chinese() } else { Language::english() };
        }
        match self.dice.below(8) {
            0..=2 => return self.markdown_block(),
            3 => self.some(3, Self::statement),
            4 => {
                self.state();
                self.control();
            }
            5 => self.fill_for(200, |writer| writer.element("box gap={2}", Self::section)),
            _ => self.fill_for(200, Self::node),
        }
        self.blank_line();
    }
}
