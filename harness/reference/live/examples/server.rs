//! A small web server that takes a model's tokens to a live page, with a component of its own.
//!
//! ```text
//! cargo run -p dil-live --example server [PORT]
//! ```

use std::error::Error;
use std::io::Read;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;
use std::{env, thread};

use dil_catalog::Catalog;
use dil_compiler::{Compiler, LimitError};
use dil_host::{Host, Widget};
use dil_live::{Page, View};
use dil_reconciler::{Element, Node};
use dil_runtime::{Options, Pool, PoolOptions};
use oxhttp::Server;
use oxhttp::model::{Body, Method, Request, Response};

/// The default components, and ours. The compiler drops any prop that is not listed.
const CATALOG: &str = r#"{"components": {
    "gauge": {"kind": "native", "props": {"value": "number", "max": "number"}}
}}"#;

/// What our stand-in for a model writes.
const ANSWER: &str = r#"## Fill the tank

{@body const [litres, setLitres] = DIL.useState(20)}

<slider min={0} max={50} value={litres} onChange={setLitres} />
<gauge value={litres} max={50} />

That is **{litres} litres**, or about {litres * 15} km.

<button onClick={() => GenUI.issueNewTurn(`Where can I go on ${litres} litres?`)}>Plan a trip</button>
"#;

/// Draws our component. Its props are the model's, so only numbers are taken from them.
fn gauge(widget: Widget, _children: Vec<Node>) -> Element {
    let number = |name| widget.node.prop(name).and_then(|value| value.as_f64()).unwrap_or(0.0).to_string();
    Element::new("meter")
        .prop("max", number("max"))
        .prop("value", number("value"))
        .prop("style", "width:100%")
}

/// Serves until it is stopped.
pub fn main() -> Result<(), Box<dyn Error>> {
    let port: u16 = match env::args().nth(1).as_deref() {
        // The sandbox is this same program, in a process that can be killed.
        Some("worker") => return Ok(dil_runtime::worker::serve()?),
        Some(port) => port.parse()?,
        None => 8000,
    };

    let catalog = Arc::new(Catalog::from_json(CATALOG)?);
    let compiler = Compiler::new(Arc::clone(&catalog))?;
    let pool = Pool::new(PoolOptions::new(env::current_exe()?, ["worker"]).with_catalog(catalog));
    let host =
        Host::new(dil_host::Options { live: true, ..Default::default() }).with_renderer("gauge", gauge);
    let html = dil_live::document(&host, "Fill the tank", "/live");

    let view =
        View::new(&compiler, Arc::new(pool), Options::default(), host).with_listener(|outcome, _state| {
            match outcome {
                Ok(update) => {
                    update.actions.iter().for_each(|action| println!("{} {}", action.kind, action.payload))
                }
                Err(error) => eprintln!("{error}"),
            }
        });
    let page = Arc::new(Page::new(view));

    let (served, address) = (Arc::clone(&page), format!("127.0.0.1:{port}"));
    let server = Server::new(move |request| route(request, &address, &html, &served));
    let server = server.bind((Ipv4Addr::LOCALHOST, port)).spawn()?;
    println!("http://127.0.0.1:{port}/");
    write_answer(&page)?;
    Ok(server.join()?)
}

/// Put the loop over your model's stream here.
fn write_answer(page: &Page<View>) -> Result<(), LimitError> {
    for token in ANSWER.split_inclusive([' ', '\n']) {
        page.update(|view| view.push(token))?;
        thread::sleep(Duration::from_millis(40));
    }
    page.update(View::finish)
}

fn route(request: &mut Request<Body>, address: &str, html: &str, page: &Page<View>) -> Response<Body> {
    let has = |name, value: &str| request.headers().get(name).is_some_and(|given| given == value);
    // Another site can send JSON only with a CORS permission that we never give, or by having its own name point here.
    let (is_for_us, is_json) = (has("host", address), has("content-type", "application/json"));
    let (status, kind, body) = match (request.method(), request.uri().path()) {
        (&Method::GET, "/") if is_for_us => (200, "text/html; charset=utf-8", html.to_owned()),
        (&Method::POST, "/live") if is_for_us && is_json => match answer(request.body_mut(), page) {
            Ok(json) => (200, "application/json", json),
            Err(error) => (400, "text/plain", error.to_string()),
        },
        _ => (404, "text/plain", "Not found".to_owned()),
    };
    Response::builder()
        .status(status)
        .header("content-type", kind)
        .header("connection-allowlist", dil_live::CONNECTION_ALLOWLIST)
        .body(body.into())
        .expect("the headers are valid")
}

fn answer(body: &mut Body, page: &Page<View>) -> Result<String, Box<dyn Error>> {
    let mut bytes = Vec::new();
    body.take(dil_live::REQUEST_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(page.answer(&bytes)?)
}
