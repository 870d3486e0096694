//! Reading the usage from a reply of any of the three APIs, streamed or whole, as it passes.

use std::ops::ControlFlow;

use crate::gateway::Reply;
use axum::http::HeaderMap;
use serde_json::{Map, Value};
use throughline_base::limits::PROXIED_BODY_BYTES;
use throughline_context::wire;

use super::headers;

/// An event that has none of these is not worth parsing.
const WORDS: [&str; 3] = ["\"usage\"", "signature", "message_stop"];
const LAST_EVENTS: [&str; 4] =
    ["message_stop", "response.completed", "response.incomplete", "response.failed"];

#[derive(Default)]
pub struct ReplyReader {
    is_stream: bool,
    /// The bytes still to come, if the upstream said how many there are.
    remaining: Option<u64>,
    /// A stream's unfinished line, or all of a whole reply so far.
    held: Vec<u8>,
    /// Anthropic gives the counts in two events. Each count is a total, so the later one stands.
    counts: Map<String, Value>,
    reply: Reply,
}

impl ReplyReader {
    pub fn new(headers: &HeaderMap) -> Self {
        let kind = headers::text(headers, "content-type").unwrap_or_default();
        let is_stream = kind.to_ascii_lowercase().starts_with("text/event-stream");
        Self { is_stream, remaining: headers::content_length(headers), ..Self::default() }
    }

    pub(super) fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Breaks once there is nothing more to learn.
    pub fn read(&mut self, chunk: &[u8]) -> ControlFlow<()> {
        if self.held.len() + chunk.len() > PROXIED_BODY_BYTES {
            return ControlFlow::Break(());
        }
        let mut start = 0;
        let lines = if self.is_stream { chunk } else { &[] };
        for end in memchr::memchr2_iter(b'\n', b'\r', lines) {
            let mut line = std::mem::take(&mut self.held);
            line.extend_from_slice(&chunk[start..end]);
            self.read_line(&line)?;
            start = end + 1;
        }
        self.held.extend_from_slice(&chunk[start..]);
        self.remaining = self.remaining.map(|bytes| bytes.saturating_sub(chunk.len() as u64));
        if self.remaining == Some(0) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn finish(mut self) -> Reply {
        let rest = std::mem::take(&mut self.held);
        let _ = if self.is_stream { self.read_line(&rest) } else { self.read_json(&rest) };
        Reply { usage: wire::usage(&self.counts.into()), ..self.reply }
    }

    fn read_line(&mut self, line: &[u8]) -> ControlFlow<()> {
        let is_telling =
            |data| WORDS.iter().any(|word| memchr::memmem::find(data, word.as_bytes()).is_some());
        match line.strip_prefix(b"data:").map(<[u8]>::trim_ascii) {
            Some(b"[DONE]") => ControlFlow::Break(()),
            Some(data) if is_telling(data) => self.read_json(data),
            _ => ControlFlow::Continue(()),
        }
    }

    fn read_json(&mut self, json: &[u8]) -> ControlFlow<()> {
        let event: Value = serde_json::from_slice(json).unwrap_or_default();
        let reply = event.get("message").or(event.get("response")).unwrap_or(&event);
        let counts =
            reply["usage"].as_object().into_iter().flatten().filter(|(_, count)| !count.is_null());
        self.counts.extend(counts.map(|(name, count)| (name.clone(), count.clone())));

        let blocks = reply["content"].as_array().into_iter().flatten();
        let mut signatures =
            blocks.chain([&event["delta"]]).filter_map(|block| block["signature"].as_str());
        let signature = signatures.find(|signature| !signature.is_empty());
        self.reply.signature = self.reply.signature.take().or(signature.map(str::to_owned));
        self.reply.id = self.reply.id.take().or(reply["id"].as_str().map(str::to_owned));
        let is_last = LAST_EVENTS.iter().any(|&kind| event["type"] == kind);
        if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

#[cfg(test)]
mod tests {
    use throughline_context::Usage;

    use super::*;

    const ANTHROPIC: &str = r#"event: message_start
data: {"type":"message_start","message":{"id":"m1","content":[],"usage":{"input_tokens":10,"cache_read_input_tokens":90,"output_tokens":1}}}

data: {"type":"content_block_delta","delta":{"type":"signature_delta","signature":"signed"}}

data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"배포 \"usage\": message_stop"}}

data: {"type":"message_delta","usage":{"input_tokens":null,"output_tokens":7}}

data: {"type":"message_stop"}

"#;
    const CHAT: &str = r#": keep-alive

data: {"id":"m1","choices":[{"delta":{"content":"[DONE]"}}],"usage":null}

data:{"id":"m1","choices":[],"usage":{"prompt_tokens":100,"completion_tokens":7}}

data: [DONE]

"#;
    const RESPONSES: &str = r#"data: {"type":"response.created","response":{"id":"m1","usage":null}}

data: {"type":"response.completed","response":{"id":"m1","usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":90},"output_tokens":7}}}

