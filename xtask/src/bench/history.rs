//! Generated histories of any size, the same for the same seed.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

const SENTENCES: &str = include_str!("sentences.txt");
/// These lists have an entry on each line, and the others several.
const WHOLE_LINES: [&str; 4] = ["reply", "sentence", "rule", "check"];

#[derive(Clone)]
pub(super) struct History {
    random: Rng,
    lists: HashMap<&'static str, Vec<&'static str>>,
    /// If there are any, they are used in place of generated prompts.
    prompts: Vec<String>,
}

impl History {
    pub(super) fn new(seed: u64) -> Self {
        let mut lists = HashMap::new();
        for section in SENTENCES.split("\n[").skip(1) {
            let (name, entries) = section.split_once("]\n").unwrap_or_default();
            let ends: &[char] = if WHOLE_LINES.contains(&name) { &['\n'] } else { &['\n', ','] };
            let entries = entries.split(ends).map(str::trim).filter(|entry| !entry.is_empty());
            lists.insert(name, entries.collect());
        }
        Self { random: Rng::with_seed(seed), lists, prompts: Vec::new() }
    }

    /// Takes its prompts from JSON Lines with a `text` in each.
    pub(super) fn with_prompts(mut self, file: &Path) -> Result<Self> {
        for line in fs_err::read_to_string(file)?.lines() {
            let line: Value = serde_json::from_str(line)?;
            self.prompts.push(line["text"].as_str().context("a line has no `text`")?.to_owned());
        }
        ensure!(!self.prompts.is_empty(), "{} holds no prompt", file.display());
        Ok(self)
    }

    pub(super) fn reseeded(&self, seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), ..self.clone() }
    }

    /// A chat log of `turns` turns, among which are `rules` rules, a tenth of them checks.
    pub(super) fn chat_log(&mut self, turns: usize, rules: usize) -> String {
        let start = Timestamp::now() - SignedDuration::from_secs(turns as i64);
        let line = |index: usize| {
            let spacing = turns / rules;
            let text = match (index % spacing, index / spacing % 10) {
                (0, 0) => self.fill("check"),
                (0, _) => self.rule(),
                _ => self.task(),
            };
            let at = start + SignedDuration::from_secs(index as i64);
            format!(
                "{}\n",
                json!({ "role": "user", "content": text, "session": index / 20, "at": at })
            )
        };
        (0..turns).map(line).collect()
    }

    /// A Claude Code transcript of about `bytes`, mostly tool output.
    pub(super) fn transcript(&mut self, bytes: usize) -> String {
        let output: String = (0..60).map(|_| self.fill("sentence") + "\n").collect();
        let mut transcript = String::with_capacity(bytes + output.len());
        for step in 0.. {
            let call = json!({ "type": "tool_use", "id": step.to_string(), "name": "Bash", "input": { "command": "make" } });
            let usage = json!({ "input_tokens": 60_000, "output_tokens": 50 });
            let reply = json!({ "id": step.to_string(), "role": "assistant", "model": "model", "content": [call], "usage": usage });
            let result = json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": step.to_string(), "content": output }] });
            for (kind, message) in [("assistant", reply), ("user", result)] {
                transcript += &format!(
                    "{}\n",
                    json!({ "type": kind, "message": message, "uuid": format!("{kind}{step}"), "sessionId": "bench" })
                );
            }
            if transcript.len() >= bytes {
                break;
            }
        }
        transcript
    }

    pub(super) fn rule(&mut self) -> String {
        self.fill("rule")
    }

    /// Most prompts have a sentence or two, and a few have dozens.
    pub(super) fn task(&mut self) -> String {
        if let Some(prompt) = self.random.choice(&self.prompts) {
            return prompt.clone();
        }
        let sentences = match self.random.u8(..100) {
            0..15 => return self.fill("reply"),
            15..75 => self.random.usize(1..=2),
            75..96 => self.random.usize(3..=7),
            _ => self.random.usize(8..=40),
        };
        (0..sentences).map(|_| self.fill("sentence")).collect::<Vec<_>>().join(" ")
    }

    fn fill(&mut self, list: &str) -> String {
        let Some(&entry) = self.lists.get(list).and_then(|list| self.random.choice(list)) else {
            return (0..8).map(|_| self.random.lowercase()).collect();
        };
        // Text and the names of lists alternate.
        let parts = entry.split(['{', '}']).enumerate();
        parts
            .map(
                |(index, part)| {
                    if index % 2 == 0 { part.replace("\\n", "\n") } else { self.fill(part) }
                },
            )
            .collect()
    }
}
