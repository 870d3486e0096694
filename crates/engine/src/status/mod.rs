//! Where a project stands, for `status` and the dashboard.

mod activity;
mod course;
mod evidence;
mod summary;

pub use activity::{Activity, RecentHold, Waiver, log};
pub use course::{Course, JudgedStep};
pub use evidence::{openings, passage};
pub use summary::{
    Correction, FailingJob, JobCounts, LatestConversation, Problem, RuleCounts, Status,
    TokenAccount, status,
};
pub use throughline_store::log::{LogFilter, LogKind, Logged};
