//! Claude Code: command hooks for rules and checks, and a mod for the handoff.

mod compaction;
mod held;
mod model;
mod setup;
pub mod transcript;
mod unattended;
mod wire;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use throughline_base::files;
use throughline_runs::report::AgentCli;

use self::compaction::OwnChoice;
use self::transcript::ClaudeCodeTranscript;
use crate::host::{About, Adapter};
use crate::install::{Part, Site};
use crate::machine::{entries, has_extension, json_settings, path_variable};
use crate::model::SmallModel;
use crate::stored::{Head, records};
use crate::{Event, Fault, Host, Reply, Sizing, Stored};

/// The settings of one user in one project. Claude Code reads the main worktree's in every worktree.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

pub(crate) struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn about(&self) -> About {
        About {
            name: "claude-code",
            title: "Claude Code",
            program: "claude",
            tested: Some("2.1.358"),
            hookless_flags: &["--bare", "--safe-mode", "--restricted", "--setting-sources"],
        }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        path_variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        setup::parts(site)
    }

    fn hands_off_through_mod(&self) -> bool {
        true
    }

    fn faults(&self, site: &Site) -> Result<Vec<Fault>> {
        let root = site.project.as_ref().map(|project| &*project.root);
        for path in settings_files(&site.home, root) {
            match json_settings(&path)?["disableAllHooks"].as_bool() {
                Some(true) => {
                    let fix = format!("remove `disableAllHooks` from {}", path.display());
                    return Ok(vec![Fault { message: "all hooks are switched off".into(), fix }]);
                }
                Some(false) => break,
                None => {}
            }
        }
        Ok(Vec::new())
    }

    fn sizings(&self, home: &Path, root: &Path) -> Result<Vec<Sizing>> {
        Ok(OwnChoice::in_settings(home, Some(root))?.usual_sizings().into())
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
    let project = root.map(|root| [root.join(LOCAL_SETTINGS), root.join(".claude/settings.json")]);
    project.into_iter().flatten().chain([ClaudeCode.folder(home).join("settings.json")]).collect()
}
