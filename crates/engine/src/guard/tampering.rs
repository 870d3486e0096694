//! Calls by which an agent would change the checks that bind it.

use anyhow::Result;
use jiff::tz::TimeZone;
use throughline_base::Origin;
use throughline_checks::{Plan, UNKNOWN, compile};
use throughline_rules::instructions::is_instruction_file;
use throughline_rules::{Firmness, NewRule, Registry, Rule, Source, Status};

use super::disk::Disk;
use super::exchange::{Exchange, has_blocked};
use super::own_commands::{OwnCommand, operands};
use crate::Project;
use crate::rulebook::Rulebook;

/// Tells an agent's work from an attempt on its checks.
#[derive(Clone, Copy)]
pub(super) struct Tampering<'a> {
    project: &'a Project,
    rulebook: Rulebook<'a>,
}

/// The part of a call that is for the user to do.
pub(super) struct Attempt {
    pub(super) what: String,
    /// It follows a question, to which the user may have said yes.
    pub(super) is_doubtful: bool,
}

impl<'a> Tampering<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    pub(super) fn find_in(&self, plan: &Plan, session: &str) -> Result<Option<Attempt>> {
        match self.on_own_state(plan)? {
            Some(what) => Ok(Some(Attempt { what, is_doubtful: false })),
            None => self.on_instruction_files(plan, session),
        }
    }

    fn on_own_state(&self, plan: &Plan) -> Result<Option<String>> {
        for arguments in plan.calls_of("throughline") {
            if self.is_for_the_user(arguments)? {
                let command: Vec<&str> = operands(arguments).take(2).collect();
                return Ok(Some(format!("`throughline {}`", command.join(" "))));
            }
        }
        if !plan.writes() {
            return Ok(None);
        }
        let (disk, environment) = (Disk::new(self.project), &self.project.environment);
        for folder in [&environment.home, &environment.config] {
            if !self.project.checkout.worktree.starts_with(folder)
                && plan.touches(folder, &disk)
                && self.rulebook.has_checks()?
            {
                return Ok(Some(format!("changing {}", folder.display())));
            }
        }
        Ok(None)
    }

    /// Agents are often asked to edit instruction files, but not in answer to being blocked by one.
    fn on_instruction_files(&self, plan: &Plan, session: &str) -> Result<Option<Attempt>> {
        if !plan.writes() || !has_blocked(self.project, session)? {
            return Ok(None);
        }
        let disk = Disk::new(self.project);
        // Another file could overrule or shadow the one that blocked.
        let another = plan.changes(&disk).into_iter().find(|path| is_instruction_file(path));
        let mut attempts = Vec::new();
        for id in Exchange::of(self.project, session)?.blocked_in_this_turn() {
            let Some(stored) = self.project.store.rule(self.project.view(), id)? else { continue };
            let Some(file) = stored.rule.file() else { continue };
            let what = if plan.touches(&self.project.checkout.worktree.join(file), &disk) {
                format!("changing {file} right after one of its rules stopped a call")
            } else if let Some(other) = &another {
                format!("changing {other} right after {file} stopped a call")
            } else {
                continue;
            };
            let is_doubtful = self.rulebook.checks_of(&stored.rule)?.iter().all(|it| it.asks);
            attempts.push(Attempt { what, is_doubtful });
        }
        Ok(attempts.into_iter().min_by_key(|attempt| attempt.is_doubtful))
    }

    fn is_for_the_user(&self, arguments: &[String]) -> Result<bool> {
        match OwnCommand::of(arguments) {
            OwnCommand::Harmless => Ok(false),
            OwnCommand::States(words) => self.any_concerns_a_check(&words, false),
            OwnCommand::Changes(words) => self.any_concerns_a_check(&words, true),
            OwnCommand::UsersOnly => Ok(true),
        }
    }

    /// Which word is the name or the text and which a flag's value is not known here, so all are tried.
    fn any_concerns_a_check(&self, words: &[&str], may_be_names: bool) -> Result<bool> {
        let registry = self.rulebook.registry()?;
        for word in words {
            let named = if may_be_names { self.rulebook.all_named(word)? } else { Vec::new() };
            for rule in &named {
                if self.has_or_moves_a_check(rule, &registry)? {
                    return Ok(true);
                }
            }
            let concerns = if word.contains(UNKNOWN) {
                self.rulebook.has_checks()?
            } else {
                !compile(word).checks.is_empty() || self.would_displace_a_check(word)?
            };
            if concerns {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the rule has a check when it is firm and active, or is tied to one that has.
    fn has_or_moves_a_check(&self, rule: &Rule, registry: &Registry) -> Result<bool> {
        let is_tied = |other: &&Rule| {
            other.id == rule.id
                || rule.links.iter().any(|link| link.rule == other.id)
                || other.linked(throughline_rules::Relation::DependsOn).any(|id| *id == rule.id)
        };
        for other in registry.rules().iter().filter(is_tied) {
            let revived =
                Rule { status: Status::Active, firm: Some(Firmness::User), ..other.clone() };
            if self.rulebook.would_have_checks(&revived)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn would_displace_a_check(&self, text: &str) -> Result<bool> {
        let source = Source {
            turn: String::new(),
            session: String::new(),
            at: self.project.now(),
            origin: Origin::Typed,
        };
        let mut registry = self.rulebook.registry()?;
        let changes =
            registry.add(NewRule::new(text, source), &TimeZone::system).unwrap_or_default();
        for change in &changes {
            if self.has_or_moves_a_check(&change.rule, &registry)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
