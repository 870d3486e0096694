//! Hooks that come with a plugin or with a team's files, and hooks that cannot start.

use super::*;
use crate::sandbox::BINARY;

const TEAM_HOSTS: [&str; 4] = ["claude-code", "codex", "gemini-cli", "copilot"];
const TEAM_FILES: [&str; 4] = [
    ".claude/settings.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/throughline.json",
];

fn init(sandbox: &Sandbox, flags: &[&str]) {
    let hosts = TEAM_HOSTS.iter().flat_map(|host| ["--host", host]);
    sandbox.command(&["init", "--yes"]).args(hosts).args(flags).finish().success();
}

/// The routes whose hook denies a forbidden call.
fn acting(sandbox: &Sandbox) -> Vec<&'static str> {
    let denies = |flag: &&str| {
        let mut hook = sandbox.command(&["hook", "codex", flag]);
        answer_of(&mut hook, &shell(sandbox, "git push --force")) != Value::Null
    };
    ["init", "--plugin", "--team"].into_iter().filter(denies).collect()
}

/// Every shell command in a file of hooks.
fn commands(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(hook) if hook.get("type").is_some_and(|it| it == "command") => {
            hook.get("command").or(hook.get("bash")).and_then(Value::as_str).into_iter().collect()
        }
        Value::Object(members) => members.values().flat_map(commands).collect(),
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        _ => Vec::new(),
    }
}

/// What the hooks in a file print, all of which must exit 0.
fn printed_by(sandbox: &Sandbox, file: &str) -> (String, String) {
    let hooks: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    assert!(!commands(&hooks).is_empty(), "{file}");
    let run = |command| {
        let mut shell = sandbox.program("/bin/sh");
        let outcome = shell.args(["-c", command]).env("PATH", "/nowhere").finish().success();
        (outcome.stdout, outcome.stderr)
    };
    commands(&hooks).into_iter().map(run).unzip()
}

#[test]
fn one_set_of_hooks_handles_each_event() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never force-push."]).success();
    sandbox.git(&["init", "-q", "../other"]);
    let mut elsewhere = sandbox.command(&["init", "--host", "codex", "--yes"]);
    elsewhere.current_dir(sandbox.home.join("other")).finish().success();
    let config = sandbox.read("../.codex/config.toml");
    let switch_plugin = |enabled: bool| {
        let table = format!("\n[plugins.\"throughline@throughline\"]\nenabled = {enabled}\n");
        sandbox.write("../.codex/config.toml", config.clone() + &table);
    };
    switch_plugin(false);
    // The hooks of a plugin that is off are never started.
    assert_eq!(acting(&sandbox), ["--plugin", "--team"]);
    switch_plugin(true);
    assert_eq!(acting(&sandbox), ["--plugin"]);
    sandbox.run(&["init", "--host", "codex", "--yes"]).success();
    assert_eq!(acting(&sandbox), ["init"]);
}

#[test]
fn a_teams_files_name_no_path_and_are_silent_without_throughline() {
    let sandbox = Sandbox::new();
    init(&sandbox, &["--team"]);
    for file in TEAM_FILES {
        assert!(!sandbox.read(file).contains(BINARY));
        assert_eq!(printed_by(&sandbox, file), Default::default());
    }
    assert!(!sandbox.home.join(".claude").exists() && !sandbox.home.join(".codex").exists());
    let mut unsupported = sandbox.command(&["init", "--team", "--host", "opencode", "--yes"]);
    unsupported.finish().exits(1).says("no set-up that a team can commit");
}

#[test]
fn only_the_team_flag_takes_a_teams_hooks_out() {
    let sandbox = Sandbox::new();
    sandbox.write(TEAM_FILES[0], "{\n  \"model\": \"opus\"\n}\n");
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "Choose a model"]);
    init(&sandbox, &["--team"]);
    let shared = TEAM_FILES.map(|file| sandbox.read(file));
    init(&sandbox, &["--team"]);
    init(&sandbox, &[]);
    sandbox.run(&["uninstall", "--user", "--yes"]).success();
    assert_eq!(TEAM_FILES.map(|file| sandbox.read(file)), shared);
    sandbox.run(&["uninstall", "--team", "--yes"]).success();
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn hooks_outlast_a_package_cache_and_block_nothing_when_the_copy_is_damaged() {
    let sandbox = Sandbox::new();
    let cached = sandbox.home.join(".npm/_npx/1/node_modules/throughline-linux-x64/throughline");
    fs_err::create_dir_all(cached.parent().unwrap()).unwrap();
    // A copy made here could still be open in another test's child, and then cannot be started.
    sandbox.program("cp").arg(BINARY).arg(&cached).finish().success();
    let hosts = TEAM_HOSTS.iter().flat_map(|host| ["--host", host]);
    let mut init = sandbox.program(cached.to_str().unwrap());
    init.args(["init", "--user", "--yes"]).args(hosts).finish().success();
    fs_err::remove_dir_all(sandbox.home.join(".npm")).unwrap();
    let copy = sandbox.home.join(".local/bin/throughline");
    sandbox.program(copy.to_str().unwrap()).arg("--version").finish().success();

    // A shell reads such a file as a script, and exits 2, which is how hooks say "block".
    fs_err::write(&copy, "(").unwrap();
    for file in [
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".copilot/hooks/throughline.json",
    ] {
        let (answers, _) = printed_by(&sandbox, &format!("../{file}"));
        let notice: Value = serde_json::from_str(&answers).unwrap();
        assert!(notice.to_string().contains("throughline could not start"), "{file}");
    }
}

#[test]
fn doctor_points_out_notes_of_each_host_that_a_replaced_rule_left_behind() {
    let sandbox = Sandbox::new();
    init(&sandbox, &[]);
    let slug = sandbox.project.to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-");
    sandbox.write("../.gemini/tmp/p/.project_root", sandbox.project.to_str().unwrap());
    let files = [
        &format!(".claude/projects/{slug}/memory/tools.md"),
        ".codex/memories/memory_summary.md",
        ".gemini/tmp/p/memory/MEMORY.md",
        ".copilot/copilot-instructions.md",
    ];
    for file in files.iter().chain(&[".claude/projects/another/memory/tools.md"]) {
        sandbox.write(format!("../{file}"), "# Notes\n- Prefers npm for installs\n- Likes tea\n");
    }
    let pointed_out = || -> Vec<String> {
        let outcome = sandbox.command(&["doctor", "--json"]).env("PATH", "").finish();
        let findings: Vec<Value> = serde_json::from_str(&outcome.stdout).unwrap();
        let on_memory = findings.iter().filter(|finding| finding["topic"] == "memory");
        on_memory.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
    };
    answer(&sandbox, "claude-code", &prompt(&sandbox, "s1", "Always use npm in this repo."));
    assert_eq!(pointed_out(), [""; 0]);
    answer(&sandbox, "claude-code", &prompt(&sandbox, "s2", "Use pnpm from now on, not npm."));
    let said = "says \"- Prefers npm for installs\", but your rule is now \"Use pnpm from now on, not npm.\"";
    assert_eq!(
        pointed_out(),
        files.map(|file| format!("{}:2 {said}", sandbox.home.join(file).display()))
    );
}
