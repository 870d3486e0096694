//! Claude Code's small model. The mod asks it within a conversation, and the CLI at other times.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_json::Value;

use super::ClaudeCode;
use crate::model::{ModelAnswer, SYSTEM_PROMPT, SmallModel, json_lines, total};

/// What the mod brings back from a call.
#[derive(Deserialize)]
pub(super) struct Answered {
    call: i64,
    result: Value,
}

impl Answered {
    pub(super) fn into_parts(self) -> (i64, Result<ModelAnswer, String>) {
        let Self { call, result } = self;
        match result["text"].as_str() {
            Some(text) if result["isAnswered"] == true => {
                (call, Ok(ModelAnswer { text: text.to_owned(), tokens: tokens(&result["usage"]) }))
            }
            _ => (call, Err(result["reason"].as_str().unwrap_or("no answer").to_owned())),
        }
    }
}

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
        Some(Ok(ModelAnswer { text, tokens: tokens(&result["usage"]) }))
    }
}

fn tokens(usage: &Value) -> Option<u64> {
    let kinds = ["input", "cache_creation_input", "cache_read_input", "output"];
    total(kinds.map(|kind| &usage[format!("{kind}_tokens")]))
}
