//! What is stored for hosts.
