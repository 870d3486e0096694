use serde::{Deserialize, Serialize};

/// Who wrote a turn, which decides what it can bind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A person, at a prompt.
    Typed,
    /// The prompt of a headless run. It binds only its own conversation.
    Headless,
    /// A user message sent to a model API. It binds only its own conversation.
    Api,
    /// A line of an instruction file.
    File,
    /// A model, a tool or the host. It binds nothing.
    Agent,
}

impl Origin {
    /// The origin once the user has said that a person writes headless and API prompts.
    #[must_use]
    pub fn attended(self) -> Self {
        match self {
            Self::Headless | Self::Api => Self::Typed,
            other => other,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Typed => "typed",
            Self::Headless => "headless",
            Self::Api => "api",
            Self::File => "file",
            Self::Agent => "agent",
        }
    }
}
