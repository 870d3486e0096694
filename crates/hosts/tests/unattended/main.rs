//! What the hosts print when a job runs them.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod transcripts;

use std::path::Path;

use serde_json::{Value, json};
use throughline_hosts::Host;
use throughline_runs::report::{Obstacle, Reader, Report};

fn captured(name: &str) -> Vec<u8> {
    fs_err::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/unattended/output").join(name))
        .unwrap()
}

fn expected() -> impl Iterator<Item = [&'static str; 4]> {
    let rows = include_str!("output/expected.tsv").lines().filter(|line| !line.starts_with('#'));
    rows.map(|row| row.split('\t').collect::<Vec<_>>().try_into().unwrap())
}

fn read(stdout: &[u8], stderr: &[u8], chunk_bytes: usize) -> Report {
    let mut reader = Reader::new(&Host::unattended());
    stdout.chunks(chunk_bytes).for_each(|chunk| reader.add_output(chunk));
    stderr.chunks(chunk_bytes).for_each(|chunk| reader.add_errors(chunk));
    reader.report(&console::strip_ansi_codes(&String::from_utf8_lossy(&[stdout, stderr].concat())))
}

fn kind(obstacle: Option<Obstacle>) -> String {
    obstacle
        .map_or("-".into(), |obstacle| obstacle.fault.map_or("?".into(), |fault| fault.to_string()))
}

#[test]
fn what_the_hosts_print_is_read_however_it_is_split() {
    for [name, stopped_by, denial, cost] in expected() {
        let output = captured(name);
        for chunk_bytes in [1, 7, 1 << 16] {
            let report = if name.ends_with(".out") {
                read(&output, b"", chunk_bytes)
            } else {
                read(b"", &output, chunk_bytes)
            };
            assert_eq!(
                [kind(report.stopped_by), kind(report.denial)],
                [stopped_by, denial],
                "{name}"
            );
            assert_eq!(report.cost_usd, cost.parse().ok(), "{name}");
        }
    }
}

#[test]
fn the_agents_words_and_last_step_are_told_from_the_rest() {
    let report = read(&captured("codex-done.out"), b"", 4096);
    assert_eq!(report.speech, "Created hello.txt.\nDone.\n");
    assert_eq!(report.last_step.as_deref(), Some("/bin/bash -lc false"));
}

#[test]
fn a_result_is_found_in_an_array_and_after_an_oversized_line() {
    let result = String::from_utf8(captured("claude-code-denied.out")).unwrap();
    let output = format!("{{{}\n[{{\"type\":\"system\"}},{}]", "x".repeat(2 << 20), result.trim());
    assert_eq!(kind(read(output.as_bytes(), b"", 1 << 16).denial), "permission");
}

#[test]
fn a_result_is_read_whatever_its_layout_and_size() {
    let mut result: Value = serde_json::from_slice(&captured("claude-code-auth.out")).unwrap();
    let stop = |output: String| kind(read(output.as_bytes(), b"", 50_000).stopped_by);
    assert_eq!(stop(format!("starting\n{result:#}\ndone")), "credentials");
    assert_eq!(
        stop(format!("{:#}", json!([{ "type": "system" }, result])).replace('\n', "\r\n")),
        "credentials"
    );
    for filler in ["x", "\"\\\n", "배\u{1}"] {
        result["usage"] = filler.repeat(1 << 20).into();
        assert_eq!(stop(result.to_string()), "credentials", "{filler}");
    }
    result["usage"] = vec![json!({ "note": "y".repeat(100_000) }); 120].into();
    assert_eq!(stop(result.to_string()), "credentials");
}

#[test]
fn a_limit_is_no_answer_but_an_answer_may_speak_of_one() {
    let stop = |output: String| kind(read(output.as_bytes(), b"", 4096).stopped_by);
    for (line, expected) in [
        ("You've hit your session limit · resets 3pm (UTC)", "limit"),
        ("You've hit your limit · resets Jan 2, 9am\nfinished", "limit"),
        ("You've hit your monthly spend limit.", "limit"),
        ("5-hour limit reached ∙ resets 2am", "limit"),
        ("You're out of extra usage · resets 4pm", "billing"),
        ("Not logged in · Please run /login", "credentials"),
        ("You've hit your savings goal.", "-"),
        ("You've hit your card's limit, the bank says.\nThat is all for today.", "-"),
    ] {
        assert_eq!(stop(format!("{line}\n")), expected, "{line}");
        let result = json!({ "type": "result", "is_error": false, "result": line });
        assert_eq!(stop(result.to_string()), expected, "{line}");
    }
}

#[test]
fn other_programs_json_and_quoted_signs_mean_nothing() {
    let output = br#"{"type":"result","status":"error"}
{"type":"error","message":"logged and survived"}
[1, 2
see {"type":"turn.failed"} and "UserPromptSubmit operation blocked by hook"
API Error: 529, but the retry worked
done"#;
    let report = read(output, b"[WARNING] Agent execution blocked: a handoff", 5);
    assert_eq!((report.stopped_by, report.denial), (None, None));
}

#[test]
fn a_denied_checkpoint_casts_no_doubt_unless_more_was_denied_with_it() {
    let is_doubted = |commands: &[&str]| {
        let denial = |command| json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        let denials: Vec<_> = commands.iter().map(denial).collect();
        let result = json!({ "type": "result", "is_error": false, "permission_denials": denials });
        read(result.to_string().as_bytes(), b"", 4096).denial.is_some()
    };
    assert!(!is_doubted(&[
        "throughline checkpoint drafted",
        "'/opt/my tools/throughline' checkpoint 'sent; cost $3'",
        "throughline checkpoint \"it's sent & filed\"",
    ]));
    for more in [
        "./send.sh",
        "./send.sh && throughline checkpoint sent",
        "./send.sh;throughline checkpoint sent",
        "throughline checkpoint 'a' && ./send.sh 'b'",
        "throughline checkpoint \"$(./send.sh)\"",
    ] {
        assert!(is_doubted(&["throughline checkpoint drafted", more]), "{more}");
    }
}

#[test]
fn mangled_output_reads_the_same_however_it_is_split() {
    let outputs: Vec<u8> = expected().flat_map(|[name, ..]| captured(name)).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut output = Vec::new();
        for _ in 0..random.usize(1..4) {
            let rest = &outputs[random.usize(..outputs.len())..];
            output.extend(rest.iter().take(random.usize(..3_000)));
        }
        assert_eq!(read(&output, b"", random.usize(1..50)), read(&output, b"", usize::MAX));
    }
}
