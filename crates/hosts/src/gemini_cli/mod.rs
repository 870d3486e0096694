//! Gemini CLI: command hooks, which can also end a turn and start the next from a handoff.

mod model;
mod policy;
mod transcript;
mod typed;
mod unattended;
mod wire;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use throughline_base::files::entries;
use throughline_context::Window;
use throughline_runs::report::AgentCli;

use self::transcript::{Chat, project_of};
use crate::host::{About, Adapter, Opening};
use crate::install::{Addition, Launcher, NAME, Part, Site, VARIABLES};
use crate::machine::{has_extension, json_settings, path_variable};
use crate::model::SmallModel;
use crate::stored::{Head, records};
use crate::{Event, Host, Reply, SettingsFault, Sizing, Stored};

const TOOLS: &str = "run_shell_command|read_file|read_many_files|grep_search|write_file|replace";
/// Context from `SessionStart` would make a resumed conversation lose its prompt.
const EVENTS: [(&str, Option<&str>); 7] = [
    ("SessionStart", None),
    ("BeforeAgent", None),
    ("BeforeModel", None),
    ("BeforeTool", Some(TOOLS)),
    ("AfterTool", Some(TOOLS)),
    ("AfterAgent", None),
    ("SessionEnd", None),
];
const TIMEOUT_MILLISECONDS: u64 = 15_000;

const SETTINGS: &str = "settings.json";
const ALLOWED_VARIABLES: &str = "/security/environmentVariableRedaction/allowed";
const THRESHOLD: &str = "/model/compressionThreshold";
/// The share of the window at which Gemini CLI compresses by itself.
const DEFAULT_THRESHOLD: f64 = 0.5;
/// Its compression runs before any hook can, so it is moved back to catch only what we miss.
const BACKSTOP_THRESHOLD: f64 = 0.801;
/// How far ahead of any other threshold the handoff comes.
const LEAD: f64 = 0.95;

pub(crate) struct GeminiCli;

impl Adapter for GeminiCli {
    fn about(&self) -> About {
        About { name: "gemini-cli", title: "Gemini CLI", program: "gemini", tested: Some("0.72.0") }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        path_variable("GEMINI_CLI_HOME").unwrap_or_else(|| home.to_owned()).join(".gemini")
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        let hooks = self.hooks(Launcher::Init(&site.program))?;
        let backstop =
            Addition::JsonSetting { pointer: THRESHOLD.into(), value: BACKSTOP_THRESHOLD.into() };
        // In GitHub Actions it withholds every variable that is not listed.
        let variables =
            Addition::JsonSetting { pointer: ALLOWED_VARIABLES.into(), value: json!(VARIABLES) };
        let additions = hooks.into_iter().chain([site.mcp_server(json!({})), variables]).collect();
        let purpose = "hooks, the variables that they may see, MCP server";
        let mut shared = Part::shared(self.folder(&site.home).join(SETTINGS), purpose, additions);
        let mut parts = Vec::new();
        match &site.project {
            _ if site.triggers.is_empty() => {}
            // A project's threshold would stand over one that the user chose.
            Some(_)
                if setting(&site.home, None, THRESHOLD)?
                    .as_f64()
                    .is_some_and(|it| it != BACKSTOP_THRESHOLD) => {}
            Some(project) => parts = project.compaction_parts(".gemini", SETTINGS, backstop),
            None => {
                shared.purpose += ", and the point at which it compacts";
                shared.additions.push(backstop);
            }
        }
        parts.push(shared);
        Ok(parts)
    }

    fn hooks(&self, launcher: Launcher) -> Result<Vec<Addition>> {
        let hook = |(event, matcher)| {
            let command = launcher.command(Host::GeminiCli, event == "BeforeAgent")?;
            let handler = json!({ "type": "command", "name": NAME, "command": command, "timeout": TIMEOUT_MILLISECONDS });
            Ok(Addition::hook(event, matcher, handler))
        };
        EVENTS.into_iter().map(hook).collect()
    }

    fn team_part(&self, worktree: &Path) -> Result<Option<Part>> {
        let path = worktree.join(".gemini/settings.json");
        Ok(Some(Part::shared(path, "hooks", self.hooks(Launcher::Team)?)))
    }

    fn has_plugin(&self, home: &Path, root: &Path) -> bool {
        let folder = self.folder(home).join("extensions");
        let is_switched_off = || {
            let switches = json_settings(&folder.join("extension-enablement.json")).ok()?;
            // Each is a folder, with `!` before one where the extension is off. The last that fits decides.
            let mut switches =
                switches[NAME]["overrides"].as_array()?.iter().filter_map(Value::as_str);
            let last = switches.rfind(|it| root.starts_with(it.trim_matches(['!', '*'])))?;
            Some(last.starts_with('!'))
        };
        folder.join(NAME).is_dir() && is_switched_off() != Some(true)
    }

