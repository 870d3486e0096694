//! The commands for checks.
