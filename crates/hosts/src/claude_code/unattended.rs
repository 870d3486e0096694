//! `claude -p`: its output in each format, its transcript, and the arguments that a run adds.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;
use throughline_base::files::entries;
use throughline_runs::ledger::Fault;
use throughline_runs::report::{
    AgentCli, ConversationId, Obstacle, OwnCalls, Place, Report, Sign, is_checkpoint,
};
use uuid::Uuid;

use super::ClaudeCode;
use crate::host::Adapter;
use crate::machine::has_extension;
use crate::unattended::{Refusals, each_record_since, step, text};

const PROMPT_BLOCKED: &str = "UserPromptSubmit operation blocked by hook";
const SIGNS: &[Sign] = &[
    Sign::stop(Place::Anywhere, PROMPT_BLOCKED, Some(Fault::Blocked)),
    Sign::stop(Place::LastLine, "API Error: ", None),
    Sign::stop(Place::LastLine, "Invalid API key", None),
    Sign::stop(Place::LastLine, "Error: Reached max turns", None),
    Sign::stop(Place::LastLine, "Failed to authenticate", None),
    Sign::stop(Place::LastLine, "Not logged in", None),
    Sign::stop(Place::LastLine, "Credit balance is too low", None),
    Sign::stop(Place::LastLine, "Prompt is too long", None),
    Sign::stop(Place::LastLine, "Claude AI usage limit reached", None),
    Sign::stop(Place::LastLine, "You're out of ", Some(Fault::Billing)).holding(" usage"),
    Sign::stop(Place::LastLine, "Your org is out of usage", None),
    Sign::stop(Place::LastLine, "You've hit your ", Some(Fault::Limit)).holding("limit"),
    Sign::stop(Place::LastLine, "You've reached your ", Some(Fault::Limit)).holding("limit"),
    Sign::stop(Place::Anywhere, "You've hit your ", Some(Fault::Limit)).holding("limit · resets"),
    Sign::stop(Place::LastLine, "", Some(Fault::Limit)).holding("limit reached ∙ resets"),
    Sign::stop(Place::LastLine, "", Some(Fault::Limit)).holding("limit reached · resets"),
];

/// With any of these, the conversation's id is not ours to choose.
const CHOOSING_FLAGS: [&str; 6] =
    ["--session-id", "--resume", "--continue", "--from-pr", "--teleport", "--cloud"];

#[derive(Debug)]
pub(super) struct Unattended;

impl AgentCli for Unattended {
    fn program(&self) -> &'static str {
        ClaudeCode.about().program
    }

    fn tool_variable(&self) -> &'static str {
        "CLAUDECODE"
    }

    fn event_kinds(&self) -> &'static [&'static str] {
        &["assistant", "result"]
    }

    fn owns_event(&self, kind: &str, event: &Value) -> bool {
        match kind {
            "result" => event["is_error"].is_boolean(),
            _ => event["message"]["content"].is_array(),
        }
    }

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report) {
        if kind == "assistant" {
            let mut blocks = event["message"]["content"].as_array().into_iter().flatten();
            if let Some(call) = blocks.rfind(|block| block["type"] == "tool_use") {
                report.last_step = Some(step(&call["name"], &call["input"]));
            }
            return;
        }
        // A session that reports more than once gives its running total each time.
        let is_first_of_session = event["result_index"].as_u64().unwrap_or(0) == 0;
        if is_first_of_session {
            report.add_cost(event["total_cost_usd"].as_f64());
        } else if let Some(total) = event["total_cost_usd"].as_f64() {
            report.cost_usd = Some(report.cost_usd.unwrap_or(0.0).max(total));
        }
        report.stopped_by = obstacle(event);
        if report.stopped_by.is_none() {
            report.add_speech(&format!("{}\n", text(&event["result"])));
        }
        let denials = event["permission_denials"].as_array().into_iter().flatten();
        let mut calls = denials.map(|denied| step(&denied["tool_name"], &denied["tool_input"]));
        if let Some(call) = calls.find(|call| !is_checkpoint(call)) {
            report.denial = Some(Obstacle::denied(&call));
        }
    }

    fn signs(&self) -> &'static [Sign] {
        SIGNS
    }

    fn read_transcript(&self, conversation: &ConversationId, since: Timestamp) -> Report {
        let Some(path) = conversation.transcript.clone().or_else(|| find(&conversation.id)) else {
            return Report::default();
        };
        let mut report = read_records(&path, since);
        let subagents = entries(&path.with_extension("").join("subagents"));
        for path in subagents.iter().filter(|path| has_extension(path, "jsonl")) {
            report.denial = report.denial.or_else(|| read_records(path, since).denial);
        }
        report
    }

    fn adapt(&self, arguments: &mut Vec<OsString>, calls: &OwnCalls) -> Option<String> {
        let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        let has = |long: &[&str], short: &[char]| {
            arguments[..end].iter().filter_map(|word| word.to_str()?.split('=').next()).any(
                |flag| {
                    let letters =
                        flag.strip_prefix('-').filter(|it| it.chars().all(char::is_alphabetic));
                    long.contains(&flag) || letters.is_some_and(|letters| letters.contains(short))
                },
            )
        };
        if !has(&["--print"], &['p']) {
            return None;
        }
        let id = (!has(&CHOOSING_FLAGS, &['r', 'c'])).then(|| Uuid::new_v4().to_string());
        // A rule has no way to quote these, and one with a wildcard would allow more than the call.
        let is_literal = |call: &&String| !call.contains(['*', '(', ')', '\\']);
        let exact = calls.exact.iter().filter(is_literal).map(|call| format!("Bash({call})"));
        let prefixes =
            calls.prefixes.iter().filter(is_literal).map(|call| format!("Bash({call}:*)"));
        let added = prefixes.chain(exact).map(|rule| format!("--allowedTools={rule}"));
        let added = added.chain(id.iter().map(|id| format!("--session-id={id}")));
        arguments.splice(end..end, added.map(OsString::from));
        id
    }
}

