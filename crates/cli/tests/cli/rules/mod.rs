//! The commands for rules.
