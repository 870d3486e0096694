//! What connecting Claude Code adds.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::compaction::{OwnChoice, Variables};
use super::{ClaudeCode, LOCAL_SETTINGS};
use crate::Host;
use crate::host::Adapter;
use crate::install::{Addition, Launcher, NAME, Part, Site};

const TOOLS: &str =
    "Bash|Monitor|Read|Grep|Write|Edit|MultiEdit|NotebookEdit|CronCreate|ScheduleWakeup";
const EVENTS: [(&str, Option<&str>); 8] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("SubagentStart", None),
    ("PreToolUse", Some(TOOLS)),
    ("PostToolUse", Some(TOOLS)),
    ("PostToolUseFailure", Some(TOOLS)),
    ("Stop", None),
    ("SessionEnd", None),
];
const TIMEOUT_SECONDS: u64 = 15;

pub(super) fn parts(site: &Site) -> Result<Vec<Part>> {
    let folder = ClaudeCode.folder(&site.home);
    let mut settings = settings(site, &folder)?;
    let mut parts = plugin(site, &folder.join("skills").join(NAME));
    if let Some(project) = site.project.as_ref().filter(|it| !it.tracks(LOCAL_SETTINGS)) {
        (settings.path, settings.is_local) = (project.root.join(LOCAL_SETTINGS), true);
        parts.extend(project.git_folder.as_ref().map(|git_folder| Part {
            path: git_folder.join("info/exclude"),
            is_local: true,
            purpose: format!("keeps {LOCAL_SETTINGS} out of git"),
            additions: vec![Addition::Line { text: format!("/{LOCAL_SETTINGS}") }],
        }));
    }
    parts.push(settings);
    Ok(parts)
}

pub(super) fn hooks(launcher: Launcher) -> Result<Vec<Addition>> {
    let hook = |(event, matcher)| {
        let command = launcher.command(Host::ClaudeCode, event == "UserPromptSubmit")?;
        let handler = json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS });
        Ok(Addition::hook(event, matcher, handler))
    };
    EVENTS.into_iter().map(hook).collect()
}

fn settings(site: &Site, folder: &Path) -> Result<Part> {
    let hooks = hooks(Launcher::Init(&site.program))?;
    let mut part = Part::shared(folder.join("settings.json"), "hooks", hooks);

    // The mod places the gate for each turn. These values are for when it cannot load.
    let root = site.project.as_ref().map(|project| &*project.root);
    // In the user's file they would reach the projects that are not connected.
    let reaches_others = site.project.as_ref().is_some_and(|it| it.tracks(LOCAL_SETTINGS));
    if let [small, large] = site.triggers[..]
        && !reaches_others
        && OwnChoice::in_settings(&site.home, root)? == OwnChoice::default()
    {
        part.purpose += ", and the point at which it compacts";
        part.additions.extend(Variables::usual([small, large]).named().map(|(name, value)| {
            Addition::JsonSetting { pointer: format!("/env/{name}"), value: value.into() }
        }));
    }
    Ok(part)
}

/// A plugin in the user's `skills` folder loads with no entry in any settings file. One that is
/// installed from the marketplace has the same name, and loads instead.
fn plugin(site: &Site, folder: &Path) -> Vec<Part> {
    let manifest = json!({ "name": NAME, "description": "Hands off before the context fills" });
    let modules = json!({ "modules": ["./register.js"] });
    let text = |value: Value| format!("{value:#}\n");
    let script = site.script(include_str!("../../plugins/claude-code/hooks/register.js"));
    vec![
        Part::own_file(folder.join(".claude-plugin/plugin.json"), "plugin", text(manifest)),
        Part::own_file(folder.join("hooks/hooks.json"), "plugin", text(modules)),
        Part::own_file(folder.join("hooks/register.js"), "supplies the handoff", script),
        Part::shared(folder.join(".mcp.json"), "MCP server", vec![site.mcp_server(json!({}))]),
    ]
}
