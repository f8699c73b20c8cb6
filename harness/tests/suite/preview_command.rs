//! `dil preview` over HTTP. What needs a browser is in harness/browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{DIL, dil, write};

const SEATS: &str = "{@body const [seats] = DIL.useState(8)}\r\n{`Seats: ${seats}`}";

struct Preview {
    process: Child,
    err: BufReader<ChildStderr>,
    port: u16,
    folder: TempDir,
}

impl Preview {
    fn of(source: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path().join("<b>.dil.md"), source);
        let mut command = Command::new(DIL);
        command.args(["preview", "<b>.dil.md", "--port", "0", "--instant"]).current_dir(&folder);
        let mut process = command.env("NO_COLOR", "1").stderr(Stdio::piped()).spawn().unwrap();
        let err = BufReader::new(process.stderr.take().unwrap());
        let mut preview = Self { process, err, port: 0, folder };
        let line = preview.next_message();
        preview.port = line
            .split("127.0.0.1:")
            .nth(1)
            .and_then(|rest| rest.split('/').next()?.parse().ok())
            .expect(&line);
        preview
    }

    fn next_message(&mut self) -> String {
        self.err.by_ref().lines().next().unwrap().unwrap()
    }

    /// The status and the body. `PORT` in a header stands for the port.
    fn ask(&self, line: &str, headers: &[&str], body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        let headers = headers.join("\r\n").replace("PORT", &self.port.to_string());
        let length = body.len();
        write!(
            stream,
            "{line} HTTP/1.1\r\n{headers}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn json(&self, line: &str, body: &Value) -> Value {
        let (status, body) = self.ask(line, &["host: 127.0.0.1:PORT"], &body.to_string());
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    /// The operations that a browser gets on loading the page.
    fn load(&self) -> String {
        self.json("POST /live", &json!({})).to_string()
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn it_answers_only_its_own_origin() {
    let preview = Preview::of(SEATS);
    let own = "host: 127.0.0.1:PORT";
    let cases: [(&str, &[&str], u16); 10] = [
        ("GET /", &[own], 200),
        ("GET /", &["host: localhost:PORT", "sec-fetch-site: cross-site", "sec-fetch-dest: document"], 200),
        ("POST /live", &[own, "origin: http://127.0.0.1:PORT", "sec-fetch-site: same-origin"], 200),
        ("GET /", &["host: rebound.invalid:PORT"], 403),
        ("GET /", &["host: localhost.invalid:PORT"], 403),
        ("GET /", &[own, "sec-fetch-site: cross-site", "sec-fetch-dest: iframe"], 403),
        ("GET /view_state", &[own, "sec-fetch-site: same-site"], 403),
        ("POST /live", &[own, "origin: null"], 403),
        ("POST /panel", &[own, "origin: http://127.0.0.1:1"], 403),
        ("GET /answer.dil.md", &[own], 404),
    ];
    for (line, headers, status) in cases {
        assert_eq!(preview.ask(line, headers, "{}").0, status, "{line} {headers:?}");
    }
    assert_eq!(preview.ask("POST /view_state", &[own], "{}").0, 400);
    assert!(preview.ask("GET /", &[own], "").1.contains("<title>&lt;b&gt;.dil.md"));
}

#[test]
fn state_that_is_posted_is_there_after_a_reload() {
    let preview = Preview::of(SEATS);
    assert!(preview.load().contains("Seats: 8"));
    assert_eq!(preview.json("GET /view_state", &Value::Null), json!({"root": {"seats": 8}}));

    let save = |id: u128, seats: u8| {
        let update = json!({"scope": "root", "state": {"seats": seats}, "client_update_id": uuid::Uuid::from_u128(id)});
        let request = json!({"client_session_id": uuid::Uuid::nil(), "updates": [update]});
        preview.json("POST /view_state", &request)["updated_scopes"].take()
    };
    assert_eq!([save(1, 8), save(2, 3), save(3, 9), save(2, 3)], [0, 1, 1, 0]);
    assert!(preview.load().contains("Seats: 9"));
}

#[test]
fn an_edit_that_cannot_be_read_is_reported_and_the_next_one_is_shown() {
    let mut preview = Preview::of(SEATS);
    let file = preview.folder.path().join("<b>.dil.md");
    write(&file, b"caf\xE9");
    assert!(preview.next_message().contains("is not UTF-8"));
    let cursor = preview.json("POST /live", &json!({}))["cursor"].take();
    write(&file, "Mended.");
    assert!(preview.json("POST /live", &json!({"cursor": cursor})).to_string().contains("Mended."));
}

#[test]
fn what_it_cannot_take_is_refused_before_it_serves() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("deep.dil.md"), "<box>".repeat(300));
    write(folder.path().join("good.dil.md"), SEATS);
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let refusal = |arguments: &[&str]| dil(["preview"]).args(arguments).within(&folder).expect(2);
    refusal(&["absent.dil.md"]).says("cannot read absent.dil.md");
    refusal(&["deep.dil.md"]).says("cannot compile deep.dil.md");
    refusal(&["good.dil.md", "--timezone", "Mars/Olympus"]).says("Mars/Olympus");
    refusal(&["good.dil.md", "--speed", "0"]).says("from 0.01 to 1000");
    refusal(&["good.dil.md", "--port", &port]).says(&format!("cannot listen on port {port}"));
}

#[test]
#[ignore = "needs Chromium and harness/browser, whose own tests a bare `cargo test` leaves out: add --workspace"]
fn chromium_is_judged_as_an_adapter() {
    let browser = Path::new(DIL).with_file_name("dil-browser");
    let adapter = shell_words::join([browser.to_str().unwrap(), "adapter"]);
    let arguments = ["test", "--strict", "--case", "sandbox/recover-handler-loop", "--adapter", &adapter];
    dil(arguments).within(tempfile::tempdir().unwrap().path()).expect(0).says("chromium");
}
