use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::*;
use crate::sandbox::BINARY;

const HOSTS: [&str; 6] = ["claude-code", "codex", "gemini-cli", "opencode", "cursor", "copilot"];
const CLAUDE: &str = ".claude/settings.local.json";
const CODEX_HOOKS: &str = "../.codex/hooks.json";
const CODEX_CONFIG: &str = "../.codex/config.toml";

fn init(sandbox: &Sandbox, more: &[&str]) {
    let hosts = HOSTS.iter().flat_map(|host| ["--host", host]);
    sandbox.command(&["init", "--yes"]).args(hosts).args(more).finish().success();
}

/// Every file and folder in the home, other than our state.
fn everything(sandbox: &Sandbox) -> BTreeMap<PathBuf, String> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![sandbox.home.clone()]);
    while let Some(folder) = folders.pop() {
        let paths = fs_err::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| *path != sandbox.state && !path.ends_with(".git/hooks")) {
            folders.extend(path.is_dir().then(|| path.clone()));
            let text = String::from_utf8_lossy(&fs_err::read(&path).unwrap_or_default()).into();
            found.insert(path.strip_prefix(&sandbox.home).unwrap().to_owned(), text);
        }
    }
    found
}

fn with_other_peoples_settings() -> Sandbox {
    let sandbox = Sandbox::new();
    let theirs = r#"[{"hooks": [{"type": "command", "command": "atuin hook claude-code"}]}]"#;
    let claude = format!(
        "\u{feff}{{\r\n\t\"hooks\": {{ \"Stop\": [], \"PreToolUse\": {theirs} }},\r\n\t\"env\": {{ }}\r\n}}"
    );
    sandbox.write(CLAUDE, &claude);
    sandbox.write("../.claude/settings.json", &claude);
    sandbox.write(
        CODEX_HOOKS,
        format!("{{\n    \"hooks\": {{\n        \"Stop\": {theirs}\n    }}\n}}\n"),
    );
    sandbox.write(
        CODEX_CONFIG,
        "# mine\r\nmodel = 'gpt-5.5'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x' # why",
    );
    sandbox.write(
        "../.gemini/settings.json",
        "// mine\n{\n  \"model\": {\"name\": \"auto\"}, // why\n}\n",
    );
    sandbox.write("../.config/opencode/plugins/theirs.js", "");
    sandbox.write("../.cursor/mcp.json", "");
    sandbox.write("../.copilot/mcp-config.json", "{}");
    sandbox
}

#[test]
fn installing_twice_and_uninstalling_leaves_every_byte_as_it_was() {
    for sandbox in [Sandbox::new(), with_other_peoples_settings()] {
        for reach in [&[][..], &["--user"]] {
            let before = everything(&sandbox);
            init(&sandbox, reach);
            let installed = everything(&sandbox);
            assert_ne!(installed, before);
            init(&sandbox, reach);
            assert_eq!(everything(&sandbox), installed);
            sandbox.run(&["uninstall", "--yes"]).success();
            assert_eq!(everything(&sandbox), before);
        }
    }
}

#[test]
fn only_a_change_of_files_asks_for_consent_and_a_restart() {
    let sandbox = Sandbox::new();
    let applied =
        |command: &[&str]| sandbox.json(&[command, &["--json"]].concat())["applied"].take();
    assert_eq!(applied(&["init", "--host", "codex", "--dry-run"]), false);
    let first = sandbox.run(&["init", "--host", "codex", "--yes"]).success();
    first.says("needs a restart").says("no conversation to learn from");
    assert!(!sandbox.run(&["init", "--host", "codex"]).success().stderr.contains("restart"));
    sandbox.run(&["uninstall"]).exits(1).says("pass --yes");
    assert_eq!(applied(&["uninstall", "--dry-run"]), false);
    assert_eq!(applied(&["uninstall", "--yes"]), true);
    sandbox.run(&["uninstall"]).success().says("nothing is connected to this project");
}

#[test]
fn edits_made_in_between_survive() {
    let sandbox = Sandbox::new();
    init(&sandbox, &[]);
    let mut settings: Value = serde_json::from_str(&sandbox.read(CLAUDE)).unwrap();
    let theirs = json!({ "type": "command", "command": "say done" });
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["env"]["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = json!("300000");
    sandbox.write(CLAUDE, settings.to_string());
    sandbox.write(CODEX_CONFIG, sandbox.read(CODEX_CONFIG) + "\n[tui]\nanimations = false\n");
    sandbox.run(&["uninstall", "--yes"]).success();
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read(CLAUDE)).unwrap(),
        json!({ "hooks": { "Stop": [{ "hooks": [theirs] }] }, "env": { "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300000" } })
    );
    assert_eq!(sandbox.read(CODEX_CONFIG).trim(), "[tui]\nanimations = false");
}

