use super::HELLO;
use super::wire::Proxy;
use crate::sandbox::Sandbox;

#[test]
fn a_request_and_its_error_pass_unchanged() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    for (status, code) in [("429 Too Many Requests", 429), ("500 Internal Server Error", 500)] {
        let headers =
            ["anthropic-beta: a,b", "x-api-key: dummy", "x-throughline-conversation: one"];
        let mut client = proxy.send("POST /v1/messages?beta=true", &headers, HELLO);
        let mut upstream = proxy.accept();
        let seen = upstream.read();
        assert_eq!((&*seen.line, &*seen.body), ("POST /v1/messages?beta=true HTTP/1.1", HELLO));
        assert_eq!(
            (seen.header("anthropic-beta"), seen.header("x-api-key")),
            (Some("a,b"), Some("dummy"))
        );
        assert_eq!(seen.header("x-throughline-conversation"), None);

        upstream.answer(status, &["retry-after: 7"], "slow down");
        let answer = client.read();
        assert_eq!(
            (answer.status(), answer.header("retry-after"), &*answer.body),
            (code, Some("7"), "slow down")
        );
    }
    assert_eq!(proxy.stop(), "");
}

#[test]
fn other_routes_pass_unchanged() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    for (line, body) in [
        ("GET /v1/models?limit=2", ""),
        ("POST /v1/messages/batches", HELLO),
        ("DELETE /v1/responses/1", ""),
    ] {
        let mut client = proxy.send(line, &["accept-encoding: br"], body);
        let mut upstream = proxy.accept();
        let seen = upstream.read();
        assert_eq!((seen.header("accept-encoding"), &*seen.body), (Some("br"), body));
        assert_eq!(seen.line, format!("{line} HTTP/1.1"));
        upstream.answer("200 OK", &["content-encoding: br"], "packed");
        let answer = client.read();
        assert_eq!((answer.header("content-encoding"), &*answer.body), (Some("br"), "packed"));
        assert_eq!(answer.header("x-throughline-occupancy"), None);
    }
}

#[test]
fn each_chunk_arrives_before_the_next_is_sent() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "1000"]);
    let (mut client, mut upstream) =
        (proxy.send("POST /v1/chat/completions", &[], HELLO), proxy.accept());
    upstream.read();
    upstream.begin_stream();
    assert_eq!(client.read().header("x-throughline-window"), Some("1000"));
    for chunk in
        [": ping\n\n", "data: {\"usage\":{\"prompt_", "tokens\":400}}\n\n", "data: [DONE]\n\n"]
    {
        upstream.write_chunk(chunk);
        assert_eq!(client.read_chunk().unwrap(), chunk);
    }
    assert!(proxy.get("/metrics").body.contains("throughline_last_occupancy{mode=\"edit\"} 0.4\n"));
    upstream.write_chunk("");
    assert_eq!(client.read_chunk().unwrap(), "");
}

#[test]
fn a_cut_stream_reaches_the_client_as_one() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    for _ in 0..20 {
        let (mut client, mut upstream) =
            (proxy.send("POST /v1/messages", &[], HELLO), proxy.accept());
        upstream.read();
        upstream.begin_stream();
        upstream.write_chunk("data: {}\n\n");
        drop(upstream);
        assert_eq!(client.read().status(), 200);
        assert_eq!(
            (client.read_chunk().as_deref(), client.read_chunk()),
            (Some("data: {}\n\n"), None)
        );
    }
}

#[test]
fn a_client_that_leaves_cancels_the_call() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    for has_begun in [false, true] {
        let (mut client, mut upstream) =
            (proxy.send("POST /v1/messages", &[], HELLO), proxy.accept());
        upstream.read();
        if has_begun {
            upstream.begin_stream();
            client.read();
        }
        drop(client);
        assert_eq!(upstream.read_chunk(), None);
    }
}

#[test]
fn a_redirect_is_passed_back_and_not_followed() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    let (mut client, mut upstream) = (proxy.send("GET /v1/models", &[], ""), proxy.accept());
    upstream.read();
    upstream.answer("307 Temporary Redirect", &["location: /elsewhere"], "");
    let answer = client.read();
    assert_eq!((answer.status(), answer.header("location")), (307, Some("/elsewhere")));
    assert!(!proxy.has_called());
}

#[test]
fn an_upstream_that_hangs_up_is_a_bad_gateway() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    let mut client = proxy.send("POST /v1/messages?key=dummy-key", &[], HELLO);
    proxy.accept().read();
    let answer = client.read();
    assert_eq!(answer.status(), 502);
    assert!(
        answer.body.contains("did not answer") && !answer.body.contains("dummy-key"),
        "{answer:?}"
    );
}

#[test]
fn a_body_that_we_cannot_read_goes_through_and_the_fault_is_logged() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "200k"]);
    for headers in [&[][..], &["content-encoding: zstd"]] {
        let (mut client, mut upstream) =
            (proxy.send("POST /v1/responses", headers, "{ half"), proxy.accept());
        assert_eq!(upstream.read().body, "{ half");
        upstream.answer("400 Bad Request", &[], "");
        assert_eq!(client.read().status(), 400);
    }
    assert!(proxy.get("/metrics").body.contains("throughline_faults_total{mode=\"edit\"} 2\n"));
    insta::assert_snapshot!(proxy.stop(), @r"
    warning: a request went through unchanged: its body is not JSON of the API's shape: key must be a string at line 1 column 3
    warning: a request went through unchanged: its body is compressed
    ");
}
