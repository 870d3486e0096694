//! What is stored for checks.
