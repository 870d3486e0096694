//! What throughline did, and what its judge decided and spent.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::text::clip;
use throughline_engine::Project;
use throughline_engine::judge::{Judge, JudgeStatus};
use throughline_engine::rulebook::Rulebook;
use throughline_engine::status::{self, LogFilter, LogKind, Logged};
use throughline_rules::RuleId;
use throughline_runs::parse_span;

const MOST_ENTRIES: u32 = 2_000;
const PROMPT_BYTES: usize = 600;

#[derive(Default, Deserialize)]
pub(super) struct Filter {
    since: Option<String>,
    kind: Option<LogKind>,
    rule: Option<RuleId>,
}

#[derive(Serialize)]
pub(super) struct Log {
    /// The latest first.
    entries: Vec<Logged>,
    is_cut: bool,
    /// The words of the rule that it is filtered by.
    rule: Option<String>,
}

pub(super) fn log(project: &Project, Filter { since, kind, rule }: Filter) -> Result<Log> {
    let back = |span| project.time_ago(parse_span(span)?);
    let filter = LogFilter {
        since: since.as_deref().map(back).transpose()?,
        rule: rule.as_ref(),
        kinds: kind.as_slice(),
        most: Some(MOST_ENTRIES),
    };
    let mut entries = status::log(project, filter)?;
    for prompt in entries.iter_mut().filter_map(|logged| logged.prompt.as_mut()) {
        *prompt = clip(prompt, PROMPT_BYTES).into_owned();
    }
    let rule = rule.map(|id| Rulebook::new(project).find(id.as_str())).transpose()?;
    let is_cut = entries.len() == MOST_ENTRIES as usize;
    Ok(Log { entries, is_cut, rule: rule.map(|rule| rule.text) })
}

#[derive(Serialize)]
pub(super) struct Judging {
    #[serde(flatten)]
    status: JudgeStatus,
    tokens_in_week: u64,
    verdicts: Log,
}

pub(super) fn judging(project: &Project) -> Result<Judging> {
    Ok(Judging {
        status: Judge::new(project).status()?,
        tokens_in_week: status::judge_tokens_in_week(project)?,
        verdicts: log(project, Filter { kind: Some(LogKind::Judged), ..Filter::default() })?,
    })
}
