//! What the account of the dropped steps keeps, and what it leaves out.

use super::*;

fn account(chat: Chat) -> String {
    let text = chat.busy(60).plan(20_000).cut.text;
    section(&text, "The conversation so far").to_owned()
}

fn quoted(text: &str) -> String {
    text.lines().filter(|line| !line.is_empty()).map(|line| format!("| {line}\n")).collect()
}

fn start() -> Chat {
    Chat::default().user("Fix the importer.")
}

impl Chat {
    fn remark(self, text: &str) -> Self {
        let mut chat = self.shell("true", "");
        let reply = chat.0.len() - 2;
        chat.0[reply]["content"]
            .as_array_mut()
            .unwrap()
            .insert(0, json!({"type": "text", "text": text}));
        chat
    }
}

#[test]
fn room_is_not_filled() {
    let plan = start().busy(100).plan(20_000);
    assert!(plan.tokens < 4_000, "{}", plan.tokens);
    assert!(!section(&plan.cut.text, "The conversation so far").contains("look 5"));
    assert_eq!(
        expand(&plan, &plan.cut.text, "dropped steps is ").lines().count(),
        plan.kept.steps_dropped
    );
}

#[test]
fn a_report_is_kept_whole_however_it_came() {
    let report = "## Result\n\nThe parser drops rows with an empty key.\n\n| file | rows |\n| a.csv | 17 |\n\nI would keep them.";
    let notification = format!(
        "<task-notification>\n<summary>Agent \"Audit\" finished</summary>\n<result>{report}</result>\n\
         </task-notification>\nFull transcript available at: /tmp/a.output"
    );
    let teammate = format!("<teammate-message teammate_id=\"a\">\n{report}\n</teammate-message>");
    for chat in [
        start().call("Agent", json!({"description": "Audit", "prompt": "Audit it."}), report),
        start().agent("Started.").user(&notification),
        start().agent("Started.").user(&teammate),
        start().call(
            "wait_agent",
            json!({}),
            &json!({"status": {"a1": {"completed": report}}}).to_string(),
        ),
    ] {
        let account = account(chat);
        assert!(account.contains(&quoted(report)), "{account}");
        assert!(!account.contains("Full transcript"), "{account}");
    }
}

#[test]
fn a_plan_that_was_written_and_what_each_edit_changed_are_kept() {
    let plan = "# Plan\n\n1. Stream the rows.\n2. Keep the old flag, because scripts pass it.";
    let written = "File created at: PLAN.md (file state is current in your context — no need to Read it back)";
    let edit = json!({"file_path": "a.py", "old_string": "def f():\n    retries = 3", "new_string": "def f():\n    retries = 5"});
    let chat = start().call("Write", json!({"file_path": "PLAN.md", "content": plan}), written);
    let account = account(chat.call("Edit", edit, "ok"));
    assert!(account.contains(&quoted(plan)) && !account.contains("Read it back"), "{account}");
    assert!(account.contains("Edit a.py\n| -    retries = 3\n| +    retries = 5\n"), "{account}");
}

#[test]
fn of_long_output_the_failing_assertion_and_the_figures_stay() {
    let passed: String =
        (0..228).map(|n| format!("tests/test_a.py::test_case_{n} PASSED\n")).collect();
    let output = format!(
        "{passed}E   assert total_rows == 17\n{passed}=== 1 failed, 456 passed in 9.1s ==="
    );
    let listing = "drwxr-xr-x 2 root root 4096 Jan 1 node_modules/left_pad\n".repeat(3);
    let chat = start().answered("Bash", json!({"command": "pytest"}), &output, true);
    let chat = chat.shell("ls -l", &listing).shell("./bench", "p95: 212 ms over 4000 rows");
    let text = chat.busy(60).plan(20_000).cut.text;
    for kept in ["assert total_rows == 17", "1 failed, 456 passed", "$ ./bench\n| → p95: 212 ms"]
    {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    assert!(!text.contains("PASSED") && !text.contains("left_pad"), "{text}");
}

#[test]
fn waiting_and_announcements_are_left_out() {
    let chat = start()
        .agent("Waiting for the reviewer to finish.")
        .user("<task-notification></task-notification>");
    let account =
        account(chat.remark("The header row is counted twice. Let me check the other readers."));
    assert!(account.contains("| The header row is counted twice.\n"), "{account}");
    assert!(!account.contains("Waiting") && !account.contains("Let me"), "{account}");
}

#[test]
fn a_finding_that_was_taken_back_goes_with_what_followed_from_it() {
    let chat = start()
        .remark("The root cause is a stale cache entry.\n\nSo every restart hides the fault.");
    let chat = chat.remark("The totals are wrong because discounts are applied twice.");
    let account =
        account(chat.remark("I was wrong about the cache: the loader skips the last row."));
    assert!(
        account.contains("skips the last row") && account.contains("applied twice"),
        "{account}"
    );
    assert!(!account.contains("stale cache") && !account.contains("restart"), "{account}");
}

#[test]
fn a_remark_comes_with_what_it_is_about() {
    let chat = start()
        .shell("./probe --port 9", "refused")
        .remark("That confirms the firewall theory for good.");
    let account = account(chat);
    assert!(
        account.contains("$ ./probe --port 9\n| → refused\n") && account.contains("firewall"),
        "{account}"
    );
}

#[test]
fn of_a_file_only_lines_that_the_agent_went_on_to_use_stay() {
    let file = format!(
        "{}let limit = read_budget(path);\nlet other = unused_thing();\n{}",
        filler(40),
        filler(40)
    );
    let chat =
        start().call("Read", json!({"file_path": "a.rs"}), &file).shell("rg read_budget", "");
    let plan = chat.busy(60).plan(20_000);
    let account = section(&plan.cut.text, "The conversation so far");
    assert!(account.contains("Read a.rs\n| let limit = read_budget(path);\n"), "{account}");
    assert!(!account.contains("unused_thing"), "{account}");
    let heading = account.lines().find(|line| line.ends_with("Read a.rs")).unwrap();
    assert!(expand(&plan, heading, "").contains(&file));
}
