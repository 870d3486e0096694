//! What Gemini CLI's hooks send, and what they take in return.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_base::{BRIEF_MARK, Digest, Origin};
use throughline_checks::Action;
use throughline_context::{Block, Message};

use super::policy;
use super::transcript::{SUMMARY_TAG, latest_step, reports_failure};
use super::typed::{TypedLines, is_headless, without_attachments};
use crate::command_hook::Call;
use crate::event::prompt_in;
use crate::{Decision, Event, Moment, Reply};

/// What stands in for the model's reply when a turn is ended for a handoff.
const PAUSE: &str = "(throughline hands off here)";

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: String,
    cwd: PathBuf,
    transcript_path: Option<PathBuf>,
    timestamp: Option<Timestamp>,
    prompt: Option<String>,
    #[serde(default)]
    prompt_response: String,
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
    let transcript =
        payload.transcript_path.clone().filter(|path| path.is_file()).map(super::stored);
    let actions =
        || actions(&payload.tool_name, &Call { input: &payload.tool_input, folder: &payload.cwd });
    let latest_step = || transcript.as_ref().map(|it| latest_step(&it.path)).unwrap_or_default();
    let mut sizing = None;
    let moment = match &*payload.hook_event_name {
        "BeforeAgent" => {
            let sent = payload.prompt.context("there is no prompt")?;
            let now = payload.timestamp.unwrap_or_else(Timestamp::now);
            let (asked, origin) =
                match payload.transcript_path.as_deref().and_then(TypedLines::beside) {
                    // At the end of a turn, a hook's own text comes back as the prompt.
                    Some(typed) if !sent.starts_with(BRIEF_MARK) => {
                        typed.behind(&sent, &payload.session_id, now)
                    }
                    _ => (without_attachments(&sent).to_owned(), Origin::Typed),
                };
            Moment::Prompt { id: None, text: prompt_in(&asked), origin, sent }
        }
        "SessionStart" | "SessionEnd" => Moment::Boundary,
        "BeforeTool" => Moment::BeforeTool(actions()),
        "AfterTool" => {
            let response = &payload.tool_response;
            let failed = !response["error"].is_null()
                || response["llmContent"].as_str().is_some_and(reports_failure);
            let has_ended = payload.tool_input["is_background"] != true
                && !response["llmContent"].as_str().is_some_and(was_cut_short);
            Moment::AfterTool { actions: actions(), succeeded: has_ended.then_some(!failed) }
        }
        // While a call is open, any request is a subagent's.
        "BeforeModel" if has_open_call(&latest_step()) => return Ok(None),
        "BeforeModel" => {
            let request = payload.llm_request.context("there is no llm_request")?;
            sizing = Some(super::sizing(home, &payload.cwd, request.model.as_deref())?);
            let mut texts = request.messages.iter().take(2).filter_map(|it| it["content"].as_str());
            let summary = texts.find(|text| text.contains(SUMMARY_TAG));
            let summary = summary.map(|text| Digest::of([text]).id(12));
            Moment::BeforeStep { fill: None, latest_reply: None, summary }
        }
        "AfterAgent" if payload.prompt_response.trim_end().ends_with(PAUSE) => Moment::Paused,
        // `prompt_response` repeats parts of the answer, so it is read from the transcript.
        "AfterAgent" => Moment::Stop {
            output: latest_step().pop().and_then(answer_in),
            was_prolonged: payload.stop_hook_active,
        },
        _ => return Ok(None),
    };
    // A headless run would wait for an answer for ever.
    let has_dialog = matches!(moment, Moment::BeforeTool(_))
        && (payload.transcript_path.as_deref().and_then(TypedLines::beside))
            .is_some_and(|typed| typed.has_session(&payload.session_id))
        && !is_headless()
        && !policy::may_deny(home, &payload.cwd, &payload.tool_name);
    Ok(Some(Event {
        has_dialog,
        window: sizing.as_ref().map(|sizing| sizing.window),
        host_limit: sizing.as_ref().and_then(|sizing| sizing.host_limit),
        model: sizing.and_then(|sizing| sizing.model),
        // Each tool call is followed by a step, which is metered.
        transcript: if matches!(moment, Moment::AfterTool { .. }) { None } else { transcript },
        ..Event::new(payload.hook_event_name, payload.session_id, payload.cwd, moment)
    }))
}

/// Such a report has no exit code, which otherwise means success.
fn was_cut_short(report: &str) -> bool {
    let first = report.trim_start_matches("<untrusted_context>").trim_start();
    first.starts_with("Command ")
}

fn has_open_call(step: &[Message]) -> bool {
    step.iter().flat_map(Message::calls).count() > step.iter().flat_map(Message::results).count()
        && step.last().is_some_and(|last| last.prompts().next().is_none())
}

fn answer_in(message: Message) -> Option<String> {
    message.blocks.into_iter().find_map(|block| match block {
        Block::Text(text) => Some(text),
        _ => None,
    })
}

fn actions(tool: &str, call: &Call) -> Vec<Action> {
    let action = match tool {
        "run_shell_command" => call.shell("dir_path"),
        "read_file" => call.read("file_path"),
        // Older releases call the filter `include`.
        "grep_search" if call.input["include"].is_string() => {
            return call.search("dir_path", "include");
        }
        "grep_search" => return call.search("dir_path", "include_pattern"),
        "read_many_files" => {
            let globs = call.input["include"].as_array().into_iter().flatten();
            return globs.flat_map(|glob| Action::search(call.folder, glob.as_str())).collect();
        }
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
        Some(Decision::Ask(question)) => json!({ "decision": "ask", "systemMessage": question }),
        Some(Decision::HandOff { text, .. }) => {
            let mut answer = deny(text);
            answer["hookSpecificOutput"]["clearContext"] = json!(true);
            answer
        }
        Some(Decision::Pause) => {
            let content = json!({ "role": "model", "parts": [PAUSE] });
            let mut answer = deny(PAUSE);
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
        let question = answer["systemMessage"].as_str().map(|text| format!("\n{text}"));
        answer["systemMessage"] = (notice + &question.unwrap_or_default()).into();
    }
    answer
}
