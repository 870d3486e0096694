use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_context::wire::Dialect;
use throughline_runs::report::AgentCli;

use crate::claude_code::ClaudeCode;
use crate::codex::Codex;
use crate::copilot::Copilot;
use crate::cursor::Cursor;
use crate::gemini_cli::GeminiCli;
use crate::install::{Addition, Launcher, Part, Route, SettingsDraft, Site, read_settings};
use crate::machine::json_settings;
use crate::model::SmallModel;
use crate::opencode::OpenCode;
use crate::stored::Head;
use crate::{Event, Reply, Sizing, Stored, find_program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    ClaudeCode,
    Codex,
    GeminiCli,
    #[serde(rename = "opencode")]
    OpenCode,
    Cursor,
    Copilot,
}

pub(crate) struct About {
    /// On the command line and in JSON.
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) program: &'static str,
    /// The release that `cargo xtask hosts` drives. Only a host that has one gets hooks.
    pub(crate) tested: Option<&'static str>,
}

/// How a host is given its first prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opening {
    /// On standard input, where no other user can read it.
    Input,
    /// In these arguments, which go after any others.
    Arguments(Vec<String>),
}

/// Something in a host's own settings that keeps throughline from working.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingsFault {
    pub message: String,
    pub fix: String,
}

impl SettingsFault {
    /// The first of `settings` that has `disableAllHooks` decides.
    pub(crate) fn hooks_disabled_in(
        settings: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Vec<Self>> {
        for path in settings {
            match json_settings(&path)?["disableAllHooks"].as_bool() {
                Some(true) => {
                    let fix = format!("remove `disableAllHooks` from {}", path.display());
                    return Ok(vec![Self { message: "all hooks are switched off".into(), fix }]);
                }
                Some(false) => break,
                None => {}
            }
        }
        Ok(Vec::new())
    }
}

/// All that differs between hosts. `home` is the user's home folder.
pub(crate) trait Adapter {
    fn about(&self) -> About;

    /// Where it keeps the user's settings.
    fn folder(&self, home: &Path) -> PathBuf;

    /// What connecting it adds to which files.
    fn parts(&self, site: &Site) -> Result<Vec<Part>>;

    /// Its hooks, if they have the shape that most hosts share.
    fn hooks(&self, _launcher: Launcher) -> Result<Vec<Addition>> {
        Ok(Vec::new())
    }

    /// The hooks that a team can commit, if it loads any from a repository.
    fn team_part(&self, _worktree: &Path) -> Result<Option<Part>> {
        Ok(None)
    }

    /// Whether the user has our plugin switched on in a project.
    fn has_plugin(&self, _home: &Path, _root: &Path) -> bool {
        false
    }

    /// The notes that it keeps by itself and gives to the model in a project.
    fn memory_files(&self, _home: &Path, _root: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// When it compacts, in words, if `init` cannot move that to the gate.
    fn fixed_compaction(&self) -> Option<String> {
        None
    }

    /// Repairs what taking our parts out has disturbed.
    fn after_removal(&self, _home: &Path, _draft: &mut SettingsDraft) -> Result<()> {
        Ok(())
    }

    /// Whether the handoff comes through a part that can fail to load while the hooks work.
    fn hands_off_through_mod(&self) -> bool {
        false
    }

    fn faults(&self, _site: &Site) -> Result<Vec<SettingsFault>> {
        Ok(Vec::new())
    }

    /// The windows that its models have, as far as is known outside a conversation.
    fn sizings(&self, _home: &Path, _root: &Path) -> Result<Vec<Sizing>> {
        Ok(Vec::new())
    }

    /// The window that it gives a model, where that is less than the model's API takes.
    fn usual_window(&self, _model: &str) -> Option<u64> {
        None
    }

    /// What in its settings keeps it from ever asking for a handoff.
    fn handoff_fault(&self, _home: &Path, _root: &Path) -> Option<SettingsFault> {
        None
    }

    /// Why it does not compact at our gate in this worktree.
    fn ignored_gate(
        &self,
        _home: &Path,
        _root: &Path,
        _worktree: &Path,
    ) -> Result<Option<SettingsFault>> {
        Ok(None)
    }

    /// How it starts a conversation from a prompt, given the user's own arguments.
    fn opening(&self, _prompt: &str, _arguments: &[OsString]) -> Option<Opening> {
        None
    }

    /// Where it tells its tools which conversation they are in.
    fn conversation_variable(&self) -> Option<&'static str> {
        None
    }

