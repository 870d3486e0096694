use serde_json::{Value, json};

use super::wire::Proxy;
use crate::sandbox::Sandbox;

const WINDOW: [&str; 2] = ["--window", "10000"];

/// A request after `steps` steps of about a tenth of the window each.
fn history(steps: usize) -> Value {
    let step = |number: usize| {
        let (id, output) =
            (format!("call_{number}"), format!("all is well in part {number}\n").repeat(120));
        let function =
            json!({ "name": "bash", "arguments": format!(r#"{{"command":"cat {number}"}}"#) });
        [
            json!({ "role": "assistant", "tool_calls": [{ "id": id, "type": "function", "function": function }] }),
            json!({ "role": "tool", "tool_call_id": id, "content": output }),
        ]
    };
    let prompt = json!({ "role": "user", "content": "Read every part." });
    json!({ "model": "test", "messages": Vec::from_iter([prompt].into_iter().chain((0..steps).flat_map(step))) })
}

#[test]
fn a_handoff_outlives_a_kill_and_shows_in_headers_metrics_and_commands() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &WINDOW);
    let (steps, (seen, answer)) = (0..12)
        .map(|steps| (steps, proxy.exchange(&[], &history(steps))))
        .find(|(_, (_, answer))| answer.header("x-throughline-action") == Some("handoff"))
        .unwrap();
    let figure = |name| answer.header(name).unwrap().parse::<f64>().unwrap();
    assert_eq!(figure("x-throughline-tokens"), (seen.body.len() / 3) as f64);
    assert!((0.05..0.35).contains(&figure("x-throughline-occupancy")));
    let metrics = proxy.get("/metrics").body;
    assert!(metrics.contains("throughline_handoffs_total{mode=\"edit\"} 1\n"), "{metrics}");
    let saved = figure("x-throughline-tokens-saved");
    assert!(
        saved > 3_000.0
            && metrics
                .contains(&format!("throughline_tokens_saved_total{{mode=\"edit\"}} {saved}\n"))
    );
    assert!(proxy.stop().contains("handed off from"));

    let proxy = Proxy::start(&sandbox, &WINDOW);
    let (next, _) = proxy.exchange(&[], &history(steps + 1));
    assert!(next.body.starts_with(seen.body.strip_suffix("]}").unwrap()));

    let id = answer.header("x-throughline-conversation").unwrap();
    assert_eq!(sandbox.json(&["context", "--json"])["tokens"], next.body.len() / 3);
    sandbox.run(&["context", "--json"]).says(id);
    assert_eq!(sandbox.json(&["curve", "--json"])["models"][0]["steps"], steps + 2);
}

#[test]
fn what_a_handoff_dropped_can_be_fetched_by_a_tool() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &WINDOW);
    let (seen, _) = proxy.exchange(&[], &history(12));
    let expand =
        |reference: &str| proxy.get(&format!("/throughline/expand/{}", &reference[..8])).body;
    let index = expand(seen.body.split_once("dropped steps is ").unwrap().1);
    let step = index.lines().find(|line| line.contains("cat 3")).unwrap();
    assert_eq!(expand(step).matches("all is well in part 3\n").count(), 120);
    let tools: Value = proxy.get("/throughline/tools/openai-chat").body.parse().unwrap();
    assert_eq!(tools[0]["function"]["name"], "throughline_expand");
    assert!(proxy.get("/throughline/search?query=part+3").body.contains("| all is well in part 3"));
    assert!(proxy.get("/throughline/tools/anthropic/search").body.contains("throughline_search"));
}

#[test]
fn observing_forwards_every_byte_and_tells_what_it_would_do() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &["--window", "10000", "--observe"]);
    let (seen, answer) = proxy.exchange(&[], &history(12));
    assert_eq!(seen.body, history(12).to_string());
    assert_eq!(answer.header("x-throughline-action"), Some("would-handoff"));
    assert!(proxy.stop().contains("would hand off from"));
}

#[test]
fn a_flag_a_variable_or_a_header_names_the_project() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never read the secrets folder."]).success();
    let has_rule = |proxy: Proxy, headers: &[&str]| {
        proxy.exchange(headers, &history(0)).0.body.contains("Never read")
    };
    let by_folder = format!("x-throughline-project: {}", sandbox.project.display());
    assert!(!has_rule(Proxy::start(&sandbox, &[]), &[]));
    assert!(has_rule(Proxy::start(&sandbox, &["--project", "."]), &[]));
    assert!(has_rule(Proxy::start(&sandbox, &[]), &[&by_folder]));

    let named = |arguments: &[&str]| {
        let mut command = sandbox.command(arguments);
        command.env("THROUGHLINE_PROJECT", "shop").current_dir(&sandbox.home);
        command
    };
    assert!(named(&["rule", "add", "Never read the orders."]).output().unwrap().status.success());
    assert!(has_rule(Proxy::launch(&mut named(&["proxy"])), &[]));
    assert!(has_rule(Proxy::start(&sandbox, &[]), &["x-throughline-project: shop"]));
}

