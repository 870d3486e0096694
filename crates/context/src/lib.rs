//! The conversation model, meter, gate, handoff and quality curve.
