//! Copilot CLI's small model.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow};

use super::{Copilot, PROJECT_SETTINGS};
use crate::model::{ModelAnswer, SmallModel, json_lines};

const MODEL: &str = "gpt-5-mini";

impl SmallModel for Copilot {
    /// Its system prompt cannot be replaced.
    fn overhead_tokens(&self) -> u64 {
        2_500
    }

    fn command(&self, home: &Path, folder: &Path) -> Result<Command> {
        let settings = folder.join(PROJECT_SETTINGS[0]);
        fs_err::create_dir_all(settings.parent().unwrap_or(folder))?;
        fs_err::write(settings, r#"{"disableAllHooks": true}"#)?;

        let mut command = Command::new("copilot");
        command.args(["--output-format", "json", "--available-tools=none", "--no-ask-user"]);
        command.args(["--no-custom-instructions", "--no-auto-update", "--no-remote-export"]);
        command.args(["--trust-folder", "--disable-builtin-mcps"]);
        command.args(self.servers(home)?.iter().map(|it| format!("--disable-mcp-server={it}")));
        // A provider of the user's own has only the model that they named.
        if std::env::var_os("COPILOT_PROVIDER_BASE_URL").is_none() {
            command.args(["--model", MODEL]);
        }
        Ok(command)
    }

    fn answer(&self, output: &str) -> Option<Result<ModelAnswer>> {
        json_lines(output).rev().find_map(|event| match event["type"].as_str()? {
            "session.error" => Some(Err(anyhow!("{}", event["data"]["message"].as_str()?))),
            "assistant.message" => {
                let text = event["data"]["content"].as_str()?.to_owned();
                Some(Ok(ModelAnswer { text, tokens: None }))
            }
            _ => None,
        })
    }

    fn remove_conversation(&self, home: &Path, folder: &Path) -> Result<()> {
        let folder = fs_err::canonicalize(folder)?;
        let transcripts = self.transcripts(home, &|started_in| started_in == folder);
        let mut sessions = transcripts.iter().filter_map(|path| path.parent());
        Ok(sessions.try_for_each(fs_err::remove_dir_all)?)
    }
}
