//! Applying an answer, item by item, through the registry's own validation.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use throughline_base::text::{quotable, quoted};
use throughline_checks::{ProposedCheck, describe};
use throughline_rules::{
    Act, Change, Details, Edge, Judgement, Link, Outcome, Reader, Refusal, Registry, Relation,
    Rule, RuleId, Status, Turn, parse_date, quotation,
};
use throughline_store::judge::WaitingTurn;
use throughline_store::log::{LogEntry, LogKind};

use super::answer::{Answer, Item, Kind};
use crate::Project;
use crate::rulebook::{LOCAL_ZONE, Notice, Rulebook, short_quote};

#[derive(Debug, Default, Serialize)]
pub struct Judged {
    /// How many turns were read.
    pub turns: usize,
    pub notices: Vec<Notice>,
    /// How many of the changes wait for the user in `review`.
    pub queued: usize,
    /// Why each item that was not applied was refused.
    pub refused: Vec<String>,
}

impl Judged {
    pub(super) fn add(&mut self, more: Self) {
        self.turns += more.turns;
        self.notices.extend(more.notices);
        self.queued += more.queued;
        self.refused.extend(more.refused);
    }
}

struct Verdicts<'a> {
    project: &'a Project,
    registry: Registry,
    turns: Vec<&'a Turn>,
    labels: HashMap<String, RuleId>,
    judged: Judged,
}

pub(super) fn apply(project: &Project, turns: &[WaitingTurn], answer: Answer) -> Result<Judged> {
    let mut verdicts = Verdicts {
        project,
        registry: Rulebook::new(project).registry()?,
        turns: turns.iter().map(|waiting| &waiting.turn).collect(),
        labels: HashMap::new(),
        judged: Judged { turns: turns.len(), refused: answer.unread, ..Judged::default() },
    };
    let mut placed = Vec::new();
    for (kind, item) in answer.items {
        match verdicts.turn_of(kind, &item) {
            Ok(index) => placed.push((index, kind, item)),
            Err(cause) => verdicts.refuse(&item, &cause),
        }
    }
    placed.sort_by_key(|(index, ..)| *index);
    for (index, kind, item) in placed {
        let turn = verdicts.turns[index];
        match verdicts.enact(kind, &item, turn) {
            Ok(outcome) => verdicts.keep(kind, &item, turn, &outcome)?,
            Err(cause) => verdicts.refuse(&item, &cause),
        }
    }
    Ok(verdicts.judged)
}

