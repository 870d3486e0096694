//! The crate from outside: wording and calls in, verdicts out.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod cases;
mod holds;
mod properties;
mod proposals;
mod stances;
mod world;
