//! What a tool call does, whichever host made it.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde_json::Value;
use throughline_base::BRIEF_MARK;
use throughline_base::text::head;

use crate::data_file::DataFile;
use crate::message::strings;
use crate::{ToolCall, ToolResult};

static TOOLS: DataFile = DataFile::new(include_str!("../data/tools.txt"));
/// The kind of each tool, by its name.
static KINDS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    TOOLS.pairs().flat_map(|(kind, names)| names.split(' ').map(move |name| (name, kind))).collect()
});
const PATH_FIELDS: [&str; 6] =
    ["file_path", "filePath", "path", "absolute_path", "notebook_path", "filename"];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
const EXIT_CODE_LABELS: [&str; 4] = ["returncode", "exit code", "exit_code", "exited with code"];
const ERROR_OPENINGS: [&str; 4] = ["error:", "{\"error\"", "traceback (most", "<tool_use_error>"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Shell,
    Read,
    /// Finds lines in files.
    Search,
    /// Finds files.
    List,
    Edit,
    /// Replaces the whole list of things to do.
    Plan,
    AddTask,
    UpdateTask,
    /// Puts a plan to the user for approval.
    Propose,
    /// Puts a question to the user.
    Ask,
    /// Gives work to a subagent.
    Delegate,
    /// Polls something that runs in the background.
    Wait,
    /// Ends something that runs in the background.
    Stop,
    /// Loads instructions for a kind of work.
    Skill,
    /// Loads the definitions of other tools.
    LoadTools,
    Other,
}

impl ToolCall {
    pub fn kind(&self) -> ToolKind {
        match KINDS.get(self.name.to_ascii_lowercase().as_str()).copied() {
            Some("shell") => ToolKind::Shell,
            Some("read") => ToolKind::Read,
            // Anthropic's text editor tool also shows files.
            Some("edit") if self.field("command") == Some("view") => ToolKind::Read,
            Some("edit") => ToolKind::Edit,
            Some("plan") => ToolKind::Plan,
            Some("add-task") => ToolKind::AddTask,
            Some("update-task") => ToolKind::UpdateTask,
            Some("propose") => ToolKind::Propose,
            Some("ask") => ToolKind::Ask,
            Some("delegate") => ToolKind::Delegate,
            Some("wait") => ToolKind::Wait,
            Some("stop") => ToolKind::Stop,
            Some("search") => ToolKind::Search,
            Some("list") => ToolKind::List,
            Some("skill") => ToolKind::Skill,
            Some("load-tools") => ToolKind::LoadTools,
            _ => ToolKind::Other,
        }
    }

    /// The files that a read or an edit names.
    pub fn paths(&self) -> Vec<&str> {
        let kind = self.kind();
        match self.any_field(&PATH_FIELDS) {
            Some(path) if matches!(kind, ToolKind::Read | ToolKind::Edit) => vec![path],
            _ if kind == ToolKind::Edit => {
                strings(&self.input).into_iter().flat_map(patched_paths).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The command line of a shell call.
    pub fn command(&self) -> Option<String> {
        if self.kind() != ToolKind::Shell {
            return None;
        }
        let given = ["command", "cmd"].iter().find_map(|name| self.input.get(name));
        match strings(given.unwrap_or(&self.input)).as_slice() {
            [] => None,
            [_, "-c" | "-lc", script] => Some((*script).to_owned()),
            words => Some(words.join(" ")),
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&str> {
        self.input.get(name).and_then(Value::as_str)
    }

    /// The first of these fields that holds text.
    pub(crate) fn any_field(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.field(name))
    }
}

impl ToolResult {
    /// A result from an API that has no field for failure, so that only the text can tell.
    pub(crate) fn from_output(call: String, text: String) -> Self {
        Self { call, failed: reports_failure(&text), text }
    }

    /// Whether the call failed without its command having run.
    pub(crate) fn was_refused(&self) -> bool {
        self.failed && !reports_failure(&self.text)
    }

    /// Whether one of our checks denied the call. Hosts put a few words of their own before that.
    pub(crate) fn is_denial(&self) -> bool {
        let opening = head(&self.text, 120).lines().next();
        let ours = opening.and_then(|line| line.split_once(BRIEF_MARK));
        ours.is_some_and(|(_, rest)| rest.trim_start().starts_with("Blocked"))
    }
}

fn reports_failure(output: &str) -> bool {
    let opening = head(output, 200).trim_start().to_ascii_lowercase();
    let code = EXIT_CODE_LABELS.iter().find_map(|label| {
        let (_, rest) = opening.split_once(label)?;
        let rest = rest.trim_start_matches([':', '"', '>', '=', ' ']);
        rest.split(|c: char| c != '-' && !c.is_ascii_digit()).next()?.parse::<i32>().ok()
    });
    let announced = ERROR_OPENINGS.iter().any(|it| opening.starts_with(it));
    code.map_or(announced, |code| code != 0)
}

/// The files named in a patch in the `apply_patch` format.
pub(crate) fn patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)))
}
