//! What Claude Code's hooks and our mod send, and what they take in return.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use throughline_base::Origin;
use throughline_checks::Action;

use super::compaction::{self, OwnChoice, Variables};
use super::held::Held;
use super::model::Answered;
use super::transcript::remarks;
use crate::command_hook::{self, Call};
use crate::machine::path_variable;
use crate::model::SYSTEM_PROMPT;
use crate::{Decision, Event, Moment, Reply, cursor};

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    model: Option<String>,
    context_window: Option<ContextWindow>,
    source: Option<String>,
    prompt: Option<String>,
    #[serde(alias = "generation_id")]
    prompt_id: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    permission_mode: Option<String>,
    last_assistant_message: Option<String>,
    #[serde(default)]
    stop_hook_active: bool,
    #[serde(default)]
    session_crons: Vec<Value>,

    // Cursor and VS Code run Claude Code's hooks too, and only they send these.
    conversation_id: Option<String>,
    #[serde(default)]
    workspace_roots: Vec<PathBuf>,
    timestamp: Option<IgnoredAny>,

    // Only the mod sends these.
    project_dir: Option<PathBuf>,
    #[serde(default)]
    variables: Variables,
    trigger: Option<String>,
    answered: Option<Answered>,
    #[serde(default)]
    messages: Vec<Held>,
}

#[derive(Deserialize)]
struct ContextWindow {
    context_window_size: Option<u64>,
    total_input_tokens: Option<u64>,
}

pub(super) fn event(home: &Path, payload: &str) -> Result<Option<Event>> {
    let mut payload: Payload = serde_json::from_str(payload)?;
    let is_guest = payload.conversation_id.is_some() || payload.timestamp.is_some();
    if let Some(name) = cursor::event_in_claude_code(&payload.hook_event_name) {
        name.clone_into(&mut payload.hook_event_name);
    }
    let cwd = payload.cwd.take().filter(|cwd| cwd.is_absolute());
    let folder = cwd.or(payload.workspace_roots.first().cloned());
    let folder = folder.map_or_else(std::env::current_dir, Ok)?;
    let is_from_mod = payload.project_dir.is_some();
    let started_in = payload.project_dir.take().or_else(|| path_variable("CLAUDE_PROJECT_DIR"));
    let window = payload.context_window.as_ref().and_then(|it| it.context_window_size);
    let own_choice = || -> Result<OwnChoice> {
        let in_settings = OwnChoice::in_settings(home, started_in.as_deref())?;
        Ok(OwnChoice::of(&payload.variables).or(in_settings))
    };
    let model = payload.model.as_deref();
    let origin = if payload.agent_id.is_some() { Origin::Agent } else { origin() };
    let actions =
        || actions(&payload.tool_name, &Call { input: &payload.tool_input, folder: &folder });
    let mut host_limit = window.map(compaction::current_threshold);
    let moment = match &*payload.hook_event_name {
        "SessionStart" if payload.source.as_deref() == Some("compact") => {
            Moment::AfterCompaction { room: None }
        }
        "SessionStart" | "SessionEnd" => Moment::Boundary,
        // A headless run may end before its model has answered.
        "model.offer" if origin == Origin::Typed => {
            Moment::OffersModel { answered: payload.answered.map(Answered::into_parts) }
        }
        "SubagentStart" => Moment::SubagentStart,
        "UserPromptSubmit" => Moment::prompt(
            payload.prompt_id,
            &payload.prompt.context("there is no prompt")?,
            origin,
        ),
        "PreToolUse" => Moment::BeforeTool(actions()),
        "PostToolUse" => {
            // A command that runs into its time limit is moved to the background too.
            let has_ended = payload.tool_name != "Monitor"
                && payload.tool_input["run_in_background"] != true
                && payload.tool_response["backgroundTaskId"].is_null()
                && payload.tool_response["interrupted"] != true;
            Moment::AfterTool { actions: actions(), succeeded: has_ended.then_some(true) }
        }
        "PostToolUseFailure" => Moment::AfterTool { actions: actions(), succeeded: Some(false) },
        "Stop" => Moment::Stop {
            output: payload.last_assistant_message,
            was_prolonged: payload.stop_hook_active,
        },
        "turn.start" => {
            let sizings = own_choice()?.sizings_with(model, window.context("there is no window")?);
            Moment::Calibrate(sizings.into())
        }
        "session.precompute" => Moment::Anticipating,
        "session.compact" => {
            let choice = own_choice()?;
            host_limit = window.and_then(|window| choice.sizing(model, window).host_limit);
            Moment::Compacting {
                held: payload.messages.into_iter().map(|held| held.into_message(origin)).collect(),
                reported: payload.context_window.and_then(|it| it.total_input_tokens),
                requested: payload.trigger.as_deref() != Some("auto"),
            }
        }
        _ => return Ok(None),
    };
    let transcript = payload.transcript_path.map(|path| match &payload.agent_id {
        Some(agent) => path.with_extension("").join(format!("subagents/agent-{agent}.jsonl")),
        None => path,
    });
    let transcript = transcript.filter(|path| path.is_file());
    let remarks = match (&moment, &transcript) {
        (Moment::Prompt { .. } | Moment::BeforeTool(_) | Moment::Stop { .. }, Some(path)) => {
            remarks::latest(path, self::origin())
        }
        _ => Vec::new(),
    };
    let mut schedules = payload.session_crons;
    if matches!(&*payload.tool_name, "CronCreate" | "ScheduleWakeup") {
        schedules.push(payload.tool_input);
    }
    let scheduled = schedules.iter().filter_map(|it| Some(it["prompt"].as_str()?.to_owned()));
    // With nobody there, or in this mode, a question becomes a denial that explains nothing.
    let has_dialog = !is_guest
        && self::origin() == Origin::Typed
        && payload.permission_mode.as_deref() != Some("dontAsk");
    let session =
        payload.session_id.or(payload.conversation_id).context("there is no session_id")?;
    Ok(Some(Event {
        subagent: payload.agent_id,
        is_guest,
        is_from_mod,
        has_dialog,
        started_in,
        model: payload.model,
        window,
        host_limit,
        transcript: transcript.map(super::stored),
        remarks,
        scheduled: scheduled.collect(),
        ..Event::new(payload.hook_event_name, session, folder, moment)
    }))
}

