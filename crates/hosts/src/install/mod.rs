//! Adding throughline to a host's settings, and taking it out again without a trace.
//!
//! A host says which [`Part`]s it needs. A [`SettingsDraft`] works out the edits in memory, and keeps
//! [`Receipts`] for the little that cannot be told from a file later.

pub(crate) mod addition;
mod draft;
pub(crate) mod json;
mod launcher;
pub(crate) mod toml;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde_json::json;
use throughline_base::{Hint, files};

pub(crate) use addition::Addition;
pub use draft::{Receipts, Removal, SettingsChange, SettingsChangeKind, SettingsDraft};
pub(crate) use launcher::Launcher;
pub use launcher::Route;

/// What our program, our MCP server and our plugins are called.
pub const NAME: &str = "throughline";

/// What a hook, the MCP server and a run's commands read, for hosts that pass on only what is listed.
pub(crate) const VARIABLES: [&str; 10] = [
    "THROUGHLINE_ATTENDED",
    "THROUGHLINE_HOME",
    "THROUGHLINE_HOOKS",
    "THROUGHLINE_JOB",
    "THROUGHLINE_PROJECT",
    "THROUGHLINE_RUN",
    "THROUGHLINE_RUN_FOLDER",
    "THROUGHLINE_SLOT",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
];

/// Where and how a host is connected.
pub struct Site {
    /// The user's home folder.
    pub home: PathBuf,
    /// The path by which hosts start throughline.
    pub program: String,
    /// `None` to connect every project.
    pub project: Option<ProjectSite>,
    /// The trigger for each of the host's sizings. With none, its compaction is left as it is.
    pub triggers: Vec<u64>,
}

pub struct ProjectSite {
    /// The main worktree.
    pub root: PathBuf,
    pub git_folder: Option<PathBuf>,
}

/// What one file needs.
pub(crate) struct Part {
    pub(crate) path: PathBuf,
    /// Whether only this project uses the file.
    pub(crate) is_local: bool,
    /// In a few words, for the user.
    pub(crate) purpose: String,
    pub(crate) additions: Vec<Addition>,
}

impl ProjectSite {
    /// Whether git tracks the file at this path from the top.
    pub(crate) fn tracks(&self, path: &str) -> bool {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.root).args(["ls-files", "--error-unmatch", "--", path]);
        self.root.join(path).exists()
            && git.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
    }

    /// Sets a host's compaction for this project alone, in `folder/name`, and keeps our setting out of git.
    /// There is nothing if it would change a tracked file.
    pub(crate) fn compaction_parts(
        &self,
        folder: &str,
        name: &str,
        setting: Addition,
    ) -> Vec<Part> {
        let (file, ignore) = (format!("{folder}/{name}"), format!("{folder}/.gitignore"));
        if self.tracks(&file) || self.tracks(&ignore) {
            return Vec::new();
        }
        let local = |path: &str, purpose: &str, additions| Part {
            is_local: true,
            ..Part::shared(self.root.join(path), purpose, additions)
        };
        let mut parts = vec![local(&file, "the point at which it compacts", vec![setting])];
        if self.git_folder.is_some() {
            let lines =
                [name, ".gitignore"].map(|name| Addition::Line { text: format!("/{name}") });
            parts.push(local(&ignore, "keeps our setting out of git", lines.into()));
        }
        parts
    }
}

impl Part {
    pub(crate) fn shared(path: PathBuf, purpose: &str, additions: Vec<Addition>) -> Self {
        Self { path, is_local: false, purpose: purpose.to_owned(), additions }
    }

    pub(crate) fn own_file(path: PathBuf, purpose: &str, text: String) -> Self {
        Self::shared(path, purpose, vec![Addition::File { text }])
    }
}

impl Site {
    /// A script of ours, set to start this copy of throughline.
    pub(crate) fn script(&self, source: &str) -> String {
        let declaration = |program: &str| format!("const PROGRAM = {};", json!(program));
        source.replacen(&declaration(NAME), &declaration(&self.program), 1)
    }

    /// The MCP server in the form that most hosts share, with members of the host's own.
    pub(crate) fn mcp_server(&self, extra: serde_json::Value) -> Addition {
        let mut members = json!({ "command": self.program, "args": ["mcp"] });
        for (key, value) in extra.as_object().into_iter().flatten() {
            members[key] = value.clone();
        }
        Addition::JsonObject { pointer: format!("/mcpServers/{NAME}"), members }
    }
}

/// A fault at a line of a settings file.
#[derive(Debug, thiserror::Error)]
#[error("{line}: {cause}")]
pub(crate) struct Malformed {
    line: usize,
    cause: String,
}

impl Malformed {
    fn at(text: &str, position: usize, cause: String) -> Self {
        Self { line: text.bytes().take(position).filter(|byte| *byte == b'\n').count() + 1, cause }
    }
}

/// Names the file in an error from reading or editing its text.
pub(crate) fn locate(error: anyhow::Error, path: &Path) -> anyhow::Error {
    match error.downcast::<Malformed>() {
        Ok(fault) => anyhow!("{}:{fault}", path.display()).hint("correct the file and try again"),
        Err(error) => error.context(format!("cannot edit {}", path.display())),
    }
}

/// The text of a settings file, which is empty if there is no such file.
pub(crate) fn read_settings(path: &Path) -> Result<String> {
    Ok(files::read_text_to_edit(path).context("cannot read a host's settings")?.unwrap_or_default())
}

fn line_end(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        "\r\n"
    } else {
        "\n"
    }
}
