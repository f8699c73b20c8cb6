//! The default catalog's content, and the agreement of the loader with the schema.

use dil_catalog::{Catalog, Kind, Literal, SCHEMA};
use serde_json::{Value, json};

fn fits_schema(catalog: &Value) -> bool {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:dil:catalog", serde_json::from_str(SCHEMA).unwrap()).unwrap();
    let schema = compiler.compile("urn:dil:catalog", &mut schemas).unwrap();
    schemas.validate(catalog, schema).is_ok()
}

#[test]
fn the_default_catalog_has_the_clients_components() {
    let count = |kind| Catalog::builtin().components().filter(|component| component.kind == kind).count();
    // The client lists 283 lazy names. Captures show three more, and `Chart`.
    assert_eq!([Kind::Native, Kind::Eager, Kind::Lazy, Kind::Composite].map(count), [79, 30, 286, 1]);
    assert!(fits_schema(&serde_json::from_str(include_str!("../data/catalog.json")).unwrap()));
}

#[test]
fn a_catalog_reads_back_from_its_json() {
    let json = serde_json::to_value(&*Catalog::builtin()).unwrap();
    assert!(fits_schema(&json));
    assert_eq!(serde_json::to_value(Catalog::from_json(&json.to_string()).unwrap()).unwrap(), json);
}

#[test]
fn a_catalog_extends_replaces_and_removes() {
    let own = json!({
        "tokens": {"mood": ["calm"]},
        "components": {"slider": null, "badge": {"kind": "native", "include": ["size"], "props": {"mood": "mood|number"}}},
    });
    assert!(fits_schema(&own));
    let catalog = Catalog::from_json(&format!("\u{feff}{own}")).unwrap();
    let badge = &catalog.component("badge").unwrap().props;
    assert!(catalog.component("slider").is_none() && catalog.component("box").is_some());
    assert!(badge.contains_key("width") && !badge.contains_key("color"));
    assert!(badge["mood"].accepts.admits(Literal::Number) && !badge["mood"].accepts.admits(Literal::Array));
    assert_eq!(Catalog::from_json(r#"{"extends": false}"#).unwrap().components().len(), 0);
}

#[test]
fn a_faulty_catalog_is_refused_by_name() {
    let faults = [
        (json!({"component": {}}), "unknown field `component`", false),
        (json!({"components": {"a\"b": {"kind": "native"}}}), "a small letter", false),
        (json!({"components": {"A": {"kind": "composite"}}}), "needs a `source`", false),
        (json!({"components": {"a": {"kind": "native", "source": ""}}}), "only a composite", false),
        (json!({"components": {"A": {"kind": "native"}}}), "a small letter", true),
        (
            json!({"components": {"a": {"kind": "native", "props": {"b": "nmber"}}}}),
            "\"nmber\" is neither",
            true,
        ),
        (json!({"components": {"a": {"kind": "native", "textProps": ["b"]}}}), "\"b\" is not among", true),
    ];
    for (catalog, problem, has_the_shape) in faults {
        let message = Catalog::from_json(&catalog.to_string()).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
        assert_eq!(fits_schema(&catalog), has_the_shape, "{catalog}");
    }
}
