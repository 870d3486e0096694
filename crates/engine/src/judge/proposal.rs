//! Changes that a model asks for. It may confirm what the user typed; all else waits for the user.

use std::fmt;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use throughline_base::Origin;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::squeeze;
use throughline_rules::{Change, Edit, Firmness, NewRule, Registry, Relation, Rule, Status, Turn};
pub use throughline_store::review::{Doubt, Proposal, Suggestion};

use super::quotation;
use crate::Project;
use crate::rulebook::{
    Applied, Draft, Editor, InstructionFiles, LOCAL_ZONE, Notice, Notices, Rulebook, is_stated_in,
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
                write!(
                    formatter,
                    "{}",
                    notices.iter().map(Notice::to_string).collect::<Vec<_>>().join("\n")
                )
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
        InstructionFiles::new(self.project).follow(&[])?;
        self.project.store.write(|| {
            let verdict = self.weigh(proposal, &self.typed_turns(Timestamp::MIN)?)?;
            if let Weighed::Applied(notices) = &verdict {
                Notices::new(self.project).post(notices)?;
            }
            Ok(verdict)
        })
    }

    pub(super) fn typed_turns(&self, since: Timestamp) -> Result<Vec<Turn>> {
        let mut turns = self.project.store.turns_since(&self.project.id, since)?;
        turns.retain(|turn| turn.origin == Origin::Typed);
        Ok(turns)
    }

    pub(super) fn weigh(&self, mut proposal: Proposal, typed: &[Turn]) -> Result<Weighed> {
        proposal.quote = self.project.clean(proposal.quote.trim());
        ensure!(!proposal.quote.is_empty(), "the quotation is empty");
        ensure!(
            proposal.quote.chars().count() <= RULE_CHARS,
            "the quotation is over the limit of {RULE_CHARS} characters"
        );
        proposal.replaces = proposal
            .replaces
            .map(|id| self.rulebook.find(id.as_str()))
            .transpose()?
            .map(|rule| rule.id);
        let mut registry = self.rulebook.registry()?;
        match self.try_out(&proposal, typed, &mut registry)? {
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
        typed: &[Turn],
        registry: &mut Registry,
    ) -> Result<Result<Vec<Change>, Doubt>> {
        let quoted = typed
            .iter()
            .rev()
            .find_map(|turn| Some((turn, quotation::find(&turn.text, &proposal.quote)?)));
        let Some((turn, words)) = quoted else { return Ok(Err(Doubt::NotTyped)) };
        let replaced = proposal.replaces.as_ref().and_then(|id| registry.get(id));
        if replaced.is_some_and(|rule| {
            rule.sources.iter().any(|source| source.origin != Origin::File && source.at >= turn.at)
        }) {
            return Ok(Err(Doubt::NotLater));
        }
        let captured = registry.rules().iter().find(|rule| is_captured_from(rule, turn, &words));
        if captured.is_some_and(|rule| rule.status_at(self.project.now()) != Status::Active) {
            return Ok(Err(Doubt::Ended));
        }
        // The same words again merge with the rule that capture made of them.
        let text = captured.map_or(words, |rule| rule.text.clone());
        let new = NewRule {
            firmness: Firmness::Agent,
            ..Editor::new(self.project).new_rule(draft_of(proposal, text), turn.source())
        };
        let mut changes = registry.add(new, LOCAL_ZONE)?;
        if let Some(first) = changes.first_mut().filter(|_| !proposal.topics.is_empty()) {
            let topics = Edit { topics: Some(proposal.topics.clone()), ..Edit::default() };
            first.rule = registry
                .edit(&first.rule.id, topics)?
                .pop()
                .map_or(first.rule.clone(), |edited| edited.rule);
        }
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
            Editor::new(self.project).add(draft_of(proposal, proposal.quote.clone()))
        })
    }

    pub fn dismiss_suggestion(&self, proposal: &Proposal) -> Result<()> {
        self.project
            .store
            .write(|| self.project.store.remove_suggestion(&self.project.id, proposal))
    }
}

fn draft_of(proposal: &Proposal, text: String) -> Draft {
    Draft {
        text,
        scope: proposal.scope.clone(),
        starts: proposal.starts,
        expires: proposal.expires,
        replaces: proposal.replaces.clone(),
        ..Draft::default()
    }
}

fn is_captured_from(rule: &Rule, turn: &Turn, words: &str) -> bool {
    let text = || squeeze(&rule.text);
    is_stated_in(rule, turn) && (text().contains(words) || words.contains(&text()))
}
