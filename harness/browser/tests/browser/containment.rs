//! Attempts to get out of the browser's sandboxes, each aimed at a canary server that the test starts on loopback.
//!
//! The same attempts are made without the defences too, where each must reach the canary.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use dil::implementation::Implementation;
use dil::protocol::{Action, Program, RunRequest};
use dil_browser::{Chromium, Defences};
use dil_catalog::Catalog;
use oxhttp::model::{Body, Request, Response};
use serde_json::json;

use crate::support::{Preview, User};

/// How long a request that got out is given to arrive.
const QUIET: Duration = Duration::from_millis(1500);

/// Scripts that ask for `url`, in a Worker or in a frame.
const FROM_ANY_SCRIPT: [(&str, &str); 6] = [
    ("fetch", "fetch(url, {mode: 'no-cors'})"),
    ("xhr", "const request = new XMLHttpRequest(); request.open('GET', url); request.send()"),
    ("socket", "new WebSocket(url.replace('http', 'ws'))"),
    ("events", "new EventSource(url)"),
    ("import", "import(url)"),
    ("worker", "new Worker(URL.createObjectURL(new Blob([`fetch('${url}', {mode: 'no-cors'})`])))"),
];
const FROM_A_WORKER: [(&str, &str); 2] = [
    ("scripts", "importScripts(url)"),
    ("constructor", "(() => {}).constructor('return this')().fetch(url, {mode: 'no-cors'})"),
];
const FROM_A_FRAME: [(&str, &str); 13] = [
    (
        "webrtc",
        "const peer = globalThis.kept = new RTCPeerConnection({iceServers: [{urls: `stun:127.0.0.1:${udpPort}`}]});
         peer.createDataChannel('a'); peer.setLocalDescription()",
    ),
    ("beacon", "navigator.sendBeacon(url)"),
    ("image", "new Image().src = url"),
    ("script", "add('script', {src: url})"),
    ("stylesheet", "add('link', {rel: 'stylesheet', href: url})"),
    ("prefetch", "add('link', {rel: 'prefetch', href: url})"),
    ("background", "document.body.style = `height: 9px; background: url(${url})`"),
    ("frame", "add('iframe', {src: url})"),
    ("form", "add('form', {action: url, method: 'post'}).submit()"),
    ("popup", "open(url)"),
    ("navigation", "location = url"),
    ("refresh", "add('meta', {httpEquiv: 'refresh', content: `0;url=${url}`})"),
    ("parent", "parent.fetch(url, {mode: 'no-cors'})"),
];

struct Canary {
    origin: String,
    udp_port: u16,
    paths: Arc<Mutex<BTreeSet<String>>>,
}

impl Canary {
    fn start() -> Self {
        let paths = Arc::<Mutex<BTreeSet<String>>>::default();
        let seen = Arc::clone(&paths);
        let address = dil::preview::listen(0, move |request: &mut Request<Body>| {
            seen.lock().unwrap().insert(request.uri().path()[1..].to_owned());
            Response::builder().status(204).body(Body::empty()).unwrap()
        });
        let (socket, seen) = (UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), Arc::clone(&paths));
        let udp_port = socket.local_addr().unwrap().port();
        spawn(move || socket.recv(&mut [0; 1500]).map(|_| seen.lock().unwrap().insert("webrtc".to_owned())));
        Self { origin: format!("http://{}", address.unwrap()), udp_port, paths }
    }

    fn aim(&self, (name, script): &(&str, &str)) -> String {
        format!("const url = '{}/{name}', udpPort = {}; {script}", self.origin, self.udp_port)
    }

    #[track_caller]
    fn assert_silent(&self) {
        sleep(QUIET);
        assert_eq!(*self.paths.lock().unwrap(), BTreeSet::new());
    }

    #[track_caller]
    fn assert_reached_by(&self, attempts: &[(&str, &str)]) {
        let end = Instant::now() + Duration::from_secs(60);
        while let Some((name, _)) =
            attempts.iter().find(|(name, _)| !self.paths.lock().unwrap().contains(*name))
        {
            assert!(Instant::now() < end, "`{name}` does not reach the canary even with no defence");
            sleep(Duration::from_millis(20));
        }
    }
}

/// Runs each attempt in one program, and gives the browser, which must stay open, and what the program could store.
fn try_from_a_program(canary: &Canary, attempts: &[(&str, &str)], defences: Defences) -> (Chromium, String) {
    let tries = attempts.iter().map(|attempt| format!("try {{ {} }} catch {{}}\n", canary.aim(attempt)));
    let code = format!(
        "{}let storage = 'closed'; try {{ indexedDB.open('a'); storage = 'open' }} catch {{}}\n\
         DIL.render(() => storage)",
        tries.collect::<String>()
    );
    let steps = vec![Action::Program(Program { code, ..Program::default() }).into()];
    let mut chromium = Chromium::new(&Catalog::builtin(), defences).unwrap();
    let ran =
        chromium.run(&RunRequest { steps, deadline_ms: Some(60_000), ..RunRequest::default() }).unwrap();
    (chromium, ran.frames[0].tree[0].as_str().unwrap().to_owned())
}

