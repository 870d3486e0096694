//! Learning, changing and recalling rules.
