//! The holds of one conversation, which its subagents share and its handoffs leave in place.

use anyhow::Result;
use throughline_base::text::quotable;
use throughline_base::{BRIEF_END, BRIEF_MARK, Origin, text};
use throughline_checks::{Check, Hold, Plan, Release, World, describe};
use throughline_rules::{Rule, RuleId, Turn, capture};
use throughline_store::log::{LogEntry, LogKind};

use super::exchange::question_answered;
use super::objection::{Ground, Objection};
use crate::Project;
use crate::pause::Pause;
use crate::rulebook::{Notice, Notices, checks_from};

/// Past this many, the oldest hold ends.
const MOST: usize = 16;
const QUOTE_BYTES: usize = 120;

#[derive(Clone, Copy)]
pub(crate) struct Holds<'a> {
    project: &'a Project,
    session: &'a str,
}

impl<'a> Holds<'a> {
    pub(crate) fn new(project: &'a Project, session: &'a str) -> Self {
        Self { project, session }
    }

    pub(super) fn all(&self) -> Result<Vec<Hold>> {
        self.project.store.holds(&self.project.id, self.session)
    }

    /// The holds, for a model that has not read the prompts which set them.
    pub(crate) fn brief(&self) -> Result<Option<String>> {
        let quotes = Vec::from_iter(self.all()?.iter().map(quote));
        if quotes.is_empty() || Pause::new(self.project).is_on()? {
            return Ok(None);
        }
        let quotes = quotes.join(", ");
        Ok(Some(format!(
            "{BRIEF_MARK} In this conversation the user has said: {quotes}{BRIEF_END}"
        )))
    }

    /// Lifts and sets holds as a stored turn says, and posts a notice of each. What the rules that
    /// it `stated` enforce needs no hold.
    pub(crate) fn hear(&self, turn: &Turn, stated: &[Rule]) -> Result<()> {
        // A job's prompt is the same on every run, so nobody could ever lift its hold.
        let is_headless = turn.origin == Origin::Headless && turn.job.is_none();
        if turn.origin != Origin::Typed && !is_headless {
            return Ok(());
        }
        let (project, sentences) = (self.project, capture::sentences(&turn.text));
        let (before, mut new) = (self.all()?, Hold::read(&sentences));
        new.retain(|hold| !is_headless || !hold.has_an_open_condition());
        if before.is_empty() && new.is_empty() {
            return Ok(());
        }
        stated.iter().for_each(|rule| leave_to(rule, &mut new));

        let release =
            Release::read(&sentences, question_answered(project, self.session)?.as_deref());
        let (mut holds, mut events) = (Vec::new(), Vec::new());
        for (age, hold) in before.iter().enumerate() {
            let is_restated =
                |check: &Check| new.iter().flat_map(|it| &it.checks).any(|it| is_same(it, check));
            if hold.checks.iter().all(is_restated) {
                continue;
            }
            let has_room = before.len() - age + new.len() <= MOST;
            let left = if has_room { release.apply(hold) } else { None };
            match &left {
                None => events.push((LogKind::Lifted, format!("lifted the hold {}", quote(hold)))),
                Some(left) if left != hold => {
                    events.push((LogKind::Lifted, line("narrowed the hold", left)));
                }
                Some(_) => {}
            }
            holds.extend(left);
        }
        events.extend(new.iter().map(|hold| (LogKind::Captured, line("holding", hold))));
        holds.extend(new);
        if holds != before {
            project.store.set_holds(&project.id, self.session, &holds, project.now())?;
        }
        for (kind, summary) in events {
            let (session, turn) = (Some(self.session.to_owned()), Some(turn.id.clone()));
            let entry = LogEntry { session, turn, ..LogEntry::new(project.now(), kind, &summary) };
            project.store.add_to_log(&project.id, &entry)?;
            let rule = RuleId::derive(["hold", &summary]);
            Notices::new(project).post(&[Notice::without_undo(rule, summary)])?;
        }
        Ok(())
    }
}

/// Takes out of the holds what a rule of the same prompt enforces.
fn leave_to(rule: &Rule, holds: &mut Vec<Hold>) {
    let enforced = checks_from(rule, None).1;
    // A check blocks only if every word of its rule has been read.
    let is_read_whole = enforced.iter().any(|check| !check.asks);
    holds.retain_mut(|hold| {
        hold.checks.retain(|check| !enforced.iter().any(|it| is_same(it, check)));
        !hold.checks.is_empty() && (!is_read_whole || hold.text != rule.text)
    });
}

fn is_same(one: &Check, other: &Check) -> bool {
    (one.deny, &one.pattern) == (other.deny, &other.pattern)
}

pub(super) fn objections(holds: &[Hold], plan: &Plan, world: &dyn World) -> Vec<Objection> {
    let checks = holds.iter().flat_map(|hold| hold.checks.iter().map(move |check| (hold, check)));
    let objections = checks.flat_map(|(hold, check)| {
        let objection = |breach| Objection {
            ground: Ground::Hold(hold.text.clone()),
            check: check.clone(),
            breach,
        };
        plan.breaches(check, world).into_iter().map(objection)
    });
    objections.collect()
}

fn quote(hold: &Hold) -> String {
    text::quoted(&hold.text, QUOTE_BYTES)
}

fn line(verb: &str, hold: &Hold) -> String {
    format!("{verb} {} in this conversation: {}", quote(hold), quotable(&describe(&hold.checks)))
}
