//! The folder that most paths are in, which a handoff names once.

use std::borrow::Cow;

use super::record::Record;
use crate::{Conversation, Message};

/// A shorter one is not worth explaining.
const LEAST_BYTES: usize = 16;

/// With its final slash, or empty.
pub(super) struct Root(String);

impl Root {
    /// The working folder or, if that is unknown, the deepest one that holds most of the files.
    pub(super) fn of(conversation: &Conversation, record: &Record) -> Self {
        let calls = record.messages.iter().flat_map(Message::calls);
        let mut paths: Vec<&str> =
            calls.flat_map(|call| call.paths()).filter(|path| path.starts_with('/')).collect();
        paths.sort_unstable();
        let holds_most = |folder: &&str| {
            paths.iter().filter(|path| path.starts_with(folder)).count() * 5 >= paths.len() * 4
        };
        let middle = paths.get(paths.len() / 2).copied().unwrap_or_default();
        let common = middle.rmatch_indices('/').map(|(at, _)| &middle[..=at]).find(holds_most);
        let working = conversation.session.cwd.as_ref().map(|cwd| format!("{}/", cwd.display()));
        let working = working.filter(|cwd| paths.iter().any(|path| path.starts_with(cwd)));
        let root = working.or(common.map(str::to_owned));
        Self(root.filter(|root| root.len() >= LEAST_BYTES).unwrap_or_default())
    }

    pub(super) fn strip<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() || !text.contains(&self.0) {
            return text.into();
        }
        text.replace(&self.0, "./").into()
    }

    pub(super) fn explanation(&self) -> String {
        match self.0.as_str() {
            "" => String::new(),
            root => format!("Below, ./ stands for {}\n", super::quote::line(root, 400)),
        }
    }
}
