//! What is stored for context.
