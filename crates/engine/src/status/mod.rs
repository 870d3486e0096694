//! Where a project stands, for `status` and the dashboard.

mod activity;
mod course;
mod summary;

pub use activity::{Activity, RecentHold, Waiver, judge_tokens_in_week, log};
pub use course::{Course, JudgedStep, openings};
pub use summary::{
    Correction, FailingJob, JobCounts, LatestConversation, Problem, ProjectStatus, RuleCounts,
    TokenAccount, status,
};
pub use throughline_store::log::{LogFilter, LogKind, Logged};
