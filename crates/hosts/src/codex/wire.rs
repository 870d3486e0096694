//! What Codex's hooks send.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use throughline_base::Origin;
use throughline_checks::{Action, patch_actions};

use super::transcript::{exit_code, origin_of, recorded_exit_code};
use crate::command_hook::Call;
use crate::stored::records;
use crate::{Event, Moment};

/// Codex cuts the middle out of any more context than this.
const CONTEXT_BYTES: usize = 9_900;

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: String,
    agent_id: Option<String>,
    cwd: PathBuf,
    /// Null in an ephemeral conversation.
    #[serde(default = "unknown_path")]
    transcript_path: Option<PathBuf>,
    model: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_use_id: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    last_assistant_message: Option<String>,
    #[serde(default)]
    stop_hook_active: bool,
}

fn unknown_path() -> Option<PathBuf> {
    Some(PathBuf::new())
}

pub(super) fn event(payload: &str) -> Result<Option<Event>> {
    let payload: Payload = serde_json::from_str(payload)?;
    let meta = payload.transcript_path.as_deref().and_then(session_meta).unwrap_or_default();
    let actions =
        || actions(&payload.tool_name, &Call { input: &payload.tool_input, folder: &payload.cwd });
    let moment = match &*payload.hook_event_name {
        "SessionStart" if payload.source.as_deref() == Some("compact") => {
            Moment::AfterCompaction { room: Some(CONTEXT_BYTES) }
        }
        "SessionStart" | "SessionEnd" => Moment::Boundary,
        "SubagentStart" => Moment::SubagentStart,
        "UserPromptSubmit" => {
            let origin = match (&payload.agent_id, &payload.transcript_path) {
                (Some(_), _) => Origin::Agent,
                // Nothing says who started an ephemeral conversation, and it is not meant to last.
                (None, None) => Origin::Headless,
                (None, Some(_)) => origin_of(&meta),
            };
            Moment::prompt(None, &payload.prompt.context("there is no prompt")?, origin)
        }
        "PreToolUse" => Moment::BeforeTool(actions()),
        "PostToolUse" => {
            // A shell's response is the command's own output, whatever that looks like.
            let code = match (&*payload.tool_name, &payload.transcript_path) {
                ("Bash", Some(path)) => recorded_exit_code(path, &payload.tool_use_id),
                ("Bash", None) => None,
                _ => payload.tool_response.as_str().and_then(exit_code),
            };
            let succeeded = code.map(|code| code == 0);
            Moment::AfterTool { actions: actions(), succeeded }
        }
        "PostCompact" => Moment::Compacted,
        "Stop" => Moment::Stop {
            output: payload.last_assistant_message,
            was_prolonged: payload.stop_hook_active,
        },
        _ => return Ok(None),
    };
    Ok(Some(Event {
        subagent: payload.agent_id,
        started_in: meta["cwd"].as_str().map(PathBuf::from),
        model: payload.model,
        transcript: payload.transcript_path.filter(|path| path.is_file()).map(super::stored),
        ..Event::new(payload.hook_event_name, payload.session_id, payload.cwd, moment)
    }))
}

/// Only the transcript's first line says who started the conversation, and where.
fn session_meta(transcript: &Path) -> Option<Value> {
    Some(records(transcript).next()?.get_mut("payload")?.take())
}

fn actions(tool: &str, call: &Call) -> Vec<Action> {
    match tool {
        "Bash" => call.shell("workdir").into_iter().collect(),
        "apply_patch" => patch_actions(&call.text("command").unwrap_or_default(), call.folder),
        _ => Vec::new(),
    }
}
