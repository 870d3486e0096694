use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use throughline_base::Origin::{self, Agent, Headless, Typed};
use throughline_context::{Block, Message, Role};

use super::*;

fn capture_path(name: &str) -> PathBuf {
    format!("{}/tests/transcripts/claude-code/{name}.jsonl", env!("CARGO_MANIFEST_DIR")).into()
}

fn capture(name: &str) -> ClaudeCodeTranscript {
    ClaudeCodeTranscript::new(capture_path(name))
}

fn written(bytes: impl AsRef<[u8]>) -> (NamedTempFile, ClaudeCodeTranscript) {
    let file = NamedTempFile::new().unwrap();
    fs_err::write(&file, bytes).unwrap();
    let transcript = ClaudeCodeTranscript::new(file.path());
    (file, transcript)
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

fn reply(id: &str, usage: Value) -> Value {
    json!({"type": "assistant", "message": {"id": id, "content": "ok", "usage": usage}})
}

fn prompts(transcript: &ClaudeCodeTranscript) -> Vec<(Origin, String)> {
    let mut prompts = Vec::new();
    transcript.prompts(&mut |prompt| prompts.push((prompt.origin, prompt.text))).unwrap();
    prompts
}

#[test]
fn only_what_a_person_typed_is_the_users() {
    let expected: [(&str, Origin, &[&str]); 5] = [
        (
            "interactive",
            Typed,
            &[
                "From now on always use pnpm.",
                "Run the slow step.",
                "Also, never touch the lockfile.",
                "/ship v2",
                "Think for a while.",
                "This one fails.",
            ],
        ),
        (
            "compaction",
            Headless,
            &["Never push to main. Read src/a.rs.", "Now run the checks.", "Carry on."],
        ),
        ("mod-compaction", Headless, &["go", "next"]),
        ("subagent", Headless, &["Ask a subagent to count the files."]),
        ("subagent-own", Agent, &["Count the files in the project."]),
    ];
    for (name, origin, texts) in expected {
        let texts: Vec<_> = texts.iter().map(|text| (origin, text.to_string())).collect();
        assert_eq!(prompts(&capture(name)), texts, "{name}");
    }
}

#[test]
fn a_prompt_comes_with_its_place_and_the_files_it_led_to() {
    let mut all = Vec::new();
    capture("compaction").prompts(&mut |prompt| all.push(prompt)).unwrap();
    assert_eq!(all[0].paths, [PathBuf::from("/home/dev/project/src/a.rs")]);
    assert_eq!(all[0].session.cwd, Some("/home/dev/project".into()));
    assert!(all[0].id.is_some() && all[0].at.is_some() && !all[0].session.id.is_empty());
    assert!(all[1].paths.is_empty());
}

#[test]
fn a_rewound_prompt_is_not_in_the_conversation() {
    let conversation = capture("interactive").conversation().unwrap();
    let said: Vec<_> = conversation.messages.iter().flat_map(Message::prompts).collect();
    assert_eq!(said[3..], [("/ship v2", Typed), ("This one fails.", Typed)]);
}

#[test]
fn the_copies_that_a_handoff_keeps_are_read_once() {
    let conversation = capture("mod-compaction").conversation().unwrap();
    let commands: Vec<_> =
        conversation.messages.iter().flat_map(Message::calls).flat_map(|c| c.command()).collect();
    assert_eq!(commands, ["echo one", "echo two", "echo MK_LAST", "echo four"]);
    assert_eq!(conversation.messages.iter().flat_map(Message::results).count(), 4);
    assert_eq!(conversation.compactions, [7]);
}

#[test]
fn a_reply_written_block_by_block_is_one_message() {
    let conversation = capture("compaction").conversation().unwrap();
    assert!(conversation.messages.iter().any(|message| {
        message.role == Role::Assistant
            && matches!(message.blocks[..], [Block::Reasoning(_), Block::Call(_)])
    }));
}

#[test]
fn the_tail_gives_the_same_count_as_the_whole_at_every_line() {
    for name in ["interactive", "compaction", "mod-compaction", "api-error", "subagent-own"] {
        let text = fs_err::read_to_string(capture_path(name)).unwrap();
        for (end, _) in text.match_indices('\n') {
            let (_file, transcript) = written(&text[..=end]);
            let mut whole = Fill::default();
            transcript.read(Detail::Full, &mut |entry| whole.record(entry)).unwrap();
            assert_eq!(transcript.fill().unwrap().reported, whole.reported, "{name} to {end}");
        }
    }
}

#[test]
fn usage_is_the_last_iteration_plus_an_estimate_of_what_follows() {
    let iteration = json!({"input_tokens": 79_000, "output_tokens": 1_000});
    let usage = json!({"input_tokens": 158_000, "iterations": [iteration, iteration]});
    let blob = json!({"type": "api-request-blob", "message": "x".repeat(300_000)});
    let (_file, transcript) = written(lines(&[reply("a", usage), blob, user("and one more")]));
    let fill = transcript.fill().unwrap();
    assert_eq!(fill.reported, Some(80_000));
    assert!((4..12).contains(&fill.estimated), "{fill:?}");
}

#[test]
fn a_compaction_voids_earlier_usage() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    let (_file, transcript) = written(lines(&[reply("a", json!({"input_tokens": 9})), boundary]));
    assert_eq!(transcript.fill().unwrap().reported, None);
}

#[test]
fn a_transcript_that_ends_in_half_a_line_is_read_up_to_it() {
    let whole = lines(&[user("first"), reply("a", json!({"input_tokens": 500}))]);
    let growing =
        json!({"type": "user", "isMeta": false, "n": -1.5, "message": {"content": "배포\n"}});
    let growing = growing.to_string();
    for length in 1..growing.len() {
        let (_file, transcript) =
            written([whole.as_bytes(), &growing.as_bytes()[..length]].concat());
        assert_eq!(prompts(&transcript), [(Typed, "first".to_owned())], "{length}");
        assert_eq!(transcript.fill().unwrap().tokens(), 500);
    }
}

#[test]
fn a_bad_line_is_named() {
    for bad in ["not json", r#"{"type":"user","message":{"content":7}}"#, r#"{"type":"user"}"#] {
        let (_file, transcript) = written(format!("{}\n\n{bad}\n", user("first")));
        let error = transcript.conversation().unwrap_err().to_string();
        assert!(error.ends_with(":3"), "{error}");
    }
}

#[test]
fn other_encodings_and_line_ends_read_as_clean_ones() {
    let text = lines(&[user("배포"), reply("a", json!({"input_tokens": 500}))]);
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.into_bytes(), utf16] {
        let (_file, transcript) = written(bytes);
        assert_eq!(prompts(&transcript), [(Typed, "배포".to_owned())]);
        assert_eq!(transcript.fill().unwrap().tokens(), 500);
    }
}

#[test]
fn half_an_emoji_does_not_spoil_its_line() {
    let line = r#"{"type":"user","message":{"content":"\\ud83d \ud83d\ude00 \ud83d"}}"#;
    let (_file, transcript) = written(line);
    assert_eq!(prompts(&transcript), [(Typed, "\\ud83d 😀 \u{fffd}".to_owned())]);
}
