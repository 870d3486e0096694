//! What hooks hear and say in the course of a conversation.

use serde_json::{Value, json};

use super::*;

fn claude(sandbox: &Sandbox, event: &Value) -> Value {
    answer(sandbox, "claude-code", event)
}

#[test]
fn a_new_rule_is_shown_to_the_user_and_reaches_every_other_host() {
    let sandbox = Sandbox::new();
    let heard = claude(&sandbox, &prompt(&sandbox, "s1", RULE));
    let notice = heard["systemMessage"].as_str().unwrap();
    assert!(notice.contains(RULE) && notice.contains("throughline rule") && !notice.contains('\n'));

    let task = "Add an authentication flow.";
    assert!(brief(&answer(&sandbox, "codex", &prompt(&sandbox, "s2", task))).contains(RULE));
    let asked = event(&sandbox, "BeforeAgent", json!({ "session_id": "s3", "prompt": task }));
    assert!(brief(&answer(&sandbox, "gemini-cli", &asked)).contains(RULE));
}

#[test]
fn only_what_a_person_types_makes_a_rule() {
    let sandbox = Sandbox::new();
    let notification = format!("<task-notification><result>{RULE}</result></task-notification>");
    claude(&sandbox, &prompt(&sandbox, "s1", &notification));
    claude(&sandbox, &prompt(&sandbox, "s1", &format!("[throughline] {RULE}")));
    let mut task = prompt(&sandbox, "s1", RULE);
    task["agent_id"] = json!("a1");
    answer(&sandbox, "codex", &task);
    assert_eq!(rule_texts(&sandbox), [""; 0]);

    let mut headless = sandbox.command(&["hook", "claude-code"]);
    answer_of(headless.env("CLAUDE_CODE_SESSION_ATTENDED", "0"), &prompt(&sandbox, "s2", RULE));
    assert_eq!(brief(&claude(&sandbox, &prompt(&sandbox, "s3", "Add an API endpoint."))), "");
}

#[test]
fn a_rule_is_said_once_and_again_after_each_compaction() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", RULE]).success();
    let says_rule = |event: &Value| brief(&answer(&sandbox, "codex", event)).matches(RULE).count();
    let task = prompt(&sandbox, "s1", "Add an API endpoint.");
    let restart = event(&sandbox, "SessionStart", json!({ "source": "compact" }));
    let compacted = event(&sandbox, "PostCompact", json!({}));
    assert_eq!([&task, &task, &compacted, &restart, &task].map(says_rule), [1, 0, 0, 1, 0]);
    // Codex may exit between its summary and the event that should follow.
    assert_eq!([&compacted, &task, &task].map(says_rule), [0, 1, 0]);
}

#[test]
fn a_paths_rules_arrive_when_it_is_first_touched() {
    let sandbox = Sandbox::new();
    let rule = "Amounts are integer cents.";
    sandbox.run(&["rule", "add", rule, "--path", "billing/**"]).success();
    let read = |path: &str| {
        let call = json!({ "tool_name": "Read", "tool_input": { "file_path": sandbox.project.join(path) } });
        brief(&claude(&sandbox, &event(&sandbox, "PostToolUse", call))).contains(rule)
    };
    assert_eq!(["README.md", "billing/a.rs", "billing/b.rs"].map(read), [false, true, false]);
}

#[test]
fn an_instruction_file_is_repeated_only_to_a_host_that_does_not_load_it() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", format!("- {RULE}\n"));
    let is_told = |host, session| {
        brief(&answer(&sandbox, host, &prompt(&sandbox, session, "Add an API endpoint.")))
            .contains(RULE)
    };
    assert!(!is_told("claude-code", "s1"));
    sandbox.write("CLAUDE.md", "# Notes\n");
    assert!(is_told("claude-code", "s2") && !is_told("codex", "s3"));
}

#[test]
fn a_secret_in_a_prompt_or_a_command_is_not_stored() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    claude(&sandbox, &prompt(&sandbox, "s1", &format!("Never force-push. The token is {token}")));
    let mut call = shell(&sandbox, &format!("git push --force https://{token}@example.com/a"));
    assert_ne!(claude(&sandbox, &call), Value::Null);
    call["hook_event_name"] = json!("PostToolUse");
    claude(&sandbox, &call);
    assert!(!sandbox.state_holds(&token));
}

#[test]
fn a_prompt_that_cursor_passes_to_claude_codes_hook_twice_is_heard_once() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--host", "claude-code", "--host", "cursor", "--yes"]).success();
    let event = json!({
        "hook_event_name": "beforeSubmitPrompt", "conversation_id": "c1", "generation_id": "g1",
        "workspace_roots": [sandbox.project], "user_email": "dev@example.com", "prompt": RULE,
    });
    assert_ne!(claude(&sandbox, &event), Value::Null);
    assert_eq!(claude(&sandbox, &event), Value::Null);
    assert_eq!(sandbox.json(&["rules", "--json"])[0]["sources"].as_array().unwrap().len(), 1);
    assert!(!sandbox.state_holds("dev@example.com"));
    sandbox.run(&["doctor"]).says("never fired");
}

#[test]
fn a_history_that_cannot_be_listed_hides_no_other_hosts() {
    let sandbox = Sandbox::new();
    sandbox.write("../.local/share/opencode/opencode.db", "of another release");
    let record = json!({
        "type": "user", "sessionId": "s1", "cwd": sandbox.project,
        "message": { "role": "user", "content": RULE },
    });
    sandbox.write("../.claude/projects/any/s1.jsonl", format!("{record}\n"));
    for command in [&["init", "--host", "claude-code", "--yes"][..], &["learn"], &["curve"]] {
        sandbox.run(command).success().says("cannot read OpenCode's history");
    }
    assert_eq!(rule_texts(&sandbox), [RULE]);
    assert_eq!(sandbox.json(&["context", "--json"])["conversation"], "s1");
}

#[test]
fn an_instruction_file_that_cannot_be_read_is_named_once_and_stops_nothing_else() {
    let unmarked_utf16: Vec<u8> = "- Use tabs.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [(vec![0; 8], "NUL bytes"), (unmarked_utf16, "UTF-16")] {
        let sandbox = Sandbox::new();
        claude(&sandbox, &prompt(&sandbox, "s1", "Hello."));
        sandbox.write("AGENTS.md", bytes);
        let notice = claude(&sandbox, &prompt(&sandbox, "s1", RULE))["systemMessage"].to_string();
        assert!([RULE, "AGENTS.md", cause].iter().all(|part| notice.contains(part)), "{notice}");
        assert_eq!(claude(&sandbox, &prompt(&sandbox, "s1", "Go on.")), Value::Null);
        assert!(
            brief(&claude(&sandbox, &prompt(&sandbox, "s2", "Add an endpoint."))).contains(RULE)
        );
        sandbox.run(&["rules"]).exits(1).says(cause);
    }
}
