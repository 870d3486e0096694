//! `codex exec --json`. It reports neither cost nor denied calls.

use serde_json::Value;

use super::{Host, Obstacle, Report, text};

pub(super) const HOST: Host = Host {
    events: &["turn.started", "item.started", "item.completed", "turn.completed", "turn.failed"],
    owns: |_, _| true,
    read,
};

fn read(kind: &str, event: &Value, report: &mut Report) {
    let item = &event["item"];
    match (kind, text(&item["type"])) {
        ("turn.started", _) => {
            report.stopped_by =
                Some(Obstacle { fault: None, detail: "the agent's turn never ended".to_owned() });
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
