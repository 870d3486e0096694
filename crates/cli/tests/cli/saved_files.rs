//! Each kind of file reads the same however an editor or another system saved it.

use std::path::Path;

use serde_json::json;

use crate::sandbox::{Finish, Sandbox};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn as_saved(text: &str) -> [(&'static str, Vec<u8>); 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        ("UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("BOM and CRLF", windows.into()),
        ("blank lines", format!("\n{}", text.replace('\n', "\n\n")).into()),
        ("no last line end", text.trim_end().into()),
    ]
}

/// Runs `read` with `text` at `name`, saved in each way and as each of `respelled`. Gives its result.
#[track_caller]
fn reads_alike(
    name: &str,
    text: &str,
    respelled: &[String],
    read: impl Fn(&Sandbox) -> String,
) -> String {
    let result = |contents: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.write(name, contents);
        read(&sandbox).replace(sandbox.home.to_str().unwrap(), "~")
    };
    let clean = result(text.as_bytes());
    let respelled = respelled.iter().map(|text| (text.as_str(), text.clone().into_bytes()));
    for (how, contents) in as_saved(text).into_iter().chain(respelled) {
        assert_eq!(result(&contents), clean, "{name}: {how}");
    }
    clean
}

fn decomposed(text: &str) -> String {
    text.replace("배포", "\u{1107}\u{1162}\u{1111}\u{1169}")
}

fn output(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.run(arguments).success().stdout
}

#[test]
fn a_chat_log() {
    let log = r#"{"role": "user", "content": "Don't ever force-push.", "at": "2026-02-27T09:00:00Z"}
{"role": "user", "content": "배포 전에 항상 테스트를 돌려.", "at": "2026-02-28T09:00:00Z"}
"#;
    let respelled = [
        decomposed(log),
        log.replace('\'', "’"),
        log.replace("role", "Role").replace("user", "USER").replace("\"at\"", "\"AT\""),
        log.replace("2026-02-", "2026/02/").replace("T09:00:00Z", " 18:00 +0900"),
    ];
    let brief = reads_alike("log.jsonl", log, &respelled, |sandbox| {
        output(sandbox, &["recall", "배포 push", "--from", "log.jsonl"]).replace('’', "'")
    });
    assert!(brief.contains("Feb 27 \"Don't ever") && brief.contains("Feb 28 \"배포"), "{brief}");
}

#[test]
fn an_instruction_file() {
    let file = "# Rules\n- Don't edit files in `vendor/`.\n- Never write \"TODO\" in code.\n- 배포 전에 항상 테스트를 돌려.\n";
    let respelled = [
        decomposed(file),
        file.replace('\'', "’").replace("\"TODO\"", "“TODO”"),
        file.replace("Don't edit", "DON'T EDIT").replace("Never", "never"),
    ];
    let verdicts = reads_alike("AGENTS.md", file, &respelled, |sandbox| {
        let code = |command| sandbox.run(&["check", "--command", command]).code;
        let codes = ["rm vendor/a", "echo TODO > a.rs", "rm src/a"].map(code);
        json!([codes, sandbox.rule_texts()[2]]).to_string()
    });
    assert_eq!(verdicts, r#"[[1,1,0],"배포 전에 항상 테스트를 돌려."]"#);
}

#[test]
fn every_hosts_transcript() {
    for name in [
        "claude-code/subagent.jsonl",
        "codex/compaction.jsonl",
        "gemini-cli/tools.jsonl",
        "opencode/tools.json",
    ] {
        let path = Path::new(CRATE).join("../hosts/tests/transcripts").join(name);
        let read = reads_alike(name, &fs_err::read_to_string(path).unwrap(), &[], |sandbox| {
            let learned = sandbox.json(&["learn", name, "--json"]);
            assert_ne!(learned["turns"], 0);
            format!("{learned}{}", output(sandbox, &["context", name, "--json"]))
        });
        assert!(read.contains(name.split('/').next().unwrap()), "{read}");
    }
}

#[test]
fn a_message_array_in_a_file_or_a_pipe() {
    let messages = "[\n{\"role\": \"user\", \"content\": \"Fix the parser.\"},\n{\"role\": \"assistant\", \"content\": \"It is fixed.\"}\n]\n";
    let respelled = [messages.replace("user", "User").replace("assistant", "ASSISTANT")];
    let report = reads_alike("messages.json", messages, &respelled, |sandbox| {
        let bytes = fs_err::read(sandbox.project.join("messages.json")).unwrap();
        let piped = sandbox.command(&["context", "/dev/stdin"]).finish_with_input(bytes).success();
        assert_eq!(piped.stdout, output(sandbox, &["context", "messages.json"]));
        piped.stdout
    });
    assert!(report.contains("tokens"), "{report}");
}

#[test]
fn our_own_settings() {
    let settings = "# ours\n[privacy]\nredact = ['배포-\\d+']\n";
    let rule = reads_alike("throughline.toml", settings, &[decomposed(settings)], |sandbox| {
        sandbox.json(&["rule", "add", "Never show 배포-12.", "--json"])["text"].to_string()
    });
    assert_eq!(rule, "\"Never show [redacted].\"");
}

#[test]
fn an_export() {
    let export = fs_err::read_to_string(format!("{CRATE}/tests/fixtures/format-1/export.jsonl"));
    let rules = reads_alike("export.jsonl", &export.unwrap(), &[], |sandbox| {
        sandbox.run(&["import", "export.jsonl"]).success();
        sandbox.command(&["rules", "--all"]).env("THROUGHLINE_PROJECT", "shop").finish().stdout
    });
    assert!(rules.contains("배포 전에"), "{rules}");
}

#[test]
fn a_hosts_settings_keep_every_byte_or_are_refused_with_the_cause() {
    for (host, name, text) in [
        ("gemini-cli", "../.gemini/settings.json", "// mine\n{\n\t\"ui\": {} // why\n}\n"),
        ("codex", "../.codex/config.toml", "# mine\nmodel = 'gpt-5.5' # why\n"),
    ] {
        for (how, contents) in as_saved(text) {
            let sandbox = Sandbox::new();
            let path = sandbox.write(name, &contents);
            let init = sandbox.run(&["init", "--host", host, "--yes", "--no-learn"]);
            if how == "UTF-16" {
                init.exits(1).says("is not UTF-8 text");
            } else {
                init.success();
                let edited = sandbox.read(name);
                assert!(["throughline", " mine", " why"].iter().all(|it| edited.contains(it)));
                sandbox.run(&["uninstall", "--yes"]).success();
            }
            assert_eq!(fs_err::read(path).unwrap(), contents, "{name}: {how}");
        }
    }
}

#[test]
fn a_path_or_a_job_is_the_same_in_decomposed_characters() {
    let names = ["배포".to_owned(), decomposed("배포")];
    for [given, used] in [[&names[0], &names[1]], [&names[1], &names[0]]] {
        let sandbox = Sandbox::new();
        sandbox.run(&["rule", "add", "Keep it tidy.", "--path", given]).success();
        sandbox.run(&["rule", "add", "Be brief.", "--job", given]).success();
        let recall = ["recall", "go on", "--path", &format!("{used}/a"), "--job", used];
        sandbox.run(&recall).says("Keep it tidy.").says("Be brief.");
        sandbox.run(&["brief", "--job", used]).says("Be brief.");
    }
}
