//! GitHub Copilot CLI: command hooks, and a handoff that follows its own summary.

mod model;
mod transcript;
mod typed;
mod unattended;
mod wire;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value, json};
use throughline_base::files::entries;
use throughline_runs::report::AgentCli;

use self::transcript::Events;
pub(crate) use self::wire::is_sender;
use crate::host::{About, Adapter, Opening};
use crate::install::{Launcher, Part, Site};
use crate::machine::{json_settings, path_variable};
use crate::model::SmallModel;
use crate::stored::{Head, records};
use crate::{Event, Host, Reply, SettingsFault, Stored};

const USER_HOOKS: &str = "hooks/throughline.json";
const TEAM_HOOKS: &str = ".github/hooks/throughline.json";
const SERVERS: &str = "mcp-config.json";
const SESSIONS: &str = "session-state";
const TRANSCRIPT: &str = "events.jsonl";
/// The settings of a project, the one that wins first.
const PROJECT_SETTINGS: [&str; 2] =
    [".github/copilot/settings.local.json", ".github/copilot/settings.json"];

const TOOLS: &str = "Bash|Read|Grep|Write|Edit";
/// Under these names an event says which it is, and has the form in which Claude Code's hooks get it.
const EVENTS: [(&str, Option<&str>); 7] = [
    (PROMPT_EVENT, None),
    ("PreToolUse", Some(TOOLS)),
    ("PostToolUse", Some(TOOLS)),
    ("PostToolUseFailure", Some(TOOLS)),
    ("PreCompact", None),
    ("Stop", None),
    ("SessionEnd", None),
];
const PROMPT_EVENT: &str = "UserPromptSubmit";
const TIMEOUT_SECONDS: u64 = 15;

/// No setting moves the point at which it compacts; only this variable does.
const THRESHOLD_VARIABLE: &str = "COPILOT_BACKGROUND_COMPACTION_THRESHOLD";
const DEFAULT_THRESHOLD: f64 = 0.8;

pub(crate) struct Copilot;

impl Adapter for Copilot {
    fn about(&self) -> About {
        About { name: "copilot", title: "Copilot CLI", program: "copilot", tested: Some("1.0.102") }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        path_variable("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot"))
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        let folder = self.folder(&site.home);
        let server = site.mcp_server(json!({ "type": "local", "tools": ["*"] }));
        Ok(vec![
            Part::own_file(
                folder.join(USER_HOOKS),
                "hooks",
                hooks_file(Launcher::Init(&site.program))?,
            ),
            Part::shared(folder.join(SERVERS), "MCP server", vec![server]),
        ])
    }

    fn team_part(&self, worktree: &Path) -> Result<Option<Part>> {
        Ok(Some(Part::own_file(worktree.join(TEAM_HOOKS), "hooks", hooks_file(Launcher::Team)?)))
    }

    fn fixed_compaction(&self) -> Option<String> {
        let percent = (threshold() * 100.0).round();
        Some(format!("at {percent}% of the window; {THRESHOLD_VARIABLE} moves that"))
    }

    fn faults(&self, site: &Site) -> Result<Vec<SettingsFault>> {
        let roots = site.project.iter().map(|project| &project.root);
        let of_project = roots.flat_map(|root| PROJECT_SETTINGS.map(|name| root.join(name)));
        SettingsFault::hooks_disabled_in(
            of_project.chain([self.folder(&site.home).join("settings.json")]),
        )
    }

    fn opening(&self, prompt: &str, _arguments: &[OsString]) -> Option<Opening> {
        // With a prompt on its input, it answers once and exits.
        Some(Opening::Arguments(vec![format!("--interactive={prompt}")]))
    }

    fn unattended(&self) -> Option<&'static dyn AgentCli> {
        Some(&unattended::Unattended)
    }

    fn user_instructions(&self, home: &Path) -> Option<PathBuf> {
        Some(self.folder(home).join("copilot-instructions.md"))
    }

    fn instructions(&self, _home: &Path, worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        let own = (folder == worktree).then(|| folder.join(".github/copilot-instructions.md"));
        [folder.join("AGENTS.md")].into_iter().chain(own).collect()
    }

    fn small_model(&self) -> Option<&dyn SmallModel> {
        Some(self)
    }

    fn event(&self, home: &Path, payload: &str) -> Result<Option<Event>> {
        wire::event(&self.folder(home), payload)
    }

    fn answer(&self, _event: &Event, reply: Reply) -> Option<Value> {
        Some(wire::answer(reply))
    }

    fn notice_line(&self, notice: &str) -> Option<Value> {
        Some(wire::progress(notice))
    }

    fn open(&self, path: &Path, head: &Head) -> Result<Option<Vec<Stored>>> {
        Ok((head.record["type"] == "session.start").then(|| vec![stored(path.to_owned(), None)]))
    }

    fn history(&self, home: &Path, belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
        Ok(self.transcripts(home, belongs).into_iter().map(|path| stored(path, None)).collect())
    }
}

impl Copilot {
    /// An event that it sent to one of Claude Code's hooks, unless a hook of its own has it too.
    pub(crate) fn borrowed_event(&self, home: &Path, payload: &str) -> Result<Option<Event>> {
        let of_team = path_variable("COPILOT_PROJECT_DIR").map(|root| root.join(TEAM_HOOKS));
        if self.folder(home).join(USER_HOOKS).exists() || of_team.is_some_and(|it| it.exists()) {
            return Ok(None);
        }
        let event = self.event(home, payload)?;
        Ok(event.map(|event| Event { is_guest: true, answered_as: Some(Host::Copilot), ..event }))
    }

    fn transcripts(&self, home: &Path, belongs: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
        let is_wanted = |path: &PathBuf| {
            let start = records(path).next().unwrap_or_default();
            start["data"]["context"]["cwd"].as_str().is_some_and(|cwd| belongs(cwd.as_ref()))
        };
        let sessions = entries(&self.folder(home).join(SESSIONS));
        sessions.iter().map(|session| session.join(TRANSCRIPT)).filter(is_wanted).collect()
    }

    fn servers(&self, home: &Path) -> Result<Vec<String>> {
        let settings = json_settings(&self.folder(home).join(SERVERS))?;
        let servers = settings["mcpServers"].as_object().into_iter();
        Ok(servers.flat_map(|servers| servers.keys().cloned()).collect())
    }
}

fn hooks_file(launcher: Launcher) -> Result<String> {
    let mut hooks = Map::new();
    for (event, matcher) in EVENTS {
        let command = launcher.command(Host::Copilot, event == PROMPT_EVENT)?;
        let mut hook = json!({ "type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS });
        if let Some(matcher) = matcher {
            hook["matcher"] = matcher.into();
        }
        hooks.insert(event.to_owned(), json!([hook]));
    }
    Ok(format!("{:#}\n", json!({ "version": 1, "hooks": hooks })))
}

/// The share of the window at which it starts its summary.
fn threshold() -> f64 {
    let chosen = std::env::var(THRESHOLD_VARIABLE).ok().and_then(|share| share.parse().ok());
    chosen.filter(|share| (0.0..=1.0).contains(share)).unwrap_or(DEFAULT_THRESHOLD)
}

fn stored(path: PathBuf, agent: Option<String>) -> Stored {
    Stored::new(Host::Copilot, path.clone(), Events { path, agent })
}
