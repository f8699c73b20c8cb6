//! Truncates the output to a mark, and afterwards finds how what was printed differs from what was removed.

use serde_json::Value;

use crate::{Changes, GenuiComponent, Output, Resolution, Splice, Widget};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lengths {
    /// From the start of the tree's code, which moves.
    code: usize,
    constants: usize,
    fallback: usize,
    components: usize,
    resolutions: usize,
    widgets: usize,
    /// Of the last widget's content.
    content: usize,
}

impl Lengths {
    pub fn of(out: &Output, tree_start: usize) -> Self {
        Self {
            code: out.code.len() - tree_start,
            constants: out.constants.len(),
            fallback: out.fallback.len(),
            components: out.components.len(),
            resolutions: out.resolutions.len(),
            widgets: out.widgets.len(),
            content: out.widgets.last().map_or(0, |widget| widget.content.len()),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Removed {
    code: String,
    constants: Vec<Value>,
    fallback: String,
    components: Vec<GenuiComponent>,
    resolutions: Vec<Resolution>,
    widgets: Vec<Widget>,
    /// The end of the last kept widget's content, and whether it was streaming.
    content: String,
    was_streaming: bool,
    /// The first component whose end moved. Only this changes in an entry that was kept.
    pub first_extended: Option<usize>,
}

fn move_tail<T>(from: &mut Vec<T>, kept: usize, to: &mut Vec<T>) {
    to.clear();
    if from.len() > kept {
        to.extend(from.drain(kept..));
    }
}

fn move_text(from: &mut String, kept: usize, to: &mut String) {
    from[kept..].clone_into(to);
    from.truncate(kept);
}

impl Removed {
    pub fn take_from(&mut self, out: &mut Output, kept: Lengths, tree_start: usize) {
        move_text(&mut out.code, tree_start + kept.code, &mut self.code);
        move_tail(&mut out.constants, kept.constants, &mut self.constants);
        move_text(&mut out.fallback, kept.fallback, &mut self.fallback);
        move_tail(&mut out.components, kept.components, &mut self.components);
        move_tail(&mut out.resolutions, kept.resolutions, &mut self.resolutions);
        move_tail(&mut out.widgets, kept.widgets, &mut self.widgets);
        if let Some(widget) = out.widgets.last_mut() {
            move_text(&mut widget.content, kept.content, &mut self.content);
            self.was_streaming = widget.is_streaming;
        }
        self.first_extended = None;
    }

    /// A flag on an early node can remove most of the output once, which is no reason to keep room for that.
    pub fn release(&mut self) {
        const ROOM_BYTES: usize = 4 << 10;
        if self.code.capacity() > ROOM_BYTES {
            *self = Self::default();
        }
    }

    pub fn resolutions(&self) -> &[Resolution] {
        &self.resolutions
    }

    pub fn compare(&self, out: &Output, kept: Lengths, tree_start: usize) -> Changes {
        let extended = self.first_extended.filter(|&first| first < kept.components);
        let mut changes = Changes {
            code: text_splice(&self.code, &out.code, tree_start + kept.code),
            constants: list_splice(&self.constants, &out.constants, kept.constants),
            fallback: text_splice(&self.fallback, &out.fallback, kept.fallback),
            components: combine(
                extended.map(|first| same_length(first, kept.components)),
                list_splice(&self.components, &out.components, kept.components),
            ),
            resolutions: list_splice(&self.resolutions, &out.resolutions, kept.resolutions),
            widgets: list_splice(&self.widgets, &out.widgets, kept.widgets),
            ..Changes::default()
        };

        if let Some(last) = kept.widgets.checked_sub(1) {
            let Widget { content, is_streaming, .. } = &out.widgets[last];
            let change = text_splice(&self.content, content, kept.content);
            if change.is_some() || *is_streaming != self.was_streaming {
                changes.widgets = combine(Some(same_length(last, kept.widgets)), changes.widgets);
                changes.widget_content_kept = change.map_or(content.len(), |change| change.start);
                return changes;
            }
        }
        if let Some(Splice { start, removed: 1.., inserted: 1.. }) = changes.widgets {
            let (old, new) = (&self.widgets[start - kept.widgets].content, &out.widgets[start].content);
            changes.widget_content_kept = text_splice(old, new, 0).map_or(new.len(), |change| change.start);
        }
        changes
    }
}

fn same_length(start: usize, end: usize) -> Splice {
    Splice { start, removed: end - start, inserted: end - start }
}

/// One splice for two that were made to the same old value, the first before the second.
pub(super) fn combine(first: Option<Splice>, second: Option<Splice>) -> Option<Splice> {
    let (Some(first), Some(second)) = (first, second) else { return first.or(second) };
    let between = second.start - first.old_range().end;
    Some(Splice {
        start: first.start,
        removed: first.removed + between + second.removed,
        inserted: first.inserted + between + second.inserted,
    })
}

/// Makes `list` end in `tail` after its first `kept` items.
pub(super) fn copy_tail<'a, T: Clone + PartialEq + 'a>(
    list: &mut Vec<T>,
    kept: usize,
    tail: impl ExactSizeIterator<Item = &'a T> + Clone,
) -> Option<Splice> {
    let same = list[kept..].iter().zip(tail.clone()).take_while(|(old, new)| old == new).count();
    let splice =
        Splice { start: kept + same, removed: list.len() - kept - same, inserted: tail.len() - same };
    list.truncate(splice.start);
    list.extend(tail.skip(same).cloned());
    (splice.removed + splice.inserted > 0).then_some(splice)
}

/// How `new` differs from its own first `kept` items followed by `old_tail`.
fn list_splice<T: PartialEq>(old_tail: &[T], new: &[T], kept: usize) -> Option<Splice> {
    let same = old_tail.iter().zip(&new[kept..]).take_while(|(old, new)| old == new).count();
    let (removed, inserted) = (old_tail.len() - same, new.len() - kept - same);
    (removed + inserted > 0).then_some(Splice { start: kept + same, removed, inserted })
}

/// The same for text, where a common end is left out too.
pub(super) fn text_splice(old_tail: &str, new: &str, kept: usize) -> Option<Splice> {
    const STRIDE: usize = 16;
    let new_tail = &new[kept..];
    if old_tail == new_tail {
        return None;
    }
    let (old, new) = (old_tail.as_bytes(), new_tail.as_bytes());
    let strides =
        old.as_chunks::<STRIDE>().0.iter().zip(new.as_chunks().0).take_while(|(old, new)| old == new).count();
    let bytes = old[strides * STRIDE..]
        .iter()
        .zip(&new[strides * STRIDE..])
        .take_while(|(old, new)| old == new)
        .count();
    let prefix = old_tail.floor_char_boundary(strides * STRIDE + bytes);
    let suffix = old[prefix..]
        .iter()
        .rev()
        .zip(new[prefix..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    let suffix = old.len() - old_tail.ceil_char_boundary(old.len() - suffix);
    Some(Splice {
        start: kept + prefix,
        removed: old.len() - prefix - suffix,
        inserted: new.len() - prefix - suffix,
    })
}
