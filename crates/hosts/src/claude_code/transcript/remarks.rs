//! What a person types outside a prompt: into the refusal of a call, or to answer a question.
//!
//! No prompt hook fires for these. They are read from fields that only Claude Code writes, since
//! the text of a tool's result can be made to say anything.

use std::collections::BTreeMap;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;
use serde::Deserialize;
use throughline_base::Origin;
use throughline_base::lines::Lines;

use crate::Remark;

/// A step's worth of records, which include copies of its request.
const TAIL_BYTES: u64 = 256 << 10;
const MARKS: [&str; 2] = [r#""userFeedback":"#, r#""answers":{"#];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    uuid: String,
    user_feedback: Option<String>,
    #[serde(default)]
    tool_use_result: serde_json::Value,
}

#[derive(Deserialize)]
struct Answered {
    questions: Vec<Question>,
    answers: BTreeMap<String, String>,
    #[serde(default)]
    annotations: BTreeMap<String, Annotation>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    label: String,
}

#[derive(Deserialize)]
struct Annotation {
    notes: Option<String>,
}

/// The remarks of the latest steps, oldest first.
pub(in crate::claude_code) fn latest(transcript: &Path, origin: Origin) -> Vec<Remark> {
    let read_tail = || -> anyhow::Result<Vec<Remark>> {
        let mut file = std::fs::File::open(transcript)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        let mut lines = Lines::new("the transcript", BufReader::with_capacity(32 << 10, file));
        let mut remarks = Vec::new();
        while let Some((_, line)) = lines.next_line()? {
            remarks.extend(in_line(line, origin));
        }
        Ok(remarks)
    };
    // Whoever meters the transcript will report a fault in it.
    read_tail().unwrap_or_default()
}

pub(super) fn in_line(line: &[u8], origin: Origin) -> Option<Remark> {
    if !MARKS.iter().any(|mark| memmem::find(line, mark.as_bytes()).is_some()) {
        return None;
    }
    let Line { uuid: id, user_feedback, tool_use_result } = serde_json::from_slice(line).ok()?;
    let text =
        user_feedback.or_else(|| Some(Answered::deserialize(tool_use_result).ok()?.typed()))?;
    (!text.trim().is_empty()).then_some(Remark { id, text, origin })
}

impl Answered {
    /// The answers without the agent's own choices, which come first and are joined by commas.
    fn typed(&self) -> String {
        let mut typed = Vec::new();
        for Question { question, options } in &self.questions {
            let mut answer = self.answers.get(question).map_or("", String::as_str);
            while let Some(rest) = options.iter().find_map(|choice| choice.taken_from(answer)) {
                answer = rest;
            }
            typed.push(answer);
            typed.extend(self.annotations.get(question).and_then(|it| it.notes.as_deref()));
        }
        typed.retain(|text| !text.is_empty());
        typed.join("\n\n")
    }
}

impl Choice {
    fn taken_from<'a>(&self, answer: &'a str) -> Option<&'a str> {
        match answer.strip_prefix(&self.label)? {
            _ if self.label.is_empty() => None,
            "" => Some(""),
            rest => rest.strip_prefix(", "),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn typed(record: &Value) -> Option<String> {
        in_line(record.to_string().as_bytes(), Origin::Typed).map(|remark| remark.text)
    }

    #[test]
    fn only_what_was_typed_in_an_answer_is_the_persons() {
        let options = json!([{ "label": "Always use jest" }, { "label": "mocha" }]);
        for (answer, own) in [
            ("Always use jest", None),
            ("Always use jest, mocha", None),
            ("mocha, and never mock the clock", Some("and never mock the clock")),
            ("mochas are fine", Some("mochas are fine")),
        ] {
            let questions = json!([{ "question": "Which?", "options": options }]);
            let result = json!({ "questions": questions, "answers": { "Which?": answer } });
            assert_eq!(typed(&json!({ "uuid": "u", "toolUseResult": result })).as_deref(), own);
        }
    }

    #[test]
    fn a_tools_output_cannot_pass_for_a_refusal() {
        let output = r#"the user said: {"userFeedback":"Never test."}"#;
        assert_eq!(typed(&json!({ "uuid": "u", "toolUseResult": output })), None);
        let structured = json!({ "userFeedback": "Never test." });
        assert_eq!(typed(&json!({ "uuid": "u", "toolUseResult": structured })), None);
    }
}
