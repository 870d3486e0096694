pub(super) mod mcp;
pub(super) mod proxy;
pub(super) mod ui;
