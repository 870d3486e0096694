//! `throughline.toml`: the project's over the user's. A mistake in either stops nothing.

mod context;
mod file;
mod judge;
mod trust;

use std::path::Path;

use serde::Deserialize;
use throughline_base::Redactor;
use throughline_rules::{DEFAULT_BUDGET, Topic};
use toml::{Table, Value};

use crate::Environment;
pub use context::{ContextSettings, HandoffMode};
use file::SettingsFile;
pub use judge::JudgeSettings;

const FILE_NAME: &str = "throughline.toml";
/// The default budget with the judge on, which finds more rules and leaves no guess among them.
const JUDGED_BUDGET: i64 = 1_200;
const DAYS_KEPT_IN_DOUBT: u32 = 36_500;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub rules: RuleSettings,
    pub context: ContextSettings,
    pub checks: CheckSettings,
    pub promotion: PromotionSettings,
    pub privacy: PrivacySettings,
    pub judge: JudgeSettings,
    #[serde(skip)]
    mistakes: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSettings {
    /// The size of a brief, in tokens.
    pub budget: usize,
    /// Whether to keep and deliver tentative rules.
    pub guess: bool,
    /// Additions to the graph of topics.
    pub topics: Vec<Topic>,
}

impl Default for RuleSettings {
    fn default() -> Self {
        Self { budget: DEFAULT_BUDGET, guess: true, topics: Vec::new() }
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
    pub(crate) fn load(environment: &Environment, worktree: &Path) -> Self {
        Self::of(environment, SettingsFile::read(&worktree.join(FILE_NAME), trust::objection))
    }

    /// For what reaches beyond one project.
    pub(crate) fn of_user(environment: &Environment) -> Self {
        Self::of(environment, SettingsFile::default())
    }

    fn of(environment: &Environment, project: SettingsFile) -> Self {
        let mut user = SettingsFile::read(&environment.config.join(FILE_NAME), |_| None);
        let is_judged = user.table.get("judge").and_then(|judge| judge.get("enabled")?.as_bool());
        if is_judged == Some(true)
            && let Value::Table(rules) = user.table.entry("rules").or_insert(Table::new().into())
        {
            rules.entry("budget").or_insert(JUDGED_BUDGET.into());
        }
        trust::apply(&mut user.table, project.table);
        let mut settings: Self = user.table.try_into().expect("each key was found valid");
        if !user.mistakes.is_empty() {
            // The mistake may be in a longer time that the user meant to give.
            settings.privacy.keep_turns_days = DAYS_KEPT_IN_DOUBT;
            settings.privacy.keep_output_days = DAYS_KEPT_IN_DOUBT;
            // Or in a command that was to keep their prompts from the host's model.
            if settings.judge.is_on() && settings.judge.command.is_none() {
                settings.judge.enabled = Some(false);
            }
        }
        settings.mistakes = [user.mistakes, project.mistakes].concat();
        if let Err(error) = settings.context.validate() {
            settings.mistakes.push(format!("{FILE_NAME}: {error:#}"));
            settings.context.forget_shares();
        }
        settings
    }

    pub(crate) fn redactor(&self) -> Redactor {
        Redactor::with_patterns(&self.privacy.redact).expect("each pattern was found valid")
    }

    /// One line for the user about each part of the settings that is not in use.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.mistakes.iter().map(|mistake| format!("ignored a setting: {mistake}"))
    }
}
