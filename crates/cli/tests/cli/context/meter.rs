use super::*;
use crate::sandbox::{Finish, Sandbox};

fn at_140_000() -> String {
    Transcript::new("s1").user("Go.").say(140_000).lines()
}

#[test]
fn the_same_tokens_read_differently_on_two_windows_of_one_model() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", at_140_000());
    let occupancy = |window| {
        sandbox.json(&["context", "t.jsonl", "--json", "--window", window])["occupancy"].clone()
    };
    assert_eq!([occupancy("200000"), occupancy("1M")], [0.7, 0.14]);
    sandbox
        .run(&["context", "t.jsonl"])
        .success()
        .says("70%  140,000 of 200,000 tokens (window assumed)");
}

#[test]
fn the_gate_comes_no_later_than_the_host_would_compact() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", at_140_000().replace("claude-opus-4-6", "claude-opus-5-6"));
    assert_eq!(sandbox.json(&["context", "t.jsonl", "--json"])["trigger"], 367_000);
}

#[test]
fn the_window_that_the_host_reported_is_remembered() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.write("t.jsonl", at_140_000());
    let event = json!({
        "hook_event_name": "Stop", "session_id": "s1", "cwd": sandbox.project, "transcript_path": transcript,
        "model": "claude-opus-4-6", "context_window": {"context_window_size": 1_000_000},
    });
    sandbox.command(&["hook", "claude-code"]).finish_with_input(event.to_string()).success();
    let report = sandbox.json(&["context", "--json"]);
    assert_eq!(
        (&report["occupancy"], &report["window_source"]),
        (&json!(0.14), &json!("reported"))
    );
}

#[test]
fn the_report_says_what_fills_the_context_and_how_far_off_the_gate_is() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t.jsonl", Transcript::new("s1").user("Go.").work(20_000, 30).say(50_000).lines());
    let report = sandbox.json(&["context", "t.jsonl", "--json"]);
    assert_eq!(
        [&report["tokens"], &report["tokens_per_step"], &report["steps_left"]],
        [50_000, 1_000, 90]
    );
    let parts = report["composition"].as_object().unwrap();
    assert_eq!(parts.values().filter_map(Value::as_u64).sum::<u64>(), 50_000);
    assert!((24_000..28_000).contains(&parts["tool_output"].as_u64().unwrap()), "{parts:?}");
    sandbox.run(&["context", "t.jsonl"]).says("90 steps left at 1,000 tokens a step");
}

#[test]
fn with_no_file_the_projects_latest_conversation_is_read() {
    let sandbox = Sandbox::new();
    sandbox.run(&["context"]).exits(1).says("no conversation yet");
    let mut transcript = Transcript::new("s1");
    transcript.user("Go.").say(9_000).records[0]["cwd"] = json!(sandbox.project);
    sandbox.write(sandbox.home.join(".claude/projects/p/s1.jsonl"), transcript.lines());
    assert_eq!(sandbox.json(&["context", "--json"])["tokens"], 9_000);
}

#[test]
fn a_models_own_settings_outrank_the_general_ones() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", at_140_000());
    let settings =
        "[context]\ntrigger = 0.8\ncap = 150000\n[context.models.claude-opus]\nwindow = 400000\n";
    sandbox.write("throughline.toml", settings);
    let gate = || {
        ["window", "trigger", "target"]
            .map(|field| sandbox.json(&["context", "t.jsonl", "--json"])[field].clone())
    };
    assert_eq!(gate(), [400_000, 150_000, 64_286]);
    sandbox.write("throughline.toml", format!("{settings}trigger = 0.25\ntarget = 0.1\n"));
    assert_eq!(gate(), [400_000, 100_000, 40_000]);
    sandbox.write("throughline.toml", "[context]\ntrigger = 70\n");
    sandbox.run(&["context", "t.jsonl"]).success().says("throughline.toml:2: expected a share");
}

#[test]
fn the_status_line_joins_another_and_survives_bad_input() {
    let sandbox = Sandbox::new();
    let context = json!({"total_input_tokens": 123_000, "context_window_size": 1_000_000, "used_percentage": 31});
    let status = json!({"session_id": "s1", "context_window": context}).to_string();
    let mut joined = sandbox.command(&["context", "--status-line", "--", "grep", "-o", "s1"]);
    assert_eq!(
        joined.finish_with_input(status).success().stdout,
        "s1 · context 12%, handoff at 70%\n"
    );
    assert_eq!(joined.finish_with_input("s1 {").success().stdout, "s1\n");
}

#[test]
fn bad_input_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", format!("{}oops\n", at_140_000()));
    sandbox.run(&["context", "t.jsonl"]).exits(1).says("t.jsonl:3");
    sandbox.write("m.json", "[\n{\"role\": \"user\",\n]");
    sandbox.run(&["context", "m.json"]).exits(1).says("m.json:3");
    sandbox
        .command(&["context", "-"])
        .finish_with_input("")
        .exits(1)
        .says("standard input is empty");
    sandbox.run(&["context", "t.jsonl", "--window", "0"]).exits(2).says("more than 0 tokens");
}

#[test]
fn a_step_whose_call_is_denied_is_metered_too() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never force-push."]).success();
    let transcript =
        sandbox.write("t.jsonl", Transcript::new("s1").user("Go.").say(20_000).lines());
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": "s1", "cwd": sandbox.project, "transcript_path": transcript,
        "tool_name": "Bash", "tool_input": {"command": "git push -f"},
    });
    sandbox.command(&["hook", "claude-code"]).finish_with_input(event.to_string()).says("deny");
    fs_err::remove_file(transcript).unwrap();
    assert_eq!(sandbox.json(&["context", "--json"])["tokens"], 20_000);
}
