//! Mechanical checks compiled from rules, and the shell analysis they need. No I/O, no clock.

mod action;
mod patch;

pub use action::Action;
pub use patch::patch_actions;
