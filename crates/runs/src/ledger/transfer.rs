//! Moving records between ledgers and between projects. No merge lets a thing be done again.

use std::iter;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use throughline_base::Hint;

use crate::ledger::backend::Transaction;
use crate::ledger::sql::{Value, values};
use crate::ledger::{Effect, EffectFilter, EffectState, Job, Ledger, Outcome, Run};

/// All that a ledger holds on one project's runs. Its serialized form is a released format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectRecords {
    pub jobs: Vec<Job>,
    /// Oldest first.
    pub runs: Vec<Run>,
    pub effects: Vec<Effect>,
}

impl ProjectRecords {
    /// Cuts the records into small parts, which [`Self::extend`] joins again.
    pub fn into_parts(self) -> impl Iterator<Item = Self> {
        const RUNS: usize = 20;
        const EFFECTS: usize = 200;
        fn batches<T>(items: Vec<T>, size: usize) -> impl Iterator<Item = Vec<T>> {
            let mut items = items.into_iter().peekable();
            iter::from_fn(move || {
                items.peek().is_some().then(|| items.by_ref().take(size).collect())
            })
        }
        batches(self.jobs, 1)
            .map(|jobs| Self { jobs, ..Self::default() })
            .chain(batches(self.runs, RUNS).map(|runs| Self { runs, ..Self::default() }))
            .chain(
                batches(self.effects, EFFECTS).map(|effects| Self { effects, ..Self::default() }),
            )
    }

    pub fn extend(&mut self, part: Self) {
        self.jobs.extend(part.jobs);
        self.runs.extend(part.runs);
        self.effects.extend(part.effects);
    }
}

/// How many records an import added or changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Imported {
    pub runs: u64,
    pub effects: u64,
}

impl Ledger {
    pub fn export(&self) -> Result<ProjectRecords> {
        self.read(|transaction| self.read_records(transaction))
    }

    /// Adds `records`. Importing them again changes nothing.
    ///
    /// What was under way when they were exported becomes interrupted or unknown. Where both sides
    /// have an effect, done beats unknown, and unknown beats another attempt's not done.
    pub fn import(&self, records: &ProjectRecords) -> Result<Imported> {
        self.write_project(|transaction| self.write_records(transaction, records))
    }

    /// Fails while a run or an effect is under way, whose result a copy would miss.
    pub fn require_idle(&self) -> Result<()> {
        self.read(|transaction| self.check_idle(transaction))
    }

    /// Moves all records of the project `from` into this one.
    pub fn absorb(&self, from: &str) -> Result<Imported> {
        if from == self.project {
            return Ok(Imported::default());
        }
        let source = self.for_project(from);
        self.write_project(|transaction| {
            source.check_idle(transaction)?;
            let records = source.read_records(transaction)?;
            for table in ["jobs", "runs", "outputs", "checkpoints", "effects"] {
                transaction.execute(
                    &format!("DELETE FROM {table} WHERE project = $1"),
                    &values![source.project],
                )?;
            }
            self.write_records(transaction, &records)
        })
    }

    fn check_idle(&self, transaction: &mut dyn Transaction) -> Result<()> {
        let mut holders = self.working_holders(transaction)?;
        // Between a run and its retry, only the job shows the holder.
        for job in self.read_jobs(transaction)? {
            holders.extend(self.job_holder(transaction, &job.name)?);
        }
        for holder in holders {
            if transaction.is_present(Some(&holder))? {
                return Err(
                    anyhow!("a run or an effect is under way").hint("try again when it has ended")
                );
            }
        }
        Ok(())
    }

    fn read_records(&self, transaction: &mut dyn Transaction) -> Result<ProjectRecords> {
        let mut runs = self.latest_runs(transaction, None, usize::MAX)?;
        runs.reverse();
        self.attach_checkpoints(transaction, &mut runs)?;
        self.attach_outputs(transaction, &mut runs)?;
        let effects = self.select_effects(transaction, &EffectFilter::default(), usize::MAX)?;
        Ok(ProjectRecords { jobs: self.read_jobs(transaction)?, runs, effects })
    }

    fn write_records(
        &self,
        transaction: &mut dyn Transaction,
        records: &ProjectRecords,
    ) -> Result<Imported> {
        let jobs: Vec<_> = records.jobs.iter().map(|job| self.row(job.to_values())).collect();
        transaction.insert(
            &format!("jobs (project, {})", Job::COLUMNS),
            &jobs,
            "ON CONFLICT DO NOTHING",
        )?;
        Ok(Imported {
            runs: self.write_runs(transaction, &records.runs)?,
            effects: self.write_effects(transaction, &records.effects)?,
        })
    }

    fn write_runs(&self, transaction: &mut dyn Transaction, runs: &[Run]) -> Result<u64> {
        const BATCH: usize = 1000;
        let (mut sequence, mut added) = (i64::MIN, 0);
        for batch in runs.chunks(BATCH) {
            let (mut rows, mut outputs, mut checkpoints) = (Vec::new(), Vec::new(), Vec::new());
            for mut run in batch.iter().cloned() {
                if run.ending.outcome == Outcome::Running {
                    run.ending.outcome = Outcome::Interrupted;
                    run.ending.reason =
                        Some("it was under way when the ledger was exported".to_owned());
                }
                sequence = run.started_at.as_microsecond().max(sequence + 1);
                rows.push(self.row(values![sequence].into_iter().chain(run.to_values())));
                if !run.brief.is_empty() || !run.progress.output_tail.is_empty() {
                    outputs.push(self.row(values![
                        run.id,
                        run.job,
                        run.started_at,
                        run.brief,
                        run.progress.output_tail
                    ]));
                }
                let numbered = (1_u32..).zip(&run.checkpoints);
                checkpoints.extend(
                    numbered.map(|(number, note)| {
                        self.row(values![run.id, number, note.at, note.text])
                    }),
                );
            }
            // A later export may know of a success that an earlier one did not.
            added += transaction.insert(
                &format!("runs (project, sequence, {})", Run::columns()),
                &rows,
                "ON CONFLICT (project, id) DO UPDATE SET outcome = excluded.outcome, exit_code = excluded.exit_code, \
                 reason = excluded.reason, ended_at = excluded.ended_at \
                 WHERE runs.outcome = 'interrupted' AND excluded.outcome = 'succeeded'",
            )?;
            transaction.insert(
                "outputs (project, run, job, started_at, brief, tail)",
                &outputs,
                "ON CONFLICT DO NOTHING",
            )?;
            transaction.insert(
                "checkpoints (project, run, number, at, text)",
                &checkpoints,
                "ON CONFLICT DO NOTHING",
            )?;
        }
        Ok(added)
    }

    fn write_effects(&self, transaction: &mut dyn Transaction, effects: &[Effect]) -> Result<u64> {
        let row = |effect: &Effect| match effect.state {
            EffectState::Running => Effect { state: EffectState::Unknown, ..effect.clone() }
                .to_values(&self.project, None),
            _ => effect.to_values(&self.project, None),
        };
        let on_conflict = format!(
            "{} WHERE (excluded.state = 'done' AND effects.state <> 'done') \
             OR (excluded.state = 'unknown' AND effects.state = 'not-done' AND effects.attempt <> excluded.attempt)",
            Effect::REPLACE_ON_CONFLICT
        );
        transaction.insert(
            Effect::INSERT_INTO,
            &effects.iter().map(row).collect::<Vec<_>>(),
            &on_conflict,
        )
    }

    fn row(&self, values: impl IntoIterator<Item = Value>) -> Vec<Value> {
        values![self.project].into_iter().chain(values).collect()
    }
}
