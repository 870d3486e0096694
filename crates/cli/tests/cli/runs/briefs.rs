use serde_json::json;

use super::{Jobs, PAUSE, eventually};
use crate::sandbox::{BINARY, Finish, NOW, Sandbox};

/// Writes what Claude Code gives its hooks for one event.
fn write_event(sandbox: &Sandbox, file: &str, name: &str, fields: serde_json::Value) {
    let mut event = json!({ "session_id": "s1", "transcript_path": "none.jsonl", "cwd": sandbox.project, "hook_event_name": name });
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    sandbox.write(file, event.to_string());
}

fn with_prompt_event() -> Sandbox {
    let sandbox = Sandbox::new();
    write_event(
        &sandbox,
        "prompt.json",
        "UserPromptSubmit",
        json!({ "prompt": "Never use emoji. Write the digest." }),
    );
    sandbox
}

const PROMPT_HOOK: &str = "throughline hook claude-code < prompt.json";

#[test]
fn the_next_run_gets_an_order_and_not_a_log() {
    let sandbox = Sandbox::new();
    let script = "seq -f 'log line %g' 500; throughline checkpoint uploading the report; echo 'curl: (7) Failed to connect'; exit 7";
    sandbox.job(&[], script).finish().exits(7);
    let brief = sandbox.run(&["brief"]).success().stdout;
    let order = r#"stopped at "uploading the report" with a connection error. Check whether "uploading the report" finished before anything else."#;
    assert!(
        brief.lines().nth(1).unwrap().ends_with(order) && !brief.contains("log line"),
        "{brief}"
    );

    assert_eq!(
        sandbox.job(&[], r#"cat "$THROUGHLINE_BRIEF_FILE""#).finish().success().stdout,
        brief
    );
    assert_eq!(sandbox.last_run()["brief"], brief.trim_end());
}

#[test]
fn a_prompt_file_follows_the_brief_on_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("prompt.md", "\u{feff}Write the digest.\n");
    let input = sandbox.job(&["--prompt-file", "prompt.md"], "cat").finish().success().stdout;
    assert!(
        input.starts_with("[throughline] Job")
            && input.ends_with("[/throughline]\n\nWrite the digest.\n"),
        "{input}"
    );
    sandbox
        .job(&["--prompt-file", "-"], "cat")
        .finish_with_input("Piped.")
        .success()
        .says("[/throughline]\n\nPiped.");
    sandbox.job(&["--prompt-file", "missing.md"], "true").finish().exits(1).says("missing.md");
}

#[test]
fn the_placeholder_becomes_text_even_inside_a_shell_script() {
    let sandbox = Sandbox::new();
    let note = "it's $(touch broke) `touch broke`";
    sandbox
        .run(&[
            "run",
            "--job",
            "nightly",
            "--",
            "sh",
            "-c",
            r#"throughline checkpoint "$0"; exit 1"#,
            note,
        ])
        .exits(1);
    for script in ["printf %s {brief}", r#"printf %s "{brief}""#, "printf %s '{brief}'"] {
        let printed =
            sandbox.job(&[], &format!("{script}; exit 1")).finish().exits(1).says(note).stdout;
        assert_eq!(sandbox.last_run()["brief"], printed);
    }
    sandbox
        .run(&["run", "--job", "nightly", "--", "echo", "{brief} Go."])
        .success()
        .says("[/throughline] Go.");
    assert!(!sandbox.project.join("broke").exists());
}

