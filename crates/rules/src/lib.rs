//! Capture, lineage, scope and ranking of a user's rules. No I/O, no clock.

pub mod capture;
pub mod instructions;
mod rule;
mod scope;
mod turn;

pub use rule::{Firmness, Link, Relation, Rule, RuleId, Source, Status};
pub use scope::Scope;
pub use turn::Turn;
