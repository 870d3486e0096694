mod curve;
mod handoff;
mod meter;
mod resume;
mod search;
mod simulate;

use serde_json::{Value, json};

/// A Claude Code transcript, written record by record.
struct Transcript {
    session: String,
    records: Vec<Value>,
}

impl Transcript {
    fn new(session: &str) -> Self {
        Self { session: session.to_owned(), records: Vec::new() }
    }

    fn record(&mut self, mut record: Value) -> &mut Self {
        let number = self.records.len();
        record["uuid"] = format!("u{number}").into();
        record["parentUuid"] = number.checked_sub(1).map(|parent| format!("u{parent}")).into();
        record["sessionId"] = self.session.as_str().into();
        record["timestamp"] = "2026-03-01T10:00:00Z".into();
        self.records.push(record);
        self
    }

    fn user(&mut self, text: &str) -> &mut Self {
        self.record(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    /// A reply that leaves `tokens` in context.
    fn reply(&mut self, tokens: u64, block: Value) -> &mut Self {
        let usage = json!({"input_tokens": 10, "cache_read_input_tokens": tokens - 60, "output_tokens": 50});
        let id = format!("msg_{}", self.records.len());
        let message = json!({"id": id, "role": "assistant", "model": "claude-opus-4-6", "content": [block], "usage": usage});
        self.record(json!({"type": "assistant", "message": message}))
    }

    fn say(&mut self, tokens: u64) -> &mut Self {
        self.reply(tokens, json!({"type": "text", "text": "Done."}))
    }

    fn step(&mut self, tokens: u64, output: &str, failed: bool) -> &mut Self {
        let id = format!("toolu_{}", self.records.len());
        let input = json!({"command": format!("look {id}")});
        self.reply(tokens, json!({"type": "tool_use", "id": id, "name": "Bash", "input": input}));
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed});
        self.record(json!({"type": "user", "message": {"role": "user", "content": [result]}}))
    }

    /// Steps of about 1,000 tokens each, whose usage rises from `from`.
    fn work(&mut self, from: u64, steps: u64) -> &mut Self {
        (0..steps)
            .fold(self, |transcript, step| transcript.step(from + 1_000 * step, &filler(), false))
    }

    fn lines(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }
}

fn filler() -> String {
    "nothing to see here\n".repeat(150)
}