#[test]
fn the_options_of_a_script_file_are_not_the_shells() {
    let sandbox = Sandbox::new();
    sandbox.write("agent.sh", r#"printf %s "$2""#);
    let run =
        |command: &[&str]| sandbox.run(&[&["run", "--job", "nightly", "--"], command].concat());
    run(&["sh", "agent.sh", "-c", "{brief}"]).success().says("This is its first run");
    run(&["env", "sh", "-o", "nounset", "-ec", "printf %s {brief}"]).success().says("succeeded");
}

#[test]
fn it_names_the_program_in_full_when_the_path_does_not() {
    let sandbox = Sandbox::new();
    sandbox
        .job(&[], "printf %s {brief}")
        .env("PATH", "/usr/bin:/bin")
        .finish()
        .success()
        .says(&format!("{BINARY} checkpoint"));
}

#[test]
fn a_hook_delivers_it_once_and_not_at_all_if_the_prompt_has_it() {
    let sandbox = with_prompt_event();
    sandbox.run(&["feedback", "--job", "nightly", "the tone is too stiff"]).success();
    let hooks = format!("{PROMPT_HOOK}; {PROMPT_HOOK}");
    let delivered = sandbox.job(&[], &hooks).finish().success().stdout;
    assert_eq!(
        [delivered.matches("first run").count(), delivered.matches("too stiff").count()],
        [1, 1],
        "{delivered}"
    );

    let delivered = sandbox.job(&[], &format!(": {{brief}}; {hooks}")).finish().success().stdout;
    assert!(!delivered.contains("last run"), "{delivered}");
}

#[test]
fn a_jobs_fixed_prompt_is_not_the_user_repeating_a_rule() {
    let sandbox = with_prompt_event();
    for session in ["s1", "s2", "s3"] {
        let script = format!("sed s/s1/{session}/ prompt.json | throughline hook claude-code");
        sandbox
            .job(&[], &script)
            .envs([("THROUGHLINE_ATTENDED", "1"), ("CLAUDE_CODE_ENTRYPOINT", "cli")])
            .finish()
            .success();
    }
    assert_eq!(
        sandbox.json(&["recall", "write the digest with emoji", "--json"])["rules"],
        json!([])
    );
}

#[test]
fn a_killed_run_without_checkpoints_is_placed_by_its_last_tool_call() {
    let sandbox = Sandbox::new();
    write_event(
        &sandbox,
        "tool.json",
        "PreToolUse",
        json!({ "tool_name": "Bash", "tool_use_id": "t1", "tool_input": { "command": "./upload.sh" } }),
    );
    let wrapper = sandbox
        .paused(sandbox.job(&[], &format!("throughline hook claude-code < tool.json; {PAUSE}")));
    eventually(|| sandbox.last_run()["last_step"].is_string());
    wrapper.kill();
    sandbox
        .run(&["brief", "--job", "nightly"])
        .success()
        .says(r#"stopped at "./upload.sh" when it was interrupted"#);
}

#[test]
fn a_conversation_in_the_jobs_folder_gets_none_of_its_state() {
    let sandbox = with_prompt_event();
    sandbox.run(&["feedback", "--job", "nightly", "keep the digest short"]).success();
    let _wrapper =
        sandbox.paused(sandbox.job(&[], &format!("throughline checkpoint halfway; {PAUSE}")));
    write_event(&sandbox, "start.json", "SessionStart", json!({ "source": "startup" }));
    for event in ["start.json", "prompt.json"] {
        let reply = sandbox
            .command(&["hook", "claude-code"])
            .finish_with_input(sandbox.read(event))
            .success()
            .stdout;
        assert!(
            ["nightly", "halfway", "digest short"].iter().all(|state| !reply.contains(state)),
            "{reply}"
        );
    }
    sandbox.run(&["checkpoint", "my own note"]).success();
    assert_eq!(sandbox.last_run()["checkpoints"].as_array().unwrap().len(), 1);
}

#[test]
fn feedback_from_any_folder_reaches_only_that_job() {
    let sandbox = Sandbox::new();
    sandbox.job(&[], "true").finish().success();
    let elsewhere = || {
        let mut feedback =
            sandbox.command(&["feedback", "--job", "nightly", "the tone is too stiff"]);
        feedback.current_dir(&sandbox.home).finish()
    };
    elsewhere().success().says("belongs to the project in");
    for _ in 0..2 {
        sandbox.job(&[], "throughline brief").finish().success().says("the tone is too stiff");
    }
    assert!(!sandbox.run(&["brief", "--job", "other"]).success().stdout.contains("stiff"));

    sandbox.job(&[], "true").env("THROUGHLINE_PROJECT", "second").finish().success();
    elsewhere().exits(1).says("several projects");
}

#[test]
fn a_banned_habit_in_the_output_is_named_in_the_next_brief() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["feedback", "--job", "nightly", r#"Never say "delve" in your replies."#])
        .success();
    sandbox.job(&[], "echo Let us delve into the news.").finish().success();
    sandbox.job(&[], "throughline brief").finish().success().says(r#"wrote "delve""#);
    assert_eq!(sandbox.last_run()["broken_rules"], json!([]), "quoting the brief breaks no rule");
}

#[test]
fn a_handoff_carries_the_checkpoints_of_its_own_conversation() {
    let sandbox = Sandbox::new();
    for (session, note) in [("s1", "schema is migrated"), ("s2", "docs are drafted")] {
        let mut checkpoint = sandbox.command(&["checkpoint", note]);
        checkpoint.env("CLAUDE_CODE_SESSION_ID", session).finish().success();
    }
    let record = |number: usize| {
        let role = ["user", "assistant"][number % 2];
        let text = format!("step {number} {}", "and so on ".repeat(200));
        let message = json!({ "id": format!("m{number}"), "role": role, "content": [{ "type": "text", "text": text }] });
        let parent = number.checked_sub(1).map(|parent| format!("u{parent}"));
        json!({ "type": role, "uuid": format!("u{number}"), "parentUuid": parent, "sessionId": "s1", "timestamp": NOW, "message": message })
    };
    sandbox.write(
        "s1.jsonl",
        (0..41).map(|number| format!("{}\n", record(number))).collect::<String>(),
    );
    let handoff = sandbox.run(&["handoff", "s1.jsonl", "--window", "30000"]).success();
    assert!(!handoff.says("schema is migrated").stdout.contains("docs are drafted"));
    sandbox.run(&["checkpoint", " "]).exits(1).says("cannot be empty");
}

#[test]
fn a_brief_that_a_hook_delivers_counts_as_tokens_added() {
    let sandbox = with_prompt_event();
    sandbox.job(&[], PROMPT_HOOK).finish().success().says("checkpoint");
    assert!(sandbox.json(&["status", "--json"])["tokens"]["added"].as_u64().unwrap() > 0);
}
