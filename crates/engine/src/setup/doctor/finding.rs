use serde::Serialize;
use throughline_hosts::Host;

use crate::advice;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// `None` for what concerns all hosts.
    pub host: Option<Host>,
    pub topic: Topic,
    pub level: Level,
    pub message: String,
    /// There is one for every warning and fault.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Installed,
    Trusted,
    Fired,
    Handoff,
    Version,
    Memory,
    Settings,
    Store,
    Judge,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Ok,
    Warning,
    Fault,
}

impl Finding {
    pub(super) fn ok(topic: Topic, message: impl Into<String>) -> Self {
        Self { host: None, topic, level: Level::Ok, message: message.into(), fix: None }
    }

    pub(super) fn warning(
        topic: Topic,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self { level: Level::Warning, fix: Some(fix.into()), ..Self::ok(topic, message) }
    }

    pub(super) fn fault(topic: Topic, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Fault, ..Self::warning(topic, message, fix) }
    }

    pub(super) fn of_error(topic: Topic, error: &anyhow::Error) -> Self {
        let fix = advice(error).unwrap_or("correct that and run `throughline doctor` again");
        Self::fault(topic, format!("{error:#}"), fix)
    }
}
