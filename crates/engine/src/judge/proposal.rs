//! Changes that a model asks for. It may confirm what the user typed; all else waits for the user.

use std::fmt;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use throughline_base::Origin;
use throughline_base::limits::RULE_CHARS;
use throughline_rules::{
    Act, Change, Details, Judgement, Link, Reader, Refusal, Registry, Relation, Status, Turn,
    quotation,
};
pub use throughline_store::review::{Doubt, Proposal, Suggestion};

use crate::Project;
use crate::pause::Pause;
use crate::rulebook::{
    Applied, Draft, Editor, InstructionFiles, LOCAL_ZONE, Notice, Notices, Rulebook,
};

/// What became of a proposal.
#[derive(Debug)]
pub enum Weighed {
    Applied(Vec<Notice>),
    Queued(Doubt),
}

impl fmt::Display for Weighed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Applied(notices) if notices.is_empty() => write!(formatter, "remembered already"),
            Self::Applied(notices) => {
                let lines: Vec<_> = notices.iter().map(Notice::to_string).collect();
                formatter.write_str(&lines.join("\n"))
            }
            Self::Queued(doubt) => {
                write!(
                    formatter,
                    "queued for the user's `throughline review`: {}",
                    doubt.explanation()
                )
            }
        }
    }
}

/// Weighs what models propose, and keeps what must wait for the user.
#[derive(Clone, Copy)]
pub struct Proposals<'a> {
    project: &'a Project,
    rulebook: Rulebook<'a>,
}

impl<'a> Proposals<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    /// Applies a proposal that passes the quotation rule, and queues any other for review.
    pub fn propose(&self, proposal: Proposal) -> Result<Weighed> {
        Pause::new(self.project).refuse()?;
        InstructionFiles::new(self.project).follow(&[])?;
        self.project.store.write(|| {
            let weighed = self.weigh(proposal)?;
            if let Weighed::Applied(notices) = &weighed {
                Notices::new(self.project).post(notices)?;
            }
            Ok(weighed)
        })
    }

    fn weigh(&self, mut proposal: Proposal) -> Result<Weighed> {
        proposal.quote = self.project.clean(proposal.quote.trim());
        ensure!(!proposal.quote.is_empty(), "the quotation is empty");
        ensure!(
            proposal.quote.chars().count() <= RULE_CHARS,
            "the quotation is over the limit of {RULE_CHARS} characters"
        );
        proposal.topics = proposal.topics.iter().map(|word| self.project.clean(word)).collect();
        proposal.replaces = proposal
            .replaces
            .map(|id| self.rulebook.find(id.as_str()))
            .transpose()?
            .map(|rule| rule.id);
        let mut registry = self.rulebook.registry()?;
        match self.try_out(&proposal, &mut registry)? {
            Ok(changes) => {
                self.rulebook.commit(&changes, self.project.now())?;
                Ok(Weighed::Applied(Notice::all_of(&changes)))
            }
            Err(reason) => {
                let suggestion = Suggestion { proposal, reason, at: self.project.now() };
                self.project.store.add_suggestion(&self.project.id, &suggestion)?;
                Ok(Weighed::Queued(reason))
            }
        }
    }

    /// Makes the proposal's changes in `registry` alone.
    fn try_out(
        &self,
        proposal: &Proposal,
        registry: &mut Registry,
    ) -> Result<Result<Vec<Change>, Doubt>> {
        let turns = self.project.store.turns_since(&self.project.id, Timestamp::MIN)?;
        let is_quoted = |turn: &&Turn| {
            turn.origin == Origin::Typed && quotation(&turn.text, &proposal.quote).is_some()
        };
        let Some(turn) = turns.iter().rfind(is_quoted) else { return Ok(Err(Doubt::NotTyped)) };
        let turn = Turn { branch: self.project.checkout.branch.clone(), ..turn.clone() };
        let changes = match registry.apply(&judgement_of(proposal), &turn, LOCAL_ZONE) {
            Ok(outcome) => outcome.changes,
            Err(Refusal::NotLater(_) | Refusal::Cycle(_)) => return Ok(Err(Doubt::NotLater)),
            Err(Refusal::Ended(_)) => return Ok(Err(Doubt::Ended)),
            Err(refusal) => return Err(refusal.into()),
        };
        for change in &changes {
            if self.moves_a_check(registry, change)? {
                return Ok(Err(Doubt::ChangesCheck));
            }
        }
        Ok(Ok(changes))
    }

    fn moves_a_check(&self, registry: &Registry, change: &Change) -> Result<bool> {
        let after = &change.rule;
        let overrides = after.links.iter().filter(|link| link.relation != Relation::DependsOn);
        let overridden = overrides
            .filter_map(|link| registry.get(&link.rule))
            .filter(|rule| rule.status == Status::Active);
        for rule in change.before.iter().chain([after]).chain(overridden) {
            if self.rulebook.would_have_checks(rule)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The proposals that wait for the user, newest first.
    pub fn suggestions(&self) -> Result<Vec<Suggestion>> {
        self.project.store.suggestions(&self.project.id)
    }

    pub fn accept_suggestion(&self, proposal: &Proposal) -> Result<Applied> {
        self.project.store.write(|| {
            self.dismiss_suggestion(proposal)?;
            Editor::new(self.project).add(draft_of(proposal))
        })
    }

    pub fn dismiss_suggestion(&self, proposal: &Proposal) -> Result<()> {
        self.project
            .store
            .write(|| self.project.store.remove_suggestion(&self.project.id, proposal))
    }
}

pub(super) fn draft_of(proposal: &Proposal) -> Draft {
    Draft {
        text: proposal.quote.clone(),
        scope: proposal.scope.clone(),
        starts: proposal.starts,
        expires: proposal.expires,
        replaces: proposal.replaces.clone(),
        ..Draft::default()
    }
}

fn judgement_of(proposal: &Proposal) -> Judgement {
    let Proposal { quote, replaces, scope, starts, expires, topics } = proposal.clone();
    let details = Details { scope, starts, expires, keywords: topics, ..Details::default() };
    let links = Vec::from_iter(replaces.map(|rule| Link { relation: Relation::Replaces, rule }));
    Judgement { reader: Reader::Agent, quote, act: Act::State { details, links } }
}
