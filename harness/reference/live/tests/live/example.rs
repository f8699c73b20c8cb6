//! The example server, in a process of its own, over HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::client::Client;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// The response's head and body.
fn ask(port: u16, line: &str, kind: &str, body: &str) -> (String, String) {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    let headers = format!("host: 127.0.0.1:{port}\r\nconnection: close\r\ncontent-type: {kind}");
    write!(stream, "{line} HTTP/1.1\r\n{headers}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response.split_once("\r\n\r\n").map(|(head, body)| (head.to_owned(), body.to_owned())).unwrap()
}

pub fn takes_tokens_to_a_page_and_events_back() {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let mut server = Running(command.arg(port.to_string()).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), format!("http://127.0.0.1:{port}/"));

    assert!(ask(port, "GET /", "text/plain", "").1.contains(dil_live::SCRIPT));
    assert!(ask(port, "POST /live", "text/plain", "{}").0.starts_with("HTTP/1.1 404"));

    let mut client = Client::open(|body| ask(port, "POST /live", "application/json", body).1);
    client.wait_for("Plan a trip");
    assert_eq!(client.attribute("meter", "value"), "20");

    client.send(json!([{"user": [client.handler("input", "change"), [35]]}]));
    assert_eq!(client.attribute("meter", "value"), "35");
    assert!(client.text().contains("35 litres, or about 525 km"), "{}", client.text());

    client.send(json!([{"user": [client.handler("button", "click"), []]}]));
    assert_eq!(lines.next().unwrap(), r#"issue_new_turn {"query":"Where can I go on 35 litres?"}"#);
}
