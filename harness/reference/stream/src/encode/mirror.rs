//! The compiler's fields as the client has them, and the edits that bring them up to date.
//!
//! The compiler says where each field first changed. Only what follows that place is compared, so an update
//! costs in proportion to its changes, and a change that was undone before the update costs no bytes.

use dil_compiler::{Changes, Diagnostic, GenuiComponent, Output, Splice, Widget};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Encoding;
use super::batch::Batch;
use super::constants::SentConstants;
use super::late_data::LateData;
use super::lists::{self, COMPONENTS, DIAGNOSTICS, List, REFERENCES, SentWidget};
use super::text::SentText;

const MODEL_DIL: &str = "/message/metadata/model_dil_v2";
const CODE: &str = "/message/metadata/model_dil_v2/code";
const FALLBACK: &str = "/message/metadata/model_dil_v2/fallbackMarkdown";

/// Where each field has first changed since the last update.
#[derive(Debug, Default)]
pub(super) struct Dirty {
    code: Option<usize>,
    constants: Option<usize>,
    fallback: Option<usize>,
    diagnostics: Option<usize>,
    components: Option<usize>,
    resolutions: Option<usize>,
    bindings: Option<usize>,
    /// The widget, and the place in its content.
    widgets: Option<(usize, usize)>,
}

impl Dirty {
    pub fn everything() -> Self {
        let start = Some(0);
        Self {
            code: start,
            constants: start,
            fallback: start,
            diagnostics: start,
            components: start,
            resolutions: start,
            bindings: start,
            widgets: Some((0, 0)),
        }
    }

    pub fn include(&mut self, changes: &Changes) {
        fn lower<T: Ord + Copy>(place: &mut Option<T>, new: Option<T>) {
            if let Some(new) = new {
                *place = Some(place.map_or(new, |old| old.min(new)));
            }
        }
        let start = |splice: Option<Splice>| splice.map(|splice| splice.start);
        lower(&mut self.code, start(changes.code));
        lower(&mut self.constants, start(changes.constants));
        lower(&mut self.fallback, start(changes.fallback));
        lower(&mut self.diagnostics, start(changes.diagnostics));
        lower(&mut self.components, start(changes.components));
        lower(&mut self.resolutions, start(changes.resolutions));
        lower(&mut self.bindings, start(changes.bindings));
        lower(&mut self.widgets, start(changes.widgets).map(|index| (index, changes.widget_content_kept)));
    }

    pub fn has_program(&self) -> bool {
        self.code.is_some()
    }
}

#[derive(Debug, Default)]
pub(super) struct Mirror {
    encoding: Encoding,
    code: SentText,
    constants: SentConstants,
    fallback: SentText,
    required_components: Vec<String>,
    directive_sequence_active: bool,
    diagnostics: Vec<Diagnostic>,
    components: Vec<GenuiComponent>,
    widgets: Vec<SentWidget>,
}

