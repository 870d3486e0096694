use super::*;
use crate::sandbox::{Finish, Sandbox};

const RULE: &str = "Never expose internal database IDs in API responses.";

fn hand_off(sandbox: &Sandbox, history: &impl ToString, window: &str) -> Value {
    sandbox
        .command(&["handoff", "-", "--json", "--window", window])
        .finish_with_input(history.to_string())
        .json()
}

fn steps(count: usize, tag: usize) -> impl Iterator<Item = Value> {
    (0..count).flat_map(move |step| {
        let id = format!("c{tag}_{step}");
        let function = json!({"name": "write_file", "arguments": json!({"path": format!("{id}.rs")}).to_string()});
        [
            json!({"role": "assistant", "content": null, "tool_calls": [{"id": id, "function": function}]}),
            json!({"role": "tool", "tool_call_id": id, "content": format!("output of {id}\n{}", filler())}),
        ]
    })
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

#[test]
fn a_request_body_falls_from_seventy_percent_to_thirty() {
    let sandbox = Sandbox::new();
    let system = json!({"role": "system", "content": "Be brief."});
    let messages: Value = [system.clone(), user(RULE)].into_iter().chain(steps(70, 0)).collect();
    let after = hand_off(&sandbox, &json!({"model": "gpt-5", "messages": messages}), "100000");
    assert_eq!((&after["dialect"], &after["messages"][0]), (&json!("openai-chat"), &system));
    sandbox.write("after.json", after["messages"].to_string());
    assert!(
        sandbox.json(&["context", "after.json", "--json"])["tokens"].as_u64().unwrap() <= 30_000
    );
}

#[test]
fn ten_handoffs_of_its_own_output_lose_nothing_of_the_first() {
    let sandbox = Sandbox::new();
    let opening =
        [user("Build the API."), json!({"role": "assistant", "content": "Sure."}), user(RULE)];
    let mut history = opening.to_vec();
    for round in 0..10 {
        history.extend(steps(8, round));
        history = hand_off(&sandbox, &Value::from(history), "16000")["messages"]
            .as_array()
            .unwrap()
            .clone();
    }
    let text = history[0]["content"].as_str().unwrap();
    assert!(
        text.contains(&format!("<user>\n{RULE}\n</user>")) && text.contains("- c0_0.rs"),
        "{text}"
    );
    assert_eq!(text.matches("Handoff.").count(), 1);

    let index = sandbox
        .run(&["expand", &text.split_once("dropped steps is ").unwrap().1[..8]])
        .success()
        .stdout;
    let first_write = index.lines().find(|line| line.contains("c0_0.rs")).unwrap();
    sandbox.run(&["expand", &first_write[..8]]).success().says("output of c0_0");
}

#[test]
fn a_transcript_is_rebuilt_from_before_its_ten_compactions() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("s1");
    transcript.user("Build the API.").say(5_000).user(RULE);
    for _ in 0..10 {
        transcript.work(6_000, 8).record(json!({"type": "system", "subtype": "compact_boundary"}));
        let summary = json!({"role": "user", "content": "A garbled_summary of it all."});
        transcript.record(json!({"type": "user", "isCompactSummary": true, "message": summary}));
    }
    let after = hand_off(&sandbox, &transcript.work(6_000, 8).lines(), "40000");
    let text = after["messages"][0]["content"][0]["text"].as_str().unwrap();
    assert!(text.contains(&format!("<user at=\"2026-03-01 10:00Z\">\n{RULE}")), "{text}");
    assert!(!after.to_string().contains("garbled_summary"));
    let [.., call, result] = &after["messages"].as_array().unwrap()[..] else { panic!("{after}") };
    assert_eq!(call["content"][0]["id"], result["content"][0]["tool_use_id"]);
}

#[test]
fn a_context_that_was_just_compacted_does_not_grow_back() {
    let mut transcript = Transcript::new("s1");
    transcript
        .user("Go.")
        .work(5_000, 80)
        .record(json!({"type": "system", "subtype": "compact_boundary"}));
    let after = hand_off(&Sandbox::new(), &transcript.work(8_000, 10).lines(), "200000");
    assert!(
        after["tokens_after"].as_u64() < after["tokens_before"].as_u64(),
        "{}",
        after["tokens_after"]
    );
}

#[test]
fn stored_rules_lead_and_replaced_ones_are_marked_as_past() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", RULE]).success();
    let history = [user("Always use npm.")].into_iter().chain(steps(10, 0));
    let history: Value =
        history.chain([user("Use pnpm from now on.")]).chain(steps(10, 1)).collect();
    let after = hand_off(&sandbox, &history, "28000");
    let (rules, rest) = after["text"].as_str().unwrap().split_once("## Task at hand").unwrap();
    assert!(
        rules.contains(RULE) && rules.contains("Use pnpm") && !rules.contains("Always use npm"),
        "{rules}"
    );
    assert!(rest.contains("(Past: \"Always use npm.\" no longer holds"), "{rest}");
}

