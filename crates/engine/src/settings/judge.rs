//! `[judge]`, which only the user's own settings can hold.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use throughline_base::files;
use toml_edit::DocumentMut;

use super::FILE_NAME;
use crate::Environment;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeSettings {
    /// `None` until the user has answered.
    pub enabled: Option<bool>,
    /// A shell command that reads a prompt and prints an answer, in place of the host's model.
    pub command: Option<String>,
    /// For all projects together.
    pub daily_tokens: u64,
    /// How many seconds one call may take.
    pub timeout: u64,
}

impl Default for JudgeSettings {
    fn default() -> Self {
        Self { enabled: None, command: None, daily_tokens: 400_000, timeout: 300 }
    }
}

impl JudgeSettings {
    pub fn is_on(&self) -> bool {
        self.enabled == Some(true)
    }

    pub(crate) fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }

    /// Writes the user's answer into their settings, and leaves the rest of the file as it is.
    pub fn switch(&mut self, environment: &Environment, on: bool) -> Result<()> {
        let path = environment.config.join(FILE_NAME);
        let text = files::read_text_to_edit(&path)?.unwrap_or_default();
        let mut file: DocumentMut =
            text.parse().with_context(|| format!("cannot read {}", path.display()))?;
        let section = file.entry("judge").or_insert_with(toml_edit::table).as_table_like_mut();
        let section =
            section.with_context(|| format!("`judge` in {} is no table", path.display()))?;
        *section.entry("enabled").or_insert(toml_edit::Item::None) = toml_edit::value(on);
        fs_err::create_dir_all(&environment.config)?;
        files::write_atomic(&path, file.to_string())?;
        self.enabled = Some(on);
        Ok(())
    }
}