impl Mirror {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, ..Self::default() }
    }

    /// Adds the edits in production's order, and says whether the program changed.
    pub fn update(
        &mut self,
        batch: &mut Batch,
        output: &Output,
        dirty: &Dirty,
        late_data: &mut LateData,
    ) -> bool {
        let encoding = self.encoding;
        let has_program =
            dirty.code.is_some_and(|start| self.code.update(batch.at(CODE), encoding, &output.code, start));
        if let Some(start) = dirty.constants {
            self.constants.update(batch, encoding, &output.constants, start);
        }
        if let Some(start) = dirty.fallback {
            self.fallback.update(batch.at(FALLBACK), encoding, &output.fallback, start);
        }
        if let Some(start) = dirty.resolutions {
            late_data.follow_resolutions(batch, &output.resolutions, start);
        }
        if let Some(start) = dirty.bindings {
            late_data.follow_bindings(output.bindings.get(start..).unwrap_or_default());
        }
        self.update_optional_fields(batch, output, dirty);
        if let Some(start) = dirty.components {
            self.update_components(batch, &output.components, start);
        }
        if let Some((start, kept)) = dirty.widgets {
            let edit = |batch: &mut Batch, index, sent: &mut SentWidget, new: &Widget| {
                sent.update(
                    batch.at(REFERENCES).index(index),
                    encoding,
                    new,
                    if index == start { kept } else { 0 },
                );
            };
            let list = List { path: REFERENCES, encoding, start };
            list.update(batch, &mut self.widgets, &output.widgets, SentWidget::new, edit);
        }
        has_program
    }

    fn update_optional_fields(&mut self, batch: &mut Batch, output: &Output, dirty: &Dirty) {
        let mut optional = OptionalFields::new(self, output);
        if dirty.resolutions.is_some() && self.required_components != output.required_components {
            let (sent, new) = (&mut self.required_components, &output.required_components);
            if optional.stays(batch, "requiredComponents", !sent.is_empty(), !new.is_empty(), || new) {
                batch.at(MODEL_DIL).field("requiredComponents").replace(new);
            }
            sent.clone_from(new);
        }
        if let Some((start, _)) = dirty.widgets {
            let (sent, new) = (&self.widgets, &output.widgets);
            let slots = || -> Map<_, _> {
                new.iter()
                    .enumerate()
                    .map(|(index, widget)| (widget.id.to_string(), widget.slot(index)))
                    .collect()
            };
            if optional.stays(batch, "clientDefinedWidgets", !sent.is_empty(), !new.is_empty(), slots) {
                lists::edit_slots(batch, sent, new, start);
            }
        }
        let is_active = output.directive_sequence_active;
        optional.stays(
            batch,
            "appDirectiveSequenceActive",
            self.directive_sequence_active,
            is_active,
            || true,
        );
        self.directive_sequence_active = is_active;
        if let Some(start) = dirty.diagnostics {
            let (sent, new) = (&mut self.diagnostics, &output.diagnostics);
            if optional.stays(batch, "recoveryDiagnostics", !sent.is_empty(), !new.is_empty(), || new) {
                let list = List { path: DIAGNOSTICS, encoding: self.encoding, start };
                list.update(batch, sent, new, Clone::clone, lists::edit_diagnostic);
            } else {
                sent.clone_from(new);
            }
        }
        optional.finish(batch);
    }

    fn update_components(&mut self, batch: &mut Batch, new: &[GenuiComponent], start: usize) {
        match (self.components.is_empty(), new.is_empty()) {
            (true, true) => {}
            (true, false) => batch.at(COMPONENTS).add(new),
            (false, true) => batch.at(COMPONENTS).remove(),
            (false, false) => {
                let list = List { path: COMPONENTS, encoding: self.encoding, start };
                return list.update(batch, &mut self.components, new, Clone::clone, lists::edit_component);
            }
        }
        self.components = new.to_vec();
    }
}

/// The keys of `model_dil_v2` that are absent when empty. Production sends one new key as an `add`, and
/// several as one `append` on their parent.
struct OptionalFields {
    merged: Option<Map<String, Value>>,
}

impl OptionalFields {
    fn new(sent: &Mirror, output: &Output) -> Self {
        let new_keys = [
            sent.required_components.is_empty() && !output.required_components.is_empty(),
            sent.widgets.is_empty() && !output.widgets.is_empty(),
            !sent.directive_sequence_active && output.directive_sequence_active,
            sent.diagnostics.is_empty() && !output.diagnostics.is_empty(),
        ];
        let is_merged =
            sent.encoding == Encoding::Production && new_keys.iter().filter(|&&new| new).count() > 1;
        Self { merged: is_merged.then(Map::new) }
    }

    /// Adds or removes a key. True if it was there and still is, which leaves its edits to the caller.
    fn stays<T: Serialize>(
        &mut self,
        batch: &mut Batch,
        key: &str,
        was_present: bool,
        is_present: bool,
        value: impl FnOnce() -> T,
    ) -> bool {
        match (was_present, is_present, &mut self.merged) {
            (false, true, Some(merged)) => _ = merged.insert(key.to_owned(), json!(value())),
            (false, true, None) => batch.at(MODEL_DIL).field(key).add(&value()),
            (true, false, _) => batch.at(MODEL_DIL).field(key).remove(),
            _ => {}
        }
        was_present && is_present
    }

    fn finish(self, batch: &mut Batch) {
        if let Some(merged) = self.merged {
            batch.at(MODEL_DIL).append(&merged);
        }
    }
}
