mod background;
mod limits;
mod recorded;
mod verdicts;

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};

/// Keeps each prompt, and answers with the file `answer`.
const MODEL: &str = "cat > prompt; echo >> calls; test \"$THROUGHLINE_HOOKS\" = off && cat answer";

impl Sandbox {
    fn judge(&self, answer: &Value) -> Outcome {
        self.write("answer", answer.to_string());
        self.run(&["review", "--with", MODEL])
    }

    fn set_judge(&self, settings: &str) {
        self.write("../.config/throughline/throughline.toml", format!("[judge]\n{settings}\n"));
    }

    fn calls(&self) -> usize {
        fs_err::read(self.project.join("calls")).map_or(0, |calls| calls.len())
    }

    /// The rules and turns of the last prompt.
    fn judge_was_shown(&self) -> Value {
        serde_json::from_str(self.read("prompt").lines().last().unwrap()).unwrap()
    }

    fn judge_status(&self) -> Value {
        self.json(&["status", "--json"])["judge"].take()
    }
}
