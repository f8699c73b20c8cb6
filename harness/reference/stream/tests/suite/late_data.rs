use dil_compiler::Compiler;
use dil_stream::{Encoder, Encoding, Fixtures, Options, Replayer, Simulation, Subject};
use serde_json::{Value, json};

use crate::Link;

fn app_data(replayer: &Replayer) -> &Value {
    &replayer.channels()[0].document()["message"]["metadata"]["model_dil_v2"]["appData"]["opGenui"]
}

fn results(replayer: &Replayer) -> Vec<Value> {
    app_data(replayer)["componentResults"].as_object().unwrap().values().cloned().collect()
}

/// The client after the first burst, and at the end.
fn play(source: &str, fixtures: Fixtures) -> (Replayer, Replayer) {
    let encoder = Encoder::new(&Compiler::default(), Options::default());
    let mut bursts =
        Simulation::new(vec![source.as_bytes()], encoder, fixtures).map(|burst| burst.unwrap().text);
    let mut replayer = Replayer::new();
    replayer.push(bursts.next().unwrap().as_bytes()).unwrap();
    let first = replayer.clone();
    bursts.for_each(|text| replayer.push(text.as_bytes()).unwrap());
    (first, replayer)
}

#[test]
fn the_default_fixtures_resolve_the_five_components() {
    let source = r#"<AsyncImage query="a"/><AsyncImageGroup query={["a"]}/><Cite ref="turn0search1"/><Entity value="a"/><Link url="https://example.com"/>"#;
    let (first, last) = play(source, Fixtures::default());
    let loading = |replayer| {
        results(replayer).iter().map(|result| result["state"]["is_loading"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(loading(&first), [true; 5]);
    assert_eq!(loading(&last), [false; 5]);
}

#[test]
fn fixtures_match_by_props_and_can_fail() {
    let table = json!({
        "components": [
            {"name": "AsyncImage", "props": {"query": "rice"}, "failure": {"code": "tool_failed", "retryable": true}},
            {"name": "AsyncImage", "state": {"images": []}, "delay_ms": 60_000},
        ],
        "tool_results": {"turn1product0": {"title": "Pot"}},
    });
    let source = r#"<AsyncImage query="tea"/><AsyncImage query="rice" alt="x"/><text>{turn1product0.title}{turn1product1.title}</text>"#;
    let (first, last) = play(source, Fixtures::from_json(&table.to_string()).unwrap());
    assert_eq!(app_data(&first)["modelDataBindings"], json!({}));
    assert_eq!(app_data(&last)["modelDataBindings"], json!({"turn1product0": {"title": "Pot"}}));
    let resolved = json!({"status": "resolved", "componentName": "AsyncImage", "state": {"images": [], "is_loading": false}});
    let failed =
        json!({"status": "failed", "componentName": "AsyncImage", "code": "tool_failed", "retryable": true});
    assert_eq!(results(&last), [resolved, failed]);
}

#[test]
fn a_misspelt_fixture_is_refused() {
    assert!(Fixtures::from_json(r#"{"components": [{"name": "Cite", "stat": {}}]}"#).is_err());
    assert!(Fixtures::from_json(r#"{"version": 2}"#).is_err());
}

#[test]
fn an_answer_about_a_link_that_has_since_changed_is_dropped() {
    let mut link = Link::new(Encoding::Compact);
    link.write("[a][late] and [b](https://example.com/b)\n\n");
    let stale = link.encoder.take_requests();
    link.write("[late]: https://example.com/a\n\nEnd");
    for request in stale {
        link.encoder.resolve(&request, Ok(json!({"url": "stale"})));
    }
    for request in link.encoder.take_requests() {
        let Subject::Component(component) = request.subject() else { panic!("no tool result is used") };
        link.encoder.resolve(&request, Ok(json!({"url": component.props["url"]})));
    }
    link.close();
    let urls: Vec<_> = results(&link.replayer).iter().map(|result| result["state"]["url"].clone()).collect();
    assert_eq!(urls, ["https://example.com/a", "https://example.com/b"]);
}
