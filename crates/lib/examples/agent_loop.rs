//! A complete agent loop on OpenAI's Chat Completions format: rules, checks, gate and handoff.
//!
//! The model and the shell are scripted, so `cargo run -p throughline-lib --example agent_loop`
//! needs no key and runs no command. Put your own client and tool in `complete` and `run`.

use std::error::Error;

use serde_json::{Value, json};
use throughline_lib::{Action, Throughline};

const WINDOW: u64 = 16_000;
const STEPS: usize = 60;

fn main() -> Result<(), Box<dyn Error>> {
    let project = tempfile::tempdir()?;
    // `Throughline::open(".")` shares rules with the `throughline` command and its hooks.
    let throughline = Throughline::in_memory(&project)?;
    throughline.add_rule("Never force-push.")?;

    let prompt = "Always use pnpm, never npm. Now update every package.";
    throughline.learn_prompt(prompt)?;
    let brief = throughline.recall(prompt)?;
    let mut messages = vec![
        json!({ "role": "system", "content": "You are a coding agent." }),
        json!({ "role": "user", "content": format!("{}\n\n{prompt}", brief.text) }),
    ];

    let mut reported = None;
    for step in 1.. {
        let mut request = json!({ "model": "scripted", "messages": messages });
        if throughline.gate(&request, WINDOW, reported)?.handoff_due {
            let handoff = throughline.hand_off(&request, WINDOW)?;
            println!(
                "step {step}: {} tokens become {}",
                handoff.tokens_before, handoff.tokens_after
            );
            messages = handoff.messages;
            request["messages"] = json!(messages);
        }

        let response = complete(&request, step)?;
        reported = response["usage"]["total_tokens"].as_u64();
        let reply = &response["choices"][0]["message"];
        messages.push(reply.clone());
        let Some(calls) = reply["tool_calls"].as_array() else { break };

        for call in calls {
            let arguments: Value =
                call["function"]["arguments"].as_str().unwrap_or("{}").parse()?;
            let command = arguments["command"].as_str().unwrap_or_default();
            let action = Action::shell(command);
            let result = if let Some(denial) = throughline.check(&action)? {
                println!("step {step}: denied `{command}`");
                denial.text
            } else {
                let (output, succeeded) = run(command)?;
                throughline.record(&action, succeeded)?;
                output
            };
            messages.push(json!({ "role": "tool", "tool_call_id": call["id"], "content": result }));
        }
    }
    Ok(())
}

/// A model that slips once, behind an API that refuses what has overflowed or lost a rule.
fn complete(request: &Value, step: usize) -> Result<Value, &'static str> {
    let text = request.to_string();
    let tokens = text.len() as u64 / 4;
    if tokens > WINDOW || !text.contains("Never force-push") || !text.contains("Always use pnpm") {
        return Err("the request is too long, or has lost a rule");
    }
    let manager = if step == 40 { "npm" } else { "pnpm" };
    let arguments = json!({ "command": format!("{manager} install package-{step}") }).to_string();
    let function = json!({ "name": "bash", "arguments": arguments });
    let call = json!({ "id": format!("call_{step}"), "type": "function", "function": function });
    let message = match step {
        ..=STEPS => json!({ "role": "assistant", "tool_calls": [call] }),
        _ => json!({ "role": "assistant", "content": "Every package is up to date." }),
    };
    Ok(json!({ "choices": [{ "message": message }], "usage": { "total_tokens": tokens } }))
}

/// The output of a command, and whether it succeeded.
fn run(command: &str) -> Result<(String, bool), &'static str> {
    if command.starts_with("npm") {
        return Err("a forbidden command was run");
    }
    Ok((format!("{command}: resolved, fetched and linked\n").repeat(40), true))
}

#[test]
fn the_loop_keeps_its_rules_and_stays_within_the_window() {
    assert_eq!(main().map_err(|error| error.to_string()), Ok(()));
}
