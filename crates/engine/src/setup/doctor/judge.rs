//! Whether the judge works.

use anyhow::Result;
use throughline_base::text::counted;
use throughline_base::time::utc_minute;

use super::{Depth, Finding, Topic};
use crate::judge::{Judge, JudgeStatus, Stoppage};
use crate::{Project, hosts};

const REMEDY: &str =
    "mend that, or set `judge.command` in your settings; `throughline doctor` tries again";

pub(super) fn findings(project: &Project, depth: Depth) -> Result<Vec<Finding>> {
    let judge = Judge::new(project);
    if !project.settings.judge.is_on() {
        return Ok(Vec::new());
    }
    let JudgeStatus { stopped, queued, .. } = judge.status()?;
    let mut findings = Vec::new();
    let mut is_mended = false;
    if depth == Depth::Thorough {
        let models = judge.models(hosts::connected_hosts(project)?);
        if models.is_empty() {
            let fix = "connect a host with `throughline init`, or set `judge.command`";
            findings.push(Finding::warning(Topic::Judge, "the judge has no model to ask", fix));
        }
        for model in models {
            findings.push(match judge.try_model(&model) {
                Ok(()) => {
                    Finding::ok(Topic::Judge, format!("{model} answered a call of the judge"))
                }
                Err(error) => {
                    let fix = crate::advice(&error).unwrap_or(REMEDY);
                    let cause = project.clean(&format!("{error:#}"));
                    Finding::fault(
                        Topic::Judge,
                        format!("the judge cannot ask {model}: {cause}"),
                        fix,
                    )
                }
            });
        }
        // A call that was answered ends a stoppage.
        is_mended = !stopped.is_empty() && judge.status()?.stopped.is_empty();
    }
    let queued = counted(queued, "prompt");
    findings.extend(stopped.into_iter().map(|Stoppage { cause, retry_at }| match retry_at {
        _ if is_mended => {
            Finding::ok(Topic::Judge, format!("the judge had stopped, and will go on: {cause}"))
        }
        Some(at) => {
            let message = format!(
                "the judge has stopped until {} with {queued} to read: {cause}",
                utc_minute(at)
            );
            Finding::warning(Topic::Judge, message, REMEDY)
        }
        None => Finding::warning(
            Topic::Judge,
            format!("the judge has stopped for today with {queued} to read: {cause}"),
            "wait until tomorrow, or raise `judge.daily_tokens` in your settings",
        ),
    }));
    Ok(findings)
}
