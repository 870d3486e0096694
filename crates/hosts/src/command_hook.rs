//! What the hosts that run commands as hooks have in common.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use throughline_checks::Action;

use crate::{Decision, Event, Reply};

/// The arguments of a tool call, and the folder that its paths start from.
pub(crate) struct Call<'a> {
    pub(crate) input: &'a Value,
    pub(crate) folder: &'a Path,
}

impl Call<'_> {
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        self.input[key].as_str().map(str::to_owned)
    }

    pub(crate) fn path(&self, key: &str) -> Option<PathBuf> {
        self.input[key].as_str().map(|path| self.folder.join(path))
    }

    /// `folder` names the argument, if the tool has one, that says where the command runs.
    pub(crate) fn shell(&self, folder: &str) -> Option<Action> {
        let folder = self.path(folder).unwrap_or_else(|| self.folder.to_owned());
        Some(Action::Shell { command: self.text("command")?, folder })
    }

    pub(crate) fn write(&self, path: &str, text: &str) -> Option<Action> {
        Some(Action::Write { path: self.path(path)?, text: self.text(text).unwrap_or_default() })
    }

    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) -> Option<Action> {
        Some(self.edit_of(self.path(path)?, old, new))
    }

    pub(crate) fn edit_of(&self, path: PathBuf, old: &str, new: &str) -> Action {
        let text = |key| self.text(key).unwrap_or_default();
        Action::Edit { path, old: text(old), new: text(new) }
    }

    pub(crate) fn read(&self, path: &str) -> Option<Action> {
        Some(Action::Read { path: self.path(path)? })
    }

    /// `filter` names the argument that holds globs of the files to search.
    pub(crate) fn search(&self, path: &str, filter: &str) -> Vec<Action> {
        let place = self.path(path).unwrap_or_else(|| self.folder.to_owned());
        Action::search(&place, self.input[filter].as_str())
    }
}

/// The answer in Claude Code's form, which Codex shares. Codex ignores a denial that has any key
/// it does not know.
pub(crate) fn answer(event: &Event, reply: Reply) -> Value {
    let (mut answer, mut specific) = (Map::new(), Map::new());
    answer.extend(reply.notice.map(|notice| ("systemMessage".into(), notice.into())));
    specific.extend(reply.brief.map(|brief| ("additionalContext".into(), brief.into())));
    match reply.decision {
        Some(Decision::Deny(reason)) => {
            specific.insert("permissionDecision".into(), json!("deny"));
            specific.insert("permissionDecisionReason".into(), reason.into());
        }
        Some(Decision::Ask(question)) => {
            specific.insert("permissionDecision".into(), json!("ask"));
            specific.insert("permissionDecisionReason".into(), question.into());
        }
        Some(Decision::Correct(reason)) => {
            answer.insert("decision".into(), json!("block"));
            answer.insert("reason".into(), reason.into());
        }
        _ => {}
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), json!(event.name));
        answer.insert("hookSpecificOutput".into(), specific.into());
    }
    answer.into()
}
