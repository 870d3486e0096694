//! The tools with which a model fetches back what a handoff dropped.

use serde_json::{Value, json};

use super::Dialect;

/// A tool with one parameter, which is text.
pub(crate) struct Tool {
    name: &'static str,
    description: &'static str,
    parameter: &'static str,
    meaning: &'static str,
}

pub(crate) const EXPAND: Tool = Tool {
    name: "throughline_expand",
    description: "Returns text that a handoff dropped from this conversation. Use it where a \
        handoff says `throughline expand REF` or `expand REF`.",
    parameter: "reference",
    meaning: "The reference, as the handoff gives it",
};

pub(crate) const SEARCH: Tool = Tool {
    name: "throughline_search",
    description: "Searches all that handoffs dropped. Use it where a handoff says `throughline search`.",
    parameter: "query",
    meaning: "Words, names or a question",
};

impl Tool {
    /// An element of a request's `tools`.
    pub(crate) fn definition(&self, dialect: Dialect) -> Value {
        let Self { name, description, parameter, meaning } = *self;
        let schema = json!({
            "type": "object",
            "properties": { parameter: { "type": "string", "description": meaning } },
            "required": [parameter],
            "additionalProperties": false,
        });
        match dialect {
            Dialect::Anthropic => {
                json!({ "name": name, "description": description, "input_schema": schema })
            }
            Dialect::OpenaiChat => json!({
                "type": "function",
                "function": { "name": name, "description": description, "parameters": schema },
            }),
            Dialect::OpenaiResponses => {
                json!({ "type": "function", "name": name, "description": description, "parameters": schema })
            }
        }
    }
}
