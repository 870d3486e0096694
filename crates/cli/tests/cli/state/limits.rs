//! Input past a limit is refused by name, within a cap on memory and on processor time.

use super::*;
use crate::sandbox::BINARY;

/// A process that may use 1 GB and ten seconds. Unlike the time on the clock, that holds under load.
fn capped(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.program("sh");
    command
        .args(["-c", r#"ulimit -v 1000000; ulimit -t 10; exec "$@""#, "sh", BINARY])
        .args(arguments);
    command
}

/// A file of 4 GiB that takes no room on disk, and has no line end after `start`.
fn endless(sandbox: &Sandbox, name: &str, start: &str) -> std::fs::File {
    let path = sandbox.write(name, start);
    fs_err::OpenOptions::new().write(true).open(&path).unwrap().set_len(4 << 30).unwrap();
    fs_err::File::open(path).unwrap().into()
}

#[test]
fn a_hook_logs_endless_input_and_decides_nothing() {
    let sandbox = Sandbox::new();
    let input = endless(&sandbox, "input", r#"{"prompt": ""#);
    let output = capped(&sandbox, &["hook", "claude-code"]).stdin(input).output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty());
    assert!(log(&sandbox).contains("limit of 32 MiB"), "{}", log(&sandbox));
}

#[test]
fn an_endless_line_is_refused_in_a_file_and_in_a_pipe() {
    let sandbox = Sandbox::new();
    endless(&sandbox, "chat.jsonl", "{\"role\": \"user\", \"content\": \"hi\"}\n");
    endless(
        &sandbox,
        "codex.jsonl",
        "{\"type\": \"session_meta\", \"payload\": {\"id\": \"s\"}}\n",
    );
    for (arguments, place) in [
        (["learn", "chat.jsonl"], "chat.jsonl:2"),
        (["context", "chat.jsonl"], "chat.jsonl"),
        (["learn", "codex.jsonl"], "codex.jsonl:2"),
        (["handoff", "codex.jsonl"], "codex.jsonl:2"),
        (["learn", "/dev/zero"], "/dev/zero"),
        (["context", "/dev/zero"], "/dev/zero"),
    ] {
        capped(&sandbox, &arguments).finish().exits(1).says(place).says("limit of 64 MiB");
    }
    capped(&sandbox, &["import", "/dev/zero"]).finish().exits(1).says("this is not what");
}

#[test]
fn an_endless_instruction_file_is_refused_and_switches_no_check_off() {
    let sandbox = with_a_rule();
    endless(&sandbox, "AGENTS.md", "");
    capped(&sandbox, &["rules"]).finish().exits(1).says("AGENTS.md is over the limit of 64 MiB");
    let mut hook = capped(&sandbox, &["hook", "claude-code"]);
    hook.finish_with_input(shell(&sandbox, "git push -f")).success().says(RULE);
}

#[test]
fn deep_json_is_refused() {
    let sandbox = Sandbox::new();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    sandbox.write("log.jsonl", format!("{{\"role\": \"user\", \"content\": {deep}}}\n"));
    let later =
        format!("{{\"role\": \"user\", \"content\": \"hi\"}}\n\n{}", sandbox.read("log.jsonl"));
    sandbox.write("later.jsonl", later);
    for command in ["learn", "context", "handoff", "curve"] {
        let outcome = capped(&sandbox, &[command, "later.jsonl"]).finish().says("later.jsonl:3");
        assert!(!outcome.stderr.contains("at line"), "{outcome:?}");
        let outcome = capped(&sandbox, &[command, "log.jsonl"]).finish();
        outcome.exits(1).says("log.jsonl:1").says("nested more than 128");
    }
    let event = shell(&sandbox, "DEEP").replace("\"DEEP\"", &deep);
    let outcome = capped(&sandbox, &["hook", "claude-code"]).finish_with_input(event);
    assert_eq!(outcome.success().stdout, "");
    assert!(log(&sandbox).contains("nested more than 128"), "{}", log(&sandbox));
}

#[test]
fn a_deep_command_is_refused() {
    let sandbox = with_a_rule();
    let deep = format!("{}git push -f{}", "echo $(".repeat(1_000), ")".repeat(1_000));
    capped(&sandbox, &["check", "--command", &deep]).finish().exits(1).says("nested more than 128");
    assert_eq!(answer(&sandbox, shell(&sandbox, &deep)), "");
    assert!(log(&sandbox).contains("nested more than 128"), "{}", log(&sandbox));
}

#[test]
fn a_long_rule_is_refused_by_every_route() {
    let sandbox = Sandbox::new();
    let long = "word ".repeat(401);
    for route in [&["rule", "add"][..], &["feedback", "--job", "j"], &["remember"]] {
        capped(&sandbox, route).arg(&long).finish().exits(1).says("2000 characters");
    }
    let reply = answer(&sandbox, prompt(&sandbox, "s", &format!("remember: {long}")));
    assert!(reply.contains("not saved: a rule has at most 2000 characters"), "{reply}");
    assert!(sandbox.rule_texts().is_empty());
}
