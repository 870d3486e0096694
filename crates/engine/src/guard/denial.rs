//! What the model is told when it breaks a rule.

use jiff::tz::TimeZone;
use throughline_base::text::{clip, quotable};
use throughline_base::{BRIEF_END, BRIEF_MARK};
use throughline_checks::{Check, Deny};
use throughline_rules::Rule;

use super::violation::Violation;

/// Past this, more rules do not help the model to put its call right.
const RULES_NAMED: usize = 3;
const RULE_BYTES: usize = 600;
const PATTERN_BYTES: usize = 200;

pub(super) fn of_call(violations: &[Violation]) -> String {
    let mut named: Vec<&Violation> = Vec::new();
    for violation in violations {
        if named.len() < RULES_NAMED && named.iter().all(|other| other.rule.id != violation.rule.id)
        {
            named.push(violation);
        }
    }
    let lines: String = named.iter().map(|violation| explain(violation) + "\n").collect();
    let id = named.first().map_or("ID", |violation| violation.rule.id.as_str());
    format!(
        "{BRIEF_MARK} Blocked. {lines}Do not reach the same result another way. If it has to be done, \
         ask the user: they can allow it in their next message, or run `throughline rule waive {id}`.{BRIEF_END}"
    )
}

pub(super) fn of_output(violations: &[Violation]) -> String {
    let lines: Vec<String> = violations.iter().take(RULES_NAMED).map(explain).collect();
    format!("{BRIEF_MARK} Your reply broke a rule. {}{BRIEF_END}", lines.join("\n"))
}

pub(super) fn of_habit(violation: &Violation) -> String {
    let (habit, rule) = (brief(&violation.check.pattern), brief(&violation.rule.text));
    format!("The last run wrote \"{habit}\" again. Do not: \"{rule}\"")
}

pub(super) fn of_tampering(what: &str) -> String {
    format!(
        "{BRIEF_MARK} Blocked: {} could create, weaken or remove a check, and only the user may do \
         that. Keep to the rules as they are, or ask the user to do it in their own terminal.{BRIEF_END}",
        brief(what)
    )
}

fn explain(Violation { rule, check, breach }: &Violation) -> String {
    let place = breach.path.as_deref().filter(|_| check.deny.is_about_files());
    format!(
        "{}: \"{}\" It forbids {}{}. {}",
        provenance(rule),
        clip(&quotable(&rule.text), RULE_BYTES),
        brief(&check.to_string()),
        place.map(|path| format!(" (here {})", brief(path))).unwrap_or_default(),
        remedy(check)
    )
}

fn provenance(rule: &Rule) -> String {
    match rule.sources.first().filter(|_| rule.file().is_some()) {
        Some(source) => format!("The team's rule {} in {} says", rule.id, brief(&source.turn)),
        None => {
            let day = TimeZone::system().to_datetime(rule.said_at()).date();
            format!("The user said on {day} (rule {})", rule.id)
        }
    }
}

fn remedy(check: &Check) -> String {
    if let Some(required) = &check.unless_passed {
        return match required.strip_prefix('<').and_then(|task| task.strip_suffix('>')) {
            Some(task) => {
                format!("First run the project's command for {} until it passes.", brief(task))
            }
            None => format!("First run `{}` until it passes.", brief(required)),
        };
    } else if let Some(instead) = &check.instead {
        return format!("Use `{}` instead.", brief(instead));
    }
    let remedy = match check.deny {
        Deny::Command | Deny::Sql | Deny::DeleteBranch => "Go on without it.",
        Deny::Push | Deny::Commit | Deny::Merge => "Use another branch instead.",
        Deny::ForcePush => "Add new commits and push them without force instead.",
        Deny::Edit => "Change its source, or use the tool that makes it, instead.",
        Deny::Change => "Add a new file instead.",
        Deny::Write | Deny::Create | Deny::Delete => "Leave that path as it is and work elsewhere.",
        Deny::Read => "Go on without its contents.",
        Deny::Stage => "Stage the other files by name instead.",
        Deny::Text | Deny::Code | Deny::Import => "Make the change without it.",
        Deny::Message | Deny::PullRequest | Deny::Output => "Write it again without that.",
    };
    remedy.to_owned()
}

fn brief(text: &str) -> String {
    clip(&quotable(text), PATTERN_BYTES).into_owned()
}
