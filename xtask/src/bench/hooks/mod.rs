//! Hooks as whole processes, side by side with `cat` of the same payload .

mod project;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use self::project::Project;
use super::history::History;
use super::measure::{median_ms, peak_mb, time};
use crate::workspace::{self, Profile, sealed};

/// Prompts in one conversation. The first has the most to deliver.
const CONVERSATION_LENGTH: usize = 40;

/// The targets: how many times as long as `cat` a hook may take, and how much memory.
const TOOL_TIMES_CAT: f64 = 4.0;
const PROMPT_TIMES_CAT: f64 = 8.0;
const MOST_MB: f64 = 20.0;
/// With ten times the data. What is above 1 allows for noise.
const MOST_SLOWDOWN: f64 = 1.2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How often each hook is run
    #[arg(long, default_value_t = Self::default().rounds)]
    rounds: usize,
    /// Keep the generated projects in this folder, for profiling
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Take the prompts from this file of JSON Lines, each with a `text` [default: generated ones]
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
}

impl Default for Args {
    fn default() -> Self {
        Self { rounds: 200, keep: None, prompts: None }
    }
}

/// A hook to time, and how to make its payload for a round.
type Case = (&'static str, fn(&mut History, usize) -> Value);

const CASES: &[Case] = &[
    ("Before a shell call", |_, _| {
        tool("PreToolUse", "Bash", json!({ "command": "cargo test -q && git status --short" }))
    }),
    ("Before an edit", |history, _| {
        tool("PreToolUse", "Write", json!({ "file_path": "src/app.ts", "content": history.task() }))
    }),
    ("After a shell call", |_, _| {
        tool("PostToolUse", "Bash", json!({ "command": "cargo test -q" }))
    }),
    ("After a first read", |_, round| {
        tool("PostToolUse", "Read", json!({ "file_path": format!("src/billing/{round}.ts") }))
    }),
    (
        "Prompt",
        |history, _| json!({ "hook_event_name": "UserPromptSubmit", "prompt": history.task() }),
    ),
    (
        "Prompt with a new rule",
        |history, _| json!({ "hook_event_name": "UserPromptSubmit", "prompt": history.rule() }),
    ),
];

fn tool(event: &str, name: &str, input: Value) -> Value {
    json!({ "hook_event_name": event, "tool_name": name, "tool_input": input, "tool_use_id": "call" })
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let binary = workspace::binary(Profile::Release)?;
    let scratch = tempfile::tempdir()?;
    let folder = args.keep.as_deref().unwrap_or(scratch.path());
    let mut history = History::new(2);
    if let Some(file) = &args.prompts {
        history = history.with_prompts(file)?;
    }
    let small = Project::generate(&binary, folder.join("small"), &history, 1)?;
    let large = Project::generate(&binary, folder.join("large"), &history, 10)?;

    println!("\n| Hook | Median | × `cat` | Target | Peak memory | Ten times the data | Targets |");
    println!("|---|---|---|---|---|---|---|");
    for (name, payload) in CASES {
        let mut times = [Vec::new(), Vec::new(), Vec::new()];
        for round in 0..args.rounds {
            let payload = payload(&mut history, round);
            let session = format!("{name} {}", round / CONVERSATION_LENGTH);
            let inputs = [small.write(&payload, &session)?, large.write(&payload, &session)?];
            times[0].push(time(&mut sealed("/bin/cat", &small.folder), &inputs[0])?);
            times[1].push(time(&mut small.hook(), &inputs[0])?);
            times[2].push(time(&mut large.hook(), &inputs[1])?);
        }
        let [cat, hook, scaled] = times.map(median_ms);
        let payload = payload(&mut history, args.rounds);
        let peak =
            |project: &Project| peak_mb(&project.hook(), &project.write(&payload, "memory")?);
        let peak = peak(&small)?.max(peak(&large)?);
        let target = if payload["prompt"].is_string() { PROMPT_TIMES_CAT } else { TOOL_TIMES_CAT };
        let (times_cat, slowdown) = (hook / cat, scaled / hook);
        let is_met = times_cat <= target && peak < MOST_MB && slowdown <= MOST_SLOWDOWN;
        println!(
            "| {name} | {hook:.1} ms | {times_cat:.1} | {target} | {peak:.1} MB | {slowdown:.1} × | {} |",
            if is_met { "met" } else { "missed" }
        );
    }
    [small, large].iter().try_for_each(Project::check_that_hooks_work)?;

    println!("\n| `learn` | Time |\n|---|---|");
    for turns in [25_000, 50_000, 100_000] {
        let project = Project::empty(&binary, folder.join(turns.to_string()))?;
        println!("| {turns} typed turns | {:.1} s |", project.learn(&history, turns, turns / 20)?);
    }
    Ok(())
}
