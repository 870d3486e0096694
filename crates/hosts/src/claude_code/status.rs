//! What Claude Code gives the command of its status line.

use serde_json::Value;
use throughline_context::wire;

pub struct StatusLine<'a> {
    pub session: &'a str,
    pub model: Option<&'a str>,
    pub window: Option<u64>,
    pub tokens: Option<u64>,
}

impl<'a> StatusLine<'a> {
    pub fn read(status: &'a Value) -> Self {
        // `used_percentage` is a share of the point at which it compacts, not of the window.
        let context = &status["context_window"];
        let usage = wire::usage(&context["current_usage"]).map(|usage| usage.total());
        Self {
            session: status["session_id"].as_str().unwrap_or_default(),
            model: status["model"]["id"].as_str(),
            window: context["context_window_size"].as_u64(),
            tokens: usage.or(context["total_input_tokens"].as_u64()),
        }
    }
}
