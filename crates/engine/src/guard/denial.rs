//! What the model and the user are told when a call goes against a rule or a hold.

use throughline_base::text::{self, clip, counted, quotable};
use throughline_base::{BRIEF_END, BRIEF_MARK};
use throughline_checks::{Check, Deny, named};

use super::objection::{Ground, Objection};
use super::violation::Violation;
use crate::local_day;

/// Past this, more rules do not help the model to put its call right.
const RULES_NAMED: usize = 3;
const RULE_BYTES: usize = 600;
const PATTERN_BYTES: usize = 200;

pub(super) fn of_call(objections: &[&Objection]) -> String {
    let (asking, blocking): (Vec<_>, Vec<_>) =
        objections.iter().copied().partition(|it| it.check.asks);
    let Some(rule) = blocking.first().and_then(|it| it.rule()) else {
        let lines =
            each(&asking, |it| format!("Not without the user's yes: {}. {}", deed(it), said(it)));
        return format!(
            "{BRIEF_MARK} {lines}\nDo not reach the same result another way. Go on without it, or end \
             your turn by asking whether you may make this very call.{BRIEF_END}"
        );
    };
    let lines =
        each(&blocking, |it| format!("Blocked: {}. {} {}", deed(it), said(it), remedy(&it.check)));
    format!(
        "{BRIEF_MARK} {lines}\nDo not reach the same result another way. If it has to be done, ask the \
         user whether you may make this very call. They can also run `throughline rule waive {}`.{BRIEF_END}",
        rule.id
    )
}

/// For the host's dialog.
pub(super) fn question(objections: &[&Objection]) -> String {
    each(objections, |it| format!("throughline: allow {}? {}", deed(it), reminder(it)))
}

/// For the user, whose own words let the call through.
pub(super) fn of_lift(objection: &Objection) -> String {
    format!(
        "allowed {} at your word, in spite of {}",
        deed(objection),
        quoted(objection, PATTERN_BYTES)
    )
}

/// For the model and for the user, after a script has run.
pub(super) fn of_script(objections: &[&Objection]) -> (String, String) {
    let changed = |first: &Objection| {
        let others = objections.iter().filter(|it| it.id() == first.id()).count() - 1;
        let more = if others == 0 {
            String::new()
        } else {
            format!(" and {}", counted(others, "more file"))
        };
        format!("changed {}{more}", brief(first.breach.path.as_deref().unwrap_or_default()))
    };
    let lines = each(objections, |it| format!("That command {}. {}", changed(it), said(it)));
    let advice = "Unless the user asked for this change, undo it or tell them.";
    let notice = each(objections, |it| format!("a command {}. {}", changed(it), reminder(it)));
    (format!("{BRIEF_MARK} {lines}\n{advice}{BRIEF_END}"), notice)
}

pub(super) fn of_output(objections: &[&Objection]) -> String {
    let line = |it: &Objection| {
        format!(
            "Your reply has {}. {} {}",
            brief(&named(&it.check.pattern)),
            said(it),
            remedy(&it.check)
        )
    };
    format!("{BRIEF_MARK} {}{BRIEF_END}", each(objections, line))
}

pub(super) fn of_habit(violation: &Violation) -> String {
    let (habit, rule) = (brief(&violation.check.pattern), brief(&violation.rule.text));
    format!("The last run wrote \"{habit}\" again. Do not: \"{rule}\"")
}

pub(super) fn of_tampering(what: &str) -> String {
    format!(
        "{BRIEF_MARK} Blocked: {} could change the user's rules, checks or records, and only they \
         may do that. Keep to the rules as they are, or ask the user to do it in their own terminal.{BRIEF_END}",
        brief(what)
    )
}

/// A line for the first objection of each rule or hold.
fn each(objections: &[&Objection], line: impl Fn(&Objection) -> String) -> String {
    let mut first: Vec<&Objection> = Vec::new();
    for objection in objections {
        if first.len() < RULES_NAMED && first.iter().all(|other| other.id() != objection.id()) {
            first.push(objection);
        }
    }
    Vec::from_iter(first.into_iter().map(line)).join("\n")
}

/// What the call does, such as "using `console.log` in src/a.ts".
pub(super) fn deed(Objection { check, breach, .. }: &Objection) -> String {
    let deed = match (&breach.path, &breach.excerpt) {
        (Some(path), _) if check.deny.reads_edits() => format!("{} in {path}", check.deed()),
        (Some(path), _) if check.deny.is_about_files() && !path.is_empty() => {
            let deny = if check.deny == Deny::Change { Deny::Write } else { check.deny };
            Check::new(deny, path).deed()
        }
        (_, Some(command)) if check.deny == Deny::Command && !command.contains(&check.pattern) => {
            format!("running `{command}`")
        }
        _ => check.deed(),
    };
    match &check.unless_passed {
        Some(required) => brief(&format!("{deed} without a passing run of {}", named(required))),
        None => brief(&deed),
    }
}

/// Whose words it goes against, for the model.
fn said(objection: &Objection) -> String {
    let words = quoted(objection, RULE_BYTES);
    let Ground::Rule(rule) = &objection.ground else {
        return format!("The user said in this conversation: {words}");
    };
    match rule.sources.first().filter(|source| Some(&*source.session) == rule.file()) {
        Some(source) => {
            format!("The team's rule {} in {} says: {words}", rule.id, brief(&source.turn))
        }
        None => {
            let day = local_day(rule.said_at());
            format!("The user said on {day} (rule {}): {words}", rule.id)
        }
    }
}

/// The same, for the user.
fn reminder(objection: &Objection) -> String {
    let words = quoted(objection, PATTERN_BYTES);
    match objection.rule().map(|rule| (rule, rule.file())) {
        None => format!("You said {words}"),
        Some((rule, Some(file))) => format!("{} says {words} (rule {})", brief(file), rule.id),
        Some((rule, None)) if rule.overruled.is_some() => format!(
            "You said {words} (a model set it aside; `throughline rule restore|retire {}` settles that)",
            rule.id
        ),
        Some((rule, None)) if rule.is_firm_by_model() => format!(
            "You said {words} (a model took it for a rule; `throughline rule confirm|retire {}` settles that)",
            rule.id
        ),
        Some((rule, None)) => format!("You said {words} (rule {})", rule.id),
    }
}

fn quoted(objection: &Objection, bytes: usize) -> String {
    text::quoted(objection.words(), bytes)
}

fn remedy(check: &Check) -> String {
    if let Some(required) = &check.unless_passed {
        return format!(
            "Run {} first, alone or joined with `&&`: a pipe, `;`, `||` or the \
             background hides the exit status.",
            brief(&named(required))
        );
    } else if let Some(instead) = &check.instead {
        return format!("Use `{}` instead.", brief(instead));
    }
    let remedy = match check.deny {
        _ if check.at_commit => "Take it out before you commit.",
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
