//! Where a project stands, for `status` and the dashboard.

mod course;
mod evidence;
mod summary;

pub use course::{Course, JudgedStep};
pub use evidence::{openings, passage};
pub use summary::{
    Correction, FailingJob, JobCounts, LatestConversation, Problem, RuleCounts, Status,
    TokenAccount, status,
};
