//! The commands for hosts.
