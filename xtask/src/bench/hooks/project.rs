//! A generated project with a long history.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::tool;
use crate::bench::history::History;
use crate::bench::measure::time;
use crate::workspace::{self, sealed};

const RULES: usize = 1_000;
const TURNS: usize = 20_000;
const TRANSCRIPT_BYTES: usize = 50_000_000;

pub(super) struct Project {
    binary: PathBuf,
    pub folder: PathBuf,
}

impl Project {
    pub(super) fn empty(binary: &Path, folder: PathBuf) -> Result<Self> {
        fs_err::create_dir_all(&folder)?;
        workspace::run(sealed("git", &folder).args(["init", "-q", "-b", "main"]))?;
        Ok(Self { binary: binary.to_owned(), folder })
    }

    pub(super) fn generate(
        binary: &Path,
        folder: PathBuf,
        history: &History,
        scale: usize,
    ) -> Result<Self> {
        let project = Self::empty(binary, folder)?;
        fs_err::write(
            project.folder.join("transcript.jsonl"),
            history.reseeded(1).transcript(TRANSCRIPT_BYTES * scale),
        )?;
        project.learn(history, TURNS * scale, RULES * scale)?;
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
    pub(super) fn learn(&self, history: &History, turns: usize, rules: usize) -> Result<f64> {
        let log = self.folder.join("log.jsonl");
        fs_err::write(&log, history.reseeded(1).chat_log(turns, rules))?;
        Ok(time(self.command().arg("learn").arg(&log), &log)?.as_secs_f64())
    }

    fn command(&self) -> Command {
        sealed(&self.binary, &self.folder)
    }

    pub(super) fn hook(&self) -> Command {
        let mut command = self.command();
        command.args(["hook", "claude-code"]);
        command
    }

    pub(super) fn write(&self, payload: &Value, session: &str) -> Result<PathBuf> {
        let (mut payload, path) = (payload.clone(), self.folder.join("payload.json"));
        payload["session_id"] = json!(session);
        payload["cwd"] = json!(self.folder);
        payload["transcript_path"] = json!(self.folder.join("transcript.jsonl"));
        fs_err::write(&path, payload.to_string())?;
        Ok(path)
    }

    /// A hook that fails is quick and exits 0 too.
    pub(super) fn check_that_hooks_work(&self) -> Result<()> {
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
