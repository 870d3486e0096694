//! Changes that a model asks for. It may confirm what the user typed; all else waits for the user.

use std::fmt;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::Origin;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::squeeze;
use throughline_rules::{
    Change, Edit, Firmness, NewRule, Registry, Relation, Rule, RuleId, Scope, Status, Turn,
};

use super::quotation;
use crate::Project;
use crate::rulebook::{
    Applied, Draft, Editor, InstructionFiles, LOCAL_ZONE, Notice, Notices, Rulebook, is_stated_in,
};

const SUGGESTIONS_FACT: &str = "suggestions";
/// An agent in a loop must not bury the review queue.
const MAX_SUGGESTIONS: usize = 100;

/// A rule that a model says the user stated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proposal {
    pub quote: String,
    pub replaces: Option<RuleId>,
    pub scope: Option<Scope>,
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub topics: Vec<String>,
}

/// A proposal that waits for the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub reason: Doubt,
    pub at: Timestamp,
}

/// Why a proposal needs the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    NotTyped,
    NotLater,
    Ended,
    ChangesCheck,
}

impl Doubt {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotTyped => "the quotation is in no turn that the user typed",
            Self::NotLater => "the quotation is not later than the rule that it would replace",
            Self::Ended => "the user has since withdrawn or replaced what it quotes",
            Self::ChangesCheck => "it would create, weaken or remove a check",
        }
    }
}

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
                let mut waiting = self.suggestions_except(&proposal)?;
                waiting.truncate(MAX_SUGGESTIONS - 1);
                waiting.insert(0, Suggestion { proposal, reason, at: self.project.now() });
                self.project.store.set_fact(
                    &self.project.id,
                    SUGGESTIONS_FACT,
                    &waiting,
                    self.project.now(),
                )?;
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
            ..Editor::new(self.project).new_rule(proposal.draft(text), turn.source())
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
        Ok(self.project.store.fact(&self.project.id, SUGGESTIONS_FACT)?.unwrap_or_default())
    }

    fn suggestions_except(&self, proposal: &Proposal) -> Result<Vec<Suggestion>> {
        let mut waiting = self.suggestions()?;
        waiting.retain(|suggestion| suggestion.proposal != *proposal);
        Ok(waiting)
    }

    pub fn accept_suggestion(&self, proposal: &Proposal) -> Result<Applied> {
        self.project.store.write(|| {
            self.dismiss_suggestion(proposal)?;
            Editor::new(self.project).add(proposal.draft(proposal.quote.clone()))
        })
    }

    pub fn dismiss_suggestion(&self, proposal: &Proposal) -> Result<()> {
        self.project.store.write(|| {
            self.project.store.set_fact(
                &self.project.id,
                SUGGESTIONS_FACT,
                &self.suggestions_except(proposal)?,
                self.project.now(),
            )
        })
    }
}

impl Proposal {
    fn draft(&self, text: String) -> Draft {
        Draft {
            text,
            scope: self.scope.clone(),
            starts: self.starts,
            expires: self.expires,
            replaces: self.replaces.clone(),
            ..Draft::default()
        }
    }
}

fn is_captured_from(rule: &Rule, turn: &Turn, words: &str) -> bool {
    let text = || squeeze(&rule.text);
    is_stated_in(rule, turn) && (text().contains(words) || words.contains(&text()))
}
