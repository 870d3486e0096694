//! Requests that lean on history which only the provider can read.

use serde_json::Value;

use super::Dialect;
use super::request::Request;

impl Request<'_> {
    /// The id of the stored reply or conversation that the request goes on from.
    pub(super) fn builds_on(&self) -> Option<&str> {
        match self.dialect {
            Dialect::Anthropic => self.field("thread")["previous_message_id"].as_str(),
            Dialect::OpenaiChat => None,
            Dialect::OpenaiResponses => {
                self.field("previous_response_id").as_str().or(self.stored_conversation())
            }
        }
    }

    /// Whether it creates or continues one of Anthropic's message threads. The client of a thread
    /// keeps the whole history too, and sends that again whenever the thread is gone.
    pub(super) fn is_threaded(&self) -> bool {
        self.dialect == Dialect::Anthropic && self.field("thread").is_object()
    }

    pub(super) fn stored_conversation(&self) -> Option<&str> {
        let conversation = self.field("conversation");
        conversation.as_str().or(conversation["id"].as_str())
    }

    /// Whether the provider keeps the reply, so that a later request can build on it.
    pub(super) fn is_stored(&self) -> bool {
        self.is_threaded()
            || self.dialect == Dialect::OpenaiResponses && self.field("store") != false
    }

    /// Whether all of the history is in the request, so that a handoff would lose none unseen.
    pub(super) fn is_self_contained(&self) -> bool {
        self.builds_on().is_none() && !self.messages().iter().any(stands_for_more)
    }
}

/// A reference to a stored item, or a summary that the provider made.
fn stands_for_more(message: &Value) -> bool {
    let is_summary = |item: &Value| item["type"] == "compaction";
    let is_bare_id =
        message["type"].is_null() && message["role"].is_null() && message["id"].is_string();
    is_bare_id
        || message["type"] == "item_reference"
        || is_summary(message)
        || message["content"].as_array().is_some_and(|blocks| blocks.iter().any(is_summary))
}
