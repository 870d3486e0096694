//! `opencode run --format json`, which has no final event.

use serde_json::Value;
use throughline_runs::ledger::Fault;
use throughline_runs::report::{AgentCli, Obstacle, Place, Report, Sign};

use super::OpenCode;
use crate::host::Adapter;
use crate::unattended::{step, text};

const SIGNS: &[Sign] =
    &[Sign::stop(Place::Anywhere, "! permission requested: ", Some(Fault::Permission))];

#[derive(Debug)]
pub(super) struct Unattended;

impl AgentCli for Unattended {
    fn program(&self) -> &'static str {
        OpenCode.about().program
    }

    fn tool_variable(&self) -> &'static str {
        "OPENCODE"
    }

    fn event_kinds(&self) -> &'static [&'static str] {
        &["tool_use", "text", "step_finish", "error"]
    }

    fn owns_event(&self, _kind: &str, event: &Value) -> bool {
        event["sessionID"].is_string()
    }

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report) {
        let part = &event["part"];
        match kind {
            "tool_use" => report.last_step = Some(step(&part["tool"], &part["state"]["input"])),
            "text" => report.add_speech(&format!("{}\n", text(&part["text"]))),
            "step_finish" => {
                report.add_cost(part["cost"].as_f64());
                // This stands only if no step follows, which is how a rejected permission ends a run.
                report.stopped_by = (part["reason"] == "tool-calls").then(|| Obstacle {
                    fault: None,
                    detail: format!(
                        "the agent stopped without an answer after: {}",
                        report.last_step.as_deref().unwrap_or("a tool call")
                    ),
                });
                if part["reason"] == "length" {
                    report.stopped_by =
                        Some(Obstacle::new(Fault::Limit, "the agent's answer was cut off"));
                }
            }
            _ => {
                let (error, data) = (&event["error"], &event["error"]["data"]);
                let message = data["message"].as_str().unwrap_or(text(&error["name"]));
                report.stopped_by = Some(Obstacle::api(message, data["statusCode"].as_u64()));
            }
        }
    }

    fn signs(&self) -> &'static [Sign] {
        SIGNS
    }
}
