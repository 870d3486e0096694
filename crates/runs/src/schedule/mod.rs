//! Which slot a start is for.

mod every;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::fmt::temporal::{DateTimeParser, DateTimePrinter};
use jiff::tz::TimeZone;
use throughline_base::Hint;

pub use self::every::{Every, parse_span};
use crate::ledger::{History, Job, Ledger, Run, Slot};

/// How many slots back a start still shows when the job is usually started.
const RECENT_SLOTS: i64 = 7;

/// A job's slots, in the zone that it keeps.
pub(crate) struct Schedule {
    every: Every,
    zone: TimeZone,
}

/// The slot that a run of the job would have if it started `now`, if the job has a schedule.
pub fn current_slot(ledger: &Ledger, job: &Job, now: Timestamp) -> Result<Option<Slot>> {
    let Some(schedule) = Schedule::of(job)? else { return Ok(None) };
    let (current, previous) = (schedule.earlier_slot(now, 0)?, schedule.earlier_slot(now, 1)?);
    let History { runs, .. } = ledger.history(&job.name, None)?;
    if runs.iter().any(|run| run.slot.as_ref() == Some(&current))
        || !schedule.is_late_for(&previous, &runs, now)?
    {
        return Ok(Some(current));
    }
    // Once the previous slot was done in its own time, a start is the current one's, however early.
    let was_done = ledger.open_slots(&job.name, std::slice::from_ref(&previous))?.is_empty();
    let was_late =
        runs.first().is_some_and(|run| schedule.slot(run.started_at).is_ok_and(|it| it == current));
    Ok(Some(if was_done && !was_late { current } else { previous }))
}

/// A zone as a job keeps it. One that has no name is kept by its present offset.
pub fn zone_name(zone: &TimeZone, now: Timestamp) -> String {
    let offset = || now.to_zoned_datetime(zone.clone()).strftime("%:z").to_string();
    DateTimePrinter::new().time_zone_to_string(zone).unwrap_or_else(|_| offset())
}

pub fn parse_zone(name: &str) -> Result<TimeZone> {
    DateTimeParser::new()
        .parse_time_zone(name)
        .with_context(|| format!("cannot load the time zone {name}"))
        .hint("install the tzdata package, or give the job another with --time-zone")
}

impl Schedule {
    pub(crate) fn of(job: &Job) -> Result<Option<Self>> {
        let Some(every) = &job.every else { return Ok(None) };
        let zone = job.time_zone.as_deref().map_or_else(|| Ok(TimeZone::system()), parse_zone)?;
        Ok(Some(Self { every: every.parse()?, zone }))
    }

    pub(crate) fn slot(&self, time: Timestamp) -> Result<Slot> {
        self.every.slot(time, &self.zone)
    }

    pub(crate) fn earlier_slot(&self, time: Timestamp, back: i64) -> Result<Slot> {
        self.every.earlier_slot(time, &self.zone, back)
    }

    /// Whether a start at `now` is the one that was due in `slot`, going by when recent slots were
    /// first started.
    fn is_late_for(&self, slot: &Slot, runs: &[Run], now: Timestamp) -> Result<bool> {
        for back in 1..=RECENT_SLOTS {
            let recent = self.earlier_slot(now, back)?;
            if let Some(first) = runs.iter().rfind(|run| run.slot.as_ref() == Some(&recent))
                && self.slot(first.started_at)? == recent
                && self.every.slot_just_due(first.started_at, now, &self.zone)?.as_ref()
                    == Some(slot)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
