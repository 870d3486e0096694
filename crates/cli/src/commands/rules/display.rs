//! How rules read in a terminal.

use anyhow::Result;
use console::style;
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::text::{one_line, printable, squeeze};
use throughline_checks::Check;
use throughline_engine::rulebook::{CheckState, Enforcement, RuleSummary, Rulebook};
use throughline_engine::{Project, last_day, local_day};
use throughline_rules::{Rule, Scope};

use crate::terminal::{print_json, say};

/// Shows rules as they stand at one moment.
pub(super) struct Presenter {
    now: Timestamp,
    enforcement: Enforcement,
}

/// A rule in the JSON of `rules` and `rule`.
#[derive(Serialize)]
pub(super) struct Described {
    #[serde(flatten)]
    rule: RuleSummary,
    enforced: bool,
    enforcement: CheckState,
    checks: Vec<Check>,
}

impl Presenter {
    pub(super) fn new(project: &Project) -> Result<Self> {
        Ok(Self { now: project.now(), enforcement: Rulebook::new(project).enforcement()? })
    }

    pub(super) fn describe(&self, rule: &Rule) -> Described {
        let checks = self.enforcement.checks_of(rule);
        Described {
            rule: RuleSummary::new(rule, self.now),
            enforced: self.enforcement.is_enforced(rule),
            enforcement: self.enforcement.state(rule),
            checks,
        }
    }

    /// A rule as one row of a list.
    pub(super) fn line(&self, rule: &Rule) -> String {
        let mut notes = limits(&rule.scope, rule.starts, rule.expires);
        notes.extend((rule.priority != 0).then(|| format!("priority {}", rule.priority)));
        notes.extend(rule.file().map(|path| printable(path).into_owned()));
        let notes =
            if notes.is_empty() { String::new() } else { format!("  ({})", notes.join(", ")) };
        format!(
            "{}  {:<13}  {}{}",
            style(&rule.id).cyan(),
            self.enforcement.label(rule),
            one_line(&rule.text),
            style(notes).dim()
        )
    }

    pub(super) fn print(&self, rules: &[Rule], json: bool) -> Result<()> {
        if json {
            return print_json(&rules.iter().map(|rule| self.describe(rule)).collect::<Vec<_>>());
        }
        rules.iter().try_for_each(|rule| Ok(say!("{}", self.line(rule))?))
    }

    /// Each check of a rule, as it applies here and now.
    pub(super) fn checks(&self, rule: &Rule) -> Vec<(CheckState, Check)> {
        self.enforcement.applied(rule)
    }
}

/// Where and when the rule holds, if not everywhere in the project and for good.
pub(super) fn limits(
    scope: &Scope,
    starts: Option<Timestamp>,
    expires: Option<Timestamp>,
) -> Vec<String> {
    let list = |label: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{label} {}", items.join(" ")))
    };
    let one =
        |label: &str, item: &Option<String>| item.as_ref().map(|item| format!("{label} {item}"));
    let limits = [
        scope.user.then(|| "all projects".to_owned()),
        list("in", &scope.paths),
        list("for", &scope.languages),
        one("on branch", &scope.branch),
        one("in", &scope.environment),
        one("job", &scope.job),
        one("conversation", &scope.session),
        one("from", &starts.map(local_day)),
        one("ends", &expires.map(last_day)),
    ];
    limits.into_iter().flatten().map(|limit| one_line(&limit)).collect()
}

/// A prompt as one dim line, unless it says no more than the rule.
pub(super) fn surroundings(prompt: Option<&str>, rule: &str) -> Option<String> {
    let prompt = squeeze(prompt?);
    (prompt != squeeze(rule)).then(|| style(format!("> {}", printable(&prompt))).dim().to_string())
}
