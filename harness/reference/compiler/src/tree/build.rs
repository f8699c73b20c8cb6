//! Turns the parser's opens and closes into events, and sets the flags that depend on what follows a node.
//!
//! A node gets its event only when it has content or is closed properly. So one that is cut off empty leaves
//! no trace, and nor do the ancestors that held nothing else.

use super::{Event, Flags, Node, NodeKind, Str, Tree};
use crate::WidgetKind;
use crate::limits::NESTING;
use crate::vocabulary::Role;

/// The most children that are passed as arguments.
const ARGUMENTS: u32 = 30_000;

#[derive(Debug, Default)]
pub(super) struct OpenNodes {
    /// The root comes first.
    stack: Vec<OpenNode>,
    counts: Counts,
}

#[derive(Debug, Clone, Copy)]
struct OpenNode {
    node: Node,
    /// Its event, once it is placed.
    event: u32,
    children: u32,
    /// How deeply its code is nested, in tenths of a call.
    reach: u32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Counts {
    /// How many of the stack's nodes have an event.
    placed: usize,
    omitted: usize,
    depth: usize,
    /// The latest run of the stretch, or 0.
    run: u32,
    run_is_open: bool,
    stretch_is_fenced: bool,
    /// A tag or directive has been met, so the next top-level node starts a new stretch.
    stretch_is_over: bool,
}

impl OpenNodes {
    pub fn copy_from(&mut self, other: &Self) {
        self.stack.clone_from(&other.stack);
        self.counts = other.counts;
    }
}

fn levels(node: &Node) -> usize {
    let is_markdown_item = node.role == Role::Item && !node.has(Flags::WRITTEN);
    usize::from(!is_markdown_item && !matches!(node.kind, NodeKind::Root | NodeKind::Branch | NodeKind::Loop))
}

/// What a node adds to V8's stack while it is parsed: see [`crate::limits::PROGRAM_DEPTH`].
fn nesting_cost(node: &Node, earlier_siblings: u32) -> u32 {
    match node.kind {
        NodeKind::Loop => 96,
        NodeKind::Branch => 16 + 6 * earlier_siblings,
        NodeKind::If | NodeKind::Each => 0,
        _ if node.has(Flags::GUARDED) => 42,
        _ => 10,
    }
}

impl Tree {
    /// `source_bytes` says how much room to make.
    pub fn open_root(&mut self, source_bytes: usize) {
        self.events.reserve(source_bytes / 24);
        self.props.reserve(source_bytes / 40);
        let root = Node::new(NodeKind::Root, Role::Container, 0);
        self.events.push(Event::Open(root));
        self.open.stack.push(OpenNode { node: root, event: 0, children: 0, reach: 0 });
        self.open.counts.placed = 1;
    }

    pub fn close_root(&mut self, end: usize) {
        self.close_run();
        self.events.push(Event::Close { end: end as u32, is_cut: false });
    }

    pub fn open(&mut self, node: Node) {
        let counts = &mut self.open.counts;
        counts.omitted += usize::from(node.kind == NodeKind::Omitted);
        counts.depth += levels(&node);
        self.summary.is_too_deep |= counts.depth > NESTING;
        self.summary.records += usize::from(node.has_record());
        self.summary.ends_in_directive = false;
        let reach =
            self.open.stack.last().map_or(0, |parent| parent.reach + nesting_cost(&node, parent.children));
        self.summary.deepest_node = self.summary.deepest_node.max(reach);
        self.open.stack.push(OpenNode { node, event: 0, children: 0, reach });
        if matches!(node.kind, NodeKind::Branch | NodeKind::Loop | NodeKind::Widget(..)) {
            self.place();
        }
    }

    pub fn close(&mut self, end: usize) {
        self.place();
        self.pop(end, false);
    }

    /// Closes a node that the source left open, or drops it if it is empty.
    pub fn abandon(&mut self, end: usize) {
        self.pop(end, true);
    }

