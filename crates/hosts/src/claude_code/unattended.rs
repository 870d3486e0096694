//! `claude -p --output-format json` and `stream-json`.

use serde_json::Value;
use throughline_runs::ledger::Fault;
use throughline_runs::report::{AgentCli, Obstacle, Place, Report, Sign, is_checkpoint};

use crate::unattended::{step, text};

const SIGNS: &[Sign] = &[
    Sign::stop(Place::Anywhere, "UserPromptSubmit operation blocked by hook", Some(Fault::Blocked)),
    Sign::stop(Place::LastLine, "API Error: ", None),
    Sign::stop(Place::LastLine, "Invalid API key", None),
    Sign::stop(Place::LastLine, "Error: Reached max turns", None),
];

#[derive(Debug)]
pub(super) struct Unattended;

impl AgentCli for Unattended {
    fn event_kinds(&self) -> &'static [&'static str] {
        &["assistant", "result"]
    }

    fn owns_event(&self, kind: &str, event: &Value) -> bool {
        match kind {
            "result" => event["is_error"].is_boolean(),
            _ => event["message"]["content"].is_array(),
        }
    }

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report) {
        if kind == "assistant" {
            let mut blocks = event["message"]["content"].as_array().into_iter().flatten();
            if let Some(call) = blocks.rfind(|block| block["type"] == "tool_use") {
                report.last_step = Some(step(&call["name"], &call["input"]));
            }
            return;
        }
        // A session that reports more than once gives its running total each time.
        let is_first_of_session = event["result_index"].as_u64().unwrap_or(0) == 0;
        if is_first_of_session {
            report.add_cost(event["total_cost_usd"].as_f64());
        } else if let Some(total) = event["total_cost_usd"].as_f64() {
            report.cost_usd = Some(report.cost_usd.unwrap_or(0.0).max(total));
        }
        report.stopped_by = obstacle(event);
        if report.stopped_by.is_none() {
            report.add_speech(&format!("{}\n", text(&event["result"])));
        }
        let denials = event["permission_denials"].as_array().into_iter().flatten();
        let mut calls = denials.map(|denied| step(&denied["tool_name"], &denied["tool_input"]));
        // The brief asks for checkpoints. To doubt a run for want of one would have its work done again.
        if let Some(call) = calls.find(|call| !is_checkpoint(call)) {
            report.denial = Some(Obstacle::new(
                Fault::Permission,
                format!("permission was denied for: {call}"),
            ));
        }
    }

    fn signs(&self) -> &'static [Sign] {
        SIGNS
    }
}

/// `subtype` is `success` even after an API error, so it is the last thing to go by.
fn obstacle(result: &Value) -> Option<Obstacle> {
    let message = result["result"]
        .as_str()
        .or(result["errors"][0].as_str())
        .unwrap_or(text(&result["subtype"]));
    Some(match (text(&result["terminal_reason"]), text(&result["subtype"])) {
        ("max_turns" | "budget_exhausted", _) | (_, "error_max_turns" | "error_max_budget_usd") => {
            Obstacle::new(Fault::Limit, message)
        }
        ("blocking_limit", _) => Obstacle::new(Fault::ContextFull, message),
        ("hook_stopped", _) => Obstacle::new(Fault::Blocked, "a hook stopped the agent"),
        _ if result["is_error"] == true => {
            Obstacle::api(message, result["api_error_status"].as_u64())
        }
        _ if result["num_turns"] == 0 => Obstacle::blocked_prompt(),
        _ => return None,
    })
}
