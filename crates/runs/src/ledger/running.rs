//! The writes of a run: its start, its progress and its end.

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use throughline_base::time::utc_minute;

use crate::ledger::backend::Transaction;
use crate::ledger::sql::{bind, values};
use crate::ledger::{
    Checkpoint, Ending, History, Id, Job, JobName, Lapsed, Ledger, Outcome, Progress, Run, Slot,
};

/// A run that a wrapper wishes to start.
#[derive(Clone, Debug)]
pub struct NewRun {
    pub id: Id,
    pub job: Job,
    pub slot: Option<Slot>,
    /// Run even if the slot is done.
    pub force: bool,
    pub attempt: u32,
    pub machine: String,
    pub command: String,
    pub at: Timestamp,
}

/// The answer to a [`NewRun`]. A refusal is recorded as a skipped run, with the same reason.
#[derive(Debug)]
pub enum Start {
    Granted {
        brief: String,
        history: History,
    },
    SlotDone {
        reason: String,
    },
    JobTaken {
        reason: String,
    },
    /// The job counts its slots in another zone than the run did. Nothing was recorded.
    OtherZone,
}

impl Ledger {
    /// Records the start of a run, unless its slot is done or another process has the job.
    ///
    /// `write_brief` sees the history at that instant, and its text is saved with the run. The job
    /// stays taken until [`Self::release`], so that nobody slips in between a run and its retry.
    pub fn start_run(
        &self,
        new: &NewRun,
        write_brief: impl Fn(&History) -> String,
    ) -> Result<Start> {
        let job = &new.job.name;
        self.write_job(job, |transaction| {
            self.require_hold(transaction)?;
            // What an earlier try left behind, if only its answer was lost.
            transaction.execute("DELETE FROM runs WHERE project = $1 AND id = $2", &values![self.project, new.id])?;
            self.mark_abandoned_runs(transaction, job)?;

            let zone = self.read_job(transaction, job)?.and_then(|known| known.time_zone);
            if zone.zip(new.job.time_zone.as_ref()).is_some_and(|(kept, used)| kept != *used) {
                return Ok(Start::OtherZone);
            }
            if let Some(refusal) = self.refusal(transaction, new)? {
                return Ok(refusal);
            }
            let history = self.read_history(transaction, job, new.slot.as_ref())?;
            let brief = write_brief(&history);
            transaction.insert(
                &format!("jobs (project, holder, {})", Job::COLUMNS),
                &[[&values![self.project, self.holder][..], &new.job.to_values()].concat()],
                // A run by hand, with no `--every`, does not take the job off its schedule.
                "ON CONFLICT (project, name) DO UPDATE SET holder = excluded.holder, folder = excluded.folder, \
                 every = COALESCE(excluded.every, jobs.every), time_zone = COALESCE(excluded.time_zone, jobs.time_zone)",
            )?;
            self.insert_run(transaction, new, Ending::new(Outcome::Running))?;
            transaction.execute(
                "INSERT INTO outputs (project, run, job, started_at, brief, tail) VALUES ($1, $2, $3, $4, $5, '') \
                 ON CONFLICT (project, run) DO UPDATE SET brief = excluded.brief",
                &values![self.project, new.id, job, new.at, brief],
            )?;
            Ok(Start::Granted { brief, history })
        })
    }

    /// Moves a job that has run before to another zone.
    pub(crate) fn set_time_zone(&self, job: &JobName, zone: &str) -> Result<()> {
        self.write_job(job, |transaction| {
            let sql = "UPDATE jobs SET time_zone = $3 WHERE project = $1 AND name = $2";
            transaction.execute(sql, &values![self.project, job, zone.to_owned()]).map(drop)
        })
    }

    fn refusal(&self, transaction: &mut dyn Transaction, new: &NewRun) -> Result<Option<Start>> {
        let job = &new.job.name;
        if !new.force
            && let Some(slot) = &new.slot
            && let Some((done, at)) = self.success_in_slot(transaction, job, slot)?
        {
            let reason =
                format!("slot {slot} was already done by run {done} of {}", utc_minute(at));
            self.insert_run(transaction, new, Ending::because(Outcome::Skipped, &reason))?;
            return Ok(Some(Start::SlotDone { reason }));
        }

        let holder = self.job_holder(transaction, job)?.filter(|holder| *holder != self.holder);
        if !transaction.is_present(holder.as_ref())? {
            return Ok(None);
        }
        let reason = match self.started_runs(transaction, job, 1)?.first() {
            Some(run) => format!(
                "run {} is under way on {} since {}",
                run.id,
                run.machine,
                utc_minute(run.started_at)
            ),
            None => "another run is under way".to_owned(),
        };
        self.insert_run(transaction, new, Ending::because(Outcome::Skipped, &reason))?;
        Ok(Some(Start::JobTaken { reason }))
    }

