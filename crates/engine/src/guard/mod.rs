//! Enforcing rules: in a host's hooks, in `check`, and against the agent's own commands.

mod audit;
mod calls;
mod denial;
mod disk;
mod exchange;
mod own_commands;
mod record;
mod tampering;
mod violation;
mod waivers;

pub use audit::{Audit, AuditFinding, AuditSubject, audit};
pub use calls::Guard;
pub use record::{Attention, PromotionVerdict, Reason, Record, Records, SincePromotion};
pub use throughline_store::follow_ups::{Encounter, Outcome, Tally};
pub(crate) use violation::broke_a_rule;
pub use waivers::Waivers;