#[test]
fn a_codex_hook_added_after_ours_stays_trusted_when_ours_go() {
    let sandbox = Sandbox::new();
    init(&sandbox, &[]);
    let mut hooks: Value = serde_json::from_str(&sandbox.read(CODEX_HOOKS)).unwrap();
    let theirs = json!({ "hooks": [{ "type": "command", "command": "say done" }] });
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(theirs);
    sandbox.write(CODEX_HOOKS, hooks.to_string());
    let trust = |group| {
        let file = sandbox.home.join(".codex/hooks.json");
        format!("[hooks.state.\"{}:stop:{group}:0\"]\ntrusted_hash = \"theirs\"", file.display())
    };
    sandbox.write(CODEX_CONFIG, format!("{}\n{}\n", sandbox.read(CODEX_CONFIG), trust(1)));
    sandbox.run(&["uninstall", "--yes"]).success();
    assert_eq!(sandbox.read(CODEX_CONFIG).trim(), trust(0));
}

#[test]
fn a_compaction_point_that_the_user_chose_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("../.claude/settings.json", r#"{"autoCompactWindow": 150000}"#);
    sandbox.write(CODEX_CONFIG, "model_auto_compact_token_limit = 90000\n");
    init(&sandbox, &[]);
    assert!(!sandbox.read(CLAUDE).contains("COMPACT"));
    sandbox.run(&["doctor"]).says("117,000 of 200,000").says("90,000 of 258,400");
    sandbox.run(&["uninstall", "--yes"]).success();
    assert_eq!(sandbox.read(CODEX_CONFIG), "model_auto_compact_token_limit = 90000\n");
}

#[test]
fn a_project_sets_no_compaction_point_for_any_other() {
    let sandbox = Sandbox::new();
    let of_user = || sandbox.read(CODEX_CONFIG) + &sandbox.read("../.gemini/settings.json");
    sandbox.write("throughline.toml", "[context]\ncap = 1");
    init(&sandbox, &[]);
    assert!(!of_user().contains("token_limit") && !of_user().contains("compression"));
    assert!(sandbox.read(".codex/config.toml").contains("token_limit = 20000"));
    assert!(sandbox.read(".gemini/settings.json").contains("compressionThreshold"));
    init(&sandbox, &["--user"]);
    assert!(of_user().contains("token_limit = 180880") && of_user().contains("compression"));
    assert!(!sandbox.read("../.claude/settings.json").contains("\"20000\""));
}

#[test]
fn no_tracked_file_changes() {
    for is_tracked in [false, true] {
        let sandbox = Sandbox::new();
        if is_tracked {
            sandbox.write(CLAUDE, "{}");
            sandbox.git(&["add", "."]);
            sandbox.git(&["commit", "-qm", "Track the local settings"]);
        }
        init(&sandbox, &[]);
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
        let settings = if is_tracked { "../.claude/settings.json" } else { CLAUDE };
        assert!(sandbox.read(settings).contains("hook claude-code"));
    }
}

#[test]
fn shared_hooks_act_only_in_connected_projects() {
    let sandbox = Sandbox::new();
    let is_heard = |folder: &Path| {
        let mut event =
            prompt(&sandbox, "s1", &format!("remember: the key is in {}", folder.display()));
        event["cwd"] = json!(folder);
        answer_of(sandbox.command(&["hook", "codex"]).current_dir(folder), &event) != Value::Null
    };
    let [later, other, moved] = ["later", "other", "moved"].map(|name| sandbox.home.join(name));
    init(&sandbox, &[]);
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    sandbox.git(&["worktree", "add", "-q", "../later"]);
    sandbox.git(&["init", "-q", "../other"]);
    assert!(is_heard(&later) && !is_heard(&other));
    fs_err::rename(&sandbox.project, &moved).unwrap();
    assert!(is_heard(&moved) && !is_heard(&other));
    sandbox
        .command(&["init", "--host", "codex", "--user", "--yes"])
        .current_dir(&moved)
        .finish()
        .success();
    assert!(is_heard(&other));
}