    /// The API in whose form its history is written out.
    fn dialect(&self) -> Dialect {
        Dialect::Anthropic
    }

    /// How it reports on a job that it runs.
    fn unattended(&self) -> Option<&'static dyn AgentCli> {
        None
    }

    /// The user's own instruction file for all projects.
    fn user_instructions(&self, home: &Path) -> Option<PathBuf>;

    /// The instruction files of one folder that it loads, or would if they existed, best first.
    fn instructions(&self, home: &Path, worktree: &Path, folder: &Path) -> Vec<PathBuf>;

    fn small_model(&self) -> Option<&dyn SmallModel> {
        None
    }

    /// `None` for an event that throughline has no use for.
    fn event(&self, _home: &Path, _payload: &str) -> Result<Option<Event>> {
        bail!("{} is not connected through hooks", self.about().title)
    }

    fn answer(&self, _event: &Event, _reply: Reply) -> Option<Value> {
        None
    }

    /// A line to print ahead of the answer, in a host whose answers have no place for a notice.
    fn notice_line(&self, _notice: &str) -> Option<Value> {
        None
    }

    /// The conversations in a file, if the file is this host's.
    fn open(&self, _path: &Path, _head: &Head) -> Result<Option<Vec<Stored>>> {
        Ok(None)
    }

    /// The stored conversations that were started in a folder for which `belongs` holds.
    fn history(&self, _home: &Path, _belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
        Ok(Vec::new())
    }
}

impl Host {
    pub const ALL: [Self; 6] = [
        Self::ClaudeCode,
        Self::Codex,
        Self::GeminiCli,
        Self::OpenCode,
        Self::Cursor,
        Self::Copilot,
    ];