impl Verdicts<'_> {
    /// The turn that an item cites: the one that it names if its words are there, else the latest
    /// that has them.
    fn turn_of(&self, kind: Kind, item: &Item) -> Result<usize> {
        if kind == Kind::Dismiss {
            let rule = self.rule(&item.rule)?;
            // A rule of earlier turns was settled with them, and may have been said since.
            let is_first = |turn: &&Turn| rule.sources.first() == Some(&turn.source());
            let first = self.turns.iter().position(is_first);
            return first.with_context(|| format!("rule {} is not from these prompts", rule.id));
        }
        let named =
            item.turn.as_u64().and_then(|number| usize::try_from(number).ok()?.checked_sub(1));
        let has_words = |index: &usize| {
            self.turns.get(*index).is_some_and(|turn| quotation(&turn.text, &item.quote).is_some())
        };
        let mut candidates = named.into_iter().chain((0..self.turns.len()).rev());
        Ok(candidates.find(has_words).ok_or(Refusal::NotQuoted)?)
    }

    fn rule(&self, name: &str) -> Result<&Rule, Refusal> {
        let id = self.labels.get(name).cloned().unwrap_or_else(|| name.to_owned().into());
        self.registry.get(&id).ok_or(Refusal::Unknown(id))
    }

    fn enact(&mut self, kind: Kind, item: &Item, turn: &Turn) -> Result<Outcome> {
        let rule = || self.rule(&item.rule).map(|rule| rule.id.clone());
        let act = match kind {
            Kind::Remember => {
                Act::State { details: self.details(item, turn)?, links: self.links(item)? }
            }
            Kind::Repeat => Act::Restate { rule: rule()? },
            Kind::Amend => Act::Amend { rule: rule()?, details: self.details(item, turn)? },
            Kind::End => Act::End { rule: rule()? },
            Kind::Restore => Act::Revive { rule: rule()? },
            Kind::Dismiss => Act::Dismiss { rule: rule()? },
        };
        let judgement = Judgement { reader: Reader::Judge, quote: item.quote.clone(), act };
        Ok(self.registry.apply(&judgement, turn, LOCAL_ZONE)?)
    }

    fn details(&self, item: &Item, turn: &Turn) -> Result<Details> {
        let date = |text: &Option<String>, edge| {
            text.as_deref().map(|text| parse_date(text, edge, turn.at, LOCAL_ZONE)).transpose()
        };
        Ok(Details {
            scope: item.scope(),
            starts: date(&item.starts, Edge::Start)?,
            expires: date(&item.expires, Edge::End)?,
            for_this_task: item.task_only,
            gloss: item.gloss.as_deref().map(|gloss| self.project.clean(gloss)),
            keywords: item.topics.iter().map(|word| self.project.clean(word)).collect(),
        })
    }

    fn links(&self, item: &Item) -> Result<Vec<Link>, Refusal> {
        let named = [
            (Relation::Replaces, &item.replaces),
            (Relation::Excepts, &item.excepts),
            (Relation::DependsOn, &item.completes),
        ];
        let each =
            named.iter().flat_map(|(relation, names)| names.iter().map(|name| (*relation, name)));
        each.map(|(relation, name)| Ok(Link { relation, rule: self.rule(name)?.id.clone() }))
            .collect()
    }

    /// Stores one item's changes as a batch of their own, so that each can be undone alone.
    fn keep(&mut self, kind: Kind, item: &Item, turn: &Turn, outcome: &Outcome) -> Result<()> {
        let Project { store, id, .. } = self.project;
        self.labels.extend(item.label.clone().map(|label| (label, outcome.rule.clone())));
        let (check, _) = store.in_one_batch(|| {
            Rulebook::new(self.project).commit_unlogged(&outcome.changes, self.project.now())?;
            Ok(self.try_check(item, &outcome.rule))
        })?;
        let Some(rule) = self.registry.get(&outcome.rule) else { return Ok(()) };
        let is_in_dispute = outcome.changes.iter().any(opens_conflict);
        self.judged.queued += usize::from(is_in_dispute);
        let mut notices = Vec::from_iter(notice(kind, rule, &outcome.changes, is_in_dispute));
        if let (Kind::Remember, [said], None) = (kind, &mut notices[..], &check) {
            let mut checks = Rulebook::new(self.project).checks_of(rule)?;
            checks.iter_mut().for_each(|check| check.asks |= rule.is_firm_by_model());
            said.message += &format!(": {}", quotable(&describe(&checks)));
        }
        notices.extend(check);
        for notice in &notices {
            let entry = LogEntry {
                rule: Some(rule.id.clone()),
                session: Some(turn.session.clone()),
                turn: Some(turn.id.clone()),
                ..LogEntry::new(self.project.now(), LogKind::Judged, &notice.message)
            };
            store.add_to_log(id, &entry)?;
        }
        self.judged.notices.extend(notices);
        Ok(())
    }

    /// Keeps the check that an item proposes, if it passes its own examples.
    fn try_check(&mut self, item: &Item, id: &RuleId) -> Option<Notice> {
        let (proposed, rule) = (item.check.as_ref()?, self.registry.get(id)?);
        let kept = ProposedCheck::deserialize(proposed).map_err(anyhow::Error::from);
        match kept.and_then(|proposed| Rulebook::new(self.project).propose_check(rule, &proposed)) {
            Ok(checks) => Some(Notice {
                rule: id.clone(),
                message: format!(
                    "the judge gave {} a check: {}",
                    short_quote(rule),
                    quotable(&describe(&checks))
                ),
                undo: Notice::undo_of(id),
            }),
            Err(cause) => {
                self.refuse(item, &cause.context("its check was not kept"));
                None
            }
        }
    }

    fn refuse(&mut self, item: &Item, cause: &anyhow::Error) {
        let subject = if item.quote.is_empty() { &item.rule } else { &item.quote };
        let refusal = format!("{}: {cause:#}", quoted(subject, 100));
        self.judged.refused.push(self.project.clean(&refusal));
    }
}

fn opens_conflict(change: &Change) -> bool {
    let conflicts = |rule: &Rule| rule.linked(Relation::ConflictsWith).count();
    conflicts(&change.rule) > change.before.as_ref().map_or(0, conflicts)
}

/// One line for all that an item changed.
fn notice(kind: Kind, rule: &Rule, changes: &[Change], is_in_dispute: bool) -> Option<Notice> {
    let changed = &changes.iter().find(|it| it.rule.id == rule.id).or(changes.first())?.rule;
    let was_firm = |change: &Change| change.before.as_ref().is_some_and(|it| it.firm.is_some());
    let verb = match kind {
        Kind::End if is_in_dispute => "questioned",
        Kind::End => "ended",
        Kind::Dismiss => "dismissed",
        Kind::Restore => "brought back",
        Kind::Repeat => "noted a repetition of",
        Kind::Amend => "amended",
        Kind::Remember if rule.scope.session.is_some() => "kept to its task",
        Kind::Remember if changes.iter().any(|it| it.rule.id == rule.id && was_firm(it)) => {
            "confirmed"
        }
        Kind::Remember => "remembered",
    };
    let mut message = format!("the judge {verb} {}", short_quote(rule));
    for Change { rule: other, before, .. } in changes.iter().filter(|it| it.rule.id != rule.id) {
        let held = before.as_ref().is_some_and(|before| before.status == Status::Active);
        match other.status {
            Status::Superseded if held => {
                message += &format!(" in place of {}", short_quote(other));
            }
            Status::Active if before.is_some() && !held => {
                message += &format!(", so {} holds again", short_quote(other));
            }
            _ => {}
        }
    }
    if is_in_dispute {
        message += "; `throughline review` has a conflict for you to settle";
    }
    Some(Notice { rule: rule.id.clone(), message, undo: Notice::undo_of(&changed.id) })
}
