//! Mechanical checks compiled from rules, and the shell analysis they need. No I/O, no clock.
//!
//! [`compile`] turns wording into [`Check`]s. [`Plan::of`] works out what [`Action`]s would do, and
//! [`Plan::breaches`] holds that against a check. Wherever there is doubt, nothing is breached: a
//! wrong block is worse than a miss.

mod action;
mod check;
mod effects;
mod judge;
mod patch;
mod paths;
mod shell;
mod table;
mod text;
mod trigger;
mod wording;
mod world;

pub use action::Action;
pub use check::{Check, Deny};
pub use effects::Plan;
pub use judge::Breach;
pub use patch::patch_actions;
pub use shell::{TooComplex, UNKNOWN};
pub use trigger::{Keys, WAITING_KEY};
pub use wording::{Compiled, Limit, Permission, WORDING_VERSION, compile};
pub use world::World;