#[test]
fn a_fixed_prefix_that_crowds_out_the_target_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", Transcript::new("s1").user("Go.").work(80_000, 60).lines());
    let outcome =
        sandbox.run(&["handoff", "t.jsonl", "--json"]).says("alone fill 40% of the window");
    assert!(outcome.json()["tokens_after"].as_u64().unwrap() <= 95_000);
}

#[test]
fn a_history_shorter_than_its_handoff_is_left_as_it_is() {
    let history = json!([user("Hi"), {"role": "assistant", "content": "Hello"}, user("Bye")]);
    assert_eq!(hand_off(&Sandbox::new(), &history, "200000")["messages"], history);
}

#[test]
fn a_secret_in_a_dropped_step_is_not_stored() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let mut transcript = Transcript::new("s1");
    transcript
        .user(&format!("Use {secret}"))
        .step(900, &format!("marker {secret}"), false)
        .work(1_000, 20);
    assert!(!hand_off(&sandbox, &transcript.lines(), "30000").to_string().contains(&secret));
    assert!(sandbox.state_holds("marker [redacted]") && !sandbox.state_holds(&secret));
}

#[test]
fn an_unknown_reference_is_an_error() {
    Sandbox::new().run(&["expand", "abcd1234"]).exits(1).says("nothing is stored under `abcd1234`");
}

#[test]
fn with_no_file_the_projects_latest_conversation_is_shortened() {
    let sandbox = Sandbox::new();
    sandbox.run(&["handoff"]).exits(1).says("no conversation yet");
    let mut transcript = Transcript::new("s1");
    transcript.user("Port the parser.").work(100_000, 40).records[0]["cwd"] =
        json!(sandbox.project);
    sandbox.write(sandbox.home.join(".claude/projects/p/s1.jsonl"), transcript.lines());
    sandbox.run(&["handoff"]).success().says("Port the parser.");
}

#[test]
fn files_that_subagents_changed_are_listed() {
    let sandbox = Sandbox::new();
    let call = json!({"type": "tool_use", "id": "t1", "name": "Write", "input": {"file_path": "theirs.rs"}});
    let result = json!({"type": "tool_result", "tool_use_id": "t1", "content": "ok"});
    let mut subagent = Transcript::new("s1");
    subagent.reply(900, call).record(json!({"type": "user", "message": {"content": [result]}}));

    let mut parent = Transcript::new("s1");
    sandbox.write("new.jsonl", parent.user("Go.").work(1_000, 20).lines());
    sandbox.write("new/subagents/agent-a1.jsonl", subagent.lines());
    for record in subagent.records {
        parent.record(
            json!({"type": "progress", "data": {"type": "agent_progress", "message": record}}),
        );
    }
    sandbox.write("old.jsonl", parent.lines());
    for file in ["new.jsonl", "old.jsonl"] {
        sandbox.run(&["handoff", file]).success().says("- theirs.rs (by a subagent)");
    }
}

#[test]
fn a_compaction_well_before_the_gate_is_sized_for_the_window_that_it_reveals() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--host", "claude-code", "--yes"]).success();
    let mut transcript = Transcript::new("s1");
    let path =
        sandbox.write("t.jsonl", transcript.user(&filler().repeat(60)).work(60_000, 5).lines());
    let event = json!({
        "hook_event_name": "session.compact", "session_id": "s1", "cwd": sandbox.project, "trigger": "auto",
        "transcript_path": path, "context_window": {"context_window_size": 1_000_000, "total_input_tokens": 64_000},
    });
    let answer =
        sandbox.command(&["hook", "claude-code"]).finish_with_input(event.to_string()).json();
    assert!(answer["handoff"].as_str().unwrap().contains("characters left out"));
}

#[test]
fn half_an_emoji_stops_no_hook_and_no_log() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--host", "claude-code", "--yes"]).success();
    let log = r#"{"role": "user", "content": "Never force-push."}, {"role": "assistant", "content": "\ud83d"}"#;
    sandbox.write("array.json", format!("[{log}]"));
    sandbox.write("lines.jsonl", log.replace("}, ", "}\n"));
    for file in ["array.json", "lines.jsonl"] {
        sandbox.run(&["learn", file]).success();
        sandbox.run(&["context", file]).success();
    }
    let call = json!({
        "hook_event_name": "PreToolUse", "session_id": "s1", "cwd": sandbox.project,
        "tool_name": "Bash", "tool_input": {"command": "git push -f # HALF"},
    });
    let call = call.to_string().replace("HALF", r"\ud83d");
    sandbox.command(&["hook", "claude-code"]).finish_with_input(call).says("deny");
}

#[test]
fn doctor_says_that_no_handoff_comes_while_compaction_is_off() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--host", "claude-code", "--yes"]).success();
    for (settings, cause) in [
        (json!({"autoCompactEnabled": false}), "autoCompactEnabled"),
        (json!({"env": {"DISABLE_AUTO_COMPACT": "1"}}), "DISABLE_AUTO_COMPACT"),
    ] {
        sandbox.write(".claude/settings.json", settings.to_string());
        sandbox.run(&["doctor"]).says("no handoff comes").says(cause);
    }
}
