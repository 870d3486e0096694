//! `throughline.toml`: the project's over the user's.

mod context;
mod judge;

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use throughline_base::text::normalize;
use throughline_base::{Hint, files};
use throughline_rules::{DEFAULT_BUDGET, Topic};
use toml::{Table, Value};

use crate::Environment;
pub use context::{ContextSettings, HandoffMode};
pub use judge::JudgeSettings;

const FILE_NAME: &str = "throughline.toml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub rules: RuleSettings,
    pub context: ContextSettings,
    pub checks: CheckSettings,
    pub promotion: PromotionSettings,
    pub privacy: PrivacySettings,
    pub judge: JudgeSettings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSettings {
    /// The size of a brief, in tokens.
    pub budget: usize,
    /// Additions to the graph of topics.
    pub topics: Vec<Topic>,
}

impl Default for RuleSettings {
    fn default() -> Self {
        Self { budget: DEFAULT_BUDGET, topics: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckSettings {
    /// Record breaches without blocking them.
    pub observe: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PromotionSettings {
    /// Promote a repeated correction without asking.
    pub automatic: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PrivacySettings {
    /// Regular expressions for secrets that the built-in patterns miss.
    pub redact: Vec<String>,
    /// How long a turn that backs no rule is kept.
    pub keep_turns_days: u32,
    /// How long the output of a run is kept.
    pub keep_output_days: u32,
}

impl Default for PrivacySettings {
    fn default() -> Self {
        Self { redact: Vec::new(), keep_turns_days: 180, keep_output_days: 90 }
    }
}

impl Settings {
    pub(crate) fn load(environment: &Environment, worktree: &Path) -> Result<Self> {
        let user_file = environment.config.join(FILE_NAME);
        let mut table = read(&user_file)?;
        let mut project = read(&worktree.join(FILE_NAME))?;
        restrict(&mut project, &table);
        overlay(&mut table, project);
        table.try_into().context("the user's and the project's settings do not fit together")
    }
}

fn read(path: &Path) -> Result<Table> {
    let Some(text) = files::read_optional_text(path)? else { return Ok(Table::new()) };
    // It is matched against text in this form.
    let text = normalize(&text);
    // Only the typed form knows what is wrong, and only the text knows where.
    let table = toml::from_str::<Settings>(&text).and_then(|_| text.parse());
    table.map_err(|error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        anyhow!("{}:{line}: {}", path.display(), error.message())
            .hint("docs/settings.md lists the settings")
    })
}

/// A project's file comes with the repository, so it may tighten the user's safeguards but not loosen them.
fn restrict(project: &mut Table, user: &Table) {
    project.remove("judge");
    for (section, switch) in [("checks", "observe"), ("promotion", "automatic")] {
        if let Some(Value::Table(section)) = project.get_mut(section) {
            section.retain(|key, value| key != switch || value.as_bool() == Some(false));
        }
    }
    if let Some(Value::Table(privacy)) = project.get_mut("privacy") {
        privacy.retain(|key, _| key == "redact");
        let users = user.get("privacy").and_then(|privacy| privacy.get("redact")?.as_array());
        if let (Some(Value::Array(patterns)), Some(users)) = (privacy.get_mut("redact"), users) {
            patterns.extend_from_slice(users);
        }
    }
}

fn overlay(base: &mut Table, top: Table) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(top)) => overlay(base, top),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
