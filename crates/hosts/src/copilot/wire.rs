//! What Copilot CLI's hooks send, and what they take in return.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use throughline_base::Origin;
use throughline_checks::{Action, patch_actions};

use super::transcript::{catch_up, exit_code, final_answer};
use super::{SESSIONS, TRANSCRIPT, typed};
use crate::command_hook::Call;
use crate::event::prompt_in;
use crate::machine::path_variable;
use crate::{Decision, Event, Moment, Reply};

/// All hooks together may add 10 KB to a tool's result, and a brief may follow the handoff.
const HANDOFF_BYTES: usize = 8_000;

#[derive(Deserialize)]
struct Payload {
    /// `SubagentStart` comes without one, and without a `session_id`.
    #[serde(default)]
    hook_event_name: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    parent_agent_id: Option<String>,
    cwd: PathBuf,
    #[serde(default)]
    timestamp: Value,
    prompt: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_result: Value,
    #[serde(default)]
    stop_hook_active: bool,
}

/// Whether an event for a hook of Claude Code's comes from Copilot CLI. The variable alone is
/// also inherited by a Claude Code that Copilot's agent has started.
pub(crate) fn is_sender(payload: &str) -> bool {
    #[derive(Deserialize)]
    struct Dated {
        timestamp: Option<IgnoredAny>,
    }
    std::env::var_os("COPILOT_CLI").is_some()
        && serde_json::from_str(payload).is_ok_and(|it: Dated| it.timestamp.is_some())
}

/// `folder` is Copilot's own.
pub(super) fn event(folder: &Path, payload: &str) -> Result<Option<Event>> {
    let payload: Payload = serde_json::from_str(payload)?;
    // A subagent's events bear its own id as that of the session.
    let session = payload.parent_agent_id.or(payload.session_id);
    let transcript = session.as_ref().map(|id| folder.join(SESSIONS).join(id).join(TRANSCRIPT));
    let current_transcript = || -> Result<Option<&Path>> {
        let moment = Timestamp::deserialize(&payload.timestamp)?;
        Ok(transcript.as_deref().filter(|path| catch_up(path, moment)))
    };
    let actions =
        || actions(&payload.tool_name, &Call { input: &payload.tool_input, folder: &payload.cwd });
    let moment = match &*payload.hook_event_name {
        "UserPromptSubmit" => {
            let sent = payload.prompt.context("there is no prompt")?;
            let (asked, origin) = match payload.agent_id {
                Some(_) => (sent.clone(), Origin::Agent),
                None => typed::behind(folder, &sent),
            };
            Moment::Prompt { id: None, text: prompt_in(&asked), origin, sent }
        }
        "SessionEnd" => Moment::Boundary,
        "PreToolUse" => Moment::BeforeTool(actions()),
        "PostToolUse" => {
            // A command counts as a success of the tool however it ends, and even if it has not.
            let report = payload.tool_result["text_result_for_llm"].as_str().unwrap_or_default();
            let succeeded = match &*payload.tool_name {
                "Bash" => exit_code(report).map(|code| code == 0),
                _ => Some(true),
            };
            Moment::AfterTool { actions: actions(), succeeded }
        }
        "PostToolUseFailure" => Moment::AfterTool { actions: actions(), succeeded: Some(false) },
        // The summary covers the history up to here, so whatever is said from now on outlasts it.
        "PreCompact" => {
            // The handoff that follows is made from the file.
            current_transcript()?;
            Moment::Compacted
        }
        "Stop" if payload.agent_id.is_none() => {
            let output = current_transcript()?.and_then(final_answer);
            Moment::Stop { output, was_prolonged: payload.stop_hook_active }
        }
        _ => return Ok(None),
    };
    let session = session.context("there is no session_id")?;
    let transcript = transcript.filter(|path| path.is_file());
    let can_brief = matches!(
        &*payload.hook_event_name,
        "UserPromptSubmit" | "PostToolUse" | "PostToolUseFailure"
    );
    Ok(Some(Event {
        has_dialog: matches!(moment, Moment::BeforeTool(_)) && typed::is_at_terminal(),
        started_in: path_variable("COPILOT_PROJECT_DIR"),
        handoff_room: can_brief.then_some(HANDOFF_BYTES),
        transcript: transcript.map(|path| super::stored(path, payload.agent_id.clone())),
        subagent: payload.agent_id,
        ..Event::new(payload.hook_event_name, session, payload.cwd, moment)
    }))
}

/// The tools come under Claude Code's names, with arguments of Copilot's own.
fn actions(tool: &str, call: &Call) -> Vec<Action> {
    let action = match (tool, call.input) {
        ("Edit", Value::String(patch)) => return patch_actions(patch, call.folder),
        ("Grep", input) => {
            let places = match &input["paths"] {
                Value::Array(paths) => paths.iter().filter_map(Value::as_str).collect(),
                path => vec![path.as_str().unwrap_or_default()],
            };
            let search = |place| Action::search(&call.folder.join(place), input["glob"].as_str());
            return places.into_iter().flat_map(search).collect();
        }
        ("Bash", _) => call.shell("cwd"),
        ("Read", _) => call.read("path"),
        ("Write", _) => call.write("path", "file_text"),
        ("Edit", _) => call.edit("path", "old_str", "new_str"),
        _ => None,
    };
    action.into_iter().collect()
}

pub(super) fn answer(reply: Reply) -> Value {
    let permission = |decision, reason| json!({ "permissionDecision": decision, "permissionDecisionReason": reason });
    let mut answer = match reply.decision {
        Some(Decision::Deny(reason)) => permission("deny", reason),
        Some(Decision::Ask(question)) => permission("ask", question),
        Some(Decision::Correct(reason)) => json!({ "decision": "block", "reason": reason }),
        _ => json!({}),
    };
    if let Some(brief) = reply.brief {
        answer["additionalContext"] = brief.into();
    }
    answer
}

/// An answer has no field for the user, but such a line ahead of it stays in the timeline.
pub(super) fn progress(notice: &str) -> Value {
    json!({ "type": "progress", "message": notice })
}
