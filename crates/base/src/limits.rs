//! The sizes past which input is refused.

const MIB: usize = 1 << 20;

pub const HOOK_INPUT_BYTES: usize = 32 * MIB;
pub const TRANSCRIPT_LINE_BYTES: usize = 64 * MIB;
pub const PROXIED_BODY_BYTES: usize = 64 * MIB;
pub const MCP_MESSAGE_BYTES: usize = 4 * MIB;
/// A line of an export may hold a transcript's line, escaped twice over.
pub const EXPORT_LINE_BYTES: usize = 256 * MIB;
/// Format 1 has a project's whole ledger on one line.
pub const FORMAT_1_EXPORT_LINE_BYTES: usize = 1024 * MIB;
/// Of a file that is read whole, such as settings or instructions.
pub const TEXT_FILE_BYTES: usize = 64 * MIB;
/// Of shell syntax. `serde_json` holds JSON to the same depth.
pub const NESTING: usize = 128;
pub const RULE_CHARS: usize = 2_000;

/// A message with `serde_json`'s word for too much nesting replaced by the limit itself.
pub fn name_limit(message: &str) -> String {
    message.replace(
        "recursion limit exceeded",
        &format!("it is nested more than {NESTING} levels deep"),
    )
}
