//! Letting any model go through the stored turns, under the same quotation rule as an agent.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use throughline_base::BRIEF_MARK;
use throughline_base::text::clip;
use throughline_rules::{Edge, Rule, RuleId, Scope, Status, Turn};

use super::proposal::{Proposal, Proposals, Weighed};
use super::quotation;
use crate::Project;
use crate::rulebook::{Editor, InstructionFiles, Notice, Rulebook, is_stated_in};

const INSTRUCTIONS: &str = include_str!("../../data/review-prompt.txt");
const BATCH_BYTES: usize = 24_000;
const TURN_BYTES: usize = 3_000;
const FIRM_RULES_SHOWN: usize = 150;

/// Some turns, to be judged together.
pub struct Batch {
    turns: Vec<Turn>,
}

#[derive(Debug, Default, Serialize)]
pub struct Reviewed {
    pub notices: Vec<Notice>,
    /// How many proposals wait for the user.
    pub queued: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    remember: Vec<Remember>,
    #[serde(default)]
    dismiss: Vec<RuleId>,
}

#[derive(Deserialize)]
struct Remember {
    quote: String,
    replaces: Option<RuleId>,
    expires: Option<String>,
    #[serde(default)]
    topics: Vec<String>,
    #[serde(flatten)]
    scope: Scope,
}

/// Puts stored turns to a model, and applies its answers.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    project: &'a Project,
    rulebook: Rulebook<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    /// The typed turns that no model has reviewed yet, oldest first.
    pub fn batches(&self) -> Result<Vec<Batch>> {
        InstructionFiles::new(self.project).follow(&[])?;
        let (mut batches, mut room) = (Vec::<Batch>::new(), 0usize);
        for turn in self.project.store.unjudged_turns(&self.project.id)? {
            let size = turn.text.len().min(TURN_BYTES);
            match batches.last_mut().filter(|_| size <= room) {
                Some(batch) => batch.turns.push(turn),
                None => {
                    batches.push(Batch { turns: vec![turn] });
                    room = BATCH_BYTES;
                }
            }
            room -= size;
        }
        Ok(batches)
    }

    /// What to ask the model. It carries the mark of a brief, so its own transcript teaches nothing.
    pub fn prompt(&self, batch: &Batch) -> Result<String> {
        let mut rules = self.rulebook.rules()?;
        rules.retain(|rule| {
            rule.status_at(self.project.now()) == Status::Active && rule.scope.session.is_none()
        });
        let firm = rules.iter().rev().filter(|rule| rule.firm.is_some()).take(FIRM_RULES_SHOWN);
        let tentative = rules.iter().filter(|rule| rule.firm.is_none() && batch.states(rule));
        let rules = firm.chain(tentative).map(
            |rule| json!({ "id": rule.id, "text": rule.text, "tentative": rule.firm.is_none() }),
        );
        let turns = batch
            .turns
            .iter()
            .map(|turn| json!({ "at": turn.at, "text": clip(&turn.text, TURN_BYTES) }));
        let data =
            json!({ "rules": rules.collect::<Vec<_>>(), "turns": turns.collect::<Vec<_>>() });
        Ok(format!("{BRIEF_MARK} {INSTRUCTIONS}\n{data}\n"))
    }

    /// Applies a model's answer, whole or not at all.
    pub fn apply(&self, batch: &Batch, answer: &str) -> Result<Reviewed> {
        // Models like to wrap JSON in a fence or a sentence.
        let object = answer
            .find('{')
            .zip(answer.rfind('}'))
            .and_then(|(open, close)| answer.get(open..=close));
        let answer: Answer = serde_json::from_str(object.context("it holds no JSON object")?)?;
        self.project.store.write(|| {
            let mut reviewed = Reviewed::default();
            for id in &answer.dismiss {
                let rule = self.rulebook.find(id.as_str())?;
                ensure!(
                    rule.firm.is_none() && batch.states(&rule),
                    "rule {id} is not a tentative rule of these turns"
                );
                if rule.status == Status::Active {
                    Editor::new(self.project).retire(&rule.id)?;
                    reviewed.notices.push(Notice::new("dismissed", &rule, "restore"));
                }
            }
            for remember in answer.remember {
                let is_quoted = batch
                    .turns
                    .iter()
                    .any(|turn| quotation::find(&turn.text, &remember.quote).is_some());
                ensure!(is_quoted, "the user did not type \"{}\"", clip(&remember.quote, 200));
                match Proposals::new(self.project).weigh(self.proposal(remember)?, &batch.turns)? {
                    Weighed::Applied(notices) => reviewed.notices.extend(notices),
                    Weighed::Queued(_) => reviewed.queued += 1,
                }
            }
            self.project.store.mark_judged(&self.project.id, &batch.turns)?;
            Ok(reviewed)
        })
    }

    fn proposal(&self, remember: Remember) -> Result<Proposal> {
        Ok(Proposal {
            quote: remember.quote,
            replaces: remember.replaces,
            scope: Some(remember.scope).filter(|scope| *scope != Scope::default()),
            starts: None,
            expires: remember
                .expires
                .map(|date| self.project.date(&date, Edge::End))
                .transpose()?,
            topics: remember.topics,
        })
    }
}

impl Batch {
    fn states(&self, rule: &Rule) -> bool {
        self.turns.iter().any(|turn| is_stated_in(rule, turn))
    }
}
