use serde_json::json;

use super::HELLO;
use super::wire::Proxy;
use crate::sandbox::Sandbox;

#[test]
fn what_is_refused_never_reaches_the_upstream() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    for (line, header, status, reason) in [
        ("POST /v1/messages", "origin: https://page.test", 403, "web pages"),
        ("OPTIONS /v1/messages", "origin: null", 403, "web pages"),
        ("GET /metrics", "sec-fetch-site: cross-site", 403, "web pages"),
        ("GET /metrics", "host: page.test:7878", 403, "localhost"),
        ("POST /v1/messages", "content-length: 67108865", 413, "limit of 64 MiB"),
        ("POST /v1/messages", "x-throughline-project: nonesuch", 400, "`nonesuch`"),
        ("GET /v1/responses", "upgrade: websocket", 426, "not WebSocket"),
        ("GET /throughline/expand/nonesuch", "accept: */*", 404, "nothing is stored"),
        ("GET /throughline/tools/other", "accept: */*", 404, "openai-chat"),
    ] {
        let answer = proxy.send(line, &[header], "").read();
        assert!(answer.status() == status && answer.body.contains(reason), "{header}: {answer:?}");
    }
    assert!(!proxy.has_called());
}

#[test]
fn a_token_is_asked_of_everyone_and_not_passed_on() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::launch(sandbox.command(&["proxy"]).env("THROUGHLINE_PROXY_TOKEN", "sesame"));
    for header in ["accept: */*", "x-throughline-token: sesam", "authorization: Bearer sesame"] {
        assert_eq!(proxy.send("POST /v1/messages", &[header], HELLO).read().status(), 401);
    }
    assert_eq!(proxy.get("/metrics").status(), 401);
    assert_eq!(
        proxy.send("GET /metrics", &["authorization: Bearer sesame"], "").read().status(),
        200
    );
    let headers = ["x-throughline-token: sesame", "host: proxy.test", "sec-fetch-mode: cors"];
    let (seen, answer) = proxy.exchange(&headers, &json!({ "messages": [] }));
    assert_eq!((seen.header("x-throughline-token"), answer.status()), (None, 200));
}

#[test]
fn a_key_is_neither_stored_nor_logged() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    for body in [HELLO.parse().unwrap(), json!({})] {
        let (seen, _) = proxy.exchange(&["authorization: Bearer plain-dummy"], &body);
        assert_eq!(seen.header("authorization"), Some("Bearer plain-dummy"));
    }
    let log = proxy.stop();
    assert!(
        log.contains("warning")
            && !log.contains("plain-dummy")
            && !sandbox.state_holds("plain-dummy")
    );
}

#[test]
fn bad_flags_are_refused_with_a_way_out() {
    let sandbox = Sandbox::new();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let (url, any) =
        (format!("http://{address}"), format!("0.0.0.0:{}", taken.local_addr().unwrap().port()));
    let run = |upstream: &str, flags: &[&str]| {
        sandbox.run(&[&["proxy", "--upstream", upstream], flags].concat())
    };
    run(&url, &["--listen", &any]).exits(1).says("needs a token").says("THROUGHLINE_PROXY_TOKEN");
    run(&url, &["--listen", &address]).exits(1).says("cannot listen").says("--listen");
    run(&url, &["--listen", &address, "--project", "nonesuch"]).exits(1).says("no project");
    run(&url, &["--listen", "7878"]).exits(2).says("127.0.0.1:7878");
    run(&url, &["--listen", &address, "--window", "0"]).exits(2);
    run("api.test", &["--listen", &address]).exits(1).says("https://api.anthropic.com");
    let refused = run(&format!("http://me:plain-dummy@{address}"), &["--listen", &address])
        .exits(1)
        .says("password");
    assert!(!refused.stderr.contains("plain-dummy"));
}
