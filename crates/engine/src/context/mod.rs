//! Metering conversations and handing them off.

/// The `[context]` section of the settings.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ContextSettings {}
