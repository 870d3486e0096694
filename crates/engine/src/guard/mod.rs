//! Enforcing rules: in a host's hooks, in `check`, and against the agent's own commands.

mod audit;
mod calls;
mod denial;
mod disk;
mod exchange;
mod git;
mod holds;
mod narrowing;
mod objection;
mod own_commands;
mod record;
mod scripts;
mod tampering;
mod violation;
mod waivers;

pub use audit::{Audit, AuditFinding, AuditSubject, Unjudged, audit};
pub use calls::{Guard, Ruling};
pub(crate) use holds::Holds;
pub(crate) use narrowing::confirm_narrowings;
pub use record::{Attention, PromotionVerdict, Reason, RuleRecord, RuleRecords, SincePromotion};
pub use throughline_store::follow_ups::{Encounter, Outcome, Tally};
pub(crate) use violation::broke_a_rule;
pub use waivers::Waivers;
