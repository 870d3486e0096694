//! Reading jobs and runs. What a run reads is found by index, however long the history.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use crate::ledger::backend::Transaction;
use crate::ledger::sql::{Column, FromRow, bind, values};
use crate::ledger::{Checkpoint, Effect, Id, Job, JobName, Ledger, Run, Slot};

/// What a job's next run, or its operator, needs to know of its past.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The latest [`History::DEPTH`] runs that were not skipped, newest first, with their
    /// checkpoints but without their briefs and output.
    pub runs: Vec<Run>,
    /// The effects of those runs and of the slot, and all of the job's that are unsettled.
    /// Oldest first.
    pub effects: Vec<Effect>,
}

impl History {
    pub const DEPTH: usize = 20;
}

/// A job's latest starts, newest first, without checkpoints, briefs or output. The kinds are kept
/// apart, since under a frequent schedule nearly all starts are skipped.
#[derive(Clone, Debug)]
pub struct Starts {
    pub ran: Vec<Run>,
    pub skipped: Vec<Run>,
}

/// How many ids go into one `IN (…)`.
const IDS_PER_QUERY: usize = 500;

impl Ledger {
    pub fn jobs(&self) -> Result<Vec<Job>> {
        self.read(|transaction| self.read_jobs(transaction))
    }

    pub fn job(&self, name: &JobName) -> Result<Option<Job>> {
        self.read(|transaction| self.read_job(transaction, name))
    }

    pub(crate) fn read_job(
        &self,
        transaction: &mut dyn Transaction,
        name: &JobName,
    ) -> Result<Option<Job>> {
        let sql = format!("SELECT {} FROM jobs WHERE project = $1 AND name = $2", Job::COLUMNS);
        transaction.first(&sql, &values![self.project, name])
    }

    /// Whether the slot is done or being worked on.
    pub(crate) fn has_begun(&self, job: &JobName, slot: &Slot) -> Result<bool> {
        let sql = "SELECT id FROM runs WHERE project = $1 AND job = $2 AND outcome = 'running' AND slot = $3";
        self.mark_abandoned()?;
        self.read(|transaction| {
            let running: Option<Id> = transaction.first(sql, &values![self.project, job, slot])?;
            Ok(running.is_some() || self.success_in_slot(transaction, job, slot)?.is_some())
        })
    }

    pub(crate) fn read_jobs(&self, transaction: &mut dyn Transaction) -> Result<Vec<Job>> {
        let sql = format!("SELECT {} FROM jobs WHERE project = $1", Job::COLUMNS);
        let mut jobs: Vec<Job> = transaction.all(&sql, &values![self.project])?;
        jobs.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(jobs)
    }

    /// Every project that has run a job of this name, with that job.
    pub fn projects_with_job(&self, job: &JobName) -> Result<Vec<(String, Job)>> {
        let sql =
            format!("SELECT project, {} FROM jobs WHERE name = $1 ORDER BY project", Job::COLUMNS);
        self.read(|transaction| transaction.all(&sql, &values![job]))
    }

    /// The latest runs of the project or of one job, newest first and complete.
    pub fn runs(&self, job: Option<&JobName>, limit: usize) -> Result<Vec<Run>> {
        self.mark_abandoned()?;
        self.read(|transaction| {
            let mut runs = self.latest_runs(transaction, job, limit)?;
            self.attach_checkpoints(transaction, &mut runs)?;
            self.attach_outputs(transaction, &mut runs)?;
            Ok(runs)
        })
    }

    /// Like [`Ledger::runs`] without briefs or output, and with a skipped start only where it is its
    /// job's latest.
    pub fn runs_of_note(&self, job: Option<&JobName>, limit: usize) -> Result<Vec<Run>> {
        // Each subquery spells out the condition of a partial index.
        const OF_NOTE: &str = "(outcome <> 'skipped' OR (job, sequence) IN (\
            SELECT name, (SELECT max(sequence) FROM runs WHERE project = $1 AND job = jobs.name AND outcome = 'skipped') \
            FROM jobs WHERE project = $1) AND NOT EXISTS (\
            SELECT 1 FROM runs later WHERE project = $1 AND job = runs.job AND outcome <> 'skipped' AND sequence > runs.sequence))";
        self.mark_abandoned()?;
        self.read(|transaction| {
            let found = self.select_runs(transaction, job, OF_NOTE, limit)?;
            let mut runs: Vec<Run> = found.into_iter().map(|(_, run)| run).collect();
            self.attach_checkpoints(transaction, &mut runs)?;
            Ok(runs)
        })
    }

