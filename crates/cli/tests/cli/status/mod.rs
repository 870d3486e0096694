use serde_json::{Value, json};

use crate::sandbox::{Finish, Sandbox};

fn status(sandbox: &Sandbox) -> Value {
    sandbox.json(&["status", "--json"])
}

fn hook(sandbox: &Sandbox, mut payload: Value) {
    payload["cwd"] = json!(sandbox.project);
    sandbox.command(&["hook", "claude-code"]).finish_with_input(payload.to_string()).success();
}

fn prompt(sandbox: &Sandbox, session: &str, text: &str) {
    hook(
        sandbox,
        json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text}),
    );
}

#[test]
fn a_new_project_has_every_field() {
    let expected = json!({
        "week": {},
        "paused_until": null,
        "waivers": [],
        "holds": [],
        "hosts": [],
        "rules": {"firm": 0, "enforced": 0, "to_review": 0},
        "corrections": [],
        "conversation": null,
        "jobs": {"total": 0, "failing": []},
        "tokens": {"added": 0, "removed": 0},
        "judge": {"enabled": false, "tokens_today": 0, "daily_tokens": 400_000, "waiting": 0, "queued": 0, "stopped": []},
        "problems": [],
    });
    assert_eq!(status(&Sandbox::new()), expected);
}

#[test]
fn rules_and_repeated_corrections_are_counted() {
    let sandbox = Sandbox::new();
    prompt(&sandbox, "one", "Never force-push to main.");
    prompt(&sandbox, "one", "Always keep the handlers thin.");
    prompt(&sandbox, "two", "Always keep the handlers thin.");
    sandbox.run(&["remember", "Skip the slow tests."]).success();

    let status = status(&sandbox);
    assert_eq!(status["rules"], json!({"firm": 2, "enforced": 1, "to_review": 1}));
    let id = status["corrections"][0]["id"].as_str().unwrap();
    assert_eq!(
        status["corrections"],
        json!([{"id": id, "text": "Always keep the handlers thin.", "times": 2}])
    );
    assert!(status["tokens"]["added"].as_u64().unwrap() > 0);
    let screen = sandbox.run(&["status"]).success();
    screen
        .says("said 2 times: Always keep")
        .says(&format!("rule promote {id}"))
        .says("throughline review");
}

#[test]
fn a_check_that_only_observes_enforces_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write(sandbox.home.join(".config/throughline/throughline.toml"), "checks.observe = true");
    prompt(&sandbox, "one", "Never force-push to main.");
    assert_eq!(status(&sandbox)["rules"], json!({"firm": 1, "enforced": 0, "to_review": 0}));
    assert_eq!(sandbox.json(&["rules", "--json"])[0]["enforced"], false);
    sandbox
        .run(&["init", "--host", "codex", "--yes"])
        .says("1 firm rule, of which 0 can block or ask");
}

#[test]
fn the_latest_conversation_is_metered_and_its_handoff_is_in_the_account() {
    let sandbox = Sandbox::new();
    let mut lines = vec![json!({"type": "user", "message": {"content": "Port the parser."}})];
    for step in 1..=30 {
        let (id, usage) = (format!("call{step}"), json!({"input_tokens": step * 5_000}));
        let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}});
        let result =
            json!({"type": "tool_result", "tool_use_id": id, "content": "word ".repeat(4_000)});
        lines.push(json!({"type": "user", "message": {"content": [result]}}));
        let reply =
            json!({"type": "assistant", "message": {"id": id, "content": [call], "usage": usage}});
        lines.insert(lines.len() - 1, reply);
    }
    let transcript =
        sandbox.write("t.jsonl", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    let event = |name| {
        let window = json!({"context_window_size": 200_000});
        json!({"hook_event_name": name, "session_id": "one", "transcript_path": transcript, "context_window": window})
    };

    hook(&sandbox, event("Stop"));
    let before = status(&sandbox)["conversation"].take();
    assert_eq!(
        (&before["id"], &before["window"], &before["gate"]),
        (&json!("one"), &json!(200_000), &json!(0.7))
    );
    assert!((0.75..0.8).contains(&before["occupancy"].as_f64().unwrap()), "{before}");
    sandbox.run(&["status"]).says("% of 200,000 tokens on 2026-03-02, gate at 70%");
    assert!(before["gate_reason"].is_null(), "{before}");
    for (setting, reason) in [
        ("cap = 100000", "gate at 50%, by the setting `context.cap`"),
        ("trigger = 0.6", "gate at 60%, by the setting `context.trigger`"),
        ("trigger = 0.95", "where Claude Code would compact by itself"),
        ("", "gate at 70%"),
    ] {
        sandbox.write("throughline.toml", format!("[context]\n{setting}\n"));
        sandbox.run(&["status"]).says(reason);
    }

    hook(&sandbox, event("session.compact"));
    let after = status(&sandbox);
    let tokens = |conversation: &Value| conversation["tokens"].as_u64().unwrap();
    assert!(tokens(&after["conversation"]) <= 60_000, "{after}");
    assert_eq!(after["tokens"]["removed"], tokens(&before) - tokens(&after["conversation"]));
}

#[test]
fn failing_jobs_are_named_and_still_fit_one_screen() {
    let sandbox = Sandbox::new();
    sandbox.run(&["run", "--job", "fine", "--", "true"]).success();
    for job in ["a report", "b", "c", "d", "e"] {
        sandbox.run(&["run", "--job", job, "--", "false"]).exits(1);
    }
    let jobs = status(&sandbox)["jobs"].take();
    assert_eq!((&jobs["total"], jobs["failing"].as_array().unwrap().len()), (&json!(6), 5));
    let screen =
        sandbox.run(&["status"]).success().says("runs --job 'a report'").says("and 2 more");
    assert!(screen.stdout.lines().count() <= 24, "{}", screen.stdout);
}

#[test]
fn a_ledger_that_cannot_be_read_is_a_problem_and_hides_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Use tabs."]).success();
    let status = sandbox
        .command(&["status", "--json"])
        .env("THROUGHLINE_LEDGER", "nonsense")
        .finish()
        .json();
    assert_eq!((&status["jobs"], &status["rules"]["firm"]), (&Value::Null, &json!(1)));
    assert_eq!(status["problems"].as_array().unwrap().len(), 1);
}

#[test]
fn a_connected_host_whose_hooks_are_off_is_a_problem() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--host", "claude-code", "--yes"]).success();
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(status(&sandbox)["hosts"], json!(["claude-code"]));
    sandbox
        .run(&["status"])
        .success()
        .says("Claude Code: all hooks are switched off")
        .says("remove `disableAllHooks`");
}

#[test]
fn stored_text_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    for session in ["one", "two"] {
        prompt(&sandbox, session, "remember: keep \x1b[2J the \u{202e}handlers thin");
    }
    let screen = sandbox.run(&["status"]).success().says("said 2 times: ");
    assert!(!screen.stdout.contains(['\x1b', '\u{202e}']), "{:?}", screen.stdout);
}
