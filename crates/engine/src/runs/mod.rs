//! Scheduled runs.
