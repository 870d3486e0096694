//! Codex's small model.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::{CONFIG, Codex};
use crate::host::Adapter;
use crate::install::toml;
use crate::model::{ModelAnswer, SYSTEM_PROMPT, SmallModel, json_lines, total};

const MODEL: &str = "gpt-6-luna";
/// These go through `-c`, because `--disable` fails on a feature that a release does not have.
const UNWANTED_FEATURES: &str = "hooks shell_tool unified_exec shell_snapshot multi_agent apps \
    plugins goals memories image_generation view_image sleep_tool tool_suggest browser_use \
    computer_use unbounded_connection_retries";
const SETTINGS: [&str; 10] = [
    r#"model_reasoning_effort="low""#,
    r#"web_search="disabled""#,
    "notify=[]",
    "project_doc_max_bytes=0",
    "include_permissions_instructions=false",
    "include_environment_context=false",
    "include_collaboration_mode_instructions=false",
    "skills.include_instructions=false",
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
];

impl SmallModel for Codex {
    /// This model is always told of the JavaScript sandbox from which it would call tools.
    fn overhead_tokens(&self) -> u64 {
        3_000
    }

    fn command(&self, home: &Path, folder: &Path) -> Result<Command> {
        let instructions = folder.join("system.md");
        fs_err::write(&instructions, SYSTEM_PROMPT)?;
        let mut settings = Vec::from(SETTINGS.map(String::from));
        settings.push(format!("model_instructions_file={}", json!(instructions.to_string_lossy())));
        settings.extend(UNWANTED_FEATURES.split(' ').map(|name| format!("features.{name}=false")));
        settings.extend(servers(home)?.iter().map(|it| format!("mcp_servers.{it}.enabled=false")));

        let mut command = Command::new("codex");
        command.args(["exec", "--json", "--ephemeral", "--skip-git-repo-check"]);
        command.args(["--sandbox", "read-only", "--model", MODEL]);
        command.args(settings.iter().flat_map(|setting| ["-c", setting])).arg("-");
        Ok(command)
    }

    fn answer(&self, output: &str) -> Option<Result<ModelAnswer>> {
        let end = json_lines(output).next_back()?;
        if let Some(message) = end["error"]["message"].as_str() {
            return Some(Err(anyhow!("{message}")));
        }
        let said = json_lines(output).rfind(|event| event["item"]["type"] == "agent_message")?;
        let tokens = total([&end["usage"]["input_tokens"], &end["usage"]["output_tokens"]]);
        Some(Ok(ModelAnswer { text: said["item"]["text"].as_str()?.to_owned(), tokens }))
    }
}

/// The user's MCP servers, each of which would be started and offered to the model.
fn servers(home: &Path) -> Result<Vec<String>> {
    let config = toml::settings(&Codex.folder(home).join(CONFIG))?;
    let servers = config.get("mcp_servers").and_then(|servers| servers.as_table_like());
    Ok(servers.iter().flat_map(|it| it.iter()).map(|(name, _)| name.to_owned()).collect())
}
