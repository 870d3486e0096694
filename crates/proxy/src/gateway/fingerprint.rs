//! Hashes of a history's prefixes that hold across the ways in which clients respell a message.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use throughline_base::Digest;
use throughline_context::wire::is_system;

/// Clients move these from one request to the next.
const CACHE_MARKERS: [&str; 2] = ["cache_control", "prompt_cache_breakpoint"];

/// Element `n` stands for `scope` and the first `n` messages.
///
/// The words of the system prompt are left out: some loops put the time in it, and no edit of ours
/// depends on them.
pub(super) fn prefixes(scope: Digest, messages: &[Value]) -> Vec<Digest> {
    let mut digests = vec![scope];
    let system_prompt = messages.iter().take_while(|message| is_system(message)).count();
    let mut spelling = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        spelling.clear();
        match message {
            _ if index < system_prompt => {}
            Value::String(_) => {
                spell(&serde_json::json!({ "role": "user", "content": message }), &mut spelling);
            }
            _ => spell(message, &mut spelling),
        }
        digests.push(Digest::of([digests[index].id(32).as_bytes(), &spelling]));
    }
    digests
}

/// A place in a history, known without its replies. A request that continues a thread does not
/// repeat those, so only this can be worked out both from it and from the whole history.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Position {
    pub messages: usize,
    digest: String,
}

impl Position {
    pub(super) fn start(scope: Digest) -> Self {
        Self { messages: 0, digest: scope.id(32) }
    }

    pub(super) fn after(&self, message: &Value) -> Self {
        if message["role"] == "assistant" {
            return self.after_reply();
        }
        let mut spelling = Vec::new();
        spell(message, &mut spelling);
        Self {
            messages: self.messages + 1,
            digest: Digest::of([self.digest.as_bytes(), &spelling]).id(32),
        }
    }

    pub(super) fn after_reply(&self) -> Self {
        Self { messages: self.messages + 1, digest: Digest::of([&self.digest]).id(32) }
    }

    pub(super) fn key(&self) -> Digest {
        Digest::of(["thread", &self.digest])
    }
}

/// One spelling for all values that an API takes to be the same.
fn spell(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::String(text) => spell_text(text, out),
        Value::Array(items) => match lone_text(items) {
            Some(text) => spell_text(text, out),
            None => {
                out.push(b'[');
                items.iter().for_each(|item| spell(item, out));
                out.push(b']');
            }
        },
        Value::Object(fields) => {
            let mut fields: Vec<_> = significant(fields).collect();
            fields.sort_unstable_by_key(|(name, _)| *name);
            out.push(b'{');
            for (name, value) in fields {
                spell_text(name, out);
                spell(value, out);
            }
            out.push(b'}');
        }
        scalar => out.extend(format!("{scalar};").bytes()),
    }
}

fn spell_text(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend((text.len() as u64).to_le_bytes());
    out.extend_from_slice(text.as_bytes());
}

fn significant(fields: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    fields.iter().filter(|&(name, value)| {
        let is_default = value.is_null() || (name == "type" && value == "message");
        !is_default && !CACHE_MARKERS.contains(&name.as_str())
    })
}

/// To mark a message for the cache, a client turns its text into a list of one block.
fn lone_text(items: &[Value]) -> Option<&str> {
    let [Value::Object(block)] = items else { return None };
    let is_plain = significant(block).all(|(name, _)| name == "type" || name == "text");
    if is_plain { block.get("text")?.as_str() } else { None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn of(messages: Value) -> Digest {
        prefixes(Digest::of([""]), messages.as_array().unwrap()).pop().unwrap()
    }

    #[test]
    fn respelling_a_message_keeps_its_fingerprint() {
        let marked =
            json!({ "type": "text", "text": "hi", "cache_control": { "type": "ephemeral" } });
        for respelled in [
            json!("hi"),
            json!({ "content": "hi", "role": "user", "name": null }),
            json!({ "role": "user", "content": [marked] }),
            json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": "hi" }] }),
        ] {
            assert_eq!(of(json!([respelled])), of(json!([{ "role": "user", "content": "hi" }])));
        }
    }

    #[test]
    fn another_speaker_or_order_is_another_history() {
        let (user, assistant) = (
            json!({ "role": "user", "content": "a" }),
            json!({ "role": "assistant", "content": "a" }),
        );
        assert_ne!(of(json!([user])), of(json!([assistant])));
        assert_ne!(of(json!([user, assistant])), of(json!([assistant, user])));
    }

    #[test]
    fn fingerprints_never_change_since_they_are_stored() {
        let call = json!({ "role": "assistant", "content": [{ "type": "tool_use", "input": { "n": 1 } }] });
        assert_eq!(of(json!([{ "role": "system", "content": "any" }, call])).id(8), "t98rx104");
    }
}
