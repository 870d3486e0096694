//! The ledger of runs and effects, on SQLite or PostgreSQL.
