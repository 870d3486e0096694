//! What throughline did lately, and where the user has told it to stand aside or hold.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use throughline_rules::RuleId;
use throughline_store::log::{LogFilter, LogKind, Logged};

use crate::Project;
use crate::guard::Waivers;
use crate::pause::Pause;

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Nothing says that a conversation is over, so older holds are left out.
const HOLD_AGE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug, Serialize)]
pub struct Activity {
    /// How many entries of each kind the log has from the last seven days.
    pub week: BTreeMap<LogKind, u32>,
    pub paused_until: Option<Timestamp>,
    pub waivers: Vec<Waiver>,
    pub holds: Vec<RecentHold>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Waiver {
    pub rule: RuleId,
    pub until: Timestamp,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecentHold {
    pub session: String,
    pub text: String,
}

pub(super) fn activity(project: &Project) -> Result<Activity> {
    let Project { store, id, .. } = project;
    let waivers = Waivers::new(project).in_force()?.into_iter();
    let holds = store.holds_since(id, project.now().checked_sub(HOLD_AGE)?)?.into_iter();
    Ok(Activity {
        week: store.log_counts(id, project.now().checked_sub(WEEK)?)?,
        paused_until: Pause::new(project).until()?,
        waivers: waivers.map(|(rule, until)| Waiver { rule, until }).collect(),
        holds: holds.map(|(session, text)| RecentHold { session, text }).collect(),
    })
}

/// The judge's tokens in the last seven days, in all projects.
pub fn judge_tokens_in_week(project: &Project) -> Result<u64> {
    project.store.judge_tokens_since(project.now().checked_sub(WEEK)?)
}

/// The latest first.
pub fn log(project: &Project, filter: LogFilter) -> Result<Vec<Logged>> {
    project.store.log(&project.id, filter)
}
