//! Cursor, which gets the MCP server and reads instruction files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::host::{About, Adapter};
use crate::install::{Part, Site};

pub(crate) struct Cursor;

impl Adapter for Cursor {
    fn about(&self) -> About {
        About { name: "cursor", title: "Cursor", program: "cursor", tested: None }
    }

    fn folder(&self, home: &Path) -> PathBuf {
        home.join(".cursor")
    }

    fn parts(&self, site: &Site) -> Result<Vec<Part>> {
        // Cursor does not start a server from the user's file in the workspace.
        let server = site.mcp_server(json!({ "args": ["mcp", "--folder", "${workspaceFolder}"] }));
        Ok(vec![Part::shared(self.folder(&site.home).join("mcp.json"), "MCP server", vec![server])])
    }

    fn user_instructions(&self, _home: &Path) -> Option<PathBuf> {
        None
    }

    fn instructions(&self, _home: &Path, _worktree: &Path, folder: &Path) -> Vec<PathBuf> {
        vec![folder.join("AGENTS.md")]
    }
}

/// Cursor gets no hooks of its own, because it runs Claude Code's, under names of its own.
pub(crate) fn event_in_claude_code(name: &str) -> Option<&'static str> {
    match name {
        "beforeSubmitPrompt" => Some("UserPromptSubmit"),
        "preToolUse" => Some("PreToolUse"),
        "postToolUse" => Some("PostToolUse"),
        _ => None,
    }
}
