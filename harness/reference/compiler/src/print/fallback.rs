//! The layout of the fallback: blocks, lines, prefixes and the marks round text.
//!
//! Nothing is written for a node until something inside it shows, and no separator until something follows it.
//! So empty nodes leave no trace and the end is always trimmed, without anything being taken back.

use super::Pass;
use super::escape::{Place, push_escaped};
use super::marker::{END_MARKER, FIELD, START_MARKER};
use crate::WidgetKind;
use crate::tree::{Flags, Node, NodeKind, PropValue};
use crate::vocabulary::Role;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    Space,
    Line,
    BlankLine,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct State {
    /// How many open nodes are, or are inside, one that is left out.
    hidden: u16,
    /// How many of the innermost open nodes have shown nothing yet.
    unbegun: u16,
    /// How many open quotes and items have shown something.
    prefixes: u16,
    /// The event of the outermost open node whose content is one line or paragraph, or 0.
    line_owner: u32,
    /// The event of the outermost open node whose text is not Markdown, or 0.
    verbatim_owner: u32,
    gap: Gap,
    /// The spaces that wait before the gap, and after it.
    spaces_before: u16,
    spaces_after: u16,
    /// Whether the text or the cell has anything to put a gap after.
    has_text: bool,
    in_line: bool,
    drops_spaces: bool,
    follows_heading: bool,
    ticks: u8,
    /// The cells of the open table's first row, until its rule is written.
    cells: u16,
    has_rule: bool,
}

fn holds_text(node: &Node) -> bool {
    use Role::*;
    matches!(
        node.role,
        Text | Title
            | Checkbox
            | Bold
            | Italic
            | Strikethrough
            | Code
            | Link
            | Hyperlink
            | Badge
            | Button
            | Phrase
    )
}

fn is_one_line(node: &Node) -> bool {
    holds_text(node) || node.role == Role::Cell || node.role == Role::Row && !node.has(Flags::STACKED)
}

fn is_fence(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Widget(WidgetKind::CodeBlock, _))
}

fn fence(node: &Node) -> &'static str {
    match node.flags {
        flags if flags.contains(Flags::HOLDS_LONG_FENCE) => "````````````````",
        flags if flags.contains(Flags::HOLDS_FENCE) => "````",
        _ => "```",
    }
}