    /// One run, complete.
    pub fn run(&self, id: &Id) -> Result<Option<Run>> {
        let sql = format!("SELECT {} FROM runs WHERE project = $1 AND id = $2", Run::columns());
        self.mark_abandoned()?;
        self.read(|transaction| {
            let mut runs: Vec<Run> = transaction.all(&sql, &values![self.project, id])?;
            self.attach_checkpoints(transaction, &mut runs)?;
            self.attach_outputs(transaction, &mut runs)?;
            Ok(runs.pop())
        })
    }

    /// Up to `limit` of each kind.
    pub fn starts(&self, job: &JobName, limit: usize) -> Result<Starts> {
        self.mark_abandoned()?;
        self.read(|transaction| {
            let skipped = self.select_runs(transaction, Some(job), "outcome = 'skipped'", limit)?;
            Ok(Starts {
                ran: self.started_runs(transaction, job, limit)?,
                skipped: skipped.into_iter().map(|(_, run)| run).collect(),
            })
        })
    }

    /// Like [`Ledger::runs`], without checkpoints, briefs or output.
    pub(crate) fn latest_runs(
        &self,
        transaction: &mut dyn Transaction,
        job: Option<&JobName>,
        limit: usize,
    ) -> Result<Vec<Run>> {
        // Each half of a job's runs has an index of its own.
        let parts: &[&str] = match job {
            Some(_) => &["outcome <> 'skipped'", "outcome = 'skipped'"],
            None => &["TRUE"],
        };
        let mut runs = Vec::new();
        for condition in parts {
            runs.extend(self.select_runs(transaction, job, condition, limit)?);
        }
        runs.sort_by_key(|(sequence, _)| Reverse(*sequence));
        Ok(runs.into_iter().take(limit).map(|(_, run)| run).collect())
    }

    pub fn history(&self, job: &JobName, slot: Option<&Slot>) -> Result<History> {
        self.mark_abandoned()?;
        self.read(|transaction| self.read_history(transaction, job, slot))
    }

    /// The job's very first run, without checkpoints, brief or output.
    pub fn first_run(&self, job: &JobName) -> Result<Option<Run>> {
        let sql = format!(
            "SELECT {} FROM runs WHERE project = $1 AND job = $2 AND outcome <> 'skipped' ORDER BY sequence LIMIT 1",
            Run::columns()
        );
        self.read(|transaction| transaction.first(&sql, &values![self.project, job]))
    }

    /// The job's latest success, without checkpoints, brief or output.
    pub(crate) fn last_success(&self, job: &JobName) -> Result<Option<Run>> {
        let mut runs = self.read(|transaction| {
            self.select_runs(transaction, Some(job), "outcome = 'succeeded'", 1)
        })?;
        Ok(runs.pop().map(|(_, run)| run))
    }

    /// How many of the job's latest finished runs in a row succeeded, or else how many did not.
    pub fn streak(&self, job: &JobName, of_successes: bool) -> Result<u32> {
        let (succeeded, failed) = (
            "outcome = 'succeeded'",
            "outcome <> 'skipped' AND outcome NOT IN ('succeeded', 'running')",
        );
        let (alike, other) = if of_successes { (succeeded, failed) } else { (failed, succeeded) };
        let sql = format!(
            "SELECT count(*) FROM runs WHERE project = $1 AND job = $2 AND {alike} AND sequence > COALESCE(\
             (SELECT sequence FROM runs WHERE project = $1 AND job = $2 AND {other} ORDER BY sequence DESC LIMIT 1), $3)"
        );
        let count = self
            .read(|transaction| transaction.first(&sql, &values![self.project, job, i64::MIN]))?;
        Ok(count.unwrap_or(0))
    }

    /// Those of `slots` that have no successful run.
    pub fn open_slots(&self, job: &JobName, slots: &[Slot]) -> Result<Vec<Slot>> {
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        let mut parameters = values![self.project, job].to_vec();
        let sql = format!(
            "SELECT slot FROM runs WHERE project = $1 AND job = $2 AND outcome = 'succeeded' AND slot IS NOT NULL AND slot IN {}",
            bind(&mut parameters, slots.iter().map(Slot::to_value))
        );
        let done: Vec<Slot> = self.read(|transaction| transaction.all(&sql, &parameters))?;
        Ok(slots.iter().filter(|slot| !done.contains(slot)).cloned().collect())
    }