fn origin() -> Origin {
    let is_headless = match std::env::var("CLAUDE_CODE_SESSION_ATTENDED") {
        Ok(attended) => attended == "0",
        Err(_) => std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|it| it.starts_with("sdk")),
    };
    if is_headless { Origin::Headless } else { Origin::Typed }
}

fn actions(tool: &str, call: &Call) -> Vec<Action> {
    let action = match tool {
        "Bash" | "Monitor" | "Shell" => call.shell("cwd"),
        "Read" => call.read("file_path"),
        "Grep" => return call.search("path", "glob"),
        "Write" => call.write("file_path", "content"),
        "Edit" => call.edit("file_path", "old_string", "new_string"),
        "NotebookEdit" => call.edit("notebook_path", "old_source", "new_source"),
        "MultiEdit" => {
            let edits = call.input["edits"].as_array().into_iter().flatten();
            let edit = |input| {
                let path = call.path("file_path")?;
                Some(Call { input, ..*call }.edit_of(path, "old_string", "new_string"))
            };
            return edits.filter_map(edit).collect();
        }
        _ => None,
    };
    action.into_iter().collect()
}

pub(super) fn answer(event: &Event, reply: Reply) -> Value {
    let mut answer = match (&event.moment, &reply.decision) {
        (Moment::Calibrate(sizings), Some(Decision::Triggers(triggers))) => {
            let large_first = event.window == Some(sizings[1].window);
            let windows = [sizings[0].window, sizings[1].window];
            let variables = Variables::meeting(windows, [triggers[0], triggers[1]], large_first);
            json!({ "window": variables.window, "percent": variables.percent })
        }
        (_, Some(Decision::HandOff { text, keep })) => json!({ "handoff": text, "keep": keep }),
        (_, Some(Decision::AskModel { call, prompt })) => {
            json!({ "question": { "call": call, "system": SYSTEM_PROMPT, "prompt": prompt } })
        }
        (_, Some(Decision::Postpone)) => json!({ "postpone": true }),
        _ => return command_hook::answer(event, reply),
    };
    answer["systemMessage"] = json!(reply.notice);
    answer
}
