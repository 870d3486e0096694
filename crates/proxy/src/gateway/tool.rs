//! The tool with which a model fetches back what a handoff dropped.

use serde_json::{Value, json};

use super::Dialect;

const NAME: &str = "throughline_expand";
const DESCRIPTION: &str = "Returns text that a handoff dropped from this conversation. Use it \
    where a handoff says `throughline expand REF` or `expand REF`.";

/// The tool's definition, as an element of a request's `tools`.
pub fn expand_tool(dialect: Dialect) -> Value {
    let schema = json!({
        "type": "object",
        "properties": {
            "reference": { "type": "string", "description": "The reference, as the handoff gives it" }
        },
        "required": ["reference"],
        "additionalProperties": false,
    });
    match dialect {
        Dialect::Anthropic => {
            json!({ "name": NAME, "description": DESCRIPTION, "input_schema": schema })
        }
        Dialect::OpenaiChat => json!({
            "type": "function",
            "function": { "name": NAME, "description": DESCRIPTION, "parameters": schema },
        }),
        Dialect::OpenaiResponses => {
            json!({ "type": "function", "name": NAME, "description": DESCRIPTION, "parameters": schema })
        }
    }
}
