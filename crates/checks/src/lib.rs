//! Mechanical checks compiled from rules, and the shell analysis they need.