    pub(crate) fn insert_run(
        &self,
        transaction: &mut dyn Transaction,
        new: &NewRun,
        ending: Ending,
    ) -> Result<()> {
        let latest: Option<i64> = transaction.first(
            "SELECT sequence FROM runs WHERE project = $1 ORDER BY sequence DESC LIMIT 1",
            &values![self.project],
        )?;
        let sequence = new.at.as_microsecond().max(latest.map_or(i64::MIN, |latest| latest + 1));
        let run = Run {
            id: new.id.clone(),
            job: new.job.name.clone(),
            slot: new.slot.clone(),
            attempt: new.attempt,
            machine: new.machine.clone(),
            command: new.command.clone(),
            started_at: new.at,
            ended_at: (ending.outcome != Outcome::Running).then_some(new.at),
            ending,
            progress: Progress::default(),
            checkpoints: Vec::new(),
            brief: String::new(),
        };
        let row = [&values![self.project, sequence, self.holder][..], &run.to_values()].concat();
        transaction.insert(
            &format!("runs (project, sequence, holder, {})", Run::columns()),
            &[row],
            "",
        )?;
        Ok(())
    }

    /// Saves the checkpoint with this number, counted within the run.
    pub fn add_checkpoint(&self, run: &NewRun, number: u32, checkpoint: &Checkpoint) -> Result<()> {
        self.write_job(&run.job.name, |transaction| {
            self.touch(transaction, &run.id, checkpoint.at)?;
            transaction.execute(
                "INSERT INTO checkpoints (project, run, number, at, text) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
                &values![self.project, run.id, number, checkpoint.at, checkpoint.text],
            )?;
            Ok(())
        })
    }

    pub(crate) fn save_progress(
        &self,
        run: &NewRun,
        progress: &Progress,
        at: Timestamp,
    ) -> Result<()> {
        self.write_job(&run.job.name, |transaction| {
            self.write_progress(transaction, &run.id, progress, at)
        })
    }

    /// Records how a run ended. Drops the job's output and skips from before `keep_since`.
    pub fn finish_run(
        &self,
        run: &NewRun,
        ending: &Ending,
        progress: &Progress,
        at: Timestamp,
        keep_since: Timestamp,
    ) -> Result<()> {
        self.write_job(&run.job.name, |transaction| {
            let identity = values![self.project, run.id];
            // A run that was marked as abandoned has no holder any more.
            let recorded: Option<Id> = transaction.first(
                "SELECT holder FROM runs WHERE project = $1 AND id = $2 AND outcome <> 'running' AND holder IS NOT NULL",
                &identity,
            )?;
            if recorded.as_ref() == Some(&self.holder) {
                return Ok(());
            }
            self.write_progress(transaction, &run.id, progress, at)?;
            let mut parameters = identity.to_vec();
            let end = bind(&mut parameters, values![at].into_iter().chain(ending.to_values()));
            let sql = format!("UPDATE runs SET (ended_at, {}) = {end} WHERE project = $1 AND id = $2", Ending::COLUMNS);
            transaction.execute(&sql, &parameters)?;

            let Some(cutoff) = self.cutoff(transaction, run, keep_since)? else { return Ok(()) };
            let old = values![self.project, run.job.name, cutoff];
            transaction.execute("DELETE FROM outputs WHERE project = $1 AND job = $2 AND started_at < $3", &old)?;
            transaction.execute("DELETE FROM runs WHERE project = $1 AND job = $2 AND outcome = 'skipped' AND sequence < $3", &old)?;
            Ok(())
        })
    }

    /// Age is counted up to the job's previous day of use, so one jump of the clock removes nothing.
    fn cutoff(
        &self,
        transaction: &mut dyn Transaction,
        run: &NewRun,
        keep_since: Timestamp,
    ) -> Result<Option<Timestamp>> {
        let sql =
            "SELECT started_at FROM outputs WHERE project = $1 AND job = $2 AND started_at <= $3
            ORDER BY started_at DESC LIMIT 1";
        let yesterday =
            run.at.checked_sub(SignedDuration::from_hours(24)).unwrap_or(Timestamp::MIN);
        let previous: Option<Timestamp> =
            transaction.first(sql, &values![self.project, run.job.name, yesterday])?;
        let kept = run.at.duration_since(keep_since.min(run.at));
        Ok(previous.and_then(|previous| previous.checked_sub(kept).ok()))
    }

    fn write_progress(
        &self,
        transaction: &mut dyn Transaction,
        run: &Id,
        progress: &Progress,
        at: Timestamp,
    ) -> Result<()> {
        self.touch(transaction, run, at)?;
        transaction.execute(
            "UPDATE runs SET last_step = $3 WHERE project = $1 AND id = $2",
            &values![self.project, run, progress.last_step],
        )?;
        transaction.execute(
            "UPDATE outputs SET tail = $3 WHERE project = $1 AND run = $2",
            &values![self.project, run, progress.output_tail],
        )?;
        Ok(())
    }

    /// Notes a sign of life, and refuses one from a run that is no longer this process's.
    fn touch(&self, transaction: &mut dyn Transaction, run: &Id, at: Timestamp) -> Result<()> {
        self.require_hold(transaction)?;
        let changed = transaction.execute(
            "UPDATE runs SET seen_at = $4 WHERE project = $1 AND id = $2 AND holder = $3 AND outcome = 'running'",
            &values![self.project, run, self.holder, at],
        )?;
        if changed == 0 {
            bail!(Lapsed);
        }
        Ok(())
    }
}
