//! Settling what is in doubt: by an agent that quotes the user, by a model, or by the user.

mod bulk;
mod proposal;
mod queue;
mod quotation;

pub use bulk::{Batch, Judge, Reviewed};
pub use proposal::{Doubt, Proposal, Proposals, Suggestion, Weighed};
pub use queue::{Question, questions};
