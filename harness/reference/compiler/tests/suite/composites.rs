//! Catalogs of one's own.

use dil_catalog::Catalog;
use dil_compiler::{Code, Compiler};
use serde_json::{Value, json};

use crate::syntax_error;

fn compiler(catalog: Value) -> Result<Compiler, String> {
    let catalog = Catalog::from_json(&catalog.to_string()).map_err(|error| error.to_string())?;
    Compiler::new(catalog.into()).map_err(|error| error.to_string())
}

fn composite(source: &str) -> Value {
    json!({"components": {"Note": {"kind": "composite", "props": {"label": "string"}, "source": source}}})
}

#[test]
fn a_composite_is_defined_once_with_those_it_uses() {
    let compiler = compiler(json!({"components": {
        "Stat": {"kind": "composite", "props": {"value": "number", "unit": "string"}, "defaults": {"unit": "kg"},
                 "source": ["{@body const shown = value + unit}", "<Frame>Now {shown}</Frame>"]},
        "Frame": {"kind": "composite", "source": "<box padding={{x:1}}>{children}</box>"},
        "Unused": {"kind": "composite", "source": "Never"},
    }}))
    .unwrap();
    let output = compiler.compile("<Stat value={1}/>\n<Stat value={n}/>").unwrap();
    let parts: Vec<_> = output.code.split("\n\n").collect();
    assert_eq!(parts.len(), 4);
    assert_eq!(
        parts[1],
        "function Stat({value,unit=\"kg\",children}){const shown = __dilSafe(()=>(value + unit),undefined)\n\
         return __dilSafe(()=>(__dil.jsx(Frame,null,__dil.jsx(\"text\",null,\"Now \",__dilSafe(()=>(shown),null)))),null);}"
    );
    assert_eq!(
        parts[2],
        "function Frame({children}){return __dilSafe(()=>(__dil.jsx(\"box\",{\"padding\":{\"x\":1}},children)),null);}"
    );
    assert_eq!(syntax_error(&output.code), None);
    assert!(output.constants.is_empty() && output.required_components.is_empty());
    assert_eq!(output.components[0].kind, "stat");
}

#[test]
fn a_faulty_composite_is_named() {
    for (source, problem) in [
        ("<span/>", "\"unknown_component\" at line 1, column 1"),
        ("<Cite ref=\"a\"/>", "a resolved component"),
        ("{@body const label = 1}", "its own prop \"label\""),
    ] {
        let message = compiler(composite(source)).unwrap_err();
        assert!(message.starts_with("composite \"Note\"") && message.contains(problem), "{message}");
    }
}

#[test]
fn a_replacing_catalog_knows_only_its_own_tags_and_markdown() {
    let compiler = compiler(
        json!({"extends": false, "components": {"gauge": {"kind": "native", "props": {"at": "number"}}}}),
    )
    .unwrap();
    let output = compiler.compile("**a** [b](c)\n<gauge at=1/>\n<box/>").unwrap();
    assert!(
        output.code.contains("__dil.jsx(\"bold\"") && output.code.contains("__dil.jsx(\"gauge\",{\"at\":1})")
    );
    assert_eq!(output.required_components, ["Link"]);
    assert_eq!(output.diagnostics.iter().map(|each| each.code).collect::<Vec<_>>(), [Code::UnknownComponent]);
}
