//! Edits to the message's lists: diagnostics, components and widgets.

use std::mem;

use dil_compiler::{Diagnostic, GenuiComponent, Widget};
use serde::Serialize;

use super::Encoding;
use super::batch::Batch;
use super::text::SentText;

pub(super) const DIAGNOSTICS: &str = "/message/metadata/model_dil_v2/recoveryDiagnostics";
pub(super) const COMPONENTS: &str = "/message/metadata/genui_components";
pub(super) const REFERENCES: &str = "/message/metadata/content_references";
const SLOTS: &str = "/message/metadata/model_dil_v2/clientDefinedWidgets";

/// A list that the client has, whose items before `start` have not changed.
pub(super) struct List {
    pub path: &'static str,
    pub encoding: Encoding,
    pub start: usize,
}

impl List {
    pub fn update<Sent, New: Serialize>(
        self,
        batch: &mut Batch,
        sent: &mut Vec<Sent>,
        new: &[New],
        remember: impl Fn(&New) -> Sent,
        mut edit: impl FnMut(&mut Batch, usize, &mut Sent, &New),
    ) {
        if new.len() < sent.len() {
            // No capture has a `truncate`, so production's encoding does without.
            if self.encoding == Encoding::Production {
                *sent = new.iter().map(remember).collect();
                return batch.at(self.path).replace(new);
            }
            batch.at(self.path).truncate(new.len());
            sent.truncate(new.len());
        }
        for index in self.start..sent.len() {
            edit(batch, index, &mut sent[index], &new[index]);
        }
        let added = &new[sent.len()..];
        if !added.is_empty() {
            batch.at(self.path).append(added);
            sent.extend(added.iter().map(remember));
        }
    }
}

pub(super) fn edit_diagnostic(batch: &mut Batch, index: usize, sent: &mut Diagnostic, new: &Diagnostic) {
    fn edit<T: Serialize + PartialEq>(
        batch: &mut Batch,
        index: usize,
        key: &str,
        old: Option<T>,
        new: Option<T>,
    ) -> bool {
        if old == new {
            return false;
        }
        let batch = batch.at(DIAGNOSTICS).index(index).field(key);
        match (old, new) {
            (None, Some(new)) => batch.add(&new),
            (_, Some(new)) => batch.replace(&new),
            (_, None) => batch.remove(),
        }
        true
    }
    let has_changed = edit(batch, index, "code", Some(sent.code), Some(new.code))
        | edit(batch, index, "action", Some(sent.action), Some(new.action))
        | edit(batch, index, "line", Some(sent.line), Some(new.line))
        | edit(batch, index, "column", Some(sent.column), Some(new.column))
        | edit(batch, index, "directive", sent.directive, new.directive)
        | edit(batch, index, "component", sent.component.as_ref(), new.component.as_ref())
        | edit(batch, index, "prop", sent.prop.as_ref(), new.prop.as_ref());
    if has_changed {
        sent.clone_from(new);
    }
}

pub(super) fn edit_component(
    batch: &mut Batch,
    index: usize,
    sent: &mut GenuiComponent,
    new: &GenuiComponent,
) {
    let has_grown = mem::replace(&mut sent.end_index, new.end_index) != new.end_index;
    if sent != new {
        batch.at(COMPONENTS).index(index).replace(new);
        sent.clone_from(new);
    } else if has_grown {
        batch.at(COMPONENTS).index(index).field("end_index").replace(&new.end_index);
    }
}

/// A widget as it was last sent.
#[derive(Debug)]
pub(super) struct SentWidget {
    /// All but its content.
    head: Widget,
    content: SentText,
}

impl SentWidget {
    pub fn new(widget: &Widget) -> Self {
        let head = Widget { props: widget.props.clone(), content: String::new(), ..*widget };
        Self { head, content: SentText::new(&widget.content) }
    }

    /// Edits the item of `content_references` at the batch's path.
    pub fn update(&mut self, batch: &mut Batch, encoding: Encoding, new: &Widget, content_kept: usize) {
        if (self.head.kind, self.head.id, &self.head.props) == (new.kind, new.id, &new.props) {
            self.content.update(batch.field("content"), encoding, &new.content, content_kept);
            self.head.is_streaming = new.is_streaming;
        } else {
            batch.replace(new);
            *self = Self::new(new);
        }
    }
}

/// Edits `clientDefinedWidgets`. Removals come first, since an id can move to another index.
pub(super) fn edit_slots(batch: &mut Batch, sent: &[SentWidget], new: &[Widget], start: usize) {
    for (index, SentWidget { head: old, .. }) in sent.iter().enumerate().skip(start) {
        if new.get(index).is_none_or(|widget| widget.id != old.id) {
            batch.at(SLOTS).field(&old.id.to_string()).remove();
        }
    }
    for (index, widget) in new.iter().enumerate().skip(start) {
        match sent.get(index).map(|old| &old.head).filter(|old| old.id == widget.id) {
            None => batch.at(SLOTS).field(&widget.id.to_string()).add(&widget.slot(index)),
            Some(old) if old.is_streaming == widget.is_streaming => {}
            Some(_) => {
                batch
                    .at(SLOTS)
                    .field(&widget.id.to_string())
                    .field("isStreaming")
                    .replace(&widget.is_streaming);
            }
        }
    }
}
