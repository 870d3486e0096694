//! Checks in words, for a person.

use std::fmt;

use crate::shell::{Operation, script_name};
use crate::{Check, Deny};

/// The most things that one line lists.
const LISTED: usize = 3;

impl Check {
    /// What it stops, without its limits, as the subject of a sentence.
    pub fn deed(&self) -> String {
        let it = named(&self.pattern);
        let branch = if self.pattern == "*" { "any branch" } else { &it };
        match self.deny {
            Deny::Command if self.pattern.starts_with('<') => it,
            Deny::Command => format!("running {it}"),
            Deny::Sql => format!("the SQL {it}"),
            Deny::Push => format!("pushing to {branch}"),
            Deny::ForcePush if self.pattern == "*" => "force-pushing".to_owned(),
            Deny::ForcePush => format!("force-pushing to {branch}"),
            Deny::Commit => format!("committing on {branch}"),
            Deny::Merge => format!("merging into {branch}"),
            Deny::DeleteBranch if self.pattern == "*" => "deleting a branch".to_owned(),
            Deny::DeleteBranch => format!("deleting the branch {branch}"),
            Deny::Write => format!("changing {it}"),
            Deny::Edit => format!("editing {it} by hand"),
            Deny::Change => format!("changing what exists of {it}"),
            Deny::Create => format!("creating {it}"),
            Deny::Delete => format!("deleting {it}"),
            Deny::Read => format!("reading {it}"),
            Deny::Stage => format!("committing {it}"),
            Deny::Text | Deny::Code if self.at_commit => format!("committing code with {it}"),
            Deny::Import if self.at_commit => format!("committing an import of {it}"),
            Deny::Text => format!("writing {it}"),
            Deny::Code => format!("using {it}"),
            Deny::Import => format!("importing {it}"),
            Deny::Message => format!("writing {it} in a commit message"),
            Deny::PullRequest => format!("writing {it} in a pull request"),
            Deny::Output => format!("saying {it}"),
        }
    }
}

/// What the check stops, as the object of "blocks" or "asks before".
impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let deed = self.deed();
        let list =
            |patterns: &[String]| Vec::from_iter(patterns.iter().map(|it| named(it))).join(", ");
        let is_spelled = self.deny == Deny::Command && !self.pattern.starts_with('<');
        formatter.write_str(if is_spelled {
            deed.trim_start_matches("running ")
        } else {
            &deed
        })?;
        if !self.within.is_empty() {
            write!(formatter, " in {}", list(&self.within))?;
        }
        if !self.except.is_empty() {
            write!(formatter, " (except {})", list(&self.except))?;
        }
        match self.unless_passed.as_deref() {
            Some("<tests>") => formatter.write_str(" until the tests have passed"),
            Some(command) => write!(formatter, " until {} has passed", named(command)),
            None => Ok(()),
        }
    }
}

/// What the checks of one rule do, in a few words: "blocks `git push -f`", or "reminder only".
pub fn describe(checks: &[Check]) -> String {
    let part = |verb: &str, asks: bool| {
        let all = checks.iter().filter(|check| check.asks == asks);
        let mut named: Vec<String> = all.map(ToString::to_string).collect();
        if named.len() > LISTED {
            let more = named.split_off(LISTED - 1).len();
            named.push(format!("{more} more"));
        }
        let last = named.pop()?;
        let and = if named.is_empty() { "" } else { " and " };
        Some(format!("{verb} {}{and}{last}", named.join(", ")))
    };
    let parts = Vec::from_iter(part("blocks", false).into_iter().chain(part("asks before", true)));
    if parts.is_empty() { "reminder only".to_owned() } else { parts.join("; ") }
}

/// A pattern in backticks, or the kind of thing that it stands for.
pub fn named(pattern: &str) -> String {
    if let Some(name) = script_name(pattern) {
        return format!("running a script or task called `{name}`");
    }
    let kind = match pattern {
        "*" => "any file",
        "<tests>" => "the tests",
        "<lint>" => "the linter",
        "<format>" => "the formatter",
        "<types>" => "the type check",
        "<build>" => "the build",
        "<testing>" => "running tests",
        "<building>" => "building",
        "<deploying>" => "deploying",
        "<migrating>" => "running migrations",
        "<end-to-end>" => "running end-to-end tests",
        "<benchmarking>" => "running benchmarks",
        "<formatting>" => "running a formatter",
        "<linting>" => "running a linter",
        "<serving>" => "starting a server",
        "<container>" => "in a container",
        "<emoji>" => "emoji",
        "<agent-credit>" => "a credit to an agent",
        _ if Operation::parse(pattern).is_some() => {
            return format!("commands that {}", pattern.trim_matches(['<', '>']));
        }
        _ => return format!("`{pattern}`"),
    };
    kind.to_owned()
}
