use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use etcetera::BaseStrategy;
use etcetera::base_strategy::{choose_base_strategy, choose_native_strategy};
use jiff::Timestamp;
use throughline_base::Hint;

/// What the environment variables say.
#[derive(Clone, Debug)]
pub struct Environment {
    /// The folder that holds all state.
    pub home: PathBuf,
    /// The user's own home folder, where hosts keep their settings.
    pub user_home: PathBuf,
    /// The folder of the user's `throughline.toml`.
    pub config: PathBuf,
    /// The name or id of the project, in place of the one that the folder belongs to.
    pub project: Option<String>,
    /// Whether a person writes the headless and API prompts.
    pub attended: bool,
    pub fixed_time: Option<Timestamp>,
}

impl Environment {
    pub fn from_process() -> Result<Self> {
        let folders = choose_base_strategy().hint("set HOME")?;
        let home = match std::env::var_os("THROUGHLINE_HOME").filter(|home| !home.is_empty()) {
            Some(home) => state_folder(home.as_ref(), folders.home_dir())?,
            None => choose_native_strategy()?.data_dir().join("throughline"),
        };
        let parse_time = |time: String| {
            let parsed = time.parse().with_context(|| format!("THROUGHLINE_NOW is `{time}`"));
            parsed.hint("give an RFC 3339 time, such as 2026-03-02T09:14:00Z")
        };
        Ok(Self {
            home,
            user_home: folders.home_dir().to_owned(),
            config: folders.config_dir().join("throughline"),
            project: variable("THROUGHLINE_PROJECT"),
            attended: variable("THROUGHLINE_ATTENDED").is_some_and(|value| value == "1"),
            fixed_time: variable("THROUGHLINE_NOW").map(parse_time).transpose()?,
        })
    }

    pub fn now(&self) -> Timestamp {
        self.fixed_time.unwrap_or_else(Timestamp::now)
    }
}

/// A scheduler's settings are not read by a shell, so a `~` arrives as it was written.
fn state_folder(named: &Path, user_home: &Path) -> Result<PathBuf> {
    let literal = std::path::absolute(named)?;
    let Ok(rest) = named.strip_prefix("~") else { return Ok(literal) };
    let expanded = user_home.join(rest);
    if ["ledger.db", "store.db"].iter().any(|name| literal.join(name).exists()) {
        let (literal, expanded) = (literal.display(), expanded.display());
        return Err(anyhow!("THROUGHLINE_HOME means {expanded}, but there is state in {literal}")
            .hint(format!("move it to {expanded}, or set THROUGHLINE_HOME to an absolute path")));
    }
    Ok(expanded)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
