//! What our OpenCode plugin sends, and what it takes in return.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use throughline_checks::{Action, patch_actions};

use super::history;
use super::message::{SessionInfo, WithParts};
use crate::command_hook::Call;
use crate::transcript::Fill;
use crate::{Decision, Event, Moment, Reply};

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session: SessionInfo,
    /// The session that the user is in, which for a subagent is an ancestor.
    root_session: String,
    model: Option<String>,
    window: Option<u64>,
    /// The new prompt, or before a step the messages from the last reply that has usage.
    #[serde(default)]
    messages: Vec<WithParts>,
    #[serde(default)]
    tool: String,
    #[serde(default)]
    args: Value,
    exit: Option<i64>,
    text: Option<String>,
}

pub(super) fn event(database: &Path, payload: &str) -> Result<Option<Event>> {
    let payload: Payload = serde_json::from_str(payload)?;
    let (origin, session) = (payload.session.origin(), payload.session);
    let actions =
        || actions(&payload.tool, &Call { input: &payload.args, folder: &session.directory });
    let moment = match &*payload.hook_event_name {
        "chat.message" => {
            let message = payload.messages.first().context("there is no message")?;
            Moment::prompt(message.id(), &message.prompt(origin), origin)
        }
        "session.created" | "dispose" => Moment::Boundary,
        "tool.execute.before" => Moment::BeforeTool(actions()),
        "tool.execute.after" => {
            // A command that timed out has no exit code. Other tools that fail fire no hook.
            let succeeded = Some(payload.tool != "bash" || payload.exit == Some(0));
            Moment::AfterTool { actions: actions(), succeeded }
        }
        "chat.messages.transform" => {
            let mut fill = Fill::default();
            payload.messages.iter().for_each(|it| it.emit(origin, &mut |entry| fill.record(entry)));
            let latest_reply =
                payload.messages.iter().rfind(|it| it.is_reply()).and_then(WithParts::id);
            Moment::BeforeStep { fill: Some(fill), latest_reply, summary: None }
        }
        "session.compacting" => Moment::Compacted,
        "summary.complete" => Moment::AfterCompaction { room: None },
        // Nothing can send OpenCode back to work.
        "text.complete" => Moment::Stop { output: payload.text, was_prolonged: true },
        _ => return Ok(None),
    };
    Ok(Some(Event {
        transcript: matches!(moment, Moment::BeforeStep { .. })
            .then(|| history::session(database, session.id.clone())),
        subagent: session.parent.map(|_| session.id),
        model: payload.model,
        window: payload.window.filter(|window| *window > 0),
        ..Event::new(payload.hook_event_name, payload.root_session, session.directory, moment)
    }))
}

fn actions(tool: &str, call: &Call) -> Vec<Action> {
    let action = match tool {
        "bash" => call.shell("workdir"),
        "read" => call.read("filePath"),
        "grep" => return call.search("path", "include"),
        "write" => call.write("filePath", "content"),
        "edit" => call.edit("filePath", "oldString", "newString"),
        "apply_patch" => {
            return patch_actions(&call.text("patchText").unwrap_or_default(), call.folder);
        }
        _ => None,
    };
    action.into_iter().collect()
}

pub(super) fn answer(reply: Reply) -> Value {
    let mut answer = match reply.decision {
        Some(Decision::Deny(reason)) => json!({ "deny": reason }),
        Some(Decision::Cut { text, through }) => {
            json!({ "cut": { "text": text, "through": through } })
        }
        _ => json!({}),
    };
    answer["brief"] = json!(reply.brief);
    answer["notice"] = json!(reply.notice);
    answer
}