fn find(id: &str) -> Option<PathBuf> {
    let projects = entries(&ClaudeCode.folder(&std::env::home_dir()?).join("projects"));
    projects.iter().map(|folder| folder.join(format!("{id}.jsonl"))).find(|path| path.is_file())
}

fn read_records(path: &Path, since: Timestamp) -> Report {
    let (mut calls, mut refusals, mut stopped_by) = (HashMap::new(), Refusals::default(), None);
    let mut speech = String::new();
    each_record_since(path, since, |record| {
        let blocks = record["message"]["content"].as_array().into_iter().flatten();
        match text(&record["type"]) {
            "assistant" if record["isApiErrorMessage"] == true => {
                let message: String = blocks.map(|block| text(&block["text"])).collect();
                stopped_by = Some(Obstacle::api(&message, record["apiErrorStatus"].as_u64()));
            }
            "assistant" => {
                stopped_by = None;
                speech = blocks.clone().map(|block| text(&block["text"])).collect();
                for call in blocks.filter(|block| block["type"] == "tool_use") {
                    calls.insert(text(&call["id"]).to_owned(), step(&call["name"], &call["input"]));
                }
            }
            "user" => {
                let decision = &record["permissionDecision"];
                let is_refused =
                    record["toolDenialKind"].is_string() || decision["decision"] == "reject";
                for call in blocks.filter_map(|result| calls.remove(text(&result["tool_use_id"]))) {
                    if !is_refused {
                        refusals.went_through(&call);
                    } else if decision["source"] == "hook" {
                        refusals.add(call.clone(), Obstacle::blocked(&call));
                    } else {
                        refusals.add(call.clone(), Obstacle::denied(&call));
                    }
                }
            }
            "system" if text(&record["content"]).starts_with(PROMPT_BLOCKED) => {
                stopped_by = Some(Obstacle::blocked_prompt());
            }
            "attachment" if record["attachment"]["type"] == "hook_stopped_continuation" => {
                stopped_by = Some(stopped_by_hook());
            }
            _ => {}
        }
    });
    Report { stopped_by, denial: refusals.first(), speech, ..Report::default() }
}

fn stopped_by_hook() -> Obstacle {
    Obstacle::new(Fault::Blocked, "a hook stopped the agent")
}

/// `subtype` is `success` even after an API error, so it is the last thing to go by.
fn obstacle(result: &Value) -> Option<Obstacle> {
    let message = result["result"]
        .as_str()
        .or(result["errors"][0].as_str())
        .unwrap_or(text(&result["subtype"]));
    Some(match (text(&result["terminal_reason"]), text(&result["subtype"])) {
        ("max_turns" | "budget_exhausted", _) | (_, "error_max_turns" | "error_max_budget_usd") => {
            Obstacle::new(Fault::Limit, message)
        }
        ("blocking_limit", _) => Obstacle::new(Fault::ContextFull, message),
        ("hook_stopped", _) => stopped_by_hook(),
        _ if result["is_error"] == true => {
            Obstacle::api(message, result["api_error_status"].as_u64())
        }
        _ if result["num_turns"] == 0 => Obstacle::blocked_prompt(),
        _ => return None,
    })
}
