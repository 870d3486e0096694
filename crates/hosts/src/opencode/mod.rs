//! OpenCode: a plugin of ours calls `throughline hook opencode` from its JavaScript hooks.

mod history;
mod message;
mod model;
mod unattended;
mod wire;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use throughline_runs::report::AgentCli;

use crate::host::{About, Adapter, Opening};
use crate::install::{NAME, Part, Site};
use crate::machine::path_variable;
use crate::model::SmallModel;
use crate::stored::Head;
use crate::{Event, Reply, Stored};

pub(crate) struct OpenCode;

impl Adapter for OpenCode {
    fn about(&self) -> About {
        About { name: "opencode", title: "OpenCode", program: "opencode", tested: Some("1.19.5") }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        path_variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("opencode")
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        let path = self.folder(&site.home).join(format!("plugins/{NAME}.js"));
        let script = site.script(include_str!("plugin.js"));
        Ok(vec![Part::own_file(path, "plugin with the hooks and the MCP server", script)])
    }

    fn opening(&self, prompt: &str, _arguments: &[OsString]) -> Option<Opening> {
        // With a prompt on its input, what is typed later is not sent.
        Some(Opening::Arguments(vec![format!("--prompt={prompt}")]))
    }

    fn unattended(&self) -> Option<&'static dyn AgentCli> {
        Some(&unattended::Unattended)
    }

    fn user_instructions(&self, home: &Path) -> Option<PathBuf> {
        let (own, borrowed) = (self.folder(home).join("AGENTS.md"), home.join(".claude/CLAUDE.md"));
        Some(if !own.exists() && borrowed.is_file() { borrowed } else { own })
    }

    fn instructions(&self, _home: &Path, _worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        // An AGENTS.md switches off a CLAUDE.md.
        let (own, borrowed) = (folder.join("AGENTS.md"), folder.join("CLAUDE.md"));
        vec![if !own.exists() && borrowed.is_file() { borrowed } else { own }]
    }

    fn small_model(&self) -> Option<&dyn SmallModel> {
        Some(self)
    }

    fn event(&self, home: &Path, payload: &str) -> Result<Option<Event>> {
        wire::event(&database(home), payload)
    }

    fn answer(&self, _event: &Event, reply: Reply) -> Option<Value> {
        Some(wire::answer(reply))
    }

    fn open(&self, path: &Path, head: &Head) -> Result<Option<Vec<Stored>>> {
        let squeezed: Vec<_> =
            head.bytes.iter().copied().filter(|it| !it.is_ascii_whitespace()).collect();
        if squeezed.starts_with(br#"{"info":{"id":"ses_"#) {
            Ok(Some(vec![history::exported(path)]))
        } else if head.bytes.starts_with(b"SQLite format 3\0") {
            history::sessions(path, &|_| true).map(Some)
        } else {
            Ok(None)
        }
    }

    fn history(&self, home: &Path, belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
        let database = database(home);
        if database.is_file() { history::sessions(&database, belongs) } else { Ok(Vec::new()) }
    }
}

fn database(home: &Path) -> PathBuf {
    let data = path_variable("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
    data.join("opencode").join(std::env::var_os("OPENCODE_DB").unwrap_or("opencode.db".into()))
}
