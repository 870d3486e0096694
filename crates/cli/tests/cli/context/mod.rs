//! The commands for context.