    fn memory_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        let mut projects = entries(&self.folder(home).join("tmp"));
        projects.retain(|folder| project_of(folder).is_some_and(|it| it.starts_with(root)));
        let paths = projects.iter().flat_map(|folder| entries(&folder.join("memory")));
        paths.filter(|path| has_extension(path, "md")).collect()
    }

    fn faults(&self, site: &Site) -> Result<Vec<SettingsFault>> {
        let root = site.project.as_ref().map(|project| &*project.root);
        let switch = |key| setting(&site.home, root, &format!("/hooksConfig/{key}"));
        let is_named = switch("disabled")?.as_array().is_some_and(|off| off.contains(&json!(NAME)));
        let fault = (switch("enabled")? == false || is_named).then(|| SettingsFault {
            message: "hooks are switched off".into(),
            fix: "switch them on under `hooksConfig` in Gemini CLI's settings.json".into(),
        });
        Ok(fault.into_iter().collect())
    }

    fn sizings(&self, home: &Path, root: &Path) -> Result<Vec<Sizing>> {
        let model = setting(home, Some(root), "/model/name")?;
        Ok(vec![sizing(home, root, model.as_str())?])
    }

    fn opening(&self, prompt: &str, _arguments: &[OsString]) -> Option<Opening> {
        // With a prompt on its input, it answers once and exits.
        Some(Opening::Arguments(vec![format!("--prompt-interactive={prompt}")]))
    }

    fn unattended(&self) -> Option<&'static dyn AgentCli> {
        Some(&unattended::Unattended)
    }

    fn user_instructions(&self, home: &Path) -> Option<PathBuf> {
        self.instructions(home, home, &self.folder(home)).into_iter().next()
    }

    fn instructions(&self, home: &Path, worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        // Settings that cannot be read are for `doctor` to report.
        let names = match setting(home, Some(worktree), "/context/fileName").unwrap_or_default() {
            Value::Array(names) if !names.is_empty() => names,
            name @ Value::String(_) => vec![name],
            _ => vec![json!("GEMINI.md")],
        };
        let plain_names = names.iter().filter_map(|name| Path::new(name.as_str()?).file_name());
        plain_names.map(|name| folder.join(name)).collect()
    }

    fn small_model(&self) -> Option<&dyn SmallModel> {
        Some(self)
    }

    fn event(&self, home: &Path, payload: &str) -> Result<Option<Event>> {
        wire::event(home, payload)
    }

    fn answer(&self, _event: &Event, reply: Reply) -> Option<Value> {
        Some(wire::answer(reply))
    }

    fn open(&self, path: &Path, head: &Head) -> Result<Option<Vec<Stored>>> {
        let is_ours = head.record.get("projectHash").is_some();
        Ok(is_ours.then(|| vec![stored(path.to_owned())]))
    }

    fn history(&self, home: &Path, belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
        let mut projects = entries(&self.folder(home).join("tmp"));
        projects.retain(|folder| project_of(folder).is_some_and(|root| belongs(&root)));
        let paths = projects.iter().flat_map(|folder| entries(&folder.join("chats")));
        let mut chats: Vec<_> = paths
            .filter(|path| has_extension(path, "jsonl"))
            .filter_map(|path| Some((records(&path).next()?, path)))
            .filter(|(header, _)| header["kind"] != "subagent")
            .map(|(header, path)| {
                (header["startTime"].to_string(), header["sessionId"].to_string(), path)
            })
            .collect();
        chats.sort();
        // A conversation's last file stands for those before it.
        let last: BTreeMap<_, _> = chats.into_iter().map(|(_, id, path)| (id, path)).collect();
        Ok(last.into_values().map(stored).collect())
    }
}

fn stored(path: PathBuf) -> Stored {
    Stored::new(Host::GeminiCli, path.clone(), Chat { path })
}

/// The project's value, or else the user's, or else null.
fn setting(home: &Path, root: Option<&Path>, pointer: &str) -> Result<Value> {
    for folder in root.map(|root| root.join(".gemini")).into_iter().chain([GeminiCli.folder(home)])
    {
        if let Some(value) = json_settings(&folder.join(SETTINGS))?.pointer_mut(pointer) {
            return Ok(value.take());
        }
    }
    Ok(Value::Null)
}

fn sizing(home: &Path, root: &Path, model: Option<&str>) -> Result<Sizing> {
    // Names such as `auto` and `pro` stand for a Gemini model.
    let family = model.filter(|name| name.starts_with("gemma")).unwrap_or("gemini-");
    let window = Window::assumed(Some(family), 0).tokens;
    let share = match setting(home, Some(root), THRESHOLD)?.as_f64() {
        Some(BACKSTOP_THRESHOLD) => DEFAULT_THRESHOLD,
        threshold => threshold.unwrap_or(DEFAULT_THRESHOLD) * LEAD,
    };
    let host_limit = Some((window as f64 * share) as u64);
    Ok(Sizing { model: model.map(str::to_owned), window, host_limit })
}
