//! The crate from outside: wording and calls in, verdicts out.

mod cases;
mod properties;
mod world;
