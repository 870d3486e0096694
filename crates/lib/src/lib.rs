//! Rules, checks and context handoff for your own agent loop.