impl Pass<'_> {
    pub(super) fn fallback_open(&mut self, node: &Node) {
        if self.state.fallback.hidden > 0 || node.is_hidden_in_fallback() || node.role == Role::AppBlock {
            self.state.fallback.hidden += 1;
            return;
        }
        let event = self.state.open;
        self.separate(node, event);
        let state = &mut self.state.fallback;
        state.unbegun += 1;
        state.drops_spaces |= matches!(node.role, Role::Button | Role::Badge | Role::Cell | Role::Item);
        if state.line_owner == 0 && is_one_line(node) {
            state.line_owner = event;
            state.drops_spaces |= node.role == Role::Row;
        }
        let has_address = node.role == Role::Link && self.view.string_prop(node, "url").is_some();
        if self.state.fallback.verbatim_owner == 0 && (node.role == Role::Code || has_address) {
            self.state.fallback.verbatim_owner = event;
        }
        if is_fence(node) || node.role == Role::Cell && self.is_block(event) {
            self.begin();
        }
        self.own_content(node);
    }

    pub(super) fn fallback_close(&mut self, node: &Node) {
        if self.state.fallback.hidden > 0 {
            self.state.fallback.hidden -= 1;
            return;
        }
        let event = self.state.open;
        if self.state.fallback.unbegun > 0 {
            self.stand_in_content(node);
        }
        if self.state.fallback.unbegun > 0 {
            self.state.fallback.unbegun -= 1;
        } else {
            self.close_marks(node, event);
        }
        let state = &mut self.state.fallback;
        state.drops_spaces &=
            !matches!(node.role, Role::Button | Role::Badge | Role::Cell | Role::Item | Role::Row);
        if node.role == Role::Row {
            state.spaces_after = 0;
        }
        for owner in [&mut state.line_owner, &mut state.verbatim_owner] {
            *owner = if *owner == event { 0 } else { *owner };
        }
        self.separate(node, event);
    }

    pub(super) fn fallback_text(&mut self, text: &str) {
        if self.state.fallback.hidden > 0 {
            return;
        }
        let owner = self.line_role();
        let is_verbatim = self.state.fallback.verbatim_owner > 0;
        let mut lines = text.split('\n').peekable();
        let mut starts_run = true;
        while let Some(line) = lines.next() {
            let after_spaces = line.trim_start_matches([' ', '\t']);
            let words = after_spaces.trim_end_matches([' ', '\t']);
            self.add_spaces(line.len() - after_spaces.len());
            let is_last = lines.peek().is_none();
            if !words.is_empty() {
                if self.state.fallback.unbegun > 0 {
                    self.state.fallback.ticks =
                        words.split(|c| c != '`').map(str::len).max().map_or(0, |most| most.min(64) as u8)
                            + 1;
                }
                self.show();
                let place = Place {
                    starts_line: !std::mem::replace(&mut self.state.fallback.in_line, true),
                    starts_run: starts_run && after_spaces.len() == line.len(),
                    ends_run: is_last && words.len() == after_spaces.len(),
                    in_cell: owner == Role::Cell,
                };
                match is_verbatim {
                    true if place.in_cell => self.write(&words.replace('|', "\\|")),
                    true => self.write(words),
                    false => push_escaped(&mut self.out.fallback, words, place),
                }
                self.add_spaces(after_spaces.len() - words.len());
            }
            if !is_last {
                let is_single_line = is_verbatim || matches!(owner, Role::Cell | Role::Title | Role::Row);
                let is_second = !starts_run && words.is_empty();
                self.ask_for(if is_single_line {
                    Gap::Space
                } else if is_second {
                    Gap::BlankLine
                } else {
                    Gap::Line
                });
            }
            starts_run = false;
        }
    }

    pub(super) fn fallback_line(&mut self, line: &str) {
        if self.state.fallback.hidden == 0 {
            self.new_line(self.state.open);
            self.write(line);
        }
    }

    /// Whether the node at `event`, which is open, stands among blocks.
    pub(super) fn is_block(&self, event: u32) -> bool {
        self.state.fallback.line_owner == 0 || event <= self.state.fallback.line_owner
    }

    /// The role of the node whose line the open node is in.
    pub(super) fn line_role(&self) -> Role {
        self.view.tree.node(self.state.fallback.line_owner).role
    }

    pub(super) fn write(&mut self, text: &str) {
        self.out.fallback.push_str(text);
    }

    /// Writes something that the open node shows.
    pub(super) fn put(&mut self, parts: &[&str]) {
        self.show();
        self.out.fallback.extend(parts.iter().copied());
        self.state.fallback.in_line = true;
    }

    /// Has the rest of the open node left out.
    pub(super) fn hide_children(&mut self, node: &Node) {
        self.fallback_close(node);
        self.state.fallback.hidden = 1;
    }

    pub(super) fn ask_for(&mut self, gap: Gap) {
        let state = &mut self.state.fallback;
        if state.gap == Gap::None {
            state.spaces_before = state.spaces_after;
        }
        state.spaces_after = 0;
        if state.has_text {
            state.gap = state.gap.max(gap);
        }
    }

    /// Keeps the next block on the line after a heading.
    pub(super) fn cling_to_heading(&mut self) {
        let state = &mut self.state.fallback;
        if state.follows_heading && state.gap == Gap::BlankLine {
            state.gap = Gap::Line;
        }
    }

    fn add_spaces(&mut self, count: usize) {
        let state = &mut self.state.fallback;
        if !state.drops_spaces {
            state.spaces_after = state.spaces_after.saturating_add(count.min(u16::MAX.into()) as u16);
        }
    }

    /// Asks for the gap that a node has on each side.
    fn separate(&mut self, node: &Node, event: u32) {
        if self.is_block(event) || is_fence(node) {
            self.ask_for(Gap::BlankLine);
        } else if !holds_text(self.view.tree.node(node.parent))
            || matches!(node.role, Role::Container | Role::Row | Role::List) && !node.has(Flags::JOINS)
        {
            self.ask_for(Gap::Space);
        }
    }

    fn show(&mut self) {
        self.begin();
        self.flush_gap(self.state.open);
        self.flush_spaces();
        let state = &mut self.state.fallback;
        (state.has_text, state.drops_spaces, state.follows_heading) = (true, false, false);
    }

    fn begin(&mut self) {
        let unbegun = std::mem::take(&mut self.state.fallback.unbegun);
        self.begin_from(self.state.open, unbegun);
    }

    /// Writes the opening marks of the `count` innermost nodes up to `event`, outermost first.
    fn begin_from(&mut self, event: u32, count: u16) {
        if count > 0 {
            let node = self.view.tree.node(event);
            self.begin_from(node.parent, count - 1);
            self.open_marks(node, event, count == 1);
        }
    }

    /// `holder` is the innermost node that the next line is in.
    fn flush_gap(&mut self, holder: u32) {
        let state = &mut self.state.fallback;
        let (gap, spaces) = (std::mem::take(&mut state.gap), std::mem::take(&mut state.spaces_before));
        match gap {
            Gap::None => {}
            Gap::Space => state.spaces_after = 1,
            Gap::Line | Gap::BlankLine => {
                self.out.fallback.extend(std::iter::repeat_n(' ', spaces.into()));
                self.new_line(holder);
                if gap == Gap::BlankLine {
                    self.new_line(holder);
                }
            }
        }
    }

    fn flush_spaces(&mut self) {
        let state = &mut self.state.fallback;
        // Four at the start of a line would make code.
        let spaces = std::mem::take(&mut state.spaces_after).min(if state.in_line { u16::MAX } else { 3 });
        self.out.fallback.extend(std::iter::repeat_n(' ', spaces.into()));
    }

    fn new_line(&mut self, holder: u32) {
        self.out.fallback.push('\n');
        self.state.fallback.in_line = false;
        if self.state.fallback.prefixes > 0 {
            self.line_prefix(holder);
        }
    }

    fn line_prefix(&mut self, event: u32) {
        let node = self.view.tree.node(event);
        if event > 0 {
            self.line_prefix(node.parent);
        }
        match node.role {
            _ if !self.is_block(event) => {}
            Role::Quote => self.write("> "),
            Role::Item => self.out.fallback.extend(std::iter::repeat_n(' ', self.item_mark(node).len())),
            _ => {}
        }
    }

    fn item_mark(&self, item: &Node) -> String {
        let list = self.view.tree.node(item.parent);
        if self.view.string_prop(list, "marker") != Some("number") {
            return "- ".to_owned();
        }
        let start = self.view.prop(list, "start").and_then(|start| self.view.literal(start)?.as_u64());
        format!("{}. ", start.unwrap_or(1).saturating_add(item.ordinal.into()))
    }

    /// The address that a button or link leads to.
    fn address(&self, node: &Node) -> Option<&str> {
        let opened = self.view.tree.props_of(node).iter().find_map(|prop| match prop.value {
            PropValue::OpenedUrl(url) => Some(self.view.str(url)),
            _ => None,
        });
        self.view.string_prop(node, "href").or(opened)
    }

    /// The marks on both sides of a node's text.
    fn inline_marks(&self, node: &Node, event: u32) -> Option<(String, String)> {
        let verbatim_owner = self.state.fallback.verbatim_owner;
        let both = |mark: &str| (mark.to_owned(), mark.to_owned());
        Some(match node.role {
            _ if verbatim_owner > 0 && event > verbatim_owner => return None,
            Role::Bold => both("**"),
            Role::Italic => both("*"),
            Role::Strikethrough => both("~~"),
            Role::Code if self.state.fallback.ticks <= 1 => both("`"),
            Role::Code => {
                let ticks = "`".repeat(self.state.fallback.ticks.into());
                (format!("{ticks} "), format!(" {ticks}"))
            }
            Role::Badge => ("(".to_owned(), ")".to_owned()),
            Role::Link => (
                format!("{START_MARKER}url{FIELD}"),
                format!("{FIELD}{}{END_MARKER}", self.view.string_prop(node, "url")?),
            ),
            Role::Button | Role::Hyperlink => match self.address(node) {
                Some(url) => ("[".to_owned(), format!("]({})", super::marker::destination(url))),
                None if node.role == Role::Button => ("[".to_owned(), "]".to_owned()),
                None => return None,
            },
            _ => return None,
        })
    }

    /// `is_outermost` means that its parent has shown something before.
    fn open_marks(&mut self, node: &Node, event: u32, is_outermost: bool) {
        if let Some((open, _)) = self.inline_marks(node, event) {
            self.flush_gap(node.parent);
            self.flush_spaces();
            self.state.fallback.in_line = true;
            return self.write(&open);
        }
        if !self.is_block(event) && !is_fence(node) {
            return;
        }
        let state = &mut self.state.fallback;
        let prefix = match node.role {
            Role::Title => match self.view.string_prop(node, "size") {
                Some("xl" | "2xl" | "3xl" | "4xl" | "5xl") => "# ",
                Some("lg") => "## ",
                Some("sm") => "#### ",
                Some("xs") => "##### ",
                _ => "### ",
            },
            Role::Checkbox if !node.has(Flags::WRITTEN) => match self.view.prop(node, "checked") {
                Some(PropValue::Boolean(true)) => "[x] ",
                _ => "[ ] ",
            },
            Role::Quote => "> ",
            Role::Item => {
                state.gap = if is_outermost { state.gap.min(Gap::Line) } else { state.gap };
                &self.item_mark(node)
            }
            Role::Table => return (state.cells, state.has_rule) = (0, false),
            Role::TableRow => {
                state.gap = if state.has_rule { Gap::Line } else { state.gap };
                "|"
            }
            Role::Cell => {
                (state.gap, state.has_text, state.cells) = (Gap::None, false, state.cells.saturating_add(1));
                " "
            }
            _ if is_fence(node) => fence(node),
            _ => return,
        };
        self.flush_gap(node.parent);
        self.write(prefix);
        let state = &mut self.state.fallback;
        state.in_line = !matches!(node.role, Role::Quote | Role::Item);
        state.prefixes += u16::from(!state.in_line);
        if is_fence(node) {
            state.has_text = true;
            self.write(
                self.view
                    .string_prop(node, "language")
                    .filter(|name| !name.contains(['`', '\n']))
                    .unwrap_or_default(),
            );
            if node.has(Flags::BREAK_FIRST) {
                self.new_line(event);
            }
        }
    }

    fn close_marks(&mut self, node: &Node, event: u32) {
        if let Some((_, close)) = self.inline_marks(node, event) {
            if matches!(node.role, Role::Button | Role::Badge) {
                self.state.fallback.spaces_after = 0;
            }
            return self.write(&close);
        }
        if is_fence(node) {
            self.new_line(event);
            self.state.fallback.follows_heading = false;
            return self.write(fence(node));
        }
        if !self.is_block(event) {
            return;
        }
        let state = &mut self.state.fallback;
        match node.role {
            Role::Title => state.follows_heading = true,
            Role::Quote | Role::Item => state.prefixes -= 1,
            Role::Cell => {
                (state.gap, state.spaces_after, state.has_text) = (Gap::None, 0, true);
                self.write(" |");
            }
            Role::TableRow if !std::mem::replace(&mut state.has_rule, true) => {
                let rule = "|--------".repeat(state.cells.into());
                self.new_line(event);
                self.out.fallback.extend([&rule, "|"]);
            }
            _ => {}
        }
    }
}
