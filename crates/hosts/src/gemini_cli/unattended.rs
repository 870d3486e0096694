//! `gemini -o stream-json` and `-o json`. Neither reports cost.

use serde_json::{Map, Value};
use throughline_runs::ledger::Fault;
use throughline_runs::report::{AgentCli, Obstacle, Place, Report, Sign};

use super::GeminiCli;
use crate::host::Adapter;
use crate::unattended::{step, text};

const SIGNS: &[Sign] = &[
    Sign::stop(Place::WithoutAnswer, "[WARNING] Agent execution blocked", Some(Fault::Blocked)),
    Sign::denial(r#"Error executing tool run_shell_command: Tool "run_shell_command" not found"#),
    Sign::denial(r#"Error executing tool write_file: Tool "write_file" not found"#),
    Sign::denial(r#"Error executing tool replace: Tool "replace" not found"#),
];

/// Without an approval mode these tools are not offered at all.
const WITHHELD_TOOLS: [&str; 3] = ["run_shell_command", "write_file", "replace"];
/// The first field of an object that has no type.
const DOCUMENT: &str = "session_id";
const BLOCKED_BY_HOOK: &str = "Tool execution blocked";

#[derive(Debug)]
pub(super) struct Unattended;

impl AgentCli for Unattended {
    fn program(&self) -> &'static str {
        GeminiCli.about().program
    }

    fn tool_variable(&self) -> &'static str {
        "GEMINI_CLI"
    }

    fn event_kinds(&self) -> &'static [&'static str] {
        &["message", "tool_use", "tool_result", "error", "result", DOCUMENT]
    }

    fn owns_event(&self, kind: &str, event: &Value) -> bool {
        if kind == DOCUMENT {
            return event["stats"]["models"].is_object() || event["error"]["message"].is_string();
        }
        let own_field = match kind {
            "message" => "role",
            "error" => "severity",
            "result" => "stats",
            _ => "tool_id",
        };
        event["timestamp"].is_string() && event.get(own_field).is_some()
    }

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report) {
        let error = &event["error"];
        match kind {
            "message" if event["role"] == "assistant" => report.add_speech(text(&event["content"])),
            DOCUMENT => read_document(event, report),
            "tool_use" => report.last_step = Some(step(&event["tool_name"], &event["parameters"])),
            "tool_result" => read_tool_result(event, report),
            "error" => read_warning(text(&event["message"]), report),
            "result" if event["status"] == "error" => {
                report.stopped_by = Some(Obstacle::api(text(&error["message"]), None));
            }
            "result" if event["stats"]["total_tokens"] == 0 => {
                report.stopped_by = Some(Obstacle::blocked_prompt());
            }
            _ => {}
        }
    }

    fn signs(&self) -> &'static [Sign] {
        SIGNS
    }
}

fn read_tool_result(event: &Value, report: &mut Report) {
    let message = text(&event["error"]["message"]);
    let is_withheld = WITHHELD_TOOLS.iter().any(|tool| text(&event["tool_id"]).starts_with(tool));
    match text(&event["error"]["type"]) {
        "tool_not_registered" if !is_withheld => {}
        "tool_not_registered" | "policy_violation" => {
            report.denial = Some(Obstacle::new(Fault::Permission, message));
        }
        // A hook that refuses a call names another way, and the agent has found one.
        _ if event["status"] == "success" => {
            drop(report.denial.take_if(|denial| denial.detail.starts_with(BLOCKED_BY_HOOK)));
        }
        _ => {}
    }
}

/// "Agent execution blocked" is not among these, because a handoff says it too.
fn read_warning(warning: &str, report: &mut Report) {
    if warning.starts_with("Loop detected") || warning.starts_with("Maximum session turns") {
        report.stopped_by = Some(Obstacle::new(Fault::Limit, warning));
    } else if warning.starts_with("Agent execution stopped") {
        report.stopped_by = Some(Obstacle::new(Fault::Blocked, warning));
    }
}

/// Reads the one object that `-o json` prints.
fn read_document(document: &Value, report: &mut Report) {
    report.add_speech(text(&document["response"]));
    for warning in document["warnings"].as_array().into_iter().flatten() {
        read_warning(text(warning), report);
    }
    if let Some(message) = document["error"]["message"].as_str() {
        report.stopped_by = Some(Obstacle::api(message, document["error"]["code"].as_u64()));
    } else if document["stats"]["models"].as_object().is_some_and(Map::is_empty) {
        report.stopped_by = Some(Obstacle::blocked_prompt());
    }
}
