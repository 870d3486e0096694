//! Carrying an API conversation through the gate.
