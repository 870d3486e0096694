//! What became of rules in use: delivered, followed, blocked, broken or waived.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use throughline_base::{Origin, tokens};
use throughline_rules::{Rule, RuleId};
use throughline_store::follow_ups::{Encounter, FollowUp, Outcome, Tally};

use crate::Project;

/// The record of what became of each rule in use.
#[derive(Clone, Copy)]
pub struct FollowUps<'a> {
    project: &'a Project,
}

impl<'a> FollowUps<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    pub(crate) fn note(
        &self,
        rule: &RuleId,
        outcome: Outcome,
        occasion: &str,
        detail: Option<&str>,
    ) -> Result<()> {
        let event = FollowUp { rule, outcome, occasion, at: self.project.now(), detail };
        self.project.store.write(|| self.project.store.record_follow_up(&self.project.id, &event))
    }

    /// Records that these rules were put in front of the model in a conversation or run.
    pub(crate) fn note_delivered<'b>(
        &self,
        session: &str,
        rules: impl IntoIterator<Item = &'b RuleId>,
    ) -> Result<()> {
        rules.into_iter().try_for_each(|rule| self.note(rule, Outcome::Delivered, session, None))
    }

    pub(crate) fn tally(
        &self,
        rule: &RuleId,
        outcome: Outcome,
        since: Timestamp,
    ) -> Result<Option<Tally>> {
        self.project.store.tally(&self.project.id, rule, outcome, since)
    }

    /// How often each rule has blocked something.
    pub fn blocks_by_rule(&self) -> Result<HashMap<RuleId, u32>> {
        self.project.store.blocks_by_rule(&self.project.id)
    }

    /// Each time that a rule blocked something, was broken or was waived, the latest first.
    pub fn encounters(&self, rule: &RuleId) -> Result<Vec<Encounter>> {
        self.project.store.encounters(&self.project.id, rule)
    }

    /// About how many tokens all briefs have added to this project's conversations.
    pub fn brief_tokens(&self) -> Result<u64> {
        self.project.store.brief_tokens(&self.project.id)
    }

    pub(crate) fn count_brief(&self, brief: &str) -> Result<()> {
        self.project.store.count_brief_tokens(&self.project.id, tokens::estimate(brief))
    }
}

/// The times after the first at which a person stated a rule.
pub(crate) fn corrections(rule: &Rule) -> impl Iterator<Item = Timestamp> {
    let typed = rule.sources.iter().filter(|source| source.origin == Origin::Typed);
    typed.skip(1).map(|source| source.at)
}
