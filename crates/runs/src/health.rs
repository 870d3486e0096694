//! How a job is doing, for operators and monitors.

use std::fmt;
use std::time::Duration;

use crate::ledger::{Effect, EffectState, Job, JobName, Ledger, Outcome, Slot};
use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::schedule::Schedule;

/// How far back missed slots are looked for.
const SLOTS_LOOKED_AT: i64 = 30;

#[derive(Clone, Debug, Serialize)]
pub struct JobHealth {
    pub job: JobName,
    pub status: JobStatus,
    pub running: bool,
    /// Of the latest run that has ended.
    pub last_outcome: Option<Outcome>,
    pub last_reason: Option<String>,
    pub last_success_at: Option<Timestamp>,
    pub streak: Streak,
    pub every: Option<String>,
    /// The past slots, of the latest 30, that have no success. Newest first.
    pub missed_slots: Vec<Slot>,
    pub unknown_effects: Vec<Effect>,
}

/// The first of these that holds. A retired job is neither failing nor overdue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum JobStatus {
    /// Its latest run that has ended did not succeed.
    Failing,
    /// It has not succeeded since before its previous slot, or for longer than was allowed.
    Overdue,
    /// One of its effects waits for someone to say whether it happened.
    Unsettled,
    /// It was stopped on purpose, and has not been started since.
    Retired,
    Healthy,
}

impl JobStatus {
    pub fn needs_attention(self) -> bool {
        !matches!(self, Self::Retired | Self::Healthy)
    }
}

impl fmt::Display for JobStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Failing => "failing",
            Self::Overdue => "overdue",
            Self::Unsettled => "unsettled",
            Self::Retired => "retired",
            Self::Healthy => "healthy",
        })
    }
}

/// The latest runs in a row. One of the two is zero.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Streak {
    pub successes: u32,
    pub failures: u32,
}

impl JobHealth {
    pub fn of(
        ledger: &Ledger,
        job: &Job,
        now: Timestamp,
        overdue_after: Option<Duration>,
    ) -> Result<Self> {
        let history = ledger.history(&job.name, None)?;
        let last = history
            .runs
            .iter()
            .map(|run| &run.ending)
            .find(|ending| ending.outcome != Outcome::Running);
        let streak = match last.map(|ending| ending.outcome) {
            None => Streak::default(),
            Some(Outcome::Succeeded) => {
                Streak { successes: ledger.streak(&job.name, true)?, failures: 0 }
            }
            Some(_) => Streak { successes: 0, failures: ledger.streak(&job.name, false)? },
        };
        let began = ledger.first_run(&job.name)?.map_or(now, |run| run.started_at);
        let last_success_at = ledger.last_success(&job.name)?.and_then(|run| run.ended_at);

        let is_retired = ledger.is_retired(&job.name)?;
        let slots = if is_retired { Vec::new() } else { slots_since(job, began, now)? };
        let mut missed_slots = ledger.open_slots(&job.name, &slots)?;
        let has_missed_latest = slots.len() >= 2 && missed_slots.starts_with(&slots[..2]);
        // There is still time for the current one.
        missed_slots.retain(|slot| Some(slot) != slots.first());
        let silence = Duration::try_from(now.duration_since(last_success_at.unwrap_or(began)))
            .unwrap_or_default();

        let unknown_effects: Vec<_> = history
            .effects
            .into_iter()
            .filter(|effect| effect.state == EffectState::Unknown)
            .collect();
        let is_late = overdue_after.map_or(has_missed_latest, |allowed| silence > allowed);
        let status = if streak.failures > 0 && !is_retired {
            JobStatus::Failing
        } else if is_late && !is_retired {
            JobStatus::Overdue
        } else if !unknown_effects.is_empty() {
            JobStatus::Unsettled
        } else if is_retired {
            JobStatus::Retired
        } else {
            JobStatus::Healthy
        };
        Ok(Self {
            job: job.name.clone(),
            status,
            running: history.runs.first().is_some_and(|run| run.ending.outcome == Outcome::Running),
            last_outcome: last.map(|ending| ending.outcome),
            last_reason: last.and_then(|ending| ending.reason.clone()),
            last_success_at,
            streak,
            every: job.every.clone(),
            missed_slots,
            unknown_effects,
        })
    }
}

/// The slots from the current one back to the one in which the job `began`.
fn slots_since(job: &Job, began: Timestamp, now: Timestamp) -> Result<Vec<Slot>> {
    let Some(schedule) = Schedule::of(job)? else { return Ok(Vec::new()) };
    let (first, mut slots) = (schedule.slot(began.min(now))?, Vec::new());
    for back in 0..=SLOTS_LOOKED_AT {
        slots.push(schedule.earlier_slot(now, back)?);
        if slots.last() == Some(&first) {
            break;
        }
    }
    Ok(slots)
}
