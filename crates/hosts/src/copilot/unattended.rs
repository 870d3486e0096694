//! `copilot -p`, whose JSON output has the events of its transcript. It exits 0 after a denial, and
//! reports no cost in money.

use std::collections::HashMap;
use std::ffi::OsString;

use jiff::Timestamp;
use serde_json::Value;
use throughline_runs::report::{
    AgentCli, ConversationId, Obstacle, OwnCalls, Report, Sign, is_checkpoint,
};
use uuid::Uuid;

use super::{Copilot, SESSIONS, TRANSCRIPT};
use crate::host::Adapter;
use crate::unattended::{Refusals, each_record_since, step, text};

const SIGNS: &[Sign] = &[Sign::denial("└ Permission denied because no interactive user")];
const HOOK_DENIAL: &str = "Denied by preToolUse hook";
/// With any of these, the conversation's id is not ours to choose.
const CHOOSING_FLAGS: [&str; 5] = ["--session-id", "--resume", "-r", "--continue", "--connect"];

#[derive(Debug)]
pub(super) struct Unattended;

impl AgentCli for Unattended {
    fn program(&self) -> &'static str {
        Copilot.about().program
    }

    fn tool_variable(&self) -> &'static str {
        "COPILOT_CLI"
    }

    fn event_kinds(&self) -> &'static [&'static str] {
        &[
            "assistant.message",
            "tool.execution_start",
            "tool.execution_complete",
            "session.warning",
            "session.error",
        ]
    }

    fn owns_event(&self, _kind: &str, event: &Value) -> bool {
        event["data"].is_object()
    }

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report) {
        let data = &event["data"];
        note_stop(event, &mut report.stopped_by);
        match kind {
            "assistant.message" if event["agentId"].is_null() && data["content"] != "" => {
                report.add_speech(&format!("{}\n", text(&data["content"])));
            }
            "tool.execution_start" => {
                report.last_step = Some(step(&data["toolName"], &data["arguments"]));
            }
            "tool.execution_complete" => {
                let call = report.last_step.as_deref().unwrap_or("a tool call");
                if report.denial.is_none() && !is_checkpoint(call) {
                    report.denial = refusal(data, call);
                }
            }
            _ => {}
        }
    }

    fn signs(&self) -> &'static [Sign] {
        SIGNS
    }

    fn read_transcript(&self, conversation: &ConversationId, since: Timestamp) -> Report {
        let usual = std::env::home_dir().map(|home| {
            Copilot.folder(&home).join(SESSIONS).join(&conversation.id).join(TRANSCRIPT)
        });
        let Some(path) = conversation.transcript.clone().or(usual) else {
            return Report::default();
        };
        let (mut calls, mut refusals, mut stopped_by) = (HashMap::new(), Refusals::default(), None);
        each_record_since(&path, since, |event| {
            let (data, id) = (&event["data"], text(&event["data"]["toolCallId"]));
            note_stop(event, &mut stopped_by);
            if event["type"] == "tool.execution_start" {
                calls.insert(id.to_owned(), step(&data["toolName"], &data["arguments"]));
            } else if event["type"] == "tool.execution_complete"
                && let Some(call) = calls.remove(id)
            {
                match refusal(data, &call) {
                    Some(obstacle) => refusals.add(call, obstacle),
                    None => refusals.went_through(&call),
                }
            }
        });
        Report { stopped_by, denial: refusals.first(), ..Report::default() }
    }

    /// It allows a program whole or not at all, so the run's calls are left to the user to allow.
    fn adapt(&self, arguments: &mut Vec<OsString>, _calls: &OwnCalls) -> Option<String> {
        let has = |flags: &[&str]| {
            let mut given = arguments.iter().filter_map(|word| word.to_str()?.split('=').next());
            given.any(|flag| flags.contains(&flag))
        };
        if !has(&["-p", "--prompt"]) || has(&CHOOSING_FLAGS) {
            return None;
        }
        let id = Uuid::new_v4().to_string();
        arguments.push(format!("--session-id={id}").into());
        Some(id)
    }
}

fn note_stop(event: &Value, stopped_by: &mut Option<Obstacle>) {
    let data = &event["data"];
    *stopped_by = match text(&event["type"]) {
        _ if !event["agentId"].is_null() => return,
        // An error that a reply follows was survived.
        "assistant.message" => None,
        "session.error" => Some(Obstacle::api(text(&data["message"]), data["statusCode"].as_u64())),
        "session.warning" if data["warningType"] == "policy_blocked" => {
            Some(Obstacle::blocked_prompt())
        }
        _ => return,
    };
}

fn refusal(result: &Value, call: &str) -> Option<Obstacle> {
    let error = &result["error"];
    let is_by_hook = text(&error["message"]).starts_with(HOOK_DENIAL);
    (error["code"] == "denied")
        .then(|| if is_by_hook { Obstacle::blocked(call) } else { Obstacle::denied(call) })
}
