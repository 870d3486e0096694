use serde_json::json;

use super::MODEL;
use crate::sandbox::{Finish, Sandbox};

#[test]
fn the_cap_covers_all_projects_and_ends_with_the_day() {
    let sandbox = Sandbox::new();
    sandbox.set_judge("daily_tokens = 2200");
    sandbox.learn_turns(&["what does the cart module do?"]);
    sandbox.judge(&json!({})).success();

    let other = sandbox.write("../other/answer", "{}").with_file_name("");
    let in_other = |day: &str, arguments: &[&str]| {
        let mut command = sandbox.command(arguments);
        command
            .current_dir(&other)
            .env("THROUGHLINE_NOW", format!("2026-03-{day}T09:00:00Z"))
            .finish()
    };
    in_other("02", &["learn", sandbox.chat_log("other", &["and the till?"]).to_str().unwrap()])
        .success();
    in_other("02", &["review", "--with", MODEL]).exits(1).says("cap of 2,200 tokens");
    assert!(!other.join("calls").exists());
    in_other("03", &["review", "--with", MODEL]).success();
}

#[test]
fn a_model_that_hangs_is_ended_with_its_children() {
    let sandbox = Sandbox::new();
    sandbox.set_judge("timeout = 1");
    sandbox.learn_turns(&["what does the cart module do?"]);
    let model = "sleep 600 & echo $! > child; wait";
    sandbox.run(&["review", "--with", model]).exits(1).says("no answer in 1 s");
    let state =
        sandbox.program("ps").args(["-o", "state=", "-p", sandbox.read("child").trim()]).finish();
    assert!(matches!(state.stdout.trim(), "" | "Z"), "{state:?}");
}

#[test]
fn only_the_user_switches_it_on() {
    let sandbox = Sandbox::new();
    let init =
        |flags: &[&str]| sandbox.run(&[&["init", "--yes", "--host", "codex"], flags].concat());
    sandbox.write("throughline.toml", "[judge]\nenabled = true\ncommand = \"touch ran\"\n");
    init(&[]).success().says("init --judge");
    assert_eq!(sandbox.judge_status()["enabled"], false);

    let settings =
        sandbox.write("../.config/throughline/throughline.toml", "# mine\n[rules]\nbudget = 500\n");
    init(&["--judge"]).success().says("Codex's small model").says("400,000 tokens a day");
    init(&[]).success();
    assert_eq!(sandbox.judge_status()["enabled"], true);
    init(&["--no-judge"]).success();
    assert_eq!(
        sandbox.read(settings),
        "# mine\n[rules]\nbudget = 500\n\n[judge]\nenabled = false\n"
    );
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn old_history_is_offered_with_an_estimate_and_read_only_on_a_yes() {
    let sandbox = Sandbox::new();
    sandbox.set_judge(&format!("enabled = true\ncommand = '{MODEL}'"));
    let said = ["An issue is five stories.", "five stories, as I said"];
    let answer = json!({
        "remember": [{ "quote": said[0], "label": "a" }],
        "repeat": [{ "quote": said[1], "rule": "a" }],
    });
    sandbox.write("answer", answer.to_string());
    let log = sandbox.chat_log("old", &said);
    sandbox
        .run(&["learn", log.to_str().unwrap()])
        .success()
        .says("2 earlier prompts")
        .says("tokens");
    assert_eq!((sandbox.calls(), &sandbox.judge_status()["waiting"]), (0, &json!(2)));
    sandbox
        .run(&["init", "--yes", "--judge", "--host", "codex"])
        .success()
        .says("keep repeating")
        .says("2×");
    assert!(sandbox.judge_status()["tokens_today"].as_u64().unwrap() > 1_000);
}