"#;

    /// The reply, and how many bytes were read before the reader had enough.
    fn read(stream: &str, chunk_bytes: usize) -> (Reply, usize) {
        let mut reader = ReplyReader { is_stream: true, ..ReplyReader::default() };
        let last =
            stream.as_bytes().chunks(chunk_bytes).position(|chunk| reader.read(chunk).is_break());
        (reader.finish(), (last.unwrap() + 1) * chunk_bytes)
    }

    #[test]
    fn a_stream_gives_its_usage_however_it_is_split() {
        for stream in [ANTHROPIC, CHAT, RESPONSES] {
            for (line_end, chunk_bytes) in [("\n", 1), ("\r\n", 1), ("\r", 7), ("\n", 4096)] {
                let stream = stream.replace('\n', line_end);
                let (reply, bytes) = read(&stream, chunk_bytes);
                assert_eq!(reply.usage, Some(Usage { input: 100, output: 7 }));
                assert_eq!(reply.id.as_deref(), Some("m1"));
                assert!(bytes > stream.trim_end().len());
            }
        }
        assert_eq!(read(ANTHROPIC, 5).0.signature.as_deref(), Some("signed"));
    }

    #[test]
    fn a_mangled_stream_reads_the_same_however_it_is_split() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces =
            [ANTHROPIC, CHAT, RESPONSES, "18446744073709551615", "-1e999"].concat().into_bytes();
        for _ in 0..1_000 {
            let mut stream = Vec::new();
            for _ in 0..random.usize(1..5) {
                let start = random.usize(..pieces.len());
                stream.extend_from_slice(&pieces[start..random.usize(start..=pieces.len())]);
            }
            let read = |chunk_bytes| {
                let mut reader = ReplyReader { is_stream: true, ..ReplyReader::default() };
                let _ = stream.chunks(chunk_bytes).try_for_each(|chunk| reader.read(chunk));
                reader.finish()
            };
            assert_eq!(read(random.usize(1..50)), read(usize::MAX));
        }
    }

    #[test]
    fn a_whole_reply_ends_with_its_announced_length() {
        let body = b"{\n\"usage\": {\"prompt_tokens\": 3, \"completion_tokens\": 4}\n}";
        let mut reader =
            ReplyReader { remaining: Some(body.len() as u64), ..ReplyReader::default() };
        assert!(reader.read(&body[..20]).is_continue());
        assert!(reader.read(&body[20..]).is_break());
        assert_eq!(reader.finish().usage, Some(Usage { input: 3, output: 4 }));
    }

    #[test]
    fn a_reply_that_is_not_json_has_no_usage() {
        let mut reader = ReplyReader::default();
        assert!(reader.read(b"<html>\xff").is_continue());
        assert_eq!(reader.finish(), Reply::default());
    }
}