    pub(crate) fn read_history(
        &self,
        transaction: &mut dyn Transaction,
        job: &JobName,
        slot: Option<&Slot>,
    ) -> Result<History> {
        let mut runs = self.started_runs(transaction, job, History::DEPTH)?;
        self.attach_checkpoints(transaction, &mut runs)?;

        let select = format!("SELECT {} FROM effects WHERE project = $1", Effect::COLUMNS);
        let mut parameters = values![self.project, job, slot.cloned()].to_vec();
        let mut sql = format!(
            "{select} AND job = $2 AND state IN ('running', 'unknown') UNION {select} AND slot_job = $2 AND slot = $3"
        );
        if !runs.is_empty() {
            let ids = bind(&mut parameters, runs.iter().map(|run| run.id.to_value()));
            sql = format!("{sql} UNION {select} AND run IN {ids}");
        }
        let mut effects: Vec<Effect> = transaction.all(&sql, &parameters)?;
        effects.sort_by(|left, right| {
            (left.started_at, &left.key).cmp(&(right.started_at, &right.key))
        });
        Ok(History { runs, effects })
    }

    pub(crate) fn started_runs(
        &self,
        transaction: &mut dyn Transaction,
        job: &JobName,
        limit: usize,
    ) -> Result<Vec<Run>> {
        let runs = self.select_runs(transaction, Some(job), "outcome <> 'skipped'", limit)?;
        Ok(runs.into_iter().map(|(_, run)| run).collect())
    }

    pub(crate) fn success_in_slot(
        &self,
        transaction: &mut dyn Transaction,
        job: &JobName,
        slot: &Slot,
    ) -> Result<Option<(Id, Timestamp)>> {
        transaction.first(
            "SELECT id, started_at FROM runs WHERE project = $1 AND job = $2 AND outcome = 'succeeded' AND slot IS NOT NULL AND slot = $3",
            &values![self.project, job, slot],
        )
    }

    pub(crate) fn job_holder(
        &self,
        transaction: &mut dyn Transaction,
        job: &JobName,
    ) -> Result<Option<Id>> {
        transaction.first(
            "SELECT holder FROM jobs WHERE project = $1 AND name = $2 AND holder IS NOT NULL",
            &values![self.project, job],
        )
    }

    /// The latest runs that meet `condition`, each after its sequence number.
    fn select_runs(
        &self,
        transaction: &mut dyn Transaction,
        job: Option<&JobName>,
        condition: &str,
        limit: usize,
    ) -> Result<Vec<(i64, Run)>> {
        let mut parameters =
            values![self.project, i64::try_from(limit).unwrap_or(i64::MAX)].to_vec();
        let of_job = job
            .map(|job| format!("AND job = {}", bind(&mut parameters, values![job])))
            .unwrap_or_default();
        let sql = format!(
            "SELECT sequence, {} FROM runs WHERE project = $1 {of_job} AND {condition} ORDER BY sequence DESC LIMIT $2",
            Run::columns()
        );
        transaction.all(&sql, &parameters)
    }

    pub(crate) fn attach_checkpoints(
        &self,
        transaction: &mut dyn Transaction,
        runs: &mut [Run],
    ) -> Result<()> {
        self.attach(
            transaction,
            runs,
            "at, text FROM checkpoints",
            "ORDER BY number",
            |run, checkpoint: Checkpoint| {
                run.checkpoints.push(checkpoint);
            },
        )
    }

    pub(crate) fn attach_outputs(
        &self,
        transaction: &mut dyn Transaction,
        runs: &mut [Run],
    ) -> Result<()> {
        self.attach(transaction, runs, "brief, tail FROM outputs", "", |run, (brief, tail)| {
            run.brief = brief;
            run.progress.output_tail = tail;
        })
    }

    fn attach<T: FromRow>(
        &self,
        transaction: &mut dyn Transaction,
        runs: &mut [Run],
        source: &str,
        order: &str,
        add: impl Fn(&mut Run, T),
    ) -> Result<()> {
        for batch in runs.chunks_mut(IDS_PER_QUERY) {
            let mut parameters = values![self.project].to_vec();
            let ids = bind(&mut parameters, batch.iter().map(|run| run.id.to_value()));
            let sql = format!("SELECT run, {source} WHERE project = $1 AND run IN {ids} {order}");
            let mut by_id: HashMap<Id, &mut Run> =
                batch.iter_mut().map(|run| (run.id.clone(), run)).collect();
            for (id, part) in transaction.all::<(Id, T)>(&sql, &parameters)? {
                if let Some(run) = by_id.get_mut(&id) {
                    add(run, part);
                }
            }
        }
        Ok(())
    }
}
