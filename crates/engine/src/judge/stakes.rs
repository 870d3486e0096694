//! What the user needs to know before answering a question of the review queue.

use anyhow::Result;
use serde::Serialize;
use throughline_base::Origin;
use throughline_rules::{Firmness, Registry, Relation, Rule, Source, Status};

use super::Proposal;
use super::proposal::draft_of;
use crate::Project;
use crate::rulebook::{Editor, LOCAL_ZONE, Rulebook, checks_in_wording};

/// Where a rule comes from, and what it does once it is firm.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stakes {
    /// The part of its latest prompt that lies around it.
    pub prompt: Option<String>,
    /// The words of the rules that it takes the place of.
    pub replaces: Vec<String>,
    pub conflicts: Vec<String>,
    /// Such as "blocks `npm`" or "reminder only".
    pub check: String,
}

impl Stakes {
    pub fn of_rule(project: &Project, rule: &Rule) -> Result<Self> {
        let rulebook = Rulebook::new(project);
        let registry = rulebook.registry_around(std::slice::from_ref(&rule.id))?;
        let mut stakes = Self::within(&registry, rule);
        if let Some(source) = rule.sources.last() {
            stakes.prompt = rulebook.passage(source, &rule.text)?;
        }
        if rule.firm.is_some() {
            stakes.check = throughline_checks::describe(&rulebook.checks_of(rule)?);
        }
        Ok(stakes)
    }

    /// Tries the proposal on a copy of the rules.
    pub fn of_proposal(project: &Project, proposal: &Proposal) -> Result<Self> {
        let (rulebook, at) = (Rulebook::new(project), project.now());
        let source =
            Source { turn: String::new(), session: String::new(), at, origin: Origin::Typed };
        let mut registry = rulebook.registry()?;
        let new = Editor::new(project).new_rule(draft_of(proposal), source);
        let mut stakes = match registry.add(new, LOCAL_ZONE).as_deref() {
            Ok([added, ..]) => Self::within(&registry, &added.rule),
            _ => Self::default(),
        };
        if let Some(source) = project.store.turn_with(&project.id, &proposal.quote)? {
            stakes.prompt = rulebook.passage(&source, &proposal.quote)?;
        }
        Ok(stakes)
    }

    fn within(registry: &Registry, rule: &Rule) -> Self {
        let replaced = rule.linked(Relation::Replaces).filter_map(|id| registry.get(id));
        let rivals = registry.lineage(&rule.id).into_iter().flat_map(|lineage| lineage.conflicts);
        let rivals = rivals.filter(|rival| rival.status == Status::Active);
        Self {
            prompt: None,
            replaces: replaced.map(|old| old.text.clone()).collect(),
            conflicts: rivals.map(|rival| rival.text.clone()).collect(),
            check: checks_in_wording(&Rule { firm: Some(Firmness::User), ..rule.clone() }),
        }
    }
}
