//! The sizes past which input is refused.

const MIB: usize = 1 << 20;

pub const HOOK_INPUT_BYTES: usize = 32 * MIB;
pub const TRANSCRIPT_LINE_BYTES: usize = 64 * MIB;
pub const PROXIED_BODY_BYTES: usize = 64 * MIB;
/// Of shell syntax. `serde_json` holds JSON to the same depth.
pub const NESTING: usize = 128;
pub const RULE_CHARS: usize = 2_000;
