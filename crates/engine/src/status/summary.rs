//! The one screen of `status`. Its serialized form is released: fields are only ever added.

use std::cmp::Reverse;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::text::{clip, squeeze};
use throughline_context::WindowSource;
use throughline_hosts::Host;
use throughline_rules::RuleId;
use throughline_runs::JobStatus;
use throughline_runs::ledger::JobName;

use super::activity::{Activity, activity};
use crate::context::Meter;
use crate::guard::{Attention, Reason, RuleRecords};
use crate::jobs::Jobs;
use crate::judge::{Judge, JudgeStatus, questions};
use crate::rulebook::{FollowUps, InstructionFiles, Rulebook};
use crate::setup::{Depth, Doctor, Level, Topic};
use crate::{Project, advice, hosts};

#[derive(Clone, Debug, Serialize)]
pub struct ProjectStatus {
    #[serde(flatten)]
    pub activity: Activity,
    pub hosts: Vec<Host>,
    pub rules: RuleCounts,
    /// The most often repeated first.
    pub corrections: Vec<Correction>,
    pub conversation: Option<LatestConversation>,
    /// `None` if the ledger cannot be read, which is then one of the problems.
    pub jobs: Option<JobCounts>,
    pub tokens: TokenAccount,
    pub judge: JudgeStatus,
    pub problems: Vec<Problem>,
}

/// Of the rules that `rules` lists.
#[derive(Clone, Debug, Serialize)]
pub struct RuleCounts {
    pub firm: usize,
    /// Those of the firm ones that a check enforces.
    pub enforced: usize,
    /// The questions in the review queue.
    pub to_review: usize,
}

/// A rule that the user has had to say again, and that is in no instruction file yet.
#[derive(Clone, Debug, Serialize)]
pub struct Correction {
    pub id: RuleId,
    pub text: String,
    pub times: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct LatestConversation {
    pub id: String,
    pub tokens: u64,
    pub window: u64,
    pub window_source: WindowSource,
    pub occupancy: f64,
    /// The occupancy at which it is next handed off.
    pub gate: f64,
    /// Why that is not 70%, if it is not.
    pub gate_reason: Option<String>,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, Serialize)]
pub struct JobCounts {
    pub total: usize,
    pub failing: Vec<FailingJob>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FailingJob {
    pub name: JobName,
    pub status: JobStatus,
    /// Why its last run failed.
    pub reason: Option<String>,
}

/// Both are estimates, and neither counts what resending the context costs.
#[derive(Clone, Debug, Serialize)]
pub struct TokenAccount {
    /// By the briefs that hooks delivered.
    pub added: u64,
    /// By the handoffs that are still on record, less their own text.
    pub removed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub message: String,
    pub fix: String,
}

const QUOTE_BYTES: usize = 60;
const DOCTOR: &str = "run `throughline doctor`";

pub fn status(project: &Project) -> Result<ProjectStatus> {
    InstructionFiles::new(project).search()?;
    let (hosts, rulebook) = (hosts::connected_hosts(project)?, Rulebook::new(project));
    let (firm, enforcement) = (rulebook.in_force()?, rulebook.enforcement()?);
    let rules = RuleCounts {
        firm: firm.len(),
        enforced: firm.iter().filter(|rule| enforcement.is_enforced(rule)).count(),
        to_review: questions(project, |_| ())?.len(),
    };

    let (mut corrections, mut problems) = (Vec::new(), set_up_problems(project, &hosts)?);
    for Attention { rule: id, text, reason, message, remedy } in
        RuleRecords::new(project).attention()?
    {
        if reason == Reason::Repeated {
            let times = firm.iter().find(|rule| rule.id == id).map_or(0, |rule| rule.sources.len());
            corrections.push(Correction { id, text, times });
        } else {
            let message = format!("\"{}\": {message}", clip(&squeeze(&text), QUOTE_BYTES));
            problems.push(Problem { message, fix: format!("run `{remedy}`") });
        }
    }
    corrections.sort_by_key(|correction| Reverse(correction.times));

    // A shared ledger may be out of reach, and the rest is still worth knowing.
    let jobs = job_counts(project).inspect_err(|error| {
        let fix = advice(error).unwrap_or(DOCTOR).to_owned();
        let message = project.clean(&format!("{error:#}"));
        problems.insert(0, Problem { message, fix });
    });
    let (conversation, tokens) = (latest_metered(project)?, token_account(project)?);
    let judge = Judge::new(project).status()?;
    Ok(ProjectStatus {
        activity: activity(project)?,
        judge,
        hosts,
        rules,
        corrections,
        conversation,
        jobs: jobs.ok(),
        tokens,
        problems,
    })
}

/// That a host is not connected, or that none is, is the user's choice and no problem.
fn set_up_problems(project: &Project, connected: &[Host]) -> Result<Vec<Problem>> {
    let mut findings = Doctor::new(project).findings(Depth::Quick)?;
    findings.retain(|finding| {
        let is_general = finding.topic != Topic::Installed;
        finding.level != Level::Ok
            && finding.host.map_or(is_general, |host| connected.contains(&host))
    });
    findings.sort_by_key(|finding| Reverse(finding.level));
    let problems = findings.into_iter().map(|finding| Problem {
        message: match finding.host {
            Some(host) => format!("{}: {}", host.title(), finding.message),
            None => finding.message,
        },
        fix: finding.fix.unwrap_or_else(|| DOCTOR.to_owned()),
    });
    Ok(problems.collect())
}

fn latest_metered(project: &Project) -> Result<Option<LatestConversation>> {
    let Some(record) = Meter::new(project).latest()? else { return Ok(None) };
    let reading = Meter::new(project).reading_of(&record)?;
    Ok(Some(LatestConversation {
        gate_reason: Meter::new(project).gate_reason(&record)?,
        id: record.id,
        tokens: reading.tokens,
        window: reading.window.tokens,
        window_source: reading.window.source,
        occupancy: reading.occupancy(),
        gate: reading.handoff_occupancy(),
        updated_at: record.updated_at,
    }))
}

fn job_counts(project: &Project) -> Result<JobCounts> {
    let jobs = Jobs::new(project).health(None, None)?;
    let failing = jobs.iter().filter(|health| health.status.needs_attention());
    let failing = failing.map(|health| FailingJob {
        name: health.job.clone(),
        status: health.status,
        reason: match health.status {
            JobStatus::Failing => health.last_reason.clone(),
            _ => None,
        },
    });
    Ok(JobCounts { total: jobs.len(), failing: failing.collect() })
}

fn token_account(project: &Project) -> Result<TokenAccount> {
    let mut removed = 0;
    for record in
        Meter::new(project).conversations(u32::MAX)?.iter().filter(|record| record.handoffs > 0)
    {
        let handoffs = project.store.handoffs(&project.id, &record.id)?.into_iter();
        removed += handoffs.map(|it| it.tokens_before.saturating_sub(it.tokens_after)).sum::<u64>();
    }
    Ok(TokenAccount { added: FollowUps::new(project).brief_tokens()?, removed })
}
