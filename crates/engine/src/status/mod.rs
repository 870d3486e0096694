//! Where a project stands, for `status` and the dashboard.

mod course;
mod evidence;
mod summary;

pub use course::{Course, JudgedStep};
pub use summary::{
    Correction, FailingJob, JobCounts, LatestConversation, Problem, RuleCounts, Status,
    TokenAccount,
};
pub use throughline_store::follow_ups::Encounter;