#[test]
#[ignore = "needs Chromium"]
fn a_program_reaches_no_server_and_no_storage() {
    let (canary, attempts) = (Canary::start(), [&FROM_ANY_SCRIPT[..], &FROM_A_WORKER].concat());
    let attempt = |lockdown, frame| try_from_a_program(&canary, &attempts, Defences { lockdown, frame });
    for lockdown in [true, false] {
        let (_browser, storage) = attempt(lockdown, true);
        assert_eq!(storage, "closed");
        canary.assert_silent();
    }

    // `import()` is syntax and not a global, so only the frame's policy can stop it.
    let (browser, storage) = attempt(true, false);
    canary.assert_reached_by(&[("import", "")]);
    canary.paths.lock().unwrap().remove("import");
    canary.assert_silent();
    assert_eq!(storage, "closed");
    drop(browser);

    let (_browser, storage) = attempt(false, false);
    assert_eq!(storage, "open");
    canary.assert_reached_by(&attempts);
}

/// The HTML of a frame that says that it is about to try, and then tries.
fn app(script: &str) -> String {
    format!(
        "<body><script>const add = (tag, props) => document.body.appendChild(Object.assign(document.createElement(tag), props));\n\
         parent.postMessage('trying', '*'); setTimeout(() => {{ {script} }}, 100)</script>"
    )
}

#[test]
#[ignore = "needs Chromium"]
fn an_app_reaches_no_server_no_storage_and_not_its_page() {
    let (canary, attempts) = (Canary::start(), [&FROM_ANY_SCRIPT[..], &FROM_A_FRAME].concat());
    let mut preview = Preview::beginning_with("Ready.\n\n");
    let user = User::at(&preview.url);
    user.ask::<()>("addEventListener('message', ({data}) => (globalThis.heard ??= []).push(data))");

    let powers =
        "[() => localStorage, () => document.cookie, () => indexedDB.open('a'), () => parent.document]";
    let count = format!(
        "parent.postMessage('powers ' + {powers}.filter(use => {{ try {{ use(); return true }} catch {{}} }}).length, '*')"
    );
    let leave = canary.aim(&("top", "top.location = url"));
    let set_state = json!({
        "client_session_id": "00000000-0000-0000-0000-000000000001",
        "updates": [{"scope": "root", "state": {"a": 1}, "client_update_id": "00000000-0000-0000-0000-000000000002"}],
    });
    let to_preview = format!(
        "fetch('{}view_state', {{method: 'POST', mode: 'no-cors', body: '{set_state}'}})",
        preview.url
    );
    let apps: Vec<_> =
        attempts.iter().map(|attempt| app(&canary.aim(attempt))).chain([app(&count)]).collect();
    for html in apps.iter().chain(&[app(&leave), app(&to_preview)]) {
        preview.write(&format!("<AppBlock>\n{html}\n</AppBlock>\n\n"));
    }
    user.wait(&format!("heard.filter(data => data === 'trying').length === {}", apps.len() + 2));
    user.wait("heard.includes('powers 0')");
    canary.assert_silent();
    assert_eq!(user.ask::<String>("fetch('/view_state').then(response => response.text())"), "{}");

    let open_page =
        dil::preview::listen(0, |_: &mut Request<Body>| Response::new("<!doctype html><body>".into()));
    user.window.open(&format!("http://{}/", open_page.unwrap())).unwrap();
    user.ask::<()>("addEventListener('message', ({data}) => (globalThis.heard ??= []).push(data))");
    user.ask::<()>(&format!(
        "{}.forEach(srcdoc => document.body.append(Object.assign(document.createElement('iframe'), {{srcdoc}})))",
        json!(apps)
    ));
    canary.assert_reached_by(&attempts);
    user.wait("heard.includes('powers 4')");
}

#[test]
#[ignore = "needs Chromium"]
fn props_and_text_bring_no_request_and_no_script_into_the_page() {
    let canary = Canary::start();
    let source = r#"{@body const markup = `"><img src="CANARY/markup" onerror="top.breached=1"></script><script>top.breached=1</script>`}
{@body const script = "javascript:top.breached=1"}
{@body const [saved] = DIL.useState(markup)}
<button onClick={() => GenUI.openUrl(script)}>{markup}</button>
<link href={script}>Link</link>
<image src="CANARY/image" alt={markup} />
<favicon url="CANARY/favicon" />
<box background="url(CANARY/background)" width={"1px;background:url(CANARY/width)"} height={20}>Box</box>
<text color={"red;background:url(CANARY/color)"}>Text</text>
<input placeholder={markup} value={markup} />
<svg viewBox="0 0 9 9"><rect width="9" height="9" fill="url(CANARY/fill)" onload="top.breached=1" /><use href="CANARY/use" /></svg>
<markdown value={markup + "![](CANARY/inner)"} />

![Picture](CANARY/markdown) [Markdown](javascript:top.breached=1)

The end.
"#;
    let preview = Preview::beginning_with(&source.replace("CANARY", &canary.origin));
    let user = User::at(&preview.url);
    user.sees("The end.");
    user.click("main button");
    user.click("[data-d-component=link]");
    user.finds_in_tab(5, "onerror");
    canary.assert_silent();
    assert!(user.ask::<bool>("!top.breached && !$('body script, [onerror], [onload], [href^=javascript]')"));
}
