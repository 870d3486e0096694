//! `codex exec`. Its output has no cost, and only its transcript shows the calls that were refused.

use std::collections::HashMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;
use throughline_runs::ledger::Fault;
use throughline_runs::report::{AgentCli, ConversationId, Obstacle, Place, Report, Sign};

use super::transcript::exit_code;
use super::{Codex, session_files};
use crate::host::Adapter;
use crate::unattended::{Refusals, each_record_since, text};

const SIGNS: &[Sign] = &[
    Sign::stop(Place::Anywhere, "hook: UserPromptSubmit Blocked", Some(Fault::Blocked)),
    Sign::stop(Place::LastLine, "ERROR: unexpected status", None),
    Sign::stop(Place::Anywhere, "ERROR: You've hit your usage limit", Some(Fault::Limit)),
    Sign::denial("").holding("codex_core::tools::router: error=patch rejected"),
];

/// What a command is told when the sandbox stops it from writing, on Linux and on macOS.
const WRITE_ERRORS: [&str; 2] = ["read-only file system", "operation not permitted"];
/// The same for the network.
const NETWORK_ERRORS: [&str; 7] = [
    "could not resolve host",
    "failed to connect",
    "temporary failure in name resolution",
    "nodename nor servname",
    "network is unreachable",
    "eai_again",
    "enotfound",
];

#[derive(Debug)]
pub(super) struct Unattended;

impl AgentCli for Unattended {
    fn program(&self) -> &'static str {
        Codex.about().program
    }

    fn tool_variable(&self) -> &'static str {
        "CODEX_THREAD_ID"
    }

    fn event_kinds(&self) -> &'static [&'static str] {
        &[
            "thread.started",
            "turn.started",
            "item.started",
            "item.completed",
            "turn.completed",
            "turn.failed",
        ]
    }

    fn owns_event(&self, _kind: &str, _event: &Value) -> bool {
        true
    }

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report) {
        let item = &event["item"];
        match (kind, text(&item["type"])) {
            ("thread.started", _) => {
                report.conversations.push(self.conversation(text(&event["thread_id"])));
            }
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

    fn read_tail(&self, tail: &str, report: &mut Report) {
        let headers = tail.split("OpenAI Codex v").skip(1);
        let ids = headers
            .filter_map(|rest| rest.lines().find_map(|line| line.strip_prefix("session id: ")));
        report.conversations.extend(ids.map(|id| self.conversation(id)));
    }

    fn read_transcript(&self, conversation: &ConversationId, since: Timestamp) -> Report {
        let Some(path) = conversation.transcript.clone().or_else(|| find(&conversation.id)) else {
            return Report::default();
        };
        let (mut calls, mut refusals, mut stopped_by) = (HashMap::new(), Refusals::default(), None);
        let mut sandbox = Sandbox::default();
        each_record_since(&path, since, |record| {
            let payload = &record["payload"];
            match (text(&record["type"]), text(&payload["type"])) {
                ("turn_context", _) => sandbox = Sandbox::of(&payload["sandbox_policy"]),
                (_, "function_call" | "custom_tool_call") => {
                    calls.insert(text(&payload["call_id"]).to_owned(), describe(payload));
                }
                (_, "function_call_output" | "custom_tool_call_output") => {
                    let call = calls.remove(text(&payload["call_id"])).unwrap_or_default();
                    match parts(&payload["output"]).find_map(|part| sandbox.refusal(&call, part)) {
                        Some(obstacle) => refusals.add(call, obstacle),
                        None => refusals.went_through(&call),
                    }
                }
                (_, "task_complete") => {
                    stopped_by =
                        payload["error"]["message"].as_str().map(|it| Obstacle::api(it, None));
                }
                _ => {}
            }
        });
        Report { stopped_by, denial: refusals.first(), ..Report::default() }
    }
}

impl Unattended {
    fn conversation(&self, id: &str) -> ConversationId {
        ConversationId { program: self.program().to_owned(), id: id.to_owned(), transcript: None }
    }
}

/// What a turn's commands are kept from. Codex does not record that it has stopped one, so that is
/// read from the command's own errors.
#[derive(Clone, Copy, Default)]
struct Sandbox {
    limits_writing: bool,
    limits_network: bool,
}

impl Sandbox {
    fn of(policy: &Value) -> Self {
        let limits_writing = matches!(text(&policy["type"]), "read-only" | "workspace-write");
        Self { limits_writing, limits_network: limits_writing && policy["network_access"] != true }
    }

    fn refusal(self, call: &str, result: &str) -> Option<Obstacle> {
        let message = result.strip_prefix("Script error:\n").unwrap_or(result);
        if message.lines().next()?.contains(" blocked by PreToolUse hook") {
            return Some(Obstacle::blocked(call));
        }
        // A script in code mode gets each command's result as JSON.
        let json = serde_json::from_str::<Value>(result).unwrap_or_default();
        let code = json["exit_code"].as_i64().or_else(|| exit_code(result));
        let output = json["output"].as_str().unwrap_or(result).to_lowercase();
        let has_failed = code.is_some_and(|code| code != 0);
        let shows = |line: &str, errors: &[&str]| errors.iter().any(|error| line.contains(error));
        let was_stopped = |line: &str| {
            // A shell goes on after a redirection that it could not open.
            let is_from_shell = line
                .split_once(':')
                .is_some_and(|(name, _)| name.ends_with("sh") && !name.contains(['.', ' ']));
            !line.contains("the checkpoint was not saved")
                && ((self.limits_writing
                    && (has_failed || is_from_shell)
                    && shows(line, &WRITE_ERRORS))
                    || (self.limits_network && has_failed && shows(line, &NETWORK_ERRORS)))
        };
        (message.starts_with("patch rejected") || output.lines().any(was_stopped))
            .then(|| Obstacle::new(Fault::Permission, format!("the sandbox stopped: {call}")))
    }
}

/// A result is text, or a list of texts.
fn parts(output: &Value) -> impl Iterator<Item = &str> {
    let listed = output.as_array().into_iter().flatten().map(|part| text(&part["text"]));
    output.as_str().into_iter().chain(listed)
}

fn describe(call: &Value) -> String {
    let arguments = serde_json::from_str::<Value>(text(&call["arguments"])).unwrap_or_default();
    let input = call["input"].as_str();
    let patched = input.and_then(|it| {
        it.lines().find_map(|line| line.strip_prefix("*** ")?.split_once(" File: "))
    });
    match (arguments["cmd"].as_str(), patched) {
        (Some(command), _) => command.to_owned(),
        (None, Some((_, path))) => format!("edit {path}"),
        (None, None) => input.unwrap_or(text(&call["name"])).to_owned(),
    }
}

fn find(id: &str) -> Option<PathBuf> {
    let paths = session_files(&Codex.folder(&std::env::home_dir()?));
    let ending = format!("-{id}.jsonl");
    paths.into_iter().find(|path| path.to_string_lossy().ends_with(&ending))
}