#[test]
fn disconnecting_one_project_leaves_another_connected() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-q", "../other"]);
    let before = everything(&sandbox);
    let in_other = |arguments: &[&str]| {
        sandbox.command(arguments).current_dir(sandbox.home.join("other")).finish()
    };
    in_other(&["init", "--host", "claude-code", "--host", "codex", "--yes"]).success();
    let with_other = everything(&sandbox);
    init(&sandbox, &[]);
    sandbox.run(&["uninstall", "--yes"]).success();
    assert_eq!(everything(&sandbox), with_other);
    sandbox.run(&["uninstall", "--user", "--yes"]).success();
    assert_eq!(everything(&sandbox), before);
}

#[test]
fn our_entries_are_found_after_the_state_is_lost() {
    let sandbox = Sandbox::new();
    init(&sandbox, &[]);
    fs_err::remove_dir_all(&sandbox.state).unwrap();
    sandbox.run(&["uninstall", "--yes"]).success();
    let left = everything(&sandbox)
        .into_iter()
        .filter(|(path, text)| !text.is_empty() && !path.starts_with("project/.git"));
    assert_eq!(left.collect::<Vec<_>>(), []);
}

#[test]
fn an_upgrade_leaves_the_hook_command_unchanged() {
    let sandbox = Sandbox::new();
    let link = sandbox.home.join("my bin/throughline");
    fs_err::create_dir_all(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(BINARY, &link).unwrap();
    let mut init = sandbox.command(&["init", "--host", "claude-code", "--yes"]);
    init.env("PATH", link.parent().unwrap()).finish().success();
    let settings: Value = serde_json::from_str(&sandbox.read(CLAUDE)).unwrap();
    let command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(command.starts_with(&format!("'{}' hook claude-code ||", link.display())));
    let answer =
        answer_of(sandbox.program("sh").args(["-c", command]), &prompt(&sandbox, "s1", RULE));
    assert_ne!(answer, Value::Null);

    // A copy that is installed elsewhere takes the entry over.
    sandbox.run(&["init", "--host", "claude-code", "--yes"]).success();
    assert!(!sandbox.read(CLAUDE).contains("my bin"));
    assert_eq!(sandbox.read(CLAUDE).matches("hook claude-code").count(), 8);
}

#[test]
fn a_dry_run_says_what_would_change_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("../.codex/history.jsonl", "");
    let before = everything(&sandbox);
    let mut dry_run = sandbox.command(&["init", "--dry-run"]);
    let said = dry_run.env("PATH", "").finish().success().stdout;
    insta::assert_snapshot!(said, @r"
    Codex, for this project
      create ~/.codex/config.toml (trust in those hooks, MCP server)
      create ~/.codex/hooks.json (hooks)
      create .codex/.gitignore (keeps our setting out of git)
      create .codex/config.toml (the point at which it compacts)
    ");
    assert!(!sandbox.state.exists());
    sandbox.run(&["init", "--host", "codex"]).exits(1).says("pass --yes");
    assert_eq!(everything(&sandbox), before);
}

#[test]
fn settings_that_cannot_be_read_are_named_and_nothing_changes() {
    for (path, contents, message) in [
        ("../.gemini/settings.json", &b"{\n  \"a\": 1\n  \"b\": 2\n}"[..], "settings.json:"),
        (CODEX_HOOKS, b"{\n\"hooks\": 3}", "hooks.json:2: `hooks` should be"),
        (CODEX_CONFIG, b"a = 1\nb = \n", "config.toml:2: "),
        (CODEX_CONFIG, b"mcp_servers = { other = { command = 'x' } }\n", "config.toml"),
        ("../.cursor/mcp.json", b"\xff\xfe{\0}\0", "is not UTF-8"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, contents);
        let before = everything(&sandbox);
        let hosts = HOSTS.iter().flat_map(|host| ["--host", host]);
        sandbox.command(&["init", "--yes"]).args(hosts).finish().exits(1).says(message);
        sandbox.run(&["uninstall", "--yes"]).success();
        assert_eq!(everything(&sandbox), before);
    }
}

#[test]
fn the_store_is_kept_unless_it_is_purged_and_other_files_always_are() {
    let sandbox = Sandbox::new();
    init(&sandbox, &[]);
    sandbox.run(&["rule", "add", RULE]).success();
    sandbox.run(&["run", "--job", "nightly", "--", "true"]).success();
    sandbox.run(&["uninstall", "--yes"]).success();
    assert_eq!(rule_texts(&sandbox), [RULE]);
    let mine = sandbox.write(sandbox.state.join("notes.txt"), "mine");
    sandbox.run(&["uninstall", "--purge", "--yes"]).success();
    let left = fs_err::read_dir(&sandbox.state).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(left.collect::<Vec<_>>(), [mine]);
}
