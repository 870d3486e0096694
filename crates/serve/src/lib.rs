//! throughline's MCP server, proxy and dashboard.

pub mod mcp;
pub mod proxy;
pub mod ui;
