//! Whether Gemini CLI might deny a call by itself. A hook's `ask` takes the place of that denial,
//! so the user is then asked through the agent, and the denial stays.

use std::path::{Path, PathBuf};

use throughline_base::files::entries;

use super::typed::command_line;
use super::{GeminiCli, SETTINGS};
use crate::host::Adapter;
use crate::machine::{has_extension, json_settings, path_variable};

const SYSTEM: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else {
    "/etc/gemini-cli"
};
const DENYING_SETTINGS: [&str; 5] =
    ["/tools/exclude", "/tools/core", "/policyPaths", "/adminPolicyPaths", "/excludeTools"];
const DENYING_FLAGS: [&str; 2] = ["--policy", "--admin-policy"];
/// Plan mode denies some calls of these, and hides the shell. A hook is not told the mode.
const DENIED_IN_PLAN_MODE: [&str; 2] = ["write_file", "replace"];

pub(super) fn may_deny(home: &Path, folder: &Path, tool: &str) -> bool {
    let own = GeminiCli.folder(home);
    let mut folders = Vec::from_iter(folder.ancestors().map(|it| it.join(".gemini")));
    folders.extend(entries(&own.join("extensions")));
    folders.extend([own, PathBuf::from(SYSTEM)]);
    let moved = ["GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"];
    let files = [SETTINGS, "system-defaults.json", "gemini-extension.json"];
    let settings = folders.iter().flat_map(|folder| files.map(|name| folder.join(name)));
    let is_flag =
        |word: &String| word.split('=').next().is_some_and(|it| DENYING_FLAGS.contains(&it));
    DENIED_IN_PLAN_MODE.contains(&tool)
        || folders.iter().flat_map(|it| entries(&it.join("policies"))).any(|it| policy_denies(&it))
        || settings.chain(moved.into_iter().filter_map(path_variable)).any(|it| settings_deny(&it))
        || command_line().is_some_and(|words| words.iter().any(is_flag))
}

/// Gemini CLI saves what the user always allows as a policy too. What cannot be read may deny.
fn policy_denies(path: &Path) -> bool {
    has_extension(path, "toml")
        && std::fs::read_to_string(path).map_or(true, |policy| policy.contains("deny"))
}

fn settings_deny(path: &Path) -> bool {
    let Ok(settings) = json_settings(path) else { return true };
    DENYING_SETTINGS.into_iter().any(|key| settings.pointer(key).is_some())
}
