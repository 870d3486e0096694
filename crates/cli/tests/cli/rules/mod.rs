//! The commands for rules.

mod changing;
mod files;
mod learning;
mod quoting;
mod recalling;
mod reviewing;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const NO_IDS: &str = "Never expose internal database IDs in API responses.";

impl Sandbox {
    /// Writes a chat log in which each text is a conversation of its own, a minute after the last.
    pub(crate) fn chat_log(&self, name: &str, texts: &[&str]) -> PathBuf {
        let line = |(index, text)| {
            let (id, at) = (format!("{name}{index}"), format!("2026-03-01T10:{index:02}:00Z"));
            format!(
                "{}\n",
                json!({ "role": "user", "content": text, "id": id, "session": id, "at": at })
            )
        };
        self.write(
            format!("../{name}.jsonl"),
            texts.iter().enumerate().map(line).collect::<String>(),
        )
    }

    pub(crate) fn learn_turns(&self, texts: &[&str]) {
        self.run(&["learn", self.chat_log("t", texts).to_str().unwrap()]).success();
    }

    pub(crate) fn rule_texts(&self) -> Vec<String> {
        texts(&self.json(&["rules", "--json"]))
    }

    pub(crate) fn rule_with(&self, words: &str) -> Value {
        let rules = self.json(&["rules", "--all", "--json"]);
        let found = rules
            .as_array()
            .unwrap()
            .iter()
            .find(|rule| rule["text"].as_str().unwrap().contains(words));
        found.unwrap_or_else(|| panic!("no rule with {words:?} in {rules:#}")).clone()
    }

    pub(crate) fn id_of(&self, words: &str) -> String {
        self.rule_with(words)["id"].as_str().unwrap().to_owned()
    }
}

fn texts(rules: &Value) -> Vec<String> {
    rules.as_array().unwrap().iter().map(|rule| rule["text"].as_str().unwrap().to_owned()).collect()
}