    pub fn leaf(&mut self, node: Node, end: usize) {
        self.open(node);
        self.close(end);
    }

    pub fn text(&mut self, text: Str) {
        self.content(Event::Text(text));
    }

    pub fn expression(&mut self, code: Str) {
        self.content(Event::Expression(code));
    }

    /// Adds a line to the open widget.
    pub fn line(&mut self, source: &str, line: Str) {
        if self.is_omitting() {
            return;
        }
        self.events.push(Event::Line(line));
        match self.str(source, line).trim_ascii_start().bytes().take_while(|&byte| byte == b'`').count() {
            0..3 => {}
            3 => self.flag_innermost(Flags::HOLDS_FENCE),
            _ => self.flag_innermost(Flags::HOLDS_LONG_FENCE),
        }
    }

    /// Sets flags on the innermost open node, which must have content.
    pub fn flag_innermost(&mut self, flags: Flags) {
        if let Some(innermost) = self.open.stack.last().filter(|_| !self.is_omitting()) {
            self.add_flags(innermost.event, flags);
        }
    }

    /// Counts a finished `{@body}`.
    pub fn directive(&mut self) {
        self.summary.directives += 1;
        self.summary.ends_in_directive = true;
        self.open.counts.stretch_is_over = true;
    }

    pub fn is_omitting(&self) -> bool {
        self.open.counts.omitted > 0
    }

    /// Whether the innermost open node has no child yet.
    pub fn is_at_first_child(&self) -> bool {
        self.open.stack.last().is_some_and(|innermost| innermost.children == 0)
    }

    fn content(&mut self, event: Event) {
        self.summary.ends_in_directive = false;
        if self.place() {
            let parent = self.open.stack.len() - 1;
            if parent == 0 {
                self.enter_top_level(false, 0);
            }
            self.count_child(parent);
            self.events.push(event);
        }
    }

    fn pop(&mut self, end: usize, is_cut: bool) {
        let closed = self.open.stack.pop().expect("the parser closes what it opened");
        let counts = &mut self.open.counts;
        counts.omitted -= usize::from(closed.node.kind == NodeKind::Omitted);
        counts.depth -= levels(&closed.node);
        if counts.placed <= self.open.stack.len() {
            return;
        }
        counts.placed -= 1;
        if closed.children == 1
            && matches!(closed.node.kind, NodeKind::Element(_) | NodeKind::Own)
            && matches!(self.events.last(), Some(Event::Expression(_)))
        {
            self.add_flags(closed.event, Flags::SOLE_EXPRESSION);
        }
        self.events.push(Event::Close { end: end as u32, is_cut });
    }

    /// Gives every open node its event, unless they are being omitted.
    #[inline]
    fn place(&mut self) -> bool {
        let is_shown = !self.is_omitting() && !self.summary.is_too_deep;
        if is_shown && self.open.counts.placed < self.open.stack.len() {
            self.place_waiting();
        }
        is_shown
    }

    fn place_waiting(&mut self) {
        for level in self.open.counts.placed..self.open.stack.len() {
            let mut node = self.open.stack[level].node;
            let parent = self.open.stack[level - 1];
            node.ordinal = parent.children;
            node.parent = parent.event;
            if level == 1 {
                let is_paragraph = node.role == Role::Text && !node.has(Flags::WRITTEN);
                self.enter_top_level(is_paragraph, node.at);
                if is_paragraph {
                    node.parent = self.open.counts.run;
                }
            }
            if level > 1 || node.parent == 0 {
                self.count_child(level - 1);
            }
            node.printed = node.flags;
            self.open.stack[level].event = self.events.len() as u32;
            self.events.push(Event::Open(node));
            self.flag_relatives(level, &node, &parent.node);
        }
        self.open.counts.placed = self.open.stack.len();
    }

