//! Codex CLI: command hooks, each of which must be trusted, and its own summary at the gate.

mod catalogue;
mod model;
mod transcript;
mod trust;
mod unattended;
mod wire;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use throughline_base::files::entries;
use throughline_context::wire::Dialect;
use throughline_runs::report::AgentCli;

use self::transcript::Rollout;
use crate::host::{About, Adapter, Opening};
use crate::install::toml::{self, field};
use crate::install::{self, Addition, Launcher, NAME, Part, SettingsDraft, Site};
use crate::machine::{has_extension, path_variable};
use crate::model::SmallModel;
use crate::stored::{Head, records};
use crate::{Event, Host, Reply, SettingsFault, Sizing, Stored, command_hook};

const HOOKS: &str = "hooks.json";
const CONFIG: &str = "config.toml";
const LIMIT: &str = "model_auto_compact_token_limit";
/// Ends the line of our limit, which tells it from one that the user chose.
const MARK: &str = "# set by throughline";

const TOOLS: &str = "Bash|apply_patch";
const EVENTS: [(&str, Option<&str>); 8] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("SubagentStart", None),
    ("PreToolUse", Some(TOOLS)),
    ("PostToolUse", Some(TOOLS)),
    ("PostCompact", None),
    ("Stop", None),
    ("SessionEnd", None),
];
const TIMEOUT_SECONDS: u64 = 15;
/// Codex cuts a longer one down to this, and then no longer finds the hook trusted.
const LAST_TIMEOUT_SECONDS: u64 = 3;

/// Codex reports, and fills, only this much of a model's window.
const USABLE_PERCENT: u64 = 95;

pub(crate) struct Codex;

impl Adapter for Codex {
    fn about(&self) -> About {
        About { name: "codex", title: "Codex", program: "codex", tested: Some("0.177.3") }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        // Trust is recorded under the path as Codex spells it.
        let named = path_variable("CODEX_HOME").map(|path| path.canonicalize().unwrap_or(path));
        named.unwrap_or_else(|| home.join(".codex"))
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        let folder = self.folder(&site.home);
        let hooks =
            Part::shared(folder.join(HOOKS), "hooks", self.hooks(Launcher::Init(&site.program))?);
        let server = Addition::TomlTable {
            path: vec!["mcp_servers".into(), NAME.into()],
            fields: vec![
                field("command", &site.program),
                field("args", toml_edit::Array::from_iter(["mcp"])),
                field("env_vars", toml_edit::Array::from_iter(install::VARIABLES)),
                field("default_tools_approval_mode", "approve"),
            ],
        };
        let mut config = vec![server];
        config.extend(trust::records(&hooks)?);
        let mut config =
            Part::shared(folder.join(CONFIG), "trust in those hooks, MCP server", config);
        let mut parts = vec![hooks];
        if let Some(trigger) = site.triggers.first() {
            let limit =
                Addition::TomlSetting { field: (LIMIT.to_owned(), format!("{trigger} {MARK}")) };
            match &site.project {
                // A project's limit would stand over one that the user chose.
                Some(project)
                    if self.sizings(&site.home, &project.root)?[0].host_limit.is_some() => {}
                Some(project) => parts.extend(project.compaction_parts(".codex", CONFIG, limit)),
                None => {
                    config.purpose += ", and the point at which it compacts";
                    config.additions.push(limit);
                }
            }
        }
        parts.push(config);
        Ok(parts)
    }

