//! throughline's MCP server, proxy and dashboard.
