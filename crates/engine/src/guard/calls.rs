//! What hooks ask before and after a tool call, and of what the agent says.

use std::collections::BTreeSet;

use anyhow::Result;
use throughline_base::text::{clip, quotable, without_briefs};
use throughline_checks::{Action, Deny, Keys, Leave, Plan, WAITING_KEY, World};
use throughline_hosts::Decision;
use throughline_rules::Place;
use throughline_store::checks::StoredCheck;
use throughline_store::follow_ups::Outcome;
use throughline_store::guard::BlockedCall;
use throughline_store::log::{LogEntry, LogKind};

use super::disk::Disk;
use super::exchange::{Exchange, note_question};
use super::holds::{self, Holds};
use super::objection::Objection;
use super::tampering::{Attempt, Tampering};
use super::violation::{Violation, checks_for};
use super::waivers::Waivers;
use super::{denial, scripts, violation};
use crate::Project;
use crate::pause::Pause;
use crate::promotion::Promotions;
use crate::rulebook::{FollowUps, InstructionFiles};

const DETAIL_BYTES: usize = 200;
/// How many of the files that one script changed are weighed against the rules.
const MOST_REPORTED: usize = 100;

/// Holds one conversation, or one run, to the rules that have checks.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    project: &'a Project,
    session: &'a str,
    job: Option<&'a str>,
}

/// What the guard has to say of a call. The default is nothing.
#[derive(Debug, Default)]
pub struct Ruling {
    /// Before the call, a denial or a question.
    pub decision: Option<Decision>,
    /// After the call, for the model.
    pub brief: Option<String>,
    /// For the user.
    pub notices: Vec<String>,
}

/// What one objection comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Deny,
    Ask,
    Lift,
    Observe,
}

impl<'a> Guard<'a> {
    pub fn new(project: &'a Project, session: &'a str, job: Option<&'a str>) -> Self {
        Self { project, session, job }
    }

    /// The denial for a call that breaks a rule, where there is no dialog. It is addressed to the model.
    pub fn check(&self, actions: &[Action]) -> Result<Option<String>> {
        Ok(match self.before_call(actions, false)?.decision {
            Some(Decision::Deny(reason)) => Some(reason),
            _ => None,
        })
    }

    pub fn before_call(&self, actions: &[Action], has_dialog: bool) -> Result<Ruling> {
        let (project, disk, files) =
            (self.project, self.disk(), InstructionFiles::new(self.project));
        let plan = Plan::of(actions, &disk)?;
        let has_dialog = has_dialog && self.job.is_none();
        // Checks come back after a pause, so an agent may no more change them then, or prolong it.
        if Pause::new(project).is_on()? {
            return Ok(self.against_tampering(&plan, has_dialog)?.unwrap_or_default());
        }
        // An instruction file that cannot be read must not switch off the checks that are stored.
        let followed = files.follow(&plan.places(&disk));
        let (tried, holds) =
            (checks_for(project, &plan)?, Holds::new(project, self.session).all()?);
        let spares_new_files = tried.iter().any(|stored| stored.check.deny == Deny::Change);
        let mut violations = self.violations(&disk, tried, &plan)?;
        violations.retain(|it| followed.is_ok() || !files.has_left_its_file(&it.rule));
        let mut objections: Vec<Objection> = violations.into_iter().map(Into::into).collect();
        objections.extend(holds::objections(&holds, &plan, &disk));

        let ruling = self.settle(&objections, &plan, has_dialog)?;
        if matches!(ruling.decision, Some(Decision::Deny(_))) {
            return Ok(ruling);
        } else if let Some(refusal) = self.against_tampering(&plan, has_dialog)? {
            return Ok(refusal);
        }
        let created = if spares_new_files { plan.creates(&disk) } else { Vec::new() };
        let noted = created.iter().try_for_each(|path| self.note_new_file(path));
        let noted =
            noted.and_then(|()| scripts::note_start(project, self.session, actions, &plan, &holds));
        // A store that cannot be written to loses the notes, and not the question.
        if objections.is_empty() { followed.and(noted).map(|()| ruling) } else { Ok(ruling) }
    }

