//! The one screen of `status`. Its serialized form is released: fields are only ever added.

use std::cmp::Reverse;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_context::WindowSource;
use throughline_hosts::Host;
use throughline_rules::{Rule, RuleId};

use crate::checks::{Attention, Reason};
use crate::hosts::{Depth, Level, Topic};
use crate::runs::{JobName, JobStatus};
use crate::{Engine, advice};

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub hosts: Vec<Host>,
    pub rules: RuleCounts,
    /// The most often repeated first.
    pub corrections: Vec<Correction>,
    pub conversation: Option<LatestConversation>,
    /// `None` if the ledger cannot be read, which is then one of the problems.
    pub jobs: Option<JobCounts>,
    pub tokens: TokenAccount,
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

const DOCTOR: &str = "run `throughline doctor`";

impl Engine {
    pub fn status(&self) -> Result<Status> {
        self.find_instruction_files()?;
        let (hosts, registry, now) = (self.connected_hosts()?, self.registry()?, self.now());
        let blocking = self.blocking_rules()?;
        let firm = registry.rules().iter().filter(|rule| is_in_force(rule, now));
        let rules = RuleCounts {
            firm: firm.clone().count(),
            enforced: firm.filter(|rule| blocking.contains(&rule.id)).count(),
            to_review: registry.review_queue(now).len() + self.suggestions()?.len(),
        };

        let (mut corrections, mut problems) = (Vec::new(), self.set_up_problems(&hosts)?);
        for Attention { rule: id, text, reason, message, remedy } in self.attention()? {
            if reason == Reason::Repeated {
                let times = registry.get(&id).map_or(0, |rule| rule.sources.len());
                corrections.push(Correction { id, text, times });
            } else {
                let (message, fix) = (format!("rule {id}: {message}"), format!("run `{remedy}`"));
                problems.push(Problem { message, fix });
            }
        }
        corrections.sort_by_key(|correction| Reverse(correction.times));

        // A shared ledger may be out of reach, and the rest is still worth knowing.
        let jobs = self.job_counts().inspect_err(|error| {
            let fix = advice(error).unwrap_or(DOCTOR).to_owned();
            let message = self.clean(&format!("{error:#}"));
            problems.insert(0, Problem { message, fix });
        });
        let (conversation, tokens) = (self.latest_metered()?, self.token_account()?);
        Ok(Status { hosts, rules, corrections, conversation, jobs: jobs.ok(), tokens, problems })
    }

    /// The rules that `status` counts as firm.
    pub fn firm_rules(&self) -> Result<Vec<Rule>> {
        let (mut rules, now) = (self.rules()?, self.now());
        rules.retain(|rule| is_in_force(rule, now));
        Ok(rules)
    }

    /// The project as its user would call it.
    pub fn project_title(&self) -> String {
        let root = &self.checkout.root;
        let folder = || root.file_name().unwrap_or(root.as_os_str()).display().to_string();
        self.project.name.clone().unwrap_or_else(folder)
    }

    /// That a host is not connected, or that none is, is the user's choice and no problem.
    fn set_up_problems(&self, connected: &[Host]) -> Result<Vec<Problem>> {
        let mut findings = self.findings(Depth::Quick)?;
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

    fn latest_metered(&self) -> Result<Option<LatestConversation>> {
        let Some(record) = self.conversations(1)?.pop() else { return Ok(None) };
        let reading = self.reading_of(&record)?;
        Ok(Some(LatestConversation {
            id: record.id,
            tokens: reading.tokens,
            window: reading.window.tokens,
            window_source: reading.window.source,
            occupancy: reading.occupancy(),
            gate: reading.window.occupancy(reading.handoff_at),
            updated_at: record.updated_at,
        }))
    }

    fn job_counts(&self) -> Result<JobCounts> {
        let jobs = self.job_health(None, None)?;
        let failing = jobs.iter().filter(|health| health.status.needs_attention());
        let failing = failing.map(|health| FailingJob {
            name: health.job.clone(),
            status: health.status,
            reason: health.last_reason.clone().filter(|_| health.status == JobStatus::Failing),
        });
        Ok(JobCounts { total: jobs.len(), failing: failing.collect() })
    }

    fn token_account(&self) -> Result<TokenAccount> {
        let mut removed = 0;
        for record in self.conversations(u32::MAX)?.iter().filter(|record| record.handoffs > 0) {
            let handoffs = self.store.handoffs(&self.project.id, &record.id)?.into_iter();
            removed +=
                handoffs.map(|it| it.tokens_before.saturating_sub(it.tokens_after)).sum::<u64>();
        }
        Ok(TokenAccount { added: self.brief_tokens()?, removed })
    }
}

/// Whether a rule is firm and binds more than one conversation.
fn is_in_force(rule: &Rule, now: Timestamp) -> bool {
    let is_active = rule.status_at(now) == throughline_rules::Status::Active;
    is_active && rule.firm.is_some() && rule.scope.session.is_none()
}