#[test]
fn a_forgotten_rule_leaves_the_records_of_a_running_proxy() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never mention \"Zebrafish\" in any part."]).success();
    sandbox.run(&["project", "name", "shop"]).success();
    let proxy = Proxy::start(&sandbox, &[&WINDOW[..], &["--project", "shop"]].concat());
    for steps in [0, 12] {
        assert!(proxy.exchange(&[], &history(steps)).0.body.contains("Zebrafish"));
    }
    sandbox.forget("Zebrafish");
    assert_eq!(proxy.exchange(&[], &history(13)).1.status(), 200);
    assert!(!sandbox.state_holds("Zebrafish"));
}

/// The same history, for Anthropic's API.
fn messages(steps: usize) -> Value {
    let step = |number: usize| {
        let (id, output) =
            (format!("call_{number}"), format!("all is well in part {number}\n").repeat(120));
        [
            json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": "pay", "input": { "n": "NUMBER" } }] }),
            json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": output }] }),
        ]
    };
    let prompt = json!({ "role": "user", "content": "Read every part." });
    json!({ "model": "new-model", "messages": Vec::from_iter([prompt].into_iter().chain((0..steps).flat_map(step))) })
}

/// What the upstream sees of a request, which it answers with `{}`.
fn pass(proxy: &Proxy, path: &str, body: &str) -> String {
    let mut client = proxy.send(&format!("POST {path}"), &[], body);
    let mut upstream = proxy.accept();
    let seen = upstream.read();
    upstream.answer("200 OK", &[], "{}");
    client.read();
    seen.body
}

#[test]
fn odd_json_is_handed_off_and_what_is_kept_keeps_its_spelling() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &WINDOW);
    let body = messages(12).to_string().replace("\"NUMBER\"", "25000000000000000001");
    let body = body.replace("part 11", r"part \ud83d");
    let seen = pass(&proxy, "/v1/messages", &body);
    assert!(
        seen.contains("Handoff.")
            && seen.ends_with(&body[body.rfind("{\"role\":\"assistant").unwrap()..]),
        "{seen}"
    );
    assert!(!seen.contains("e+19"));

    sandbox.write("body.json", &body);
    sandbox
        .run(&["handoff", "body.json", "--window", "10000", "--json"])
        .says(r#"{"n":25000000000000000001}"#);
}

#[test]
fn tokens_are_counted_as_they_would_be_sent() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &WINDOW);
    pass(&proxy, "/v1/messages", &messages(12).to_string());
    let counted = pass(&proxy, "/v1/messages/count_tokens", &messages(13).to_string());
    assert!(counted.contains("Handoff."));
    assert_eq!(pass(&proxy, "/v1/messages", &messages(13).to_string()), counted);
}

#[test]
fn the_upstream_is_asked_for_a_window_once_and_corrects_it_by_refusing() {
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&sandbox, &[]);
    let mut client =
        proxy.send("POST /v1/messages", &["x-api-key: dummy"], &messages(1).to_string());
    let mut upstream = proxy.accept();
    let asked = upstream.read();
    assert!(
        asked.line.starts_with("GET /v1/models/new-model ") && asked.header("x-api-key").is_some()
    );
    upstream.answer("200 OK", &[], r#"{"max_input_tokens":500000}"#);
    let mut upstream = proxy.accept();
    upstream.read();
    upstream.answer("200 OK", &[], "{}");
    assert_eq!(client.read().header("x-throughline-window"), Some("500000"));

    let mut client = proxy.send("POST /v1/messages", &[], &messages(12).to_string());
    let mut upstream = proxy.accept();
    assert!(!upstream.read().body.contains("Handoff."));
    upstream.answer(
        "400 Bad Request",
        &[],
        r#"{"error":{"message":"prompt is too long: 13000 tokens > 10000 maximum"}}"#,
    );
    let mut upstream = proxy.accept();
    assert!(upstream.read().body.len() < 3 * 3_000);
    upstream.answer("200 OK", &[], "{}");
    let answer = client.read();
    assert_eq!((answer.status(), answer.header("x-throughline-window")), (200, Some("10000")));
}
