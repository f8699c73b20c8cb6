//! A page and a view, in this process.

use std::sync::Arc;

use dil_compiler::Compiler;
use dil_host::Host;
use dil_live::{Page, View};
use dil_runtime::{Options, Pool, PoolOptions};
use serde_json::json;

use crate::client::Client;

const SLIDER: &str = "{@body const [n, setN] = DIL.useState(1)}\n\
    <slider min={0} max={9} value={n} onChange={setN} />\n\nIt is {n}.\n\n";

fn page(source: &str) -> Page<View> {
    let pool = Pool::new(PoolOptions::new(std::env::current_exe().unwrap(), ["worker"]));
    let host = Host::new(dil_host::Options { live: true, ..Default::default() });
    let page = Page::new(View::new(&Compiler::default(), Arc::new(pool), Options::default(), host));
    page.update(|view| view.push(source)).unwrap();
    page
}

fn open(page: &Page<View>) -> Client<'_> {
    Client::open(|body| page.answer(body.as_bytes()).unwrap())
}

fn slide(client: &mut Client, value: u8) {
    client.send(json!([{"user": [client.handler("input", "change"), [value]]}]));
}

pub fn a_control_keeps_its_element_and_value_as_tokens_come() {
    let page = page(SLIDER);
    let mut client = open(&page);
    let slider = client.find("input").id();
    slide(&mut client, 7);
    for token in ["{@body const twice", " = n * 2}\n", "```js\nlet a\n```\n", "Twice is {twice}."] {
        page.update(|view| view.push(token)).unwrap();
    }
    client.wait_for("Twice is 14.");
    assert!(client.text().contains("let a"));
    assert_eq!((client.find("input").id(), client.attribute("input", "value")), (slider, "7"));
    assert_eq!(client.resets, 1);
}

pub fn loading_again_keeps_the_state_and_voids_old_events() {
    let page = page(SLIDER);
    let mut first = open(&page);
    slide(&mut first, 7);
    assert_eq!(open(&page).text(), "It is 7.");

    slide(&mut first, 3);
    assert_eq!((first.text().as_str(), first.resets), ("It is 7.", 2));
    slide(&mut first, 3);
    assert_eq!(page.read(|view| view.state().root["n"].clone()), 3);
}

pub fn a_browser_that_fell_behind_gets_the_whole_tree() {
    let page = page(SLIDER);
    let (mut slow, mut quick) = (open(&page), open(&page));
    slow.poll();
    for (changes, resets) in [(64, 2), (65, 3)] {
        (0..changes).for_each(|count| slide(&mut quick, 2 + count % 5));
        slow.poll();
        assert_eq!((slow.tree.to_json(), slow.resets), (quick.tree.to_json(), resets));
    }
}

pub fn only_a_users_event_causes_an_action() {
    let page = page(r#"<button onClick={() => GenUI.copy("tea")}>Copy</button>"#);
    let mut client = open(&page);
    let id = client.handler("button", "click");
    assert_eq!(client.send(json!([{"ambient": [id, []]}, {"binding": [id, []]}])), json!([]));
    assert_eq!(
        client.send(json!([{"user": [id, []]}])),
        json!([{"type": "copy", "payload": {"value": "tea"}}])
    );
}

pub fn only_web_addresses_reach_the_browser() {
    let urls = r#"["javascript:1", " JavaScript:1", "data:text/html,a", "/live", "https://example.com/a"]"#;
    let page =
        page(&format!("<button onClick={{() => {urls}.forEach(url => GenUI.openUrl(url))}}>Go</button>"));
    let mut client = open(&page);
    let actions = client.send(json!([{"user": [client.handler("button", "click"), []]}]));
    assert_eq!(actions, json!([{"type": "open_url", "payload": {"url": "https://example.com/a"}}]));
}

pub fn a_bad_event_costs_only_itself() {
    let page = page(SLIDER);
    let mut client = open(&page);
    let id = client.handler("input", "change");
    let too_long = "x".repeat(5000);
    client.send(
        json!([{"message": 1}, {"user": [999, []]}, {"user": [id, [4]]}, {"binding": [id, [too_long]]}]),
    );
    assert_eq!(client.text(), "It is 4.");
    assert!(page.answer(b"events").is_err());
}

pub fn a_program_that_hangs_gives_way_to_the_fallback() {
    let page = page("Plain **words**.\n\n{(() => { for (;;); })()}");
    assert_eq!(open(&page).find("strong").text_content(), "words");
}

pub fn the_clock_ticks_while_a_browser_waits() {
    let page = page(
        "{@body const now = DIL.useNow(true, 50)}\n{@body const [start] = DIL.useState(now)}\n\
         {now - start > 200 ? \"later\" : \"now\"}",
    );
    let mut client = open(&page);
    assert_eq!(client.text(), "now");
    client.wait_for("later");
}

pub fn messages_wait_for_their_view() {
    let page = page(
        "{@body const messenger = DIL.useDILMessenger()}\n\
         {@body const sent = DIL.useEffect(() => messenger.emit(\"hello\", 1), [])}\n\
         <html-view html=\"hi\" messenger={messenger} />",
    );
    let mut client = open(&page);
    assert!(client.messages.is_empty());
    let channel = client.attribute("iframe", "data-d-messenger").to_owned();
    client.send(json!([{"attach": channel}]));
    assert_eq!(client.messages, [json!({"channel": channel, "kind": "event", "type": "hello", "data": 1})]);
}
