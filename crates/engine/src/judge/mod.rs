//! Settling what is in doubt: by the user's own model, by an agent that quotes the user, or by the
//! user.

mod answer;
mod background;
mod batch;
mod calls;
mod model;
mod prompt;
mod proposal;
mod queue;
mod reading;
mod stakes;
mod verdicts;
mod waiting;

pub use background::Background;
pub use model::Model;
pub use proposal::{Doubt, Proposal, Proposals, Suggestion, Weighed};
pub use queue::{Question, questions};
pub use reading::{Estimate, Judge, JudgeStatus, Stoppage};
pub use stakes::Stakes;
pub use verdicts::Judged;
pub(crate) use waiting::{describe_heard, describe_learned, reply_ending};
