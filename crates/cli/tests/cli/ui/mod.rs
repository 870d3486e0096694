//! The dashboard's server. `cargo xtask ui` tests its page in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

struct Dashboard {
    process: Child,
    address: String,
    token: String,
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Dashboard {
    fn start(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command(&["ui"]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { process, address: address.to_owned(), token: token.to_owned() }
    }

    /// `TOKEN` and `ADDRESS` in the head stand for the server's.
    fn send(&self, head: &str, body: &str) -> Response {
        let head = head.replace("TOKEN", &self.token).replace("ADDRESS", &self.address);
        let (target, headers) = head.split_once('\n').unwrap();
        let (headers, length) = (headers.replace('\n', "\r\n"), body.len());
        let request = format!(
            "{target} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Response {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    fn change(&self, change: &Value) -> Response {
        let head = "POST /api/change?token=TOKEN\nHost: ADDRESS\nOrigin: http://ADDRESS\nContent-Type: application/json";
        self.send(head, &change.to_string())
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn add_rule(sandbox: &Sandbox) -> Value {
    sandbox.run(&["rule", "add", "Use tabs."]).success();
    sandbox.json(&["rules", "--json"])[0]["id"].clone()
}

#[test]
fn only_the_printed_url_from_this_machine_is_answered() {
    let sandbox = Sandbox::new();
    let dashboard = Dashboard::start(&sandbox);
    assert!(dashboard.address.starts_with("127.0.0.1:"));
    assert_ne!(dashboard.token, Dashboard::start(&sandbox).token);
    for (status, head) in [
        (200, "GET /?token=TOKEN\nHost: ADDRESS"),
        (200, "GET /api/rules?token=TOKEN\nHost: localhost:9\nOrigin: http://localhost:9"),
        (200, "GET /assets/main.js\nHost: [::1]:9"),
        (401, "GET /\nHost: ADDRESS"),
        (401, "GET /api/rules?token=\nHost: ADDRESS"),
        (401, "GET /api/rules?token=TOKENx\nHost: ADDRESS"),
        (403, "GET /?token=TOKEN\nHost: example.test"),
        (403, "GET /?token=TOKEN\nHost: localhost.example.test"),
        (403, "GET /api/rules?token=TOKEN\nHost: ADDRESS\nOrigin: http://127.0.0.1:9"),
        (403, "GET /api/rules?token=TOKEN\nHost: ADDRESS\nOrigin: null"),
        (404, "GET /assets/../api/rules\nHost: ADDRESS"),
    ] {
        let response = dashboard.send(head, "");
        assert_eq!(response.status, status, "{head}");
        assert!(response.head.contains("content-security-policy: default-src 'none';"), "{head}");
    }
}

#[test]
fn a_refused_change_changes_nothing_and_says_why() {
    let sandbox = Sandbox::new();
    let id = add_rule(&sandbox);
    let before = sandbox.json(&["rules", "--json"]);
    let dashboard = Dashboard::start(&sandbox);
    let retire = json!({"action": "retire", "id": id}).to_string();
    for (status, head) in [
        (401, "POST /api/change\nHost: ADDRESS\nContent-Type: application/json"),
        (415, "POST /api/change?token=TOKEN\nHost: ADDRESS\nContent-Type: text/plain"),
        (405, "GET /api/change?token=TOKEN\nHost: ADDRESS"),
    ] {
        assert_eq!(dashboard.send(head, &retire).status, status, "{head}");
    }
    for (reason, change) in [
        ("a rule needs some text", json!({"action": "edit", "id": id, "text": " "})),
        ("there is no rule nope", json!({"action": "retire", "id": "nope"})),
        (
            "`soonish`",
            json!({"action": "edit", "id": id, "text": "Use spaces.", "expires": "soonish"}),
        ),
        ("give a span", json!({"action": "pause", "span": "a bit"})),
        ("settled or tried again", json!({"action": "settle", "attempt": "x", "happened": true})),
        ("unknown variant `promote`", json!({"action": "promote", "id": id})),
    ] {
        let Response { status, body, .. } = dashboard.change(&change);
        assert!(status == 422 && body.contains(reason), "{status} {body}");
    }
    assert_eq!(sandbox.json(&["rules", "--json"]), before);
}

#[test]
fn undoing_is_offered_only_for_a_change_that_did_something() {
    let sandbox = Sandbox::new();
    let id = add_rule(&sandbox);
    let dashboard = Dashboard::start(&sandbox);
    let retire = json!({"action": "retire", "id": id});
    let receipt = || {
        serde_json::from_str::<Value>(&dashboard.change(&retire).body).unwrap()["receipt"].take()
    };
    assert!(receipt().is_object());
    assert!(receipt().is_null());
}

#[test]
fn an_address_beyond_loopback_or_in_use_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run(&["ui", "--listen", "0.0.0.0:0"]).exits(1).says("only on loopback").says("ssh -L");
    let dashboard = Dashboard::start(&sandbox);
    sandbox.run(&["ui", "--listen", &dashboard.address]).exits(1).says("cannot listen on");
}
