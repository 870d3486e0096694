//! Enforcing rules: in a host's hooks, in `check`, and against the agent's own commands.

mod audit;
mod calls;
mod denial;
mod disk;
mod exchange;
mod git;
mod holds;
mod objection;
mod own_commands;
mod record;
mod remarks;
mod scripts;
mod tampering;
mod violation;
mod waivers;

pub use audit::{Audit, AuditFinding, AuditSubject, EXCEPTION_TRAILER, Exception, Unjudged, audit};
pub use calls::{Guard, Ruling};
pub(crate) use holds::Holds;
pub use record::{Attention, PromotionVerdict, Reason, RuleRecord, RuleRecords, SincePromotion};
pub(crate) use remarks::hear_remarks;
pub use throughline_store::follow_ups::{Encounter, Outcome, Tally};
pub(crate) use violation::broke_a_rule;
pub use waivers::Waivers;
