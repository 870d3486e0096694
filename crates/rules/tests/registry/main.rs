//! The registry through its public interface. Sentences to try are data, under `cases/`.

mod cases;
mod echoes;
mod hearing;
mod judgements;
mod manual;
mod properties;
mod recall;
mod support;
