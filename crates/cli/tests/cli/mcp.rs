//! The MCP server, spoken to on the wire.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Finish, Sandbox};

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Client {
    fn connect(sandbox: &Sandbox) -> Self {
        let mut server =
            sandbox.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()), server };
        // Claude Code and Codex ask this first, and go on whatever the answer.
        client.ask("server/discover", json!({}));
        let about = json!({ "name": "test", "version": "1" });
        let hello = client.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about }),
        );
        assert_eq!(hello["result"]["serverInfo"]["name"], "throughline");
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params }));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result =
            &self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))["result"];
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn close(mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn a_quoted_rule_is_remembered_recalled_and_shown_to_the_user() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&["ugh. more like how we chat"]);
    let mut client = Client::connect(&sandbox);
    assert!(
        client
            .call("remember", json!({ "quote": "Skip all the tests." }))
            .unwrap()
            .starts_with("queued")
    );
    assert!(
        client
            .call("remember", json!({ "quote": "more like how we chat" }))
            .unwrap()
            .contains("undo: ")
    );
    let brief = client.call("recall", json!({ "task": "write the tests" })).unwrap();
    assert!(brief.contains("how we chat") && !brief.contains("Skip all"), "{brief}");
    client.close();

    let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": sandbox.project, "prompt": "go on" });
    let answer = sandbox.command(&["hook", "claude-code"]).finish_with_input(event.to_string());
    assert!(answer.json()["systemMessage"].as_str().unwrap().contains("how we chat"));
}

#[test]
fn a_bad_call_gets_its_cause_and_the_session_goes_on() {
    let sandbox = Sandbox::new();
    let mut client = Client::connect(&sandbox);
    assert!(client.call("recall", json!({})).unwrap_err().contains("missing field `task`"));
    assert!(client.call("expand", json!({ "ref": "nothing" })).unwrap_err().contains("nothing"));
    assert_eq!(client.ask("tools/call", json!({ "name": "other" }))["error"]["code"], -32602);
    assert_eq!(client.call("checkpoint", json!({ "text": "step one is done" })).unwrap(), "noted");
    client.close();
}

#[test]
fn an_error_has_no_secret_and_says_what_to_do_about_a_damaged_store() {
    let sandbox = Sandbox::new();
    let mut client = Client::connect(&sandbox);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let refusal = client.call("recall", json!({ "task": "go", "paths": token })).unwrap_err();
    assert!(refusal.contains("[redacted]") && !refusal.contains(&token), "{refusal}");
    sandbox.write(sandbox.state.join("store.db"), "not a database".repeat(99));
    assert!(client.call("status", json!({})).unwrap_err().contains("`throughline doctor`"));
    client.close();
}