    fn hooks(&self, launcher: Launcher) -> Result<Vec<Addition>> {
        let hook = |(event, matcher)| {
            let command = launcher.command(Host::Codex, event == "UserPromptSubmit")?;
            let timeout =
                if event == "SessionEnd" { LAST_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
            let handler = json!({ "type": "command", "command": command, "timeout": timeout });
            Ok(Addition::hook(event, matcher, handler))
        };
        EVENTS.into_iter().map(hook).collect()
    }

    fn team_part(&self, worktree: &Path) -> Result<Option<Part>> {
        let purpose = "hooks, which Codex asks each teammate to trust";
        Ok(Some(Part::shared(
            worktree.join(".codex").join(HOOKS),
            purpose,
            self.hooks(Launcher::Team)?,
        )))
    }

    fn has_plugin(&self, home: &Path, _root: &Path) -> bool {
        let switch = ["plugins", "throughline@throughline", "enabled"].map(String::from);
        toml::settings(&self.folder(home).join(CONFIG)).is_ok_and(|config| {
            toml::item_at(config.as_item(), &switch).and_then(|it| it.as_bool()) == Some(true)
        })
    }

    fn memory_files(&self, home: &Path, _root: &Path) -> Vec<PathBuf> {
        let folder = self.folder(home).join("memories");
        ["memory_summary.md", "MEMORY.md"].map(|name| folder.join(name)).into()
    }

    fn after_removal(&self, home: &Path, draft: &mut SettingsDraft) -> Result<()> {
        trust::follow_moves(&self.folder(home), draft)
    }

    fn faults(&self, site: &Site) -> Result<Vec<SettingsFault>> {
        let folder = self.folder(&site.home);
        trust::faults(
            &folder,
            &Part::shared(folder.join(HOOKS), "hooks", self.hooks(Launcher::Init(&site.program))?),
        )
    }

    fn sizings(&self, home: &Path, _root: &Path) -> Result<Vec<Sizing>> {
        let config = toml::settings(&self.folder(home).join(CONFIG))?;
        let number = |key: &str| u64::try_from(config.get(key)?.as_integer()?).ok();
        let model = config.get("model").and_then(|model| model.as_str());
        let window = number("model_context_window")
            .unwrap_or_else(|| catalogue::window(&self.folder(home), model.unwrap_or_default()));
        let is_ours =
            config.raw().lines().any(|line| line.starts_with(LIMIT) && line.ends_with(MARK));
        Ok(vec![Sizing {
            model: model.map(str::to_owned),
            window: window.saturating_mul(USABLE_PERCENT) / 100,
            host_limit: if is_ours { None } else { number(LIMIT) },
        }])
    }

    fn ignored_gate(
        &self,
        home: &Path,
        root: &Path,
        worktree: &Path,
    ) -> Result<Option<SettingsFault>> {
        let user = toml::settings(&self.folder(home).join(CONFIG))?;
        let trust_in = |folder: &Path| {
            user.get("projects")?.get(folder.to_str()?)?.get("trust_level")?.as_str()
        };
        let everywhere = "run `throughline init --user --host codex`";
        let (cause, fix) = if user.get(LIMIT).is_some() {
            return Ok(None);
        } else if toml::settings(&worktree.join(".codex").join(CONFIG))?.get(LIMIT).is_none() {
            ("this worktree's settings do not hold the gate", everywhere.to_owned())
        } else if trust_in(worktree).or_else(|| trust_in(root)) != Some("trusted") {
            let fix = format!("start Codex here and trust the folder, or {everywhere}");
            ("it does not trust this folder", fix)
        } else {
            return Ok(None);
        };
        let message = format!("Codex compacts at its own point, since {cause}");
        Ok(Some(SettingsFault { message, fix }))
    }

    fn usual_window(&self, model: &str) -> Option<u64> {
        Some(catalogue::bundled_window(model) * USABLE_PERCENT / 100)
    }

    fn conversation_variable(&self) -> Option<&'static str> {
        Some("CODEX_THREAD_ID")
    }

    fn dialect(&self) -> Dialect {
        Dialect::OpenaiResponses
    }

    fn opening(&self, prompt: &str, arguments: &[OsString]) -> Option<Opening> {
        // At a terminal it refuses any other input.
        if arguments.first().is_some_and(|command| command == "exec") {
            return Some(Opening::Input);
        }
        Some(Opening::Arguments(vec!["--".to_owned(), prompt.to_owned()]))
    }

    fn unattended(&self) -> Option<&'static dyn AgentCli> {
        Some(&unattended::Unattended)
    }

    fn user_instructions(&self, home: &Path) -> Option<PathBuf> {
        Some(instruction_file(&self.folder(home)))
    }

    fn instructions(&self, _home: &Path, _worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        vec![instruction_file(folder)]
    }

    fn small_model(&self) -> Option<&dyn SmallModel> {
        Some(self)
    }

    fn event(&self, _home: &Path, payload: &str) -> Result<Option<Event>> {
        wire::event(payload)
    }

    fn answer(&self, event: &Event, reply: Reply) -> Option<Value> {
        Some(command_hook::answer(event, reply))
    }

    fn open(&self, path: &Path, head: &Head) -> Result<Option<Vec<Stored>>> {
        Ok((head.record["type"] == "session_meta").then(|| vec![stored(path.to_owned())]))
    }

    fn history(&self, home: &Path, belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
        let folder = self.folder(home);
        let mut paths = session_files(&folder);
        paths.extend(entries(&folder.join("archived_sessions")));
        let is_wanted = |path: &PathBuf| {
            records(path).next().is_some_and(|first| {
                let meta = &first["payload"];
                meta["thread_source"] != "subagent"
                    && meta["cwd"].as_str().is_some_and(|cwd| belongs(cwd.as_ref()))
            })
        };
        paths.retain(|path| has_extension(path, "jsonl") && is_wanted(path));
        Ok(paths.into_iter().map(stored).collect())
    }
}

/// The transcripts in Codex's own `folder` that are not archived.
fn session_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths = entries(&folder.join("sessions"));
    for _year_month_day in 0..3 {
        paths = paths.iter().flat_map(|folder| entries(folder)).collect();
    }
    paths
}

fn instruction_file(folder: &Path) -> PathBuf {
    let overriding = folder.join("AGENTS.override.md");
    if overriding.is_file() { overriding } else { folder.join("AGENTS.md") }
}

fn stored(path: PathBuf) -> Stored {
    Stored::new(Host::Codex, path.clone(), Rollout { path })
}
