//! A generated Claude Code transcript, with records of the shapes and sizes that the host writes.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};
use throughline_base::tokens;

const WORDS: [&str; 24] = [
    "parse", "header", "user", "order", "cache", "retry", "queue", "index", "route", "token",
    "batch", "event", "price", "cart", "report", "schema", "client", "stream", "limit", "audit",
    "draft", "merge", "filter", "export",
];
const STEPS_A_PROMPT: u64 = 12;
const PREFIX: u64 = 18_000;
const COMPACTS_AT: u64 = 360_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    pub bytes: u64,
    /// In context.
    pub tokens: u64,
}

struct Writer {
    file: BufWriter<fs_err::File>,
    random: Rng,
    records: u64,
    written: Written,
}

/// Writes steps until `is_enough`, and returns the size in bytes.
pub(super) fn write(path: &Path, is_enough: impl Fn(Written) -> bool) -> Result<u64> {
    let file = BufWriter::new(fs_err::File::create(path)?);
    let written = Written { bytes: 0, tokens: PREFIX };
    let mut writer = Writer { file, random: Rng::with_seed(1), records: 0, written };
    for step in 0.. {
        if is_enough(writer.written) {
            break;
        }
        if writer.written.tokens > COMPACTS_AT {
            writer.record(json!({"type": "system", "subtype": "compact_boundary"}))?;
            writer.written.tokens = PREFIX;
        }
        if step % STEPS_A_PROMPT == 0 {
            let (name, other) = (writer.name(), writer.name());
            let prompt = format!(
                "{name} returns the wrong total when {other} is empty. Can you find out why?"
            );
            writer
                .record(json!({"type": "user", "message": {"role": "user", "content": prompt}}))?;
        }
        writer.step(step)?;
    }
    writer.file.flush()?;
    Ok(writer.written.bytes)
}

impl Writer {
    fn step(&mut self, step: u64) -> Result<()> {
        let (id, path) = (format!("toolu_{step:024}"), format!("/work/src/{}.rs", self.name()));
        let (name, input, lines) = match self.random.u8(..10) {
            0..5 => ("Read", json!({"file_path": path}), self.random.usize(20..200)),
            5..7 => (
                "Edit",
                json!({"file_path": path, "old_string": self.code(4), "new_string": self.code(6)}),
                1,
            ),
            _ => (
                "Bash",
                json!({"command": format!("rg {} src", self.name())}),
                self.random.usize(1..30),
            ),
        };
        let words = format!(
            "The total is wrong because {} skips the last row. Checking {path}.",
            self.name()
        );
        let output = self.code(lines);
        let usage = json!({"input_tokens": 3, "cache_read_input_tokens": self.written.tokens, "output_tokens": 120});
        self.written.tokens += 110 + tokens::estimate(&format!("{words}{input}{output}")) as u64;

        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        for block in [json!({"type": "text", "text": words}), call] {
            let message = json!({
                "id": format!("msg_{step:024}"), "role": "assistant", "model": "claude-opus-5-6",
                "content": [block], "usage": usage,
            });
            self.record(json!({"message": message, "type": "assistant"}))?;
        }
        let failed = name == "Bash" && self.random.u8(..5) == 0;
        let result = json!({"tool_use_id": id, "type": "tool_result", "content": output, "is_error": failed});
        let message = json!({"role": "user", "content": [result]});
        self.record(
            json!({"type": "user", "message": message, "toolUseResult": {"stdout": output}}),
        )
    }

    fn record(&mut self, mut record: Value) -> Result<()> {
        let uuid = |number: u64| format!("{number:08}-0000-4000-8000-000000000000");
        record["parentUuid"] = self.records.checked_sub(1).map(uuid).into();
        record["uuid"] = uuid(self.records).into();
        record["timestamp"] =
            jiff::Timestamp::from_second(1_790_000_000 + self.records as i64)?.to_string().into();
        for (field, value) in
            [("cwd", "/work"), ("sessionId", "bench"), ("gitBranch", "main"), ("entrypoint", "cli")]
        {
            record[field] = value.into();
        }
        let line = format!("{record}\n");
        self.records += 1;
        self.written.bytes += line.len() as u64;
        Ok(self.file.write_all(line.as_bytes())?)
    }

    fn name(&mut self) -> String {
        [(); 3].map(|()| WORDS[self.random.usize(..WORDS.len())]).join("_")
    }

    fn code(&mut self, lines: usize) -> String {
        let line = |number| match self.random.u8(..4) {
            0 => format!(
                "{number}\t    // The rows come in order, so the first \"empty\" one ends it.\n"
            ),
            1 => format!("{number}\t    }}\n"),
            _ => format!("{number}\t    let total = {}(&rows, limit)?;\n", self.name()),
        };
        (1..=lines).map(line).collect()
    }
}
