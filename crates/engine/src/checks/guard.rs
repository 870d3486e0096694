//! What hooks ask before and after a tool call, and of what the agent says.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use throughline_base::Origin;
use throughline_base::text::without_briefs;
use throughline_checks::{Action, Deny, Keys, Permission, Plan, WAITING_KEY};
use throughline_rules::{Place, RuleId, capture};
use throughline_store::follow_ups::Outcome;
use throughline_store::turns::RecentTurn;

use super::denial;
use super::rulebook::{self, Violation};
use crate::Engine;
use crate::rules::Conversation;

/// For each rule, the turn in which it last blocked a call.
type Blocks = BTreeMap<RuleId, i64>;

/// Where a conversation stands, as far as getting past a check goes.
pub(super) struct Exchange {
    turn: i64,
    previous_turn: Option<i64>,
    permission: Permission,
    blocks: Blocks,
}

impl Exchange {
    fn allows(&self, violation: &Violation) -> bool {
        let was_just_blocked = self
            .blocks
            .get(&violation.rule.id)
            .is_some_and(|turn| Some(*turn) == self.previous_turn);
        self.permission.names(&violation.check) || (was_just_blocked && self.permission.assents())
    }

    pub(super) fn blocked_in_this_turn(&self) -> impl Iterator<Item = &RuleId> {
        self.blocks.iter().filter(|(_, turn)| **turn == self.turn).map(|(rule, _)| rule)
    }
}

impl Engine {
    /// The denial for a tool call that breaks a rule. It is addressed to the model.
    pub fn guard(&self, conversation: &Conversation, actions: &[Action]) -> Result<Option<String>> {
        if actions.is_empty() {
            return Ok(None);
        }
        let plan = Plan::of(actions, &self.disk())?;
        // An instruction file that cannot be read must not switch off the checks that are stored.
        let followed = self.follow_instruction_files(&plan.places(&self.disk()));
        let mut violations = self.violations(&plan, &self.place_of(conversation))?;
        violations.retain(|it| followed.is_ok() || !self.has_left_its_file(&it.rule));
        let blocking =
            self.settle(conversation.session, violations, self.settings.checks.observe)?;
        if !blocking.is_empty() {
            return Ok(Some(self.clean(&denial::of_call(&blocking))));
        }
        if !self.settings.checks.observe
            && let Some(what) = self.tampering(&plan, conversation.session)?
        {
            return Ok(Some(denial::of_tampering(&what)));
        }
        followed.map(|()| None)
    }

    /// Notes a tool call that has run. `succeeded` is `None` if the host does not say.
    pub fn note_tool_result(
        &self,
        conversation: &Conversation,
        actions: &[Action],
        succeeded: Option<bool>,
    ) -> Result<()> {
        let keys = Keys { exact: [WAITING_KEY.to_owned()].into(), prefix: None };
        let waiting = self.store.checks_for(self.view(), &keys)?;
        let promotions = self.promotions()?;
        if actions.is_empty() || (waiting.is_empty() && promotions.is_empty()) {
            return Ok(());
        }
        let (disk, plan) = (self.disk(), Plan::of(actions, &self.disk())?);
        self.store.write(|| {
            let before = self.passed()?;
            let required = waiting.into_iter().filter_map(|stored| stored.check.unless_passed);
            let passed: BTreeSet<String> = required
                .filter(|command| match succeeded {
                    Some(false) => before.contains(command) && !plan.unsettles(command, &disk),
                    _ => plan.leaves_passed(command, &disk),
                })
                .collect();
            if passed != before {
                self.store.set_fact(&self.project.id, &self.passed_fact(), &passed, self.now())?;
            }
            self.note_followed(&promotions, &plan, conversation.session)
        })
    }

    /// Notes what the agent said. If it used banned wording, this gives a correction for the model.
    pub fn note_output(&self, conversation: &Conversation, text: &str) -> Result<Option<String>> {
        let broken = self.judge_output(text, conversation)?;
        let is_told = !broken.is_empty() && !self.settings.checks.observe;
        Ok(is_told.then(|| self.clean(&denial::of_output(&broken))))
    }

    /// Orders for a job's next brief, one for each banned habit in the output of one of its runs.
    /// Asking twice about one run records it once.
    pub fn banned_habits(&self, job: &str, run: &str, output: &str) -> Result<Vec<String>> {
        let conversation = Conversation { job: Some(job), ..Conversation::new(run) };
        Ok(self.judge_output(output, &conversation)?.iter().map(denial::of_habit).collect())
    }

