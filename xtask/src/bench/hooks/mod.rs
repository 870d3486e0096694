//! Hooks as whole processes, side by side with `cat` of the same payload and an empty Python start.

mod project;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use self::project::Project;
use super::history::History;
use super::measure::{median_ms, peak_mb, time};
use crate::workspace::{self, Profile, sealed};

/// Prompts in one conversation. The first has the most to deliver.
const CONVERSATION_LENGTH: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How often each hook is run
    #[arg(long, default_value_t = Self::default().rounds)]
    rounds: usize,
    /// Keep the generated projects in this folder, for profiling
    #[arg(long)]
    keep: Option<PathBuf>,
}

impl Default for Args {
    fn default() -> Self {
        Self { rounds: 200, keep: None }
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
    let small = Project::generate(&binary, folder.join("small"), 1)?;
    let large = Project::generate(&binary, folder.join("large"), 10)?;
    let mut python = sealed("python3", &small.folder);
    let python = (0..20)
        .map(|_| time(python.args(["-c", ""]), "/dev/null".as_ref()))
        .collect::<Result<_>>()?;
    let python = median_ms(python);

    println!(
        "\n| Hook | Median | × `cat` | × Python | Peak memory | Ten times the data |\n|---|---|---|---|---|---|"
    );
    let mut history = History::new(2);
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
        let peak =
            peak_mb(&small.hook(), &small.write(&payload(&mut history, args.rounds), "memory")?)?;
        println!(
            "| {name} | {hook:.1} ms | {:.1} | {:.2} | {peak:.1} MB | {:.1} × |",
            hook / cat,
            hook / python,
            scaled / hook
        );
    }
    [small, large].iter().try_for_each(Project::check_that_hooks_work)?;

    println!("\n| `learn` | Time |\n|---|---|");
    for turns in [25_000, 50_000, 100_000] {
        let project = Project::empty(&binary, folder.join(turns.to_string()))?;
        println!("| {turns} typed turns | {:.1} s |", project.learn(turns, turns / 20)?);
    }
    Ok(())
}
