//! The registry through its public interface. Sentences to try are data, under `cases/`.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod cases;
mod echoes;
mod hearing;
mod judgements;
mod manual;
mod properties;
mod recall;
mod support;
