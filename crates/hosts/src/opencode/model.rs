//! OpenCode's small model.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::OpenCode;
use crate::host::Adapter;
use crate::machine::{json_settings, path_variable};
use crate::model::{ModelAnswer, SYSTEM_PROMPT, SmallModel, json_lines, total};

const AGENT: &str = "throughline-judge";
/// What the names of small models contain, in the order in which OpenCode picks one for titles.
const SMALL_FAMILIES: [&str; 4] = ["-flash", "-nano", "-haiku", "-mini"];

impl SmallModel for OpenCode {
    fn overhead_tokens(&self) -> u64 {
        500
    }

    fn command(&self, home: &Path, folder: &Path) -> Result<Command> {
        let agent =
            json!({ "mode": "primary", "prompt": SYSTEM_PROMPT, "permission": { "*": "deny" } });
        let settings = json!({ "share": "disabled", "snapshot": false, "agent": { AGENT: agent } });
        let mut command = unrecorded(folder);
        command.env("OPENCODE_CONFIG_CONTENT", settings.to_string());
        command.args(["run", "--pure", "--format", "json", "--agent", AGENT, "--title", AGENT]);
        command.args(small_model(home, folder)?.iter().flat_map(|name| ["--model", name]));
        Ok(command)
    }

    fn answer(&self, output: &str) -> Option<Result<ModelAnswer>> {
        let end = json_lines(output).next_back()?;
        if end["type"] == "error" {
            let message =
                end["error"]["data"]["message"].as_str().or(end["error"]["name"].as_str());
            return Some(Err(anyhow!("{}", message?)));
        }
        let said = json_lines(output).rfind(|event| event["type"] == "text")?;
        let tokens = total([&end["part"]["tokens"]["total"]]);
        Some(Ok(ModelAnswer { text: said["part"]["text"].as_str()?.to_owned(), tokens }))
    }
}

fn unrecorded(folder: &Path) -> Command {
    let mut command = Command::new("opencode");
    command.current_dir(folder).env("PWD", folder).env("OPENCODE_DB", ":memory:");
    // A short run can leave a lock behind, for which the user's own OpenCode would wait a minute.
    command.env("XDG_STATE_HOME", folder.join("opencode-state"));
    command.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1").env("OPENCODE_DISABLE_CLAUDE_CODE", "1");
    command
}

/// The user's `small_model`, else a small one from the provider that they use, else their usual
/// model. `None` leaves the choice to OpenCode.
fn small_model(home: &Path, folder: &Path) -> Result<Option<String>> {
    let mut files = Vec::from_iter(path_variable("OPENCODE_CONFIG"));
    files.extend(["opencode.jsonc", "opencode.json"].map(|name| OpenCode.folder(home).join(name)));
    let settings = files.iter().map(|path| json_settings(path)).collect::<Result<Vec<Value>>>()?;
    let setting = |key: &str| settings.iter().find_map(|file| file[key].as_str());
    if let Some(chosen) = setting("small_model") {
        return Ok(Some(chosen.to_owned()));
    }
    let state = path_variable("XDG_STATE_HOME").unwrap_or_else(|| home.join(".local/state"));
    let used = json_settings(&state.join("opencode/model.json"))?;
    let provider = setting("model").and_then(|name| name.split('/').next());
    let Some(provider) = provider.or(used["recent"][0]["providerID"].as_str()) else {
        return Ok(None);
    };
    let listed =
        unrecorded(folder).args(["models", provider, "--pure"]).stdin(Stdio::null()).output()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let latest_of = |family: &&str| listed.lines().filter(|name| name.contains(family)).max();
    let last_used = used["recent"][0]["modelID"].as_str().map(|name| format!("{provider}/{name}"));
    let usual = setting("model").map(str::to_owned).or(last_used);
    Ok(SMALL_FAMILIES.iter().find_map(latest_of).map(str::to_owned).or(usual))
}
