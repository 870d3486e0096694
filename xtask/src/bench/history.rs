//! Generated histories of any size, the same for the same seed.

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

const AREAS: &[&str] = &[
    "billing", "search", "checkout", "login", "export", "upload", "inbox", "report", "audit",
    "pricing", "invoice", "profile", "webhook", "cache", "queue", "session", "catalog", "review",
    "refund", "schedule",
];
const THINGS: &[&str] = &[
    "endpoint",
    "handler",
    "migration",
    "test",
    "query",
    "form",
    "job",
    "client",
    "page",
    "schema",
];
const RULES: &[&str] = &[
    "Always validate {name} input in the {area} {thing}.",
    "Never log {name} values from the {area} {thing}.",
    "From now on, every {area} {thing} for {name} needs a retry.",
];
const CHECKS: &[&str] = &[
    "Never run `{name} deploy`.",
    "Never edit anything in {name}/generated/.",
    "Never use `{name}.debug` in src/.",
];
const TASKS: &[&str] = &[
    "fix the {area} {thing}, it crashes when {name} is empty",
    "why does the {area} {thing} take so long with {name}?",
    "add {name} to the {area} {thing} and show me the diff",
    "ok that works, thanks. now rename {name} in the {area} {thing}",
    "the {area} {thing} returned a 500 after the last change to {name}, can you take a look",
];

pub(super) struct History {
    random: Rng,
}

impl History {
    pub(super) fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed) }
    }

    /// A chat log of `turns` turns, among which are `rules` rules, a tenth of them checks.
    pub(super) fn chat_log(&mut self, turns: usize, rules: usize) -> String {
        let start = Timestamp::now() - SignedDuration::from_secs(turns as i64);
        let line = |index: usize| {
            let spacing = turns / rules;
            let text = match (index % spacing, index / spacing % 10) {
                (0, 0) => self.fill(CHECKS),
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
        let output: String = (0..60).map(|_| self.task() + "\n").collect();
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
        self.fill(RULES)
    }

    pub(super) fn task(&mut self) -> String {
        self.fill(TASKS)
    }

    fn fill(&mut self, templates: &[&'static str]) -> String {
        let name: String = (0..8).map(|_| self.random.lowercase()).collect();
        let mut pick = |words: &[&'static str]| words[self.random.usize(..words.len())];
        pick(templates)
            .replace("{area}", pick(AREAS))
            .replace("{thing}", pick(THINGS))
            .replace("{name}", &name)
    }
}
