//! Gemini CLI's small model.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow};
use serde_json::Value;
use throughline_base::files::entries;

use super::GeminiCli;
use super::transcript::project_of;
use crate::host::Adapter;
use crate::model::{ModelAnswer, SYSTEM_PROMPT, SmallModel, total};

const NO_TOOLS: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";
/// As the settings of the folder that it starts in, these switch off every tool's hooks.
const SETTINGS: &str = r#"{"hooksConfig": {"enabled": false}, "skills": {"enabled": false}}"#;

impl SmallModel for GeminiCli {
    fn overhead_tokens(&self) -> u64 {
        500
    }

    fn command(&self, _home: &Path, folder: &Path) -> Result<Command> {
        let (instructions, policy) = (folder.join("system.md"), folder.join("no-tools.toml"));
        fs_err::write(&instructions, SYSTEM_PROMPT)?;
        fs_err::write(&policy, NO_TOOLS)?;
        fs_err::create_dir_all(folder.join(".gemini"))?;
        fs_err::write(folder.join(".gemini/settings.json"), SETTINGS)?;

        let mut command = Command::new("gemini");
        command.env("GEMINI_SYSTEM_MD", instructions).env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command.args(["--model", "flash-lite", "--output-format", "json", "--prompt", ""]);
        command.args(["--extensions", "none", "--allowed-mcp-server-names", "none"]);
        command.arg("--policy").arg(policy);
        Ok(command)
    }

    fn answer(&self, output: &str) -> Option<Result<ModelAnswer>> {
        let document = output.find("\n{\n").map_or(output, |start| &output[start..]);
        let result: Value =
            serde_json::Deserializer::from_str(document).into_iter().next()?.ok()?;
        if let Some(message) = result["error"]["message"].as_str() {
            return Some(Err(anyhow!("{message}")));
        }
        let models = result["stats"]["models"].as_object().into_iter().flat_map(|it| it.values());
        let tokens = total(models.map(|model| &model["tokens"]["total"]));
        Some(Ok(ModelAnswer { text: result["response"].as_str()?.to_owned(), tokens }))
    }

    fn remove_conversation(&self, home: &Path, folder: &Path) -> Result<()> {
        let folder = fs_err::canonicalize(folder)?;
        let mut projects = entries(&self.folder(home).join("tmp"));
        projects.retain(|project| project_of(project).as_ref() == Some(&folder));
        let chats = projects.iter().flat_map(|project| entries(&project.join("chats")));
        Ok(chats.filter(|chat| chat.is_file()).try_for_each(fs_err::remove_file)?)
    }
}
