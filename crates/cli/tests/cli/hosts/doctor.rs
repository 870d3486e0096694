use serde_json::json;

use super::*;

/// The level and message of the first finding on a topic, with no host on `PATH`.
#[track_caller]
fn finding(sandbox: &Sandbox, topic: &str) -> (String, String) {
    let outcome = sandbox.command(&["doctor", "--json"]).env("PATH", "").finish();
    let findings: Vec<Value> = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(findings.iter().all(|it| (it["level"] == "ok") == it["fix"].is_null()));
    assert_eq!(outcome.code, Some(findings.iter().any(|it| it["level"] == "fault").into()));
    let found = findings.iter().find(|it| it["topic"] == topic).unwrap();
    (found["level"].as_str().unwrap().into(), found["message"].as_str().unwrap().into())
}

fn connected(host: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--host", host, "--yes"]).success();
    sandbox
}

#[test]
fn hooks_that_never_fire_are_reported_for_every_host() {
    let message =
        json!({ "info": { "role": "user" }, "parts": [{ "type": "text", "text": "Hello." }] });
    for (host, name) in [
        ("claude-code", "UserPromptSubmit"),
        ("codex", "UserPromptSubmit"),
        ("gemini-cli", "BeforeAgent"),
        ("opencode", "chat.message"),
    ] {
        let sandbox = connected(host);
        assert_eq!(finding(&sandbox, "installed").0, "ok");
        assert_eq!(finding(&sandbox, "fired").0, "warning");
        let session = json!({ "id": "s1", "directory": sandbox.project });
        let fields = match host {
            "opencode" => {
                json!({ "session": session, "root_session": "s1", "messages": [message] })
            }
            _ => json!({ "prompt": "Hello." }),
        };
        answer(&sandbox, host, &event(&sandbox, name, fields));
        assert_eq!(finding(&sandbox, "fired").0, "ok", "{host}");
    }
}

#[test]
fn a_prompt_in_the_hosts_history_that_no_hook_saw_is_a_fault() {
    let sandbox = connected("claude-code");
    answer(&sandbox, "claude-code", &prompt(&sandbox, "s1", "Hello."));
    for (time, level) in [("2026-03-02T09:00:01Z", "ok"), ("2026-03-02T11:00:00Z", "fault")] {
        let record = json!({
            "type": "user", "sessionId": "s1", "cwd": sandbox.project, "timestamp": time,
            "message": { "role": "user", "content": "Hello." },
        });
        sandbox.write("../.claude/projects/any/s1.jsonl", format!("{record}\n"));
        assert_eq!(finding(&sandbox, "fired").0, level);
    }
}

#[test]
fn hooks_that_are_removed_or_switched_off_are_faults() {
    let sandbox = connected("claude-code");
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(finding(&sandbox, "installed").0, "fault");
    assert_eq!(finding(&sandbox, "trusted").0, "fault");
}

#[test]
fn the_handoff_point_follows_the_gate() {
    let sandbox = connected("claude-code");
    let expected = "the handoff comes at 140,000 of 200,000 or 367,000 of 1,000,000 tokens";
    assert_eq!(finding(&sandbox, "handoff").1, expected);
    sandbox.write("throughline.toml", "[context]\ncap = 150000\n");
    assert_eq!(finding(&sandbox, "handoff").1, expected.replace("367", "150"));
}

#[test]
fn the_gate_is_named_only_where_codex_reads_it() {
    let sandbox = connected("codex");
    let (level, message) = finding(&sandbox, "handoff");
    assert!(level == "warning" && message.contains("does not trust this folder"), "{message}");

    let path = sandbox.home.join(".codex/config.toml");
    let trust = format!("\n[projects.{:?}]\ntrust_level = \"trusted\"\n", sandbox.project);
    sandbox.write(&path, fs_err::read_to_string(&path).unwrap() + &trust);
    assert!(finding(&sandbox, "handoff").1.starts_with("the handoff comes at"));

    fs_err::remove_file(sandbox.project.join(".codex/config.toml")).unwrap();
    assert!(finding(&sandbox, "handoff").1.contains("do not hold the gate"));
    sandbox.run(&["init", "--user", "--host", "codex", "--yes"]).success();
    assert!(finding(&sandbox, "handoff").1.starts_with("the handoff comes at"));
}

#[test]
fn a_version_that_was_not_tested_is_named() {
    let sandbox = connected("codex");
    let codex = sandbox.home.join("bin/codex");
    sandbox.write("../bin/script", "#!/bin/sh\necho codex-cli 9.9.9\n");
    // A file that this process had open for writing may not be executable yet.
    sandbox.program("install").arg(codex.with_file_name("script")).arg(&codex).finish().success();
    let mut doctor = sandbox.command(&["doctor"]);
    doctor
        .env("PATH", codex.parent().unwrap())
        .finish()
        .success()
        .says("9.9.9 is not the one tested");
}

#[test]
fn a_damaged_store_and_what_hooks_logged_about_it_are_reported() {
    let sandbox = connected("codex");
    for name in ["store.db", "store.db-wal"] {
        sandbox.write(sandbox.state.join(name), "not a database".repeat(99));
    }
    for _ in 0..2 {
        answer(&sandbox, "codex", &prompt(&sandbox, "s1", "Hello."));
    }
    assert_eq!(finding(&sandbox, "store").0, "fault");
    assert!(finding(&sandbox, "log").1.starts_with("a codex hook failed 2 times"));
    sandbox.run(&["uninstall", "--yes"]).success();
    assert!(!sandbox.home.join(".codex").exists());
}
