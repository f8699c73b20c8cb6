//! A response that is ready to run, from a source, a capture folder or a stored message.

use std::path::Path;

use anyhow::Result;
use dil_compiler::{Compiler, Output};
use dil_host::Data;
use dil_runtime::ViewState;
use serde_json::{Map, Value, json};

use crate::checks::compile::with_shim;
use crate::input;
use crate::protocol::Program;

pub(super) struct Response {
    pub program: Program,
    /// What is shown if the program fails.
    pub fallback: String,
    pub saved_state: Option<ViewState>,
    pub data: Data,
}

impl Response {
    pub fn compiled(output: Output) -> Self {
        let app_data = output.app_data();
        let data = slots_of(&output);
        let constants =
            output.constants.into_iter().enumerate().map(|(index, value)| (index.to_string(), value));
        let program = Program { code: output.code, constants: constants.collect(), app_data: Some(app_data) };
        Self { program, fallback: output.fallback, saved_state: None, data }
    }

    /// A message's own program is run, since its resolved data is filed under that program's ids.
    pub fn stored(source: &str, metadata: &Value, compiler: &Compiler) -> Result<Self> {
        let dil = metadata.get("model_dil_v2").unwrap_or(metadata);
        let saved_state = serde_json::from_value(metadata["view_state"].clone()).ok();
        let Some(code) = dil["code"].as_str() else {
            return Ok(Self { saved_state, ..Self::compiled(compiler.compile(source)?) });
        };
        let constants = dil["constants"].as_object().cloned().unwrap_or_default();

        // The source has every slot's content, whatever form the message stores it in.
        let mut data = Data::from_metadata(metadata);
        let ids = slot_ids(code, &constants);
        let stored_fallback = dil["fallbackMarkdown"].as_str();
        let output =
            (!ids.is_empty() || stored_fallback.is_none()).then(|| compiler.compile(source).ok()).flatten();
        let widgets =
            output.iter().map(|output| &output.widgets).filter(|widgets| widgets.len() == ids.len());
        for (id, widget) in ids.iter().zip(widgets.flatten()) {
            data.set_slot(id, &json!(widget), false);
        }

        // A capture's chart shim is cut out, and ours is the one whose output the host is made for.
        let code = compiler.library("Chart").map_or_else(|| code.to_owned(), |shim| with_shim(code, shim));
        let fallback = stored_fallback.map(str::to_owned).or(output.map(|output| output.fallback));
        let program = Program { code, constants, app_data: dil.get("appData").cloned() };
        Ok(Self { program, fallback: fallback.unwrap_or_default(), saved_state, data })
    }

    /// Of the capture whose source is at this path.
    pub fn captured(path: &Path, compiler: &Compiler) -> Result<Self> {
        let source = input::read_source(path)?;
        let file =
            |names: &[&str]| names.iter().map(|name| path.with_file_name(name)).find(|path| path.exists());
        let text = |names| file(names).map(|path| input::read_text(&path, input::DOCUMENT)).transpose();
        let object =
            |name| file(&[name]).map(|path| input::read_json::<Map<String, Value>>(&path)).transpose();
        let mut metadata = Value::Object(object("metadata.json")?.unwrap_or_default());
        metadata["code"] = text(&["code.js", "code.formatted.js"])?.into();
        metadata["constants"] = object("constants.json")?.into();
        metadata["fallbackMarkdown"] = text(&["fallback.md"])?.into();
        Self::stored(&source, &metadata, compiler)
    }
}

/// The content of a compiled source's widget slots.
pub(super) fn slots_of(output: &Output) -> Data {
    let mut data = Data::default();
    for widget in &output.widgets {
        data.set_slot(&widget.id.to_string(), &json!(widget), widget.is_streaming);
    }
    data
}

/// The id of each slot of a program, in order: the constant that its `invocationId` prop names.
fn slot_ids<'a>(code: &str, constants: &'a Map<String, Value>) -> Vec<&'a str> {
    let id = |rest: &str| {
        let rest = rest.trim_start_matches(['"', ':', ' ', '\n']).strip_prefix("__dilConstants[")?;
        constants.get(rest.split(']').next()?.trim_matches(['"', '\'']))?.as_str()
    };
    code.split("invocationId").skip(1).filter_map(id).collect()
}
