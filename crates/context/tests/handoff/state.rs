//! The task at hand, and what is running and loaded.

use super::*;

#[test]
fn the_task_is_the_goal_and_not_a_word_that_urges_it_on() {
    for urging in ["go on", "Continue.", "ok, keep going please", "try again", "계속"] {
        let chat =
            Chat::default().user("Say hello.").agent("Hello.").user("Port the parser to Rust.");
        let notification = "<task-notification>done</task-notification>\nRead the output file.";
        let chat = chat.busy(5).user(urging).busy(5).user(notification).busy(20);
        let plan = chat.plan(4_000);
        let task = section(&plan.cut.text, "Task at hand");
        assert!(task.starts_with("<user>\nPort the parser to Rust.\n</user>"), "{task}");
        assert!(task.contains(urging) && !task.contains("hello"), "{task}");
        assert!(plan.kept.prompts == 3 && !plan.cut.text.contains("Read the output"));
    }
}

#[test]
fn work_that_no_prompt_started_is_still_handed_off() {
    let chat = Chat::default().user("<teammate-message>Port the parser.</teammate-message>");
    assert!(chat.busy(20).text().contains("Port the parser."));
}

#[test]
fn background_work_is_listed_until_it_ends() {
    let started = |id| {
        format!(
            "Command running in background with ID: {id}. Output is being written to: /t/{id}.output. You will be notified."
        )
    };
    let ended = "<task-notification>\n<task-id>b2</task-id>\n<status>completed</status>\n</task-notification>";
    let chat = (Chat::default().user("Go."))
        .shell("npm run dev", &started("b1"))
        .shell("make", &started("b2"))
        .shell("tail -f log", &started("b3"))
        .call(
            "Agent",
            json!({"description": "Audit"}),
            "Async agent launched successfully.\nagentId: a7 (internal)",
        )
        .call(
            "exec_command",
            json!({"cmd": "cargo watch"}),
            "Wall time: 1\nProcess running with session ID 41",
        )
        .call(
            "exec_command",
            json!({"cmd": "cargo test"}),
            "Wall time: 1\nProcess running with session ID 42",
        )
        .call("write_stdin", json!({"session_id": 42}), "Wall time: 1\nProcess exited with code 0")
        .call("Read", json!({"file_path": "notes.md"}), &started("b9"))
        .call("TaskStop", json!({"task_id": "b3"}), "Stopped.")
        .user(ended);
    let text = chat.busy(20).text();
    let running = section(&text, "State").split_once(":\n").unwrap().1;
    let expected = "- command b1: `npm run dev`, with its output in /t/b1.output\n\
        - subagent a7: Audit\n- command 41: `cargo watch`\nFiles read";
    assert!(running.starts_with(expected), "{text}");
}

#[test]
fn skills_and_tools_that_were_loaded_stay_known() {
    let mut chat = Chat::default().user("Go.").call(
        "Skill",
        json!({"skill": "ship"}),
        "Launching skill: ship",
    );
    let body =
        json!({"type": "text", "text": "Base directory for this skill: /s\n\nStamp the crate."});
    chat.0[2]["content"].as_array_mut().unwrap().push(body);
    let mut chat = chat.call("activate_skill", json!({"name": "lint"}), "Use ruff.").call(
        "ToolSearch",
        json!({}),
        "",
    );
    chat.0[6]["content"][0]["content"] =
        json!([{"type": "tool_reference", "tool_name": "CronCreate"}]);
    let plan = chat.busy(20).plan(4_000);
    let text = &plan.cut.text;
    assert!(section(text, "Skills").contains("| Stamp the crate.\nlint:\n| Use ruff."), "{text}");
    assert!(text.contains("ToolSearch must load again before a call: CronCreate"), "{text}");
    assert_eq!(plan.kept.prompts, 1);
}

#[test]
fn files_are_listed_as_they_now_stand() {
    let script = "python3 - <<'E'\nwith open('src/by_script.py', 'w') as f: pass\nE";
    let chat = (Chat::default().user("Go."))
        .shell("touch a.tmp src/undone.py", "")
        .shell(script, "")
        .shell("rm a.tmp; git checkout src/undone.py; git checkout fix/other", "");
    let mut conversation = conversation(&chat.busy(20).json());
    conversation.changed_by_subagents = vec!["src/theirs.py".to_owned()];
    let text = handoff::plan(&request(&conversation, 4_000)).unwrap().cut.text;
    let expected = "Files changed:\n- src/theirs.py (by a subagent)\n- src/by_script.py\n\
        - src/undone.py (restored with git)\nFiles removed:\n- a.tmp\n";
    assert_eq!(section(&text, "State"), expected);
}

#[test]
fn plan_mode_is_told_for_as_long_as_it_lasts() {
    let mut conversation = conversation(&Chat::default().user("Go.").busy(20).json());
    for (at, file) in [(2, Some("/plans/a.md")), (4, None)] {
        conversation.messages[at].blocks.push(throughline_context::Block::plan_mode(file));
        let text = handoff::plan(&request(&conversation, 4_000)).unwrap().cut.text;
        assert_eq!(section(&text, "State").contains("but the plan] /plans/a.md"), file.is_some());
    }
}
