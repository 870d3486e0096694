//! The crate from outside: wording and calls in, verdicts out.

mod cases;
mod holds;
mod properties;
mod proposals;
mod stances;
mod world;