    pub(crate) fn adapter(self) -> &'static dyn Adapter {
        match self {
            Self::ClaudeCode => &ClaudeCode,
            Self::Codex => &Codex,
            Self::GeminiCli => &GeminiCli,
            Self::OpenCode => &OpenCode,
            Self::Cursor => &Cursor,
            Self::Copilot => &Copilot,
        }
    }

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        self.adapter().about().name
    }

    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        self.adapter().about().title
    }

    pub fn program(self) -> &'static str {
        self.adapter().about().program
    }

    pub fn tested_version(self) -> Option<&'static str> {
        self.adapter().about().tested
    }

    pub fn has_hooks(self) -> bool {
        self.tested_version().is_some()
    }

    /// Whether the handoff comes through a part that can fail to load while the hooks work.
    pub fn hands_off_through_mod(self) -> bool {
        self.adapter().hands_off_through_mod()
    }

    pub fn is_installed(self, home: &Path) -> bool {
        find_program(self.program()).is_some() || self.adapter().folder(home).is_dir()
    }

    /// All that a job's wrapper can recognise.
    pub fn unattended() -> Vec<&'static dyn AgentCli> {
        Self::ALL.into_iter().filter_map(|host| host.adapter().unattended()).collect()
    }

    /// How to ask its small model a question, if that can be done.
    pub fn small_model(self) -> Option<&'static dyn SmallModel> {
        self.adapter().small_model()
    }

    /// Reads a hook's input. `None` is an event that throughline has no use for.
    pub fn event(self, home: &Path, payload: &str) -> Result<Option<Event>> {
        self.adapter().event(home, &throughline_base::json::repaired(payload))
    }

    /// A hook's output, which is empty if there is nothing to say.
    pub fn answer(self, event: &Event, reply: Reply) -> String {
        if reply == Reply::default() {
            return String::new();
        }
        let adapter = event.answered_as.unwrap_or(self).adapter();
        let notice = reply.notice.as_deref().and_then(|notice| adapter.notice_line(notice));
        let lines = notice.into_iter().chain(adapter.answer(event, reply));
        lines.map(|line| line.to_string() + "\n").collect()
    }

    pub fn has_plugin(self, home: &Path, root: &Path) -> bool {
        self.adapter().has_plugin(home, root)
    }

    /// Whether it loads hooks that a team has committed.
    pub fn has_team_files(self) -> bool {
        self.adapter().team_part(Path::new("")).is_ok_and(|part| part.is_some())
    }

    /// How its hooks reach a project that `init` has not connected, if they do.
    pub fn other_route(self, home: &Path, root: &Path) -> Result<Option<Route>> {
        if self.has_plugin(home, root) {
            return Ok(Some(Route::Plugin));
        }
        let Some(part) = self.adapter().team_part(root)? else { return Ok(None) };
        let command = Launcher::Team.command(self, false)?;
        Ok(read_settings(&part.path)?.contains(&command).then_some(Route::Team))
    }

    /// Its own notes, and the user's instruction file for all projects. Some may not exist.
    pub fn memory_files(self, home: &Path, root: &Path) -> Vec<PathBuf> {
        self.user_instructions(home)
            .into_iter()
            .chain(self.adapter().memory_files(home, root))
            .collect()
    }

    /// When it compacts, in words, if `init` cannot move that to the gate.
    pub fn fixed_compaction(self) -> Option<String> {
        self.adapter().fixed_compaction()
    }

    /// The windows that its models have, as far as is known outside a conversation.
    pub fn sizings(self, home: &Path, root: &Path) -> Result<Vec<Sizing>> {
        self.adapter().sizings(home, root)
    }

    /// The window that it gives a model, where that is less than the model's API takes.
    pub fn usual_window(self, model: &str) -> Option<u64> {
        self.adapter().usual_window(model)
    }

    /// What in its settings keeps it from ever asking for a handoff.
    pub fn handoff_fault(self, home: &Path, root: &Path) -> Option<SettingsFault> {
        self.adapter().handoff_fault(home, root)
    }

    /// Why it does not compact at our gate in this worktree of the project at `root`.
    pub fn ignored_gate(
        self,
        home: &Path,
        root: &Path,
        worktree: &Path,
    ) -> Result<Option<SettingsFault>> {
        self.adapter().ignored_gate(home, root, worktree)
    }

    /// How it starts a conversation from a prompt, given the user's own arguments.
    pub fn opening(self, prompt: &str, arguments: &[OsString]) -> Option<Opening> {
        self.adapter().opening(prompt, arguments)
    }

    /// The conversation whose tool started this process, if this host says.
    pub fn current_conversation(self) -> Option<String> {
        std::env::var(self.adapter().conversation_variable()?).ok()
    }

    /// The API in whose form its history is written out.
    pub fn dialect(self) -> Dialect {
        self.adapter().dialect()
    }

    pub fn faults(self, site: &Site) -> Result<Vec<SettingsFault>> {
        self.adapter().faults(site)
    }

    /// The user's own instruction file for all projects. Cursor keeps none on disk.
    pub fn user_instructions(self, home: &Path) -> Option<PathBuf> {
        self.adapter().user_instructions(home)
    }

    /// The instruction files of one folder that it loads, or would if they existed, best first.
    /// Creating any of them switches no other off.
    pub fn instructions(self, home: &Path, worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        self.adapter().instructions(home, worktree, folder)
    }

    /// The stored conversations that were started in a folder for which `belongs` holds.
    pub fn history(self, home: &Path, belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
        self.adapter().history(home, belongs)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Host {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|host| host.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            anyhow!(
                "`{name}` is not a host; the hosts are {}",
                Self::ALL.map(Self::name).join(", ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_has_one_name_on_the_command_line_and_in_json() {
        for host in Host::ALL {
            assert_eq!(serde_json::json!(host), host.name());
            assert_eq!(host.name().parse::<Host>().unwrap(), host);
        }
    }
}
