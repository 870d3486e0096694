//! Scheduled jobs: running them, their effects and rules, and the ledger that records them.

mod effects;
mod identity;
mod ledger;
mod rules;
mod transfer;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use throughline_base::Hint;
use throughline_base::text::clip;
use throughline_runs::ledger::{Id, JobName, Slot};
use throughline_runs::{Briefing, Conclusion, JobHealth, RunPlan, current_slot, machine_name};
use throughline_store::log::{LogEntry, LogKind};

use crate::guard::Guard;
use crate::{Access, Environment, Project};
pub use effects::Effects;
pub use ledger::Ledgers;
pub use rules::{Feedback, JobRules};
pub use transfer::{Copied, copy_ledger, copy_whole_ledger};
pub(crate) use transfer::{export_ledger, import_ledger, merge_ledger};

/// How much of a run's command the log keeps.
const COMMAND_BYTES: usize = 200;

/// The project's scheduled jobs.
#[derive(Clone, Copy)]
pub struct Jobs<'a> {
    project: &'a Project,
}

impl<'a> Jobs<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Runs a job's command under the wrapper. The calling binary must also serve as its watchdog.
    pub fn run(&self, plan: &RunPlan) -> Result<Conclusion> {
        let job = &plan.job.name;
        let prepare = || -> Result<_> {
            let ledger = Ledgers::new(self.project).in_use()?;
            JobRules::new(self.project).exchange(&ledger)?;
            let arguments = plan.command.iter().skip(1).map(|word| word.to_string_lossy());
            let task: Vec<_> = arguments.chain(plan.prompt.as_deref().map(Into::into)).collect();
            Ok((JobRules::new(self.project).recall(job, task.join(" "))?, ledger))
        };
        let (recalled, ledger) = prepare().context("nothing was run")?;
        // A failing check must not cost the run its record.
        let broken_by = |run: &Id, output: &str| {
            Guard::new(self.project, run.as_str(), Some(job.as_str()))
                .banned_habits(output)
                .unwrap_or_default()
        };
        let ids = recalled.rules.iter().map(|recalled| recalled.rule.id.to_string()).collect();
        let rules = throughline_runs::RunRules { text: recalled.text, ids, broken_by: &broken_by };
        let conclusion = Ledgers::new(self.project)
            .recording(&ledger, |recorder| throughline_runs::run(plan, recorder, &rules))?;
        if let Some((run, outcome)) = &conclusion.run {
            let summary = format!("job {job}, run {}: {outcome}", run.as_str());
            // The ledger's copy of the command is without the job's own secrets.
            let recorded = ledger.runs(Some(job), 1).unwrap_or_default().pop();
            let cause = recorded.map(|run| clip(&run.command, COMMAND_BYTES).into_owned());
            let entry = LogEntry::new(self.project.now(), LogKind::Ran, summary);
            // The ledger has the run, so a failing store must not change how it ends.
            let _ = self.project.log(&LogEntry { cause, ..entry });
        }
        Ok(conclusion)
    }

    /// The brief that a run would get now, but for the effects that its command line declares.
    ///
    /// Without a `slot`, it is for the current slot of the job's schedule, or else its last run's.
    pub fn brief(&self, job: &JobName, slot: Option<Slot>) -> Result<String> {
        let ledger = Ledgers::new(self.project).in_use()?;
        JobRules::new(self.project).exchange(&ledger)?;
        let known = ledger.job(job)?;
        let last = ledger.history(job, None)?.runs.into_iter().next();
        let scheduled = known
            .map(|known| current_slot(&ledger, &known, self.project.now()))
            .transpose()?
            .flatten();
        let slot = slot.or(scheduled).or(last.as_ref().and_then(|run| run.slot.clone()));

        let rules = JobRules::new(self.project)
            .recall(job, last.map(|run| run.command).unwrap_or_default())?
            .text;
        let briefing = Briefing {
            job,
            slot: slot.as_ref(),
            effects: &[],
            rules: &rules,
            program: &Briefing::own_program(),
        };
        Ok(briefing.write(&ledger.history(job, slot.as_ref())?))
    }

    /// Stops expecting runs of a job until it is started again. Its history is kept.
    pub fn retire(&self, job: &JobName) -> Result<()> {
        let ledger = Ledgers::new(self.project).in_use()?;
        let known = ledger.job(job)?;
        let known = known
            .with_context(|| format!("no job `{job}` has run in this project"))
            .hint("`throughline runs` lists the jobs")?;
        ledger.retire_job(&known, &machine_name(), self.project.now())
    }

    /// How each job, or the one named, is doing. `overdue_after` takes the place of its schedule.
    pub fn health(
        &self,
        job: Option<&JobName>,
        overdue_after: Option<Duration>,
    ) -> Result<Vec<JobHealth>> {
        let ledger = Ledgers::new(self.project).in_use()?;
        let jobs = ledger.jobs()?;
        let chosen = jobs.iter().filter(|known| job.is_none_or(|job| known.name == *job));
        chosen.map(|job| JobHealth::of(&ledger, job, self.project.now(), overdue_after)).collect()
    }
}

/// Another project of the same state folder, by its id.
fn open_other(project: &Project, id: &str, folder: &Path) -> Result<Project> {
    let environment = Environment { project: Some(id.to_owned()), ..project.environment.clone() };
    Project::open(environment, folder, Access::Command)
}
