//! Enforcing rules, promoting them and following them up.
