//! What hooks ask before and after a tool call, and of what the agent says.

use std::collections::BTreeSet;

use anyhow::Result;
use throughline_base::text::{clip, quotable, without_briefs};
use throughline_checks::{Action, Keys, Plan, WAITING_KEY};
use throughline_rules::Place;
use throughline_store::follow_ups::Outcome;

use super::disk::Disk;
use super::exchange::Exchange;
use super::tampering::Tampering;
use super::violation::Violation;
use super::waivers::Waivers;
use super::{denial, violation};
use crate::Project;
use crate::promotion::{Promotion, Promotions};
use crate::rulebook::{FollowUps, InstructionFiles};

const DETAIL_BYTES: usize = 200;

/// Holds one conversation, or one run, to the rules that have checks.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    project: &'a Project,
    session: &'a str,
    job: Option<&'a str>,
}

impl<'a> Guard<'a> {
    pub fn new(project: &'a Project, session: &'a str, job: Option<&'a str>) -> Self {
        Self { project, session, job }
    }

    /// The denial for a tool call that breaks a rule. It is addressed to the model.
    pub fn check(&self, actions: &[Action]) -> Result<Option<String>> {
        if actions.is_empty() {
            return Ok(None);
        }
        let plan = Plan::of(actions, &Disk::new(self.project))?;
        // An instruction file that cannot be read must not switch off the checks that are stored.
        let followed =
            InstructionFiles::new(self.project).follow(&plan.places(&Disk::new(self.project)));
        let mut violations = violation::find(self.project, &plan, &self.place_here())?;
        violations.retain(|it| {
            followed.is_ok() || !InstructionFiles::new(self.project).has_left_its_file(&it.rule)
        });
        let blocking = self.settle(violations)?;
        if !blocking.is_empty() {
            return Ok(Some(self.project.clean(&denial::of_call(&blocking))));
        }
        if !self.project.settings.checks.observe
            && let Some(what) = Tampering::new(self.project).find_in(&plan, self.session)?
        {
            return Ok(Some(denial::of_tampering(&what)));
        }
        followed.map(|()| None)
    }

    /// Notes a tool call that has run. `succeeded` is `None` if the host does not say.
    pub fn note_tool_result(&self, actions: &[Action], succeeded: Option<bool>) -> Result<()> {
        let keys = Keys { exact: [WAITING_KEY.to_owned()].into(), prefix: None };
        let waiting = self.project.store.checks_for(self.project.view(), &keys)?;
        let promotions = Promotions::new(self.project).all()?;
        if actions.is_empty() || (waiting.is_empty() && promotions.is_empty()) {
            return Ok(());
        }
        let (disk, plan) = (Disk::new(self.project), Plan::of(actions, &Disk::new(self.project))?);
        self.project.store.write(|| {
            let before = disk.passed()?;
            let required = waiting.into_iter().filter_map(|stored| stored.check.unless_passed);
            let passed: BTreeSet<String> = required
                .filter(|command| match succeeded {
                    Some(false) => before.contains(command) && !plan.unsettles(command, &disk),
                    _ => plan.leaves_passed(command, &disk),
                })
                .collect();
            if passed != before {
                disk.set_passed(&passed)?;
            }
            self.note_followed(&promotions, &plan)
        })
    }

    /// Notes what the agent said. If it used banned wording, this gives a correction for the model.
    pub fn note_output(&self, text: &str) -> Result<Option<String>> {
        let broken = self.judge_output(text)?;
        let is_told = !broken.is_empty() && !self.project.settings.checks.observe;
        Ok(is_told.then(|| self.project.clean(&denial::of_output(&broken))))
    }

    /// Orders for a job's next brief, one for each banned habit in the output of this run.
    /// Asking twice about one run records it once.
    pub fn banned_habits(&self, output: &str) -> Result<Vec<String>> {
        Ok(self.judge_output(output)?.iter().map(denial::of_habit).collect())
    }

    fn judge_output(&self, text: &str) -> Result<Vec<Violation>> {
        let output = Action::Output { text: without_briefs(text).into_owned() };
        let plan = Plan::of(&[output], &Disk::new(self.project))?;
        self.note_followed(&Promotions::new(self.project).all()?, &plan)?;
        let mut violations = violation::find(self.project, &plan, &self.place_here())?;
        let waived = Waivers::new(self.project).waived()?;
        violations.retain(|violation| !waived.contains(&violation.rule.id));
        violations.dedup_by(|one, other| one.check == other.check);
        for violation in &violations {
            self.note_violation(violation, Outcome::Broken, self.session)?;
        }
        Ok(violations)
    }

    /// Records what becomes of each violation, and gives those that block the call.
    fn settle(&self, mut violations: Vec<Violation>) -> Result<Vec<Violation>> {
        if violations.is_empty() {
            return Ok(violations);
        }
        let (waived, observes) =
            (Waivers::new(self.project).waived()?, self.project.settings.checks.observe);
        violations.retain(|violation| !waived.contains(&violation.rule.id));
        let mut exchange = Exchange::of(self.project, self.session)?;
        let (allowed, mut blocking): (Vec<_>, Vec<_>) =
            violations.into_iter().partition(|violation| exchange.allows(violation));
        let occasion = format!("{} {}", self.session, exchange.turn);
        let outcome = if observes { Outcome::Broken } else { Outcome::Blocked };
        // A store that is busy or full loses the record, not the denial.
        let recorded = self.project.store.write(|| {
            for violation in &allowed {
                self.note_violation(violation, Outcome::Waived, &occasion)?;
            }
            for violation in &blocking {
                self.note_violation(violation, outcome, &occasion)?;
                exchange.blocks.insert(violation.rule.id.clone(), exchange.turn);
            }
            exchange.save(self.project, self.session)
        });
        blocking.retain(|_| !observes);
        if blocking.is_empty() { recorded.map(|()| blocking) } else { Ok(blocking) }
    }

    fn note_followed(&self, promotions: &[Promotion], plan: &Plan) -> Result<()> {
        let disk = Disk::new(self.project);
        for promotion in promotions {
            let Some(stored) = self.project.store.rule(self.project.view(), &promotion.rule)?
            else {
                continue;
            };
            let checks = self.project.store.checks_of(stored.number)?;
            if checks.iter().any(|check| plan.exercises(check, &disk))
                && checks.iter().all(|check| plan.breaches(check, &disk).is_empty())
            {
                FollowUps::new(self.project).note(
                    &promotion.rule,
                    Outcome::Followed,
                    self.session,
                    None,
                )?;
            }
        }
        Ok(())
    }

    fn note_violation(
        &self,
        violation: &Violation,
        outcome: Outcome,
        occasion: &str,
    ) -> Result<()> {
        let detail = violation.breach.excerpt.as_ref().or(violation.breach.path.as_ref());
        let detail = detail
            .map(|text| clip(&quotable(&self.project.clean(text)), DETAIL_BYTES).into_owned());
        FollowUps::new(self.project).note(&violation.rule.id, outcome, occasion, detail.as_deref())
    }

    fn place_here(&self) -> Place {
        let job = self.job.map(str::to_owned);
        Place { session: Some(self.session.to_owned()), job, ..self.project.place() }
    }
}
