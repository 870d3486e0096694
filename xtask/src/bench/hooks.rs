//! Hooks as whole processes, side by side with `cat` of the same payload and an empty Python start.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::history::History;
use super::measure::{median_ms, peak_mb, time};
use crate::workspace::{self, Profile, sealed};

const RULES: usize = 1_000;
const TURNS: usize = 20_000;
const TRANSCRIPT_BYTES: usize = 50_000_000;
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

struct Project {
    binary: PathBuf,
    folder: PathBuf,
}

impl Project {
    fn empty(binary: &Path, folder: PathBuf) -> Result<Self> {
        fs_err::create_dir_all(&folder)?;
        workspace::run(sealed("git", &folder).args(["init", "-q", "-b", "main"]))?;
        Ok(Self { binary: binary.to_owned(), folder })
    }

    fn generate(binary: &Path, folder: PathBuf, scale: usize) -> Result<Self> {
        let project = Self::empty(binary, folder)?;
        fs_err::write(
            project.folder.join("transcript.jsonl"),
            History::new(1).transcript(TRANSCRIPT_BYTES * scale),
        )?;
        project.learn(TURNS * scale, RULES * scale)?;
        project.command().args(["rule", "add", "Never force-push."]).output()?;
        let rules: Vec<Value> =
            serde_json::from_slice(&project.command().args(["rules", "--json"]).output()?.stdout)?;
        let count = |field: &str| rules.iter().filter(|rule| rule[field] == true).count();
        println!(
            "{} turns, {} active rules: {} firm, {} enforced",
            TURNS * scale,
            rules.len(),
            count("firm"),
            count("enforced")
        );
        Ok(project)
    }

    /// How many seconds it takes.
    fn learn(&self, turns: usize, rules: usize) -> Result<f64> {
        let log = self.folder.join("log.jsonl");
        fs_err::write(&log, History::new(1).chat_log(turns, rules))?;
        Ok(time(self.command().arg("learn").arg(&log), &log)?.as_secs_f64())
    }

    fn command(&self) -> Command {
        sealed(&self.binary, &self.folder)
    }

    fn hook(&self) -> Command {
        let mut command = self.command();
        command.args(["hook", "claude-code"]);
        command
    }

    fn write(&self, payload: &Value, session: &str) -> Result<PathBuf> {
        let (mut payload, path) = (payload.clone(), self.folder.join("payload.json"));
        payload["session_id"] = json!(session);
        payload["cwd"] = json!(self.folder);
        payload["transcript_path"] = json!(self.folder.join("transcript.jsonl"));
        fs_err::write(&path, payload.to_string())?;
        Ok(path)
    }

    /// A hook that fails is quick and exits 0 too.
    fn check_that_hooks_work(&self) -> Result<()> {
        for (payload, expected) in [
            (tool("PreToolUse", "Bash", json!({ "command": "git push -f" })), "deny"),
            (
                json!({ "hook_event_name": "UserPromptSubmit", "prompt": "fix the billing endpoint" }),
                "billing",
            ),
        ] {
            let input = fs_err::File::open(self.write(&payload, "check")?)?.into_file();
            let answer = String::from_utf8(self.hook().stdin(input).output()?.stdout)?;
            ensure!(answer.contains(expected), "the hook answered {answer:?} to {payload}");
        }
        Ok(())
    }
}