    /// Whether actions in the past broke a rule that had been said by then. Nothing is recorded.
    pub(crate) fn broke_a_rule(&self, actions: &[Action], at: Timestamp) -> Result<bool> {
        let Ok(plan) = Plan::of(actions, &self.disk()) else { return Ok(false) };
        let violations = self.violations(&plan, &Place::at(at))?;
        // What had passed, and which branch was checked out, is not known any more.
        let is_certain =
            |it: &&Violation| it.check.unless_passed.is_none() && it.check.deny != Deny::Commit;
        let was_said =
            |it: &Violation| it.rule.sources.first().is_some_and(|source| source.at <= at);
        Ok(violations.iter().filter(is_certain).any(was_said))
    }

    fn judge_output(&self, text: &str, conversation: &Conversation) -> Result<Vec<Violation>> {
        let output = Action::Output { text: without_briefs(text).into_owned() };
        let plan = Plan::of(&[output], &self.disk())?;
        self.note_followed(&self.promotions()?, &plan, conversation.session)?;
        let mut violations = self.violations(&plan, &self.place_of(conversation))?;
        let waived = self.waived()?;
        violations.retain(|violation| !waived.contains(&violation.rule.id));
        violations.dedup_by(|one, other| one.check == other.check);
        for violation in &violations {
            self.record(violation, Outcome::Broken, conversation.session)?;
        }
        Ok(violations)
    }

    fn place_of(&self, conversation: &Conversation) -> Place {
        let job = conversation.job.map(str::to_owned);
        Place { session: Some(conversation.session.to_owned()), job, ..self.place() }
    }

    /// Rules are loaded only once one of their checks is broken, which few calls do.
    fn violations(&self, plan: &Plan, place: &Place) -> Result<Vec<Violation>> {
        let checks = self.store.checks_for(self.view(), &plan.keys(&self.disk()))?;
        let suspicions = rulebook::suspicions(&checks, plan, &self.disk());
        if suspicions.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<RuleId> = suspicions.iter().map(|(stored, _)| stored.rule.clone()).collect();
        Ok(rulebook::confirm(suspicions, &self.registry_around(&ids)?, place))
    }

    /// Records what becomes of each violation, and gives those that block the call.
    fn settle(
        &self,
        session: &str,
        mut violations: Vec<Violation>,
        observes: bool,
    ) -> Result<Vec<Violation>> {
        if violations.is_empty() {
            return Ok(violations);
        }
        let waived = self.waived()?;
        violations.retain(|violation| !waived.contains(&violation.rule.id));
        let mut exchange = self.exchange(session)?;
        let (allowed, mut blocking): (Vec<_>, Vec<_>) =
            violations.into_iter().partition(|violation| exchange.allows(violation));
        let occasion = format!("{session} {}", exchange.turn);
        let outcome = if observes { Outcome::Broken } else { Outcome::Blocked };
        // A store that is busy or full loses the record, not the denial.
        let recorded = self.store.write(|| {
            for violation in &allowed {
                self.record(violation, Outcome::Waived, &occasion)?;
            }
            for violation in &blocking {
                self.record(violation, outcome, &occasion)?;
                exchange.blocks.insert(violation.rule.id.clone(), exchange.turn);
            }
            self.store.set_fact(
                &self.project.id,
                &blocks_fact(session),
                &exchange.blocks,
                self.now(),
            )
        });
        blocking.retain(|_| !observes);
        if blocking.is_empty() { recorded.map(|()| blocking) } else { Ok(blocking) }
    }

    pub(super) fn exchange(&self, session: &str) -> Result<Exchange> {
        let turns = self.store.recent_turns(&self.project.id, session)?;
        let typed = turns.first().filter(|turn| turn.origin == Origin::Typed);
        let read = |turn: &RecentTurn| Permission::read(capture::sentences(&turn.text));
        Ok(Exchange {
            turn: turns.first().map_or(0, |turn| turn.number),
            previous_turn: turns.get(1).map(|turn| turn.number).or(typed.map(|_| 0)),
            permission: typed.map(read).unwrap_or_default(),
            blocks: self.store.fact(&self.project.id, &blocks_fact(session))?.unwrap_or_default(),
        })
    }

    /// Whether any rule has blocked a call in this conversation.
    pub(super) fn has_blocked(&self, session: &str) -> Result<bool> {
        Ok(self.store.fact::<Blocks>(&self.project.id, &blocks_fact(session))?.is_some())
    }
}

fn blocks_fact(session: &str) -> String {
    format!("conversation {session} blocks")
}