    fn count_child(&mut self, level: usize) {
        let parent = &mut self.open.stack[level];
        let (event, kind, role, before) = (parent.event, parent.node.kind, parent.node.role, parent.children);
        parent.children += 1;
        match (before, kind) {
            (1, NodeKind::Root | NodeKind::Branch | NodeKind::Loop) => self.add_flags(event, Flags::MANY),
            (1, NodeKind::Element(_)) if role == Role::Container => self.stack_rows(level),
            (ARGUMENTS, _) => {
                self.add_flags(event, Flags::SPILLED);
                self.events.push(Event::Spill);
            }
            _ => {}
        }
    }

    /// Keeps the runs and stretches of `component.paragraph-run`, and counts a paragraph.
    fn enter_top_level(&mut self, is_paragraph: bool, at: u32) {
        if !is_paragraph
            || self.open.counts.stretch_is_over
            || self.open.stack[0].children.is_multiple_of(ARGUMENTS)
        {
            self.close_run();
        }
        let counts = &mut self.open.counts;
        if std::mem::take(&mut counts.stretch_is_over) {
            (counts.run, counts.stretch_is_fenced) = (0, false);
        }
        if !is_paragraph {
            return;
        }
        self.count_child(0);
        let counts = &mut self.open.counts;
        if std::mem::replace(&mut counts.run_is_open, true) {
            return self.add_flags(self.open.counts.run, Flags::MANY);
        }
        let mut run = Node::new(NodeKind::Run { previous: counts.run }, Role::Container, at as usize);
        run.flags.set(Flags::FENCED, counts.stretch_is_fenced);
        run.printed = run.flags;
        counts.run = self.events.len() as u32;
        self.events.push(Event::Open(run));
    }

    fn close_run(&mut self) {
        if std::mem::take(&mut self.open.counts.run_is_open)
            && let Some(&last_paragraph_end) = self.events.last()
        {
            self.events.push(last_paragraph_end);
        }
    }

    fn flag_relatives(&mut self, level: usize, node: &Node, parent: &Node) {
        if node.has(Flags::WRITTEN) {
            self.open.counts.stretch_is_over = true;
            if node.has(Flags::RESOLVES) {
                let is_bare = level == 1 && node.has(Flags::JOINS);
                self.add_flags(
                    0,
                    if is_bare { Flags::RESOLVES | Flags::BARE_COMPONENT } else { Flags::RESOLVES },
                );
            }
        } else if parent.role == Role::Text && parent.has(Flags::WRITTEN) && node.role != Role::Text {
            self.add_flags(node.parent, Flags::FORMATTED);
        }
        if node.kind == NodeKind::Widget(WidgetKind::CodeBlock, None) {
            self.fence_stretch();
        }
        if node.kind == NodeKind::Branch && self.props_of(node).is_empty() {
            self.add_flags(node.parent, Flags::OTHERWISE);
        }
        if breaks_a_line(node) {
            self.stack_rows(level);
        }
    }

    fn fence_stretch(&mut self) {
        let counts = &mut self.open.counts;
        if counts.stretch_is_over || std::mem::replace(&mut counts.stretch_is_fenced, true) {
            return;
        }
        let mut run = counts.run;
        while let NodeKind::Run { previous } = self.node(run).kind {
            self.add_flags(run, Flags::FENCED);
            run = previous;
        }
    }

    /// Marks the rows round a node that the fallback cannot print on one line.
    fn stack_rows(&mut self, level: usize) {
        for level in (0..level).rev() {
            let OpenNode { node, event, .. } = &self.open.stack[level];
            if node.is_hidden_in_fallback() {
                break;
            }
            if node.role == Role::Row {
                self.add_flags(*event, Flags::STACKED);
            }
        }
    }
}

fn breaks_a_line(node: &Node) -> bool {
    use Role::*;
    matches!(node.kind, NodeKind::Widget(..))
        || matches!(
            node.role,
            Title | List | Table | Quote | Divider | AsyncImage | ImageGroup | Options | Textarea
        )
        || matches!(node.role, Math | Image) && !node.has(Flags::JOINS)
}