    fn against_tampering(&self, plan: &Plan, has_dialog: bool) -> Result<Option<Ruling>> {
        let project = self.project;
        if project.settings.checks.observe {
            return Ok(None);
        }
        let Some(Attempt { what, is_doubtful }) =
            Tampering::new(project).find_in(plan, self.session)?
        else {
            return Ok(None);
        };
        let (kind, verb, decision) = if is_doubtful && has_dialog {
            (LogKind::Asked, "asked before", Decision::Ask(format!("throughline: allow {what}?")))
        } else {
            (LogKind::Blocked, "blocked", Decision::Deny(denial::of_tampering(&what)))
        };
        let summary = project.clean(&format!("{verb} {what}, which is for the user to do"));
        let entry = LogEntry::new(project.now(), kind, summary);
        let entry = LogEntry { session: Some(self.session.to_owned()), ..entry };
        // A store that is busy or full loses the record, not the answer.
        let _ = project.store.without_waiting(|| project.log(&entry));
        Ok(Some(Ruling { decision: Some(decision), ..Ruling::default() }))
    }

    /// Like [`Guard::after_call`], where there is nobody to tell.
    pub fn note_tool_result(&self, actions: &[Action], succeeded: Option<bool>) -> Result<()> {
        self.after_call(actions, succeeded).map(drop)
    }

    /// Notes a call that has run. `succeeded` is `None` if that is not known.
    pub fn after_call(&self, actions: &[Action], succeeded: Option<bool>) -> Result<Ruling> {
        // The hook before the call has reported a command that is past the limits.
        let Ok(plan) = Plan::of(actions, &self.disk()) else { return Ok(Ruling::default()) };
        // An edit in a pause still calls for the tests to pass again.
        self.note_passes(&plan, succeeded)?;
        if Pause::new(self.project).is_on()? {
            return Ok(Ruling::default());
        }
        self.note_followed(&plan)?;
        let objections = self.broken_by_script(actions, &plan)?;
        if objections.is_empty() {
            return Ok(Ruling::default());
        }
        let (brief, notice) = denial::of_script(&Vec::from_iter(&objections));
        let notices = self.project.clean(&notice).lines().map(str::to_owned).collect();
        Ok(Ruling { decision: None, brief: Some(self.project.clean(&brief)), notices })
    }

    /// Notes what the agent said. If it used banned wording, this gives a correction for the model.
    pub fn note_output(&self, text: &str) -> Result<Option<String>> {
        if Pause::new(self.project).is_on()? {
            return Ok(None);
        }
        note_question(self.project, self.session, text)?;
        let broken: Vec<Objection> = self.judge_output(text)?.into_iter().map(Into::into).collect();
        let is_told = !broken.is_empty() && !self.project.settings.checks.observe;
        Ok(is_told.then(|| self.project.clean(&denial::of_output(&Vec::from_iter(&broken)))))
    }

    /// Orders for a job's next brief, one for each banned habit in the output of this run.
    /// Asking twice about one run records it once.
    pub fn banned_habits(&self, output: &str) -> Result<Vec<String>> {
        if Pause::new(self.project).is_on()? {
            return Ok(Vec::new());
        }
        Ok(self.judge_output(output)?.iter().map(denial::of_habit).collect())
    }

    fn judge_output(&self, text: &str) -> Result<Vec<Violation>> {
        let output = Action::Output { text: without_briefs(text).into_owned() };
        let plan = Plan::of(&[output], &self.disk())?;
        self.note_followed(&plan)?;
        let violations = self.violations(&self.disk(), checks_for(self.project, &plan)?, &plan)?;
        for violation in &violations {
            self.follow_up(&violation.clone().into(), Outcome::Broken, self.session)?;
        }
        Ok(violations)
    }

