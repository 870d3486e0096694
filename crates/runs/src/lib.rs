//! The supervisor of scheduled runs.

mod current;

pub use current::CurrentRun;
