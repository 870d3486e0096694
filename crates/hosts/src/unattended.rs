//! What the hosts share in reporting on a run that nobody watches.

use serde_json::Value;

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A tool call in a few words.
pub(crate) fn step(tool: &Value, input: &Value) -> String {
    let path = ["file_path", "filePath"].iter().find_map(|name| input[name].as_str());
    input["command"].as_str().map_or_else(
        || format!("{} {}", text(tool), path.unwrap_or_default()).trim().to_owned(),
        str::to_owned,
    )
}