    fn violations(
        &self,
        disk: &Disk,
        tried: Vec<StoredCheck>,
        plan: &Plan,
    ) -> Result<Vec<Violation>> {
        let job = self.job.map(str::to_owned);
        let place = Place { session: Some(self.session.to_owned()), job, ..self.project.place() };
        let mut violations = violation::find(disk, tried, plan, &place)?;
        // A long file may break one check on every line.
        violations.dedup_by(|one, other| {
            one.breach.line.is_some()
                && (&one.check, &one.breach.path) == (&other.check, &other.breach.path)
        });
        if !violations.is_empty() {
            let waived = Waivers::new(self.project).waived()?;
            violations.retain(|violation| !waived.contains(&violation.rule.id));
        }
        Ok(violations)
    }

    /// The strictest answer to any objection is the answer to the call.
    fn settle(&self, objections: &[Objection], plan: &Plan, has_dialog: bool) -> Result<Ruling> {
        if objections.is_empty() {
            return Ok(Ruling::default());
        }
        let (project, exchange) = (self.project, Exchange::of(self.project, self.session)?);
        let leaves = objections.iter().map(|it| (it, exchange.leave(it, plan, &self.disk())));
        let answers: Vec<_> =
            leaves.map(|(it, leave)| (it, leave, self.answer(it, leave, has_dialog))).collect();
        let with =
            |wanted| Vec::from_iter(answers.iter().filter(|it| it.2 == wanted).map(|it| it.0));
        let (denied, asked) = (with(Answer::Deny), with(Answer::Ask));
        // A store that is busy or full loses the record, not the answer.
        let recorded = project.store.write(|| {
            let mut given = answers.iter().filter(|it| denied.is_empty() || it.2 == Answer::Deny);
            given
                .try_for_each(|(it, leave, answer)| self.record(it, *leave, *answer, exchange.turn))
        });
        let mut notices = Vec::from_iter(
            with(Answer::Lift).into_iter().map(|it| project.clean(&denial::of_lift(it))),
        );
        notices.dedup();
        let decision = if !denied.is_empty() {
            notices.clear();
            Some(Decision::Deny(project.clean(&denial::of_call(&denied))))
        } else if !asked.is_empty() {
            Some(Decision::Ask(project.clean(&denial::question(&asked))))
        } else {
            None
        };
        if decision.is_none() && notices.is_empty() {
            recorded?;
        }
        Ok(Ruling { decision, brief: None, notices })
    }

    /// Where the user can be asked, no reading of a prompt lifts a ban by itself.
    fn answer(&self, objection: &Objection, leave: Leave, has_dialog: bool) -> Answer {
        let asks = objection.check.asks;
        match leave {
            _ if self.project.settings.checks.observe => Answer::Observe,
            Leave::Given if asks || !has_dialog => Answer::Lift,
            Leave::None if !asks => Answer::Deny,
            _ if has_dialog => Answer::Ask,
            _ => Answer::Deny,
        }
    }

    fn record(&self, objection: &Objection, leave: Leave, answer: Answer, turn: i64) -> Result<()> {
        let (project, asks) = (self.project, objection.check.asks);
        let outcome = match (answer, leave) {
            (_, Leave::Given) => (!asks).then_some(Outcome::Waived),
            (Answer::Deny, _) => Some(Outcome::Blocked),
            (Answer::Observe, _) => (!asks).then_some(Outcome::Broken),
            _ => None,
        };
        if let Some(outcome) = outcome {
            self.follow_up(objection, outcome, &format!("{} {turn}", self.session))?;
        }
        let (kind, verb) = match answer {
            Answer::Deny => (LogKind::Blocked, "blocked"),
            Answer::Ask => (LogKind::Asked, "asked before"),
            Answer::Lift => (LogKind::Lifted, "allowed"),
            Answer::Observe => return Ok(()),
        };
        if answer != Answer::Lift && leave != Leave::Given {
            let block = BlockedCall { rule: objection.id(), call: objection.call(), turn };
            project.store.add_block(&project.id, self.session, &block, project.now())?;
        }
        let summary = project.clean(&format!("{verb} {}", denial::deed(objection)));
        let entry = LogEntry {
            rule: objection.rule().map(|rule| rule.id.clone()),
            session: Some(self.session.to_owned()),
            cause: self.detail(objection),
            ..LogEntry::new(project.now(), kind, summary)
        };
        project.store.add_to_log(&project.id, &entry)
    }

