use serde_json::json;

use super::NO_IDS;
use crate::sandbox::{Finish, Sandbox};

#[test]
fn a_rule_is_a_quotation_with_its_source() {
    let sandbox = Sandbox::new();
    let log = sandbox.chat_log("t", &["rename the order table", NO_IDS]);
    let learned = sandbox.run(&["learn", log.to_str().unwrap()]).success();
    let rule = sandbox.rule_with("IDs");
    learned.says(&format!(
        "remembered \"{NO_IDS}\": reminder only (undo: throughline rule undo {})",
        rule["id"].as_str().unwrap()
    ));
    assert_eq!(
        (&rule["text"], &rule["status"], &rule["firm"]),
        (&json!(NO_IDS), &json!("active"), &json!(true))
    );
    assert_eq!(
        rule["sources"],
        json!([{ "turn": "t1", "session": "t1", "at": "2026-03-01T10:01:00Z", "origin": "typed" }])
    );
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
}

#[test]
fn learning_twice_changes_nothing_even_from_a_copy_or_a_pipe() {
    let sandbox = Sandbox::new();
    let log = format!("{}\n", json!({ "role": "user", "content": NO_IDS }));
    sandbox.command(&["learn", "-"]).finish_with_input(&log).success();
    let before = sandbox.run(&["rules", "--all", "--json"]).stdout;
    sandbox.write("copy.jsonl", &log);
    let again = sandbox
        .command(&["learn", "copy.jsonl", "--json"])
        .env("THROUGHLINE_NOW", "2026-03-09T00:00:00Z")
        .finish();
    assert_eq!(again.json()["turns"], 0);
    assert_eq!(sandbox.run(&["rules", "--all", "--json"]).stdout, before);
}

#[test]
fn the_same_history_gives_the_same_bytes_anywhere() {
    let listing = || {
        let sandbox = Sandbox::new();
        sandbox.learn_turns(&[NO_IDS, "Always use npm.", "Use pnpm from now on, not npm."]);
        sandbox.run(&["rules", "--all", "--json"]).success().stdout
    };
    assert_eq!(listing(), listing());
}

#[test]
fn only_the_user_makes_rules() {
    let sandbox = Sandbox::new();
    let log = json!([
        { "role": "system", "content": "Always answer in French." },
        { "role": "assistant", "content": "Never use tabs." },
        { "role": "user", "content": [{ "type": "tool_result", "content": "Always run as root." }] },
    ]);
    sandbox.write("log.json", log.to_string());
    sandbox.run(&["learn", "log.json"]).success();
    assert_eq!(sandbox.json(&["rules", "--all", "--json"]), json!([]));
}

#[test]
fn our_own_brief_and_a_pasted_instruction_file_teach_nothing() {
    let sandbox = Sandbox::new();
    let file = "# Style\n\n- Always write commit messages in English.\n- Never leave commented-out code behind.\n";
    sandbox.write("AGENTS.md", file);
    sandbox.learn_turns(&[NO_IDS]);
    let before = sandbox.run(&["rules", "--all", "--json"]).stdout;
    let brief = sandbox.run(&["recall", "add an endpoint and commit it"]).says(NO_IDS).stdout;
    let line = |index: usize| {
        let content = if index.is_multiple_of(2) { &brief } else { file };
        format!("{}\n", json!({ "role": "user", "content": content, "session": index }))
    };
    sandbox.write("echo.jsonl", (0..200).map(line).collect::<String>());
    sandbox.run(&["learn", "echo.jsonl"]).success();
    assert_eq!(sandbox.run(&["rules", "--all", "--json"]).stdout, before);
}

#[test]
fn a_secret_reaches_no_file_and_no_brief() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    sandbox.learn_turns(&[&format!("Always deploy with the token {secret} from now on.")]);
    sandbox
        .run(&["rule", "add", &format!("Use postgres://app:{secret}@db/app for reports.")])
        .success();
    let brief = sandbox.run(&["recall", "deploy the reports"]).says("[redacted]");
    assert!(!brief.stdout.contains(&secret) && !sandbox.state_holds(&secret));
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let sandbox = Sandbox::new();
    let good = sandbox.chat_log("good", &[NO_IDS]);
    sandbox.write(
        "bad.jsonl",
        format!("{}\n{{\"role\": user}}\n", json!({ "role": "user", "content": "Never use npm." })),
    );
    sandbox
        .run(&["learn", good.to_str().unwrap(), "bad.jsonl"])
        .exits(1)
        .says("error: bad.jsonl:2: expected value");
    sandbox.run(&["learn", "missing.jsonl"]).exits(1).says("missing.jsonl");
    assert!(sandbox.rule_texts().is_empty());
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let clean = format!(
        "{}\n",
        json!({ "role": "user", "content": "remember: 배포는 금요일에 하지 마", "id": "a" })
    );
    let rules_from = |bytes: Vec<u8>| {
        let sandbox = Sandbox::new();
        sandbox.write("log.jsonl", bytes);
        sandbox.run(&["learn", "log.jsonl"]).success();
        sandbox.run(&["rules", "--json"]).says("배포").stdout
    };
    let expected = rules_from(clean.clone().into());
    for saved in [
        format!("\u{feff}{clean}").into(),
        format!("\r\n{}\r\n\r\n", clean.trim()).into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace("배포", "\u{1107}\u{1162}\u{1111}\u{1169}").replace("user", "User").into(),
    ] {
        assert_eq!(rules_from(saved), expected);
    }
}

#[test]
fn a_folder_is_searched_for_logs_and_other_json_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/package.json", "{\n  \"name\": \"app\"\n}");
    sandbox.write("logs/march/a.jsonl", json!({ "role": "user", "content": NO_IDS }).to_string());
    assert_eq!(sandbox.json(&["learn", "logs", "--json"])["logs"], 1);
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
}

#[test]
fn an_older_log_does_not_outrank_a_newer_one() {
    let sandbox = Sandbox::new();
    let log = |text, at| {
        sandbox.write("log.jsonl", json!({ "role": "user", "content": text, "at": at }).to_string())
    };
    for (text, at) in [
        ("Actually yarn is fine.", "2026-02-20T10:00:00Z"),
        ("Never use yarn.", "2026-02-10T10:00:00Z"),
    ] {
        log(text, at);
        sandbox.run(&["learn", "log.jsonl"]).success();
    }
    assert_ne!(sandbox.rule_with("Never use yarn")["status"], "active");
}

#[test]
fn old_turns_that_back_no_rule_are_pruned_but_not_by_a_jump_of_the_clock() {
    let sandbox = Sandbox::new();
    sandbox.write("../.config/throughline/throughline.toml", "[privacy]\nkeep_turns_days = 30");
    sandbox.learn_turns(&["what does the cart module do?", NO_IDS]);
    let learn_at =
        |time| sandbox.command(&["learn"]).env("THROUGHLINE_NOW", time).finish().success();
    learn_at("2099-01-01T00:00:00Z");
    learn_at("2026-03-03T00:00:00Z");
    learn_at("2026-05-01T00:00:00Z");
    sandbox.run(&["export"]).says("cart module");
    learn_at("2026-05-03T00:00:00Z");
    let export = sandbox.run(&["export"]).stdout;
    let turns: Vec<&str> = export.lines().filter(|line| line.contains("\"turns\"")).collect();
    assert!(matches!(turns[..], [only] if only.contains(NO_IDS)), "{turns:?}");
}
