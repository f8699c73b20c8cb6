//! Compiles a catalog's composites, which are written in DIL, to the functions that programs define.

use dil_catalog::{Component, Composite};

use crate::script::is_plain_name;
use crate::vocabulary::{Library, Tag};
use crate::{Compiler, print};

/// Why a catalog's composite cannot be compiled.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("composite {name:?}: {problem}")]
#[non_exhaustive]
pub struct CompositeError {
    /// Its tag name.
    pub name: String,
    /// What is wrong.
    pub problem: String,
}

pub(crate) fn compile_all(compiler: &Compiler) -> Result<Vec<(Tag, Library)>, CompositeError> {
    let composites =
        compiler.catalog().components().filter_map(|each| Some((each, each.composite.as_ref()?)));
    composites
        .map(|(component, composite)| {
            let (tag, _) = compiler.vocabulary.find(&component.name).expect("it is in the catalog");
            compile(compiler, component, composite)
                .map(|library| (tag, library))
                .map_err(|problem| CompositeError { name: component.name.clone(), problem })
        })
        .collect()
}

fn compile(compiler: &Compiler, component: &Component, composite: &Composite) -> Result<Library, String> {
    let mut parameters = Vec::new();
    for (name, prop) in component.props.iter().filter(|(name, _)| *name != "children") {
        if !is_plain_name(name) || compiler.vocabulary.is_reserved(name) {
            return Err(format!("the prop {name:?} cannot be a JavaScript variable"));
        }
        parameters
            .push(prop.default.as_ref().map_or_else(|| name.clone(), |default| format!("{name}={default}")));
    }
    parameters.push("children".to_owned());

    let mut session = compiler.session();
    session.printer.is_composite = true;
    let session = session.run_once(&composite.source, true).map_err(|limit| limit.to_string())?;
    let output = session.output();
    if let Some(first) = session.tree.diagnostics.first() {
        return Err(format!(
            "{} at line {}, column {} of its source",
            serde_json::json!(first.code),
            first.line,
            first.column
        ));
    }
    // A message's widgets, resolved data and bindings are those of its own source.
    if !(output.widgets.is_empty() && output.resolutions.is_empty() && session.tree.bindings.is_empty()) {
        return Err(
            "it cannot hold a widget, a resolved component, a Markdown link or a tool result".to_owned()
        );
    }
    let is_parameter = |name: &&str| *name == "children" || component.props.contains_key(*name);
    if let Some(name) = session.tree.declared.keys().map(AsRef::as_ref).find(is_parameter) {
        return Err(format!("it declares its own prop {name:?} again"));
    }
    Ok(Library {
        code: print::function(
            &composite.function,
            &parameters.join(","),
            &session.tree.statements,
            &output.code,
        ),
        uses: session.printer.libraries.clone(),
    })
}