    fn broken_by_script(&self, actions: &[Action], plan: &Plan) -> Result<Vec<Objection>> {
        let mut disk = self.disk();
        let changes = scripts::changes(&disk, self.session, actions, plan)?;
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let (watched, holds) = (
            scripts::watched_checks(self.project, plan)?,
            Holds::new(self.project, self.session).all()?,
        );
        let mut objections: Vec<Objection> = Vec::new();
        for change in changes {
            let is_created = matches!(change.action, Action::Write { .. });
            disk.new_file = is_created.then(|| disk.root().join(&change.path));
            let plan = Plan::of(&[change.action], &disk)?;
            let keys = plan.keys(&disk);
            let tried =
                Vec::from_iter(watched.iter().filter(|it| keys.contains(&it.check.key())).cloned());
            if is_created && tried.iter().any(|stored| stored.check.deny == Deny::Change) {
                self.note_new_file(&change.path)?;
            }
            if objections.len() < MOST_REPORTED {
                objections
                    .extend(self.violations(&disk, tried, &plan)?.into_iter().map(Into::into));
            }
            if !change.is_ignored {
                objections.extend(holds::objections(&holds, &plan, &disk));
            }
        }
        for objection in &objections {
            self.follow_up(objection, Outcome::Broken, self.session)?;
        }
        Ok(if self.project.settings.checks.observe { Vec::new() } else { objections })
    }

    /// Keeps track of the commands that checks and holds wait for.
    fn note_passes(&self, plan: &Plan, succeeded: Option<bool>) -> Result<()> {
        let (project, disk) = (self.project, self.disk());
        let keys = Keys { exact: [WAITING_KEY.to_owned()].into(), prefix: None };
        let waiting =
            project.store.checks_for(project.view(), &keys)?.into_iter().map(|it| it.check);
        let held =
            Holds::new(project, self.session).all()?.into_iter().flat_map(|hold| hold.checks);
        let mut passed: BTreeSet<String> =
            waiting.chain(held).filter_map(|it| it.unless_passed).collect();
        let before = disk.passed()?;
        passed.extend(before.iter().cloned());
        passed.retain(|command| plan.leaves_passed(command, succeeded, &disk));
        if passed == before { Ok(()) } else { disk.set_passed(&passed) }
    }

    fn note_new_file(&self, path: &str) -> Result<()> {
        let Project { store, id, .. } = self.project;
        store.write(|| store.add_new_file(id, self.session, path, self.project.now()))
    }

    fn note_followed(&self, plan: &Plan) -> Result<()> {
        let (project, disk) = (self.project, self.disk());
        for promotion in Promotions::new(project).all()? {
            let Some(stored) = project.store.rule(project.view(), &promotion.rule)? else {
                continue;
            };
            let checks = project.store.checks_of(stored.number)?;
            if checks.iter().any(|check| plan.exercises(check, &disk))
                && checks.iter().all(|check| plan.breaches(check, &disk).is_empty())
            {
                FollowUps::new(project).note(
                    &promotion.rule,
                    Outcome::Followed,
                    self.session,
                    None,
                )?;
            }
        }
        Ok(())
    }

    fn follow_up(&self, objection: &Objection, outcome: Outcome, occasion: &str) -> Result<()> {
        let Some(rule) = objection.rule() else { return Ok(()) };
        FollowUps::new(self.project).note(
            &rule.id,
            outcome,
            occasion,
            self.detail(objection).as_deref(),
        )
    }

    fn detail(&self, Objection { breach, .. }: &Objection) -> Option<String> {
        let text = breach.excerpt.as_ref().or(breach.path.as_ref())?;
        Some(clip(&quotable(&self.project.clean(text)), DETAIL_BYTES).into_owned())
    }

    fn disk(&self) -> Disk<'a> {
        Disk { session: Some(self.session), ..Disk::new(self.project) }
    }
}
