//! Claude Code: command hooks for rules and checks, and a mod for the handoff.

mod compaction;
mod held;
mod model;
mod setup;
mod status;
pub mod transcript;
mod unattended;
mod wire;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use throughline_base::files;
use throughline_base::files::entries;
use throughline_runs::report::AgentCli;

use self::compaction::OwnChoice;
use self::transcript::ClaudeCodeTranscript;
use crate::copilot::{self, Copilot};
use crate::host::{About, Adapter, Opening};
use crate::install::{Addition, Launcher, Part, Site};
use crate::machine::{has_extension, json_settings, path_variable};
use crate::model::SmallModel;
use crate::stored::{Head, records};
use crate::{Event, Host, Reply, SettingsFault, Sizing, Stored};

pub use self::status::StatusLine;

/// The settings of one user in one project. Claude Code reads the main worktree's in every worktree.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const TEAM_SETTINGS: &str = ".claude/settings.json";

pub(crate) struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn about(&self) -> About {
        About {
            name: "claude-code",
            title: "Claude Code",
            program: "claude",
            tested: Some("2.1.358"),
        }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        path_variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        setup::parts(site)
    }

    fn hooks(&self, launcher: Launcher) -> Result<Vec<Addition>> {
        setup::hooks(launcher)
    }

    fn team_part(&self, worktree: &Path) -> Result<Option<Part>> {
        Ok(Some(Part::shared(worktree.join(TEAM_SETTINGS), "hooks", self.hooks(Launcher::Team)?)))
    }

    fn has_plugin(&self, home: &Path, root: &Path) -> bool {
        setting(home, root, "/enabledPlugins/throughline@throughline") == true
    }

    fn memory_files(&self, home: &Path, root: &Path) -> Vec<PathBuf> {
        let folder = match setting(home, root, "/autoMemoryDirectory").as_str() {
            Some(chosen) => home.join(chosen.trim_start_matches("~/")),
            None => {
                let name =
                    root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
                self.folder(home).join("projects").join(name).join("memory")
            }
        };
        entries(&folder).into_iter().filter(|path| has_extension(path, "md")).collect()
    }

    fn hands_off_through_mod(&self) -> bool {
        true
    }

    fn faults(&self, site: &Site) -> Result<Vec<SettingsFault>> {
        let root = site.project.as_ref().map(|project| &*project.root);
        SettingsFault::hooks_disabled_in(settings_files(&site.home, root))
    }

    fn sizings(&self, home: &Path, root: &Path) -> Result<Vec<Sizing>> {
        Ok(OwnChoice::in_settings(home, Some(root))?.usual_sizings().into())
    }

    fn usual_window(&self, model: &str) -> Option<u64> {
        compaction::usual_window(model)
    }

    fn handoff_fault(&self, home: &Path, root: &Path) -> Option<SettingsFault> {
        compaction::switched_off(home, root)
    }

    fn conversation_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CODE_SESSION_ID")
    }

    fn opening(&self, _prompt: &str, _arguments: &[OsString]) -> Option<Opening> {
        Some(Opening::Input)
    }

    fn unattended(&self) -> Option<&'static dyn AgentCli> {
        Some(&unattended::Unattended)
    }

    fn user_instructions(&self, home: &Path) -> Option<PathBuf> {
        Some(self.folder(home).join("CLAUDE.md"))
    }

    fn instructions(&self, _home: &Path, worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        let own = |folder: &Path| {
            let files = ["CLAUDE.md", ".claude/CLAUDE.md"].map(|name| folder.join(name));
            files.into_iter().filter(|path| path.is_file()).collect::<Vec<_>>()
        };
        let (mut loaded, shared) = (own(folder), folder.join("AGENTS.md"));
        if loaded.is_empty() {
            // A project's first CLAUDE.md or CLAUDE.local.md switches off its AGENTS.md.
            let has_local =
                [folder, worktree].iter().any(|it| it.join("CLAUDE.local.md").is_file());
            let is_off = has_local || !own(worktree).is_empty();
            return vec![if is_off { folder.join("CLAUDE.md") } else { shared }];
        }
        let imports_shared = |text: String| {
            text.split_whitespace().any(|word| matches!(word, "@AGENTS.md" | "@./AGENTS.md"))
        };
        if files::read_text(&folder.join("CLAUDE.md")).is_ok_and(imports_shared) {
            loaded.insert(0, shared);
        }
        loaded
    }

    fn small_model(&self) -> Option<&dyn SmallModel> {
        Some(self)
    }

    fn event(&self, home: &Path, payload: &str) -> Result<Option<Event>> {
        if copilot::is_sender(payload) {
            return Copilot.borrowed_event(home, payload);
        }
        wire::event(home, payload)
    }

    fn answer(&self, event: &Event, reply: Reply) -> Option<Value> {
        Some(wire::answer(event, reply))
    }

    fn open(&self, path: &Path, head: &Head) -> Result<Option<Vec<Stored>>> {
        let has = |key: &str| head.record.get(key).is_some();
        let marks = ["sessionId", "uuid", "leafUuid", "messageId", "message"];
        let is_ours = has("type") && !has("role") && marks.into_iter().any(has);
        Ok(is_ours.then(|| vec![stored(path.to_owned())]))
    }

    fn history(&self, home: &Path, belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
        // Several folders can share a name here, since `a/b` and `a-b` are spelled alike.
        let folders = entries(&self.folder(home).join("projects"));
        let paths = folders.iter().flat_map(|folder| entries(folder));
        let started_in = |path: &Path| {
            records(path).find_map(|record| record["cwd"].as_str().map(PathBuf::from))
        };
        let paths = paths.filter(|path| has_extension(path, "jsonl"));
        Ok(paths
            .filter(|path| started_in(path).is_some_and(|it| belongs(&it)))
            .map(stored)
            .collect())
    }
}

fn stored(path: PathBuf) -> Stored {
    Stored::new(Host::ClaudeCode, path.clone(), ClaudeCodeTranscript::new(path))
}

/// The settings files that apply in a project, the one that wins first.
fn settings_files(home: &Path, root: Option<&Path>) -> Vec<PathBuf> {
    let project = root.map(|root| [root.join(LOCAL_SETTINGS), root.join(TEAM_SETTINGS)]);
    project.into_iter().flatten().chain([ClaudeCode.folder(home).join("settings.json")]).collect()
}

/// The value that applies in a project, or null. Settings that cannot be read are for `doctor` to report.
fn setting(home: &Path, root: &Path, pointer: &str) -> Value {
    let value_in = |path: PathBuf| json_settings(&path).ok()?.pointer_mut(pointer).map(Value::take);
    settings_files(home, Some(root)).into_iter().find_map(value_in).unwrap_or_default()
}
