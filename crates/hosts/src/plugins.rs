//! Keeps the plugins that the repository offers in step with what `init` installs.

use std::path::Path;

use serde_json::{Value, json};

use crate::Host;
use crate::install::{Launcher, NAME, VARIABLES, json};

const DESCRIPTION: &str = "Standing rules, checks and a handoff before the context fills. \
    Needs the throughline command.";

fn hooks(host: Host) -> Value {
    let mut text = String::new();
    for hook in host.adapter().hooks(Launcher::Plugin).unwrap() {
        hook.add(&mut text).unwrap();
    }
    json::value_of(&text).unwrap()
}

/// By their paths from the top of the repository, which is where Gemini CLI looks for its own.
fn files() -> Vec<(String, Value)> {
    let folder = |host: Host| format!("crates/hosts/plugins/{host}");
    let (claude_code, codex) = (folder(Host::ClaudeCode), folder(Host::Codex));
    let manifest = |key: &str, value: Value| json!({ "name": NAME, "version": env!("CARGO_PKG_VERSION"), "description": DESCRIPTION, key: value });
    let server = json!({ NAME: { "command": NAME, "args": ["mcp"] } });
    let mut codex_server = server.clone();
    codex_server[NAME]["env_vars"] = json!(VARIABLES);
    let mut claude_code_hooks = hooks(Host::ClaudeCode);
    claude_code_hooks["modules"] = json!(["./register.js"]);
    vec![
        (
            ".claude-plugin/marketplace.json".into(),
            json!({
                "name": NAME,
                "description": DESCRIPTION,
                "owner": { "name": NAME },
                "plugins": [{ "name": NAME, "source": format!("./{claude_code}") }],
            }),
        ),
        (
            format!("{claude_code}/.claude-plugin/plugin.json"),
            manifest("mcpServers", server.clone()),
        ),
        (format!("{claude_code}/hooks/hooks.json"), claude_code_hooks),
        (
            ".agents/plugins/marketplace.json".into(),
            json!({
                "name": NAME,
                "plugins": [{ "name": NAME, "source": { "source": "local", "path": format!("./{codex}") } }],
            }),
        ),
        (
            format!("{codex}/.codex-plugin/plugin.json"),
            manifest("mcpServers", json!("./.mcp.json")),
        ),
        (format!("{codex}/.mcp.json"), json!({ "mcpServers": codex_server })),
        (format!("{codex}/hooks/hooks.json"), hooks(Host::Codex)),
        ("gemini-extension.json".into(), manifest("mcpServers", server)),
        ("hooks/hooks.json".into(), hooks(Host::GeminiCli)),
    ]
}

#[test]
fn the_plugins_are_up_to_date() {
    for (name, contents) in files() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(&name);
        let expected = format!("{contents:#}\n");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs_err::create_dir_all(path.parent().unwrap()).unwrap();
            fs_err::write(&path, &expected).unwrap();
        }
        assert!(
            fs_err::read_to_string(&path).unwrap() == expected,
            "{name} is out of date; run `UPDATE_DOCS=1 cargo test -p throughline-hosts --lib plugins`"
        );
    }
}
