//! Mechanical checks compiled from rules, and the shell analysis they need. No I/O, no clock.
//!
//! [`compile`] turns wording into [`Check`]s. [`Plan::of`] works out what [`Action`]s would do, and
//! [`Plan::breaches`] holds that against a check. Wherever there is doubt, nothing is breached: a
//! wrong block is worse than a miss.

mod action;
mod check;
mod describe;
mod effects;
mod judge;
mod offence;
mod patch;
mod paths;
mod proposal;
mod shell;
mod table;
mod text;
mod trigger;
mod wording;
mod world;

pub use action::Action;
pub use check::{Check, Deny};
pub use describe::{describe, named};
pub use effects::Plan;
pub use judge::Breach;
pub use offence::Offence;
pub use patch::patch_actions;
pub use proposal::{ProposedCheck, Unfit};
pub use shell::{TooComplex, UNKNOWN};
pub use trigger::{Keys, WAITING_KEY};
pub use wording::{
    Before, Compiled, Hold, Leave, Limit, Permission, Release, Stance, WORDING_VERSION, adopts,
    asks_first, closing_question, compile,
};
pub use world::{Imagined, World};
