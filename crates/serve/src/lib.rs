//! throughline's MCP server and dashboard.

pub mod mcp;
pub mod ui;
