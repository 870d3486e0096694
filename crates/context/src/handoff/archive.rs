//! What a handoff drops, in the form in which it is stored.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::Digest;

use super::quote;
use crate::Message;

const REFERENCE_LENGTH: usize = 8;

/// Something to store. Equal content has an equal reference, so each step is stored once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dropped {
    pub reference: String,
    /// An [`Archived`], redacted.
    pub json: String,
}

/// What a reference stands for.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Archived<'a> {
    Step(Cow<'a, [Message]>),
    /// The reference and a label of each dropped step, in order.
    Index(Vec<(String, String)>),
    /// A handoff's own text, or an attachment as the JSON it came in.
    Text(String),
}

impl Archived<'_> {
    /// When a step was taken, if its record tells.
    pub fn at(&self) -> Option<Timestamp> {
        let Self::Step(messages) = self else { return None };
        messages.iter().find_map(|message| message.at)
    }

    pub fn dropped(&self) -> Dropped {
        let json = serde_json::to_string(self).expect("messages have no keys but strings");
        Dropped { reference: Digest::of([&json]).id(REFERENCE_LENGTH), json }
    }
}

impl fmt::Display for Archived<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => writeln!(out, "{text}"),
            Self::Index(steps) => {
                steps.iter().try_for_each(|(reference, label)| writeln!(out, "{reference} {label}"))
            }
            Self::Step(messages) => messages.iter().try_for_each(|message| {
                message.blocks.iter().try_for_each(|block| {
                    let (speaker, text) = quote::attributed(message.role, block);
                    writeln!(out, "[{speaker}]\n{text}")
                })
            }),
        }
    }
}
