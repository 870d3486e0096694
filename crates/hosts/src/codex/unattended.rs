//! `codex exec --json`. It reports neither cost nor denied calls.

use serde_json::Value;
use throughline_runs::ledger::Fault;
use throughline_runs::report::{AgentCli, Obstacle, Place, Report, Sign};

use crate::unattended::text;

const SIGNS: &[Sign] = &[
    Sign::stop(Place::Anywhere, "hook: UserPromptSubmit Blocked", Some(Fault::Blocked)),
    Sign::stop(Place::LastLine, "ERROR: unexpected status", None),
];

#[derive(Debug)]
pub(super) struct Unattended;

impl AgentCli for Unattended {
    fn event_kinds(&self) -> &'static [&'static str] {
        &["turn.started", "item.started", "item.completed", "turn.completed", "turn.failed"]
    }

    fn owns_event(&self, _kind: &str, _event: &Value) -> bool {
        true
    }

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report) {
        let item = &event["item"];
        match (kind, text(&item["type"])) {
            ("turn.started", _) => {
                report.stopped_by = Some(Obstacle {
                    fault: None,
                    detail: "the agent's turn never ended".to_owned(),
                });
            }
            ("turn.failed", _) => {
                report.stopped_by = Some(Obstacle::api(text(&event["error"]["message"]), None));
            }
            ("turn.completed", _) => {
                let was_blocked = event["usage"]["input_tokens"] == 0;
                report.stopped_by = was_blocked.then(Obstacle::blocked_prompt);
            }
            ("item.started", "command_execution") => {
                report.last_step = Some(text(&item["command"]).to_owned());
            }
            ("item.started", "file_change") => {
                report.last_step = Some(format!("edit {}", text(&item["changes"][0]["path"])));
            }
            ("item.completed", "agent_message") => {
                report.add_speech(&format!("{}\n", text(&item["text"])));
            }
            _ => {}
        }
    }

    fn signs(&self) -> &'static [Sign] {
        SIGNS
    }
}
