//! Enforcing rules, promoting them and following them up.

mod audit;
mod denial;
mod disk;
mod follow_up;
mod guard;
mod promotion;
mod renewal;
mod rulebook;
mod tampering;
mod upkeep;
mod waivers;

pub use audit::{Audit, Finding, Subject};
pub use follow_up::{Attention, Reason, Record, SincePromotion, Verdict};
pub(crate) use promotion::read_pin;
pub use promotion::{FileChange, Promotion, Rewrite};
pub use throughline_checks::{Action, Check, Deny};
pub use throughline_store::follow_ups::{Outcome, Tally};
pub use upkeep::CheckChoice;
