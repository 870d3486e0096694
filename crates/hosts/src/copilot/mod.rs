//! GitHub Copilot CLI, which gets the MCP server and reads instruction files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::host::{About, Adapter};
use crate::install::{Part, Site};
use crate::machine::path_variable;

pub(crate) struct Copilot;

impl Adapter for Copilot {
    fn about(&self) -> About {
        About {
            name: "copilot",
            title: "Copilot CLI",
            program: "copilot",
            tested: None,
            hookless_flags: &[],
        }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        path_variable("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot"))
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        let server = site.mcp_server(json!({ "type": "local", "tools": ["*"] }));
        let path = self.folder(&site.home).join("mcp-config.json");
        Ok(vec![Part::shared(path, "MCP server", vec![server])])
    }

    fn user_instructions(&self, home: &Path) -> Option<PathBuf> {
        Some(self.folder(home).join("copilot-instructions.md"))
    }

    fn instructions(&self, _home: &Path, worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        let own = (folder == worktree).then(|| folder.join(".github/copilot-instructions.md"));
        [folder.join("AGENTS.md")].into_iter().chain(own).collect()
    }
}
