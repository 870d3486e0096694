//! Claude Code's small model, for when the mod is not there to ask it.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow};

use super::ClaudeCode;
use crate::model::{ModelAnswer, SYSTEM_PROMPT, SmallModel, json_lines, total};

impl SmallModel for ClaudeCode {
    fn overhead_tokens(&self) -> u64 {
        800
    }

    fn command(&self, _home: &Path, _folder: &Path) -> Result<Command> {
        let mut command = Command::new("claude");
        // `--bare` would be leaner still, but it fails on a subscription.
        command.args(["-p", "--safe-mode", "--no-session-persistence", "--tools", ""]);
        command.args(["--model", "haiku", "--effort", "low", "--output-format", "json"]);
        command.args(["--system-prompt", SYSTEM_PROMPT]);
        // The judge has its own back-off.
        command.env("CLAUDE_CODE_MAX_RETRIES", "0").env_remove("CLAUDECODE");
        Ok(command)
    }

    fn answer(&self, output: &str) -> Option<Result<ModelAnswer>> {
        // With `verbose` in the user's settings, the result ends a list of all messages.
        let printed = json_lines(output).next_back()?;
        let result = printed.as_array().and_then(|all| all.last()).unwrap_or(&printed);
        let text = result["result"].as_str()?.to_owned();
        if result["is_error"] == true {
            return Some(Err(anyhow!(text)));
        }
        let kinds = ["input", "cache_creation_input", "cache_read_input", "output"];
        let tokens = total(kinds.map(|kind| &result["usage"][format!("{kind}_tokens")]));
        Some(Ok(ModelAnswer { text, tokens }))
    }
}
