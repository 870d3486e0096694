//! What Gemini CLI's hooks send, and what they take in return.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::{Digest, Origin};
use throughline_checks::Action;

use super::transcript::{SUMMARY_TAG, reports_failure};
use crate::command_hook::Call;
use crate::{Decision, Event, Moment, Reply};

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: String,
    cwd: PathBuf,
    transcript_path: Option<PathBuf>,
    prompt: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    llm_request: Option<Request>,
    #[serde(default)]
    stop_hook_active: bool,
}

#[derive(Deserialize)]
struct Request {
    model: Option<String>,
    #[serde(default)]
    messages: Vec<Value>,
}

pub(super) fn event(home: &Path, payload: &str) -> Result<Option<Event>> {
    let payload: Payload = serde_json::from_str(payload)?;
    let transcript = payload.transcript_path.filter(|path| path.is_file()).map(super::stored);
    let actions =
        || actions(&payload.tool_name, &Call { input: &payload.tool_input, folder: &payload.cwd });
    let mut sizing = None;
    let moment = match &*payload.hook_event_name {
        // Nothing tells a headless prompt from a typed one.
        "BeforeAgent" => {
            Moment::prompt(None, &payload.prompt.context("there is no prompt")?, Origin::Typed)
        }
        "BeforeTool" => Moment::BeforeTool(actions()),
        "AfterTool" => {
            let response = &payload.tool_response;
            let failed = !response["error"].is_null()
                || response["llmContent"].as_str().is_some_and(reports_failure);
            let has_ended = payload.tool_input["is_background"] != true;
            Moment::AfterTool { actions: actions(), succeeded: has_ended.then_some(!failed) }
        }
        "BeforeModel" => {
            let request = payload.llm_request.context("there is no llm_request")?;
            sizing = Some(super::sizing(home, &payload.cwd, request.model.as_deref())?);
            let mut texts = request.messages.iter().take(2).filter_map(|it| it["content"].as_str());
            let summary = texts.find(|text| text.contains(SUMMARY_TAG));
            let summary = summary.map(|text| Digest::of([text]).id(12));
            Moment::BeforeStep { fill: None, latest_reply: None, summary }
        }
        // `prompt_response` repeats parts of the answer, so it is read from the transcript.
        "AfterAgent" => Moment::Stop {
            output: transcript.as_ref().and_then(|it| super::transcript::last_answer(&it.path)),
            was_prolonged: payload.stop_hook_active,
        },
        _ => return Ok(None),
    };
    Ok(Some(Event {
        window: sizing.as_ref().map(|sizing| sizing.window),
        host_limit: sizing.as_ref().and_then(|sizing| sizing.host_limit),
        model: sizing.and_then(|sizing| sizing.model),
        // Each tool call is followed by a step, which is metered.
        transcript: transcript.filter(|_| !matches!(moment, Moment::AfterTool { .. })),
        ..Event::new(payload.hook_event_name, payload.session_id, payload.cwd, moment)
    }))
}

fn actions(tool: &str, call: &Call) -> Vec<Action> {
    let action = match tool {
        "run_shell_command" => call.shell("dir_path"),
        "read_file" => call.read("file_path"),
        "write_file" => call.write("file_path", "content"),
        "replace" => call.edit("file_path", "old_string", "new_string"),
        _ => None,
    };
    action.into_iter().collect()
}

pub(super) fn answer(reply: Reply) -> Value {
    let deny = |reason: &str| json!({ "decision": "deny", "reason": reason });
    let mut answer = match &reply.decision {
        // At the end of a turn, the reason becomes the next prompt.
        Some(Decision::Deny(text) | Decision::Correct(text)) => deny(text),
        Some(Decision::HandOff { text, .. }) => {
            let mut answer = deny(text);
            answer["hookSpecificOutput"]["clearContext"] = json!(true);
            answer
        }
        Some(Decision::Pause) => {
            let content = json!({ "role": "model", "parts": ["Handing off."] });
            let mut answer = deny("throughline hands off at the gate");
            answer["hookSpecificOutput"]["llm_response"] =
                json!({ "candidates": [{ "content": content, "finishReason": "STOP" }] });
            answer
        }
        _ => json!({}),
    };
    if let Some(brief) = reply.brief {
        answer["hookSpecificOutput"]["additionalContext"] = brief.into();
    }
    if let Some(notice) = reply.notice {
        answer["systemMessage"] = notice.into();
    }
    answer
}
