//! Histories captured from the real CLIs, read without being told whose they are.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

use std::path::Path;

use throughline_base::Origin::{self, Headless, Typed};
use throughline_context::Message;
use throughline_hosts::{Host, Stored};

fn capture(name: &str) -> Stored {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts").join(name);
    Stored::open(&path).unwrap().unwrap().remove(0)
}

fn prompts(stored: &Stored) -> (Vec<String>, Vec<Origin>) {
    let mut prompts = Vec::new();
    stored.transcript.prompts(&mut |prompt| prompts.push((prompt.text, prompt.origin))).unwrap();
    prompts.into_iter().unzip()
}

#[test]
fn each_prompt_is_read_once_and_nothing_else_is_a_prompt() {
    let resumed = ["From now on never use tabs.", "Keep going.", "Third prompt."];
    let single = ["Create hello.txt. From now on never use tabs."];
    for (name, host, origin, expected) in [
        ("codex/compaction.jsonl", Host::Codex, Headless, &resumed[..2]),
        ("codex/opaque-compaction.jsonl", Host::Codex, Headless, &resumed[..2]),
        ("copilot/compaction.jsonl", Host::Copilot, Headless, &resumed[..2]),
        ("gemini-cli/compaction.jsonl", Host::GeminiCli, Typed, &resumed[..3]),
        ("opencode/compaction.json", Host::OpenCode, Headless, &resumed[..2]),
        ("opencode/tools.json", Host::OpenCode, Headless, &single[..]),
    ] {
        let stored = capture(name);
        let (texts, origins) = prompts(&stored);
        assert_eq!(stored.host, host);
        assert_eq!(texts, expected, "{name}");
        assert!(origins.iter().all(|found| *found == origin), "{name}: {origins:?}");
    }
}

#[test]
fn context_glued_to_a_prompt_is_not_part_of_it() {
    let (texts, _) = prompts(&capture("gemini-cli/tools.jsonl"));
    assert_eq!(texts[0], "Create hello.txt. From now on never use tabs.");
}

#[test]
fn each_step_has_its_own_usage_and_summary_requests_have_none() {
    for (name, expected) in [
        ("codex/compaction.jsonl", &[1, 185, 191, 9][..]),
        ("copilot/compaction.jsonl", &[20, 21, 22, 140, 141, 9, 10]),
        ("gemini-cli/compaction.jsonl", &[20, 30, 730, 740, 9, 1]),
        ("opencode/compaction.json", &[20, 30, 139, 141, 9]),
    ] {
        let stored = capture(name);
        let conversation = stored.transcript.conversation().unwrap();
        let usages = conversation.messages.iter().filter_map(|message| message.usage);
        assert_eq!(usages.map(|usage| usage.input / 1000).collect::<Vec<_>>(), expected, "{name}");
        assert!(!conversation.compactions.is_empty(), "{name}");
        let fill = stored.transcript.fill().unwrap();
        assert_eq!(fill.reported, expected.last().map(|thousands| thousands * 1000 + 50), "{name}");
        assert_eq!((fill.session, fill.window), (conversation.session, conversation.window));
    }
}

#[test]
fn every_call_has_its_result_and_denials_are_failures() {
    for name in [
        "codex/code-mode.jsonl",
        "copilot/compaction.jsonl",
        "gemini-cli/tools.jsonl",
        "opencode/tools.json",
    ] {
        let messages = capture(name).transcript.conversation().unwrap().messages;
        let calls: Vec<_> = messages.iter().flat_map(Message::calls).collect();
        let results: Vec<_> = messages.iter().flat_map(Message::results).collect();
        assert_eq!(calls.len(), results.len(), "{name}");
        assert!(calls.iter().all(|call| results.iter().any(|result| result.call == call.id)));
        assert!(results.iter().any(|result| result.failed && result.text.contains("MARK_DENY")));
        assert!(calls.iter().flat_map(|call| call.paths()).any(|path| path.ends_with("hello.txt")));
    }
}

#[test]
fn chat_logs_and_request_bodies_belong_to_no_host() {
    for text in [
        r#"{"role": "user", "content": "hi", "type": "message", "session": "s"}"#,
        r#"[{"role": "user", "content": "hi"}]"#,
        "{\n  \"info\": {\"exit_status\": 0},\n  \"messages\": []\n}",
        "",
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs_err::write(&file, text).unwrap();
        assert!(Stored::open(file.path()).unwrap().is_none(), "{text}");
    }
    assert_eq!(capture("claude-code/interactive.jsonl").host, Host::ClaudeCode);
}

#[test]
fn the_versions_called_tested_are_those_that_the_tests_install() {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/hosts/package.json");
    let manifest: serde_json::Value =
        serde_json::from_slice(&fs_err::read(manifest).unwrap()).unwrap();
    let pinned = manifest["dependencies"].as_object().unwrap();
    for host in Host::ALL.into_iter().filter(|host| host.has_hooks()) {
        let (_, version) =
            pinned.iter().find(|(package, _)| package.contains(host.name())).unwrap();
        assert_eq!(version.as_str(), host.tested_version());
    }
}
