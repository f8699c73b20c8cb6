//! The unsettled end of the tree, as it was last printed.
//!
//! A long paragraph is parsed again at each push, and nearly all of it comes out as before. That part need not be
//! printed again.

use super::{Event, Extent, NodeKind, Prop, PropValue, Str};

/// Fewer events cost less to print than to keep.
const FEWEST_EVENTS: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Draft {
    events: Vec<Event>,
    props: Vec<Prop>,
    buffer: String,
}

/// The parts of a tree that a draft keeps the ends of.
pub(super) struct Lists<'a> {
    pub events: &'a [Event],
    pub props: &'a [Prop],
    pub buffer: &'a str,
}

impl Draft {
    /// Keeps what the tree has past `settled`.
    pub fn keep(&mut self, tree: Lists, settled: &Extent) {
        let events = &tree.events[settled.events..];
        if events.len() >= FEWEST_EVENTS {
            events.clone_into(&mut self.events);
            tree.props[settled.props..].clone_into(&mut self.props);
            tree.buffer[settled.buffer..].clone_into(&mut self.buffer);
        }
    }

    /// How many events past `settled` print as they did. The draft is then spent.
    pub fn take_repeated(&mut self, tree: Lists, settled: &Extent) -> usize {
        if self.events.is_empty() {
            return 0;
        }
        let buffer = settled.buffer
            + common(self.buffer.as_bytes(), &tree.buffer.as_bytes()[settled.buffer..], |_| true);
        let is_kept = |text: Str| !text.is_buffered() || text.range().end <= buffer;
        let is_kept_prop = |prop: &Prop| {
            use PropValue::*;
            is_kept(prop.name)
                && match prop.value {
                    Boolean(_) | Null => true,
                    Json(index) => (index as usize) < settled.values,
                    Number(text) | String(text) | Pooled(text) | Computed(text) | Spread(text)
                    | Name(text) | OpenedUrl(text) => is_kept(text),
                }
        };
        let props = settled.props + common(&self.props, &tree.props[settled.props..], is_kept_prop);
        let repeated = common(&self.events, &tree.events[settled.events..], |event| match *event {
            Event::Open(node) => {
                node.props.end as usize <= props && !matches!(node.kind, NodeKind::Widget(..))
            }
            // How it prints depends on whether the source is finished.
            Event::Close { is_cut, .. } => !is_cut,
            Event::Text(text) | Event::Expression(text) | Event::Line(text) => is_kept(text),
            Event::Spill => true,
        });
        self.events.clear();
        repeated
    }
}

fn common<T: PartialEq>(old: &[T], new: &[T], is_kept: impl Fn(&T) -> bool) -> usize {
    old.iter().zip(new).take_while(|(old, new)| old == new && is_kept(new)).count()
}
