//! The supervisor of scheduled runs.
